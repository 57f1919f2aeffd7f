import fnmatch
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabwright.core.url_patterns import Location, parse_pattern, sibling_pattern

labels = st.text("abc-1", min_size=1, max_size=4)
hosts = st.lists(labels, min_size=2, max_size=4).map(".".join)
paths = st.lists(st.text("ab1-_.*%é", min_size=1, max_size=6), max_size=4).map("/".join)


def covers(pattern, url):
    return parse_pattern(pattern).covers(Location.of(url))


@pytest.mark.parametrize(
    ("pattern", "url", "expected"),
    [
        ("*.arxiv.org*", "https://arxiv.org", True),
        ("*.arxiv.org*", "https://www.arxiv.org/abs/1?x=1", True),
        ("*.arxiv.org*", "https://Export.ArXiv.org.:8443/a", True),
        ("*.arxiv.org*", "https://notarxiv.org/", False),
        ("*.arxiv.org*", "https://arxiv.org.example.com/", False),
        ("*.arxiv.org*", "https://arxiv.org@example.com/", False),
        ("*.arxiv.org*", "https://example.com/arxiv.org?arxiv.org", False),
        ("*arxiv.org*", "https://notarxiv.org/", False),
        ("shop.example/item/*", "https://www.shop.example:443/item/7/", True),
        ("shop.example/item/*", "https://de.shop.example/item/7", False),
        ("shop.example/item/*", "https://shop.example:8000/item/7", False),
        ("shop.example/item/*", "https://shop.example/item/7/reviews", False),
        ("shop.example/item/**", "https://shop.example/item/7/reviews", True),
        ("bücher.example/", "https://xn--bcher-kva.example", True),
        ("[::1]:8000/a", "http://[::1]:8000/a", True),
    ],
)
def test_what_a_pattern_covers(pattern, url, expected):
    assert covers(pattern, url) is expected


@given(hosts, hosts)
def test_hosts_compare_by_whole_labels(domain, host):
    wanted = domain.split(".")
    assert covers(f"*.{domain}*", f"https://{host}/") == (host.split(".")[-len(wanted) :] == wanted)


@given(hosts, labels)
def test_a_domain_covers_what_is_under_it_and_no_lookalike(domain, label):
    assert covers(f"*.{domain}*", f"https://{label}.{domain}/x")
    assert not covers(f"*.{domain}*", f"https://z{label}{domain}/x")
    assert not covers(f"*.{domain}*", f"https://{domain}.{label}z/x")


@given(
    st.text("ab*", min_size=1, max_size=6).filter(lambda s: s != "**"), st.text("ab", min_size=1)
)
def test_a_star_in_a_segment_works_as_in_a_file_name(wanted, actual):
    assert covers(f"a.b/{wanted}", f"http://a.b/{actual}") == fnmatch.fnmatchcase(actual, wanted)


@given(hosts, st.integers(1, 65000), paths, st.booleans())
def test_a_learned_pattern_covers_its_page_but_no_other_host_or_port(host, port, path, many):
    pattern = sibling_pattern(f"http://{host}:{port}/{path}?q=1", many)
    assert covers(pattern, f"http://www.{host}:{port}/{path}")
    assert not covers(pattern, f"http://x.{host}:{port}/{path}")
    assert not covers(pattern, f"http://{host}:{port + 1}/{path}")


@given(st.text())
def test_any_text_is_a_pattern_or_a_value_error(text):
    with suppress(ValueError):
        assert parse_pattern(text).host
