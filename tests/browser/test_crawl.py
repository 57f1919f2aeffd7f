"""Which pages a crawl visits, how, and what it says of the rest."""

import gzip
import itertools
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass

import pytest
from browsers import eventually
from loopback import LOGIN, Response, Site, product, redirect

from tabwright import CommandError
from tabwright.bulk.crawl import discovery

pytestmark = pytest.mark.headless_shell


def page(title, *links, head="", extra=""):
    anchors = "".join(link if "<" in link else f'<a href="{link}">Read on</a> ' for link in links)
    return f"""<!doctype html><title>{title}</title>{head}<main><h1>{title}</h1>
    <p>This is all that there is to say about {title}, in one plain sentence.</p>{anchors}{extra}</main>"""


def text(body, kind="text/plain"):
    return Response(body, headers={"Content-Type": kind})


def sitemap(*urls, outer="urlset", inner="url"):
    entries = "".join(f"<{inner}><loc>{url}</loc></{inner}>" for url in urls)
    return f'<{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{outer}>'


@pytest.fixture
def crawl(engine, site):
    """Returns the paths with their outcomes, and the summary."""

    async def crawl(request=None, start="/", **options):
        run = engine.crawl(site.url(start), request, **options)
        outcomes = [(o.input.removeprefix(site.origin), o) async for o in run]
        assert len(dict(outcomes)) == len(outcomes)
        return dict(outcomes), run.summary

    return crawl


def left_out(summary):
    return {each["reason"]: each["count"] for each in summary["left_out"]}


def asked(site):
    return Counter(request.path for request in site.requests if request.path != "/favicon.ico")


async def test_each_page_comes_once_whatever_its_address(site, crawl):
    spellings = ["/a#top", "/a?utm_source=mail", "/%61", "/old", "/b?x=1&y=2", "/b?y=2&x=1"]
    site["/"] = page("Home", "/a", *spellings, "/index.html", "/print/a", "/c", "/missing")
    site["/index.html"], site["/old"] = site.pages["/"], redirect("/a")
    site["/a"], site["/b"] = page("Apples", "/"), page("Beans")
    site["/print/a"] = page("Apples", head='<link rel=canonical href="/a">')
    site["/c"] = page("Carrots", head='<link rel=canonical href="/">')  # as a careless theme has it
    pages, summary = await crawl()
    assert {path: o.reason for path, o in pages.items()} == dict.fromkeys(
        ["/", "/a", "/b?x=1&y=2", "/c"]
    ) | {"/missing": "not_found"}
    (record,) = pages["/a"].records
    assert (record["url"], record["title"]) == (site.url("/a"), "Apples")
    assert record["content"].startswith("# Apples\n\nThis is all")
    assert (left_out(summary), summary["complete"]) == ({"duplicate": 3}, True)


async def test_it_only_reads_and_keeps_to_the_site(site, crawl):
    with closing(Site()) as other:
        other["/"], other["/far"] = page("Elsewhere", "/far"), page("Far")
        actions = ["/logout", "/post/1/delete", "/cart?add-to-cart=5", "/go?csrf_token=a1b2c3d4e5"]
        actions += ['<a href="/x1">Sign out</a>', '<a href="/x2" data-method="post">Like</a>']
        files = ["/a.pdf", '<a href="/x3" download>Data</a>', "/export"]
        site["/"] = page(
            "Home",
            *actions,
            *files,
            other.url("/"),
            "/?lang=de",
            '<a href="/tip">Remove a stain from linen</a>',
        )
        site["/tip"], site["/export"] = page("Tip"), text("a,b", "text/csv")
        pages, summary = await crawl(sitemap=False)
        assert (set(pages), other.requests) == ({"/", "/tip"}, [])
        assert set(asked(site)) == {"/robots.txt", "/", "/tip", "/export"}
        assert left_out(summary) == {"action": 6, "download": 3, "other_site": 1, "preference": 1}
        pages, _ = await crawl(include=other.url("/*"))
        assert set(pages) == {"/", "/tip", other.url("/"), other.url("/far")}


async def test_globs_depth_and_a_most_say_what_they_cut(site, crawl):
    site["/"] = page("Home", "/docs/1", "/blog/1", "/docs/old/1")
    for n in range(1, 5):
        site[f"/docs/{n}"] = page(f"Chapter {n}", f"/docs/{min(n + 1, 4)}")
    pages, summary = await crawl(include="/docs/*", exclude=["*/old/*"], match="/docs/[24]")
    assert (set(pages), left_out(summary), summary["complete"]) == (
        {"/docs/2", "/docs/4"},
        {"excluded": 2},
        True,
    )
    pages, summary = await crawl(include="/docs/?", depth=2)
    assert (len(pages), left_out(summary)["depth"], summary["complete"]) == (3, 1, False)
    pages, summary = await crawl(include="/docs/?", max_pages=2)
    assert (len(pages), left_out(summary)["max_pages"], summary["complete"]) == (2, 1, False)


@pytest.mark.parametrize(
    "options",
    [
        {"include": "/docs/[a"},
        {"exclude": [""]},
        {"match": r"^/item/\d+$"},
        {"include": 5},
        {"depth": -1},
        {"max_pages": 0},
        {"request": {"query": "a"}},
        {"request": {"feilds": ["a"]}},
    ],
)
async def test_a_bad_argument_is_refused_before_any_visit(site, crawl, options):
    with pytest.raises(CommandError) as refusal:
        await crawl(**options)
    assert (refusal.value.code, site.requests) == ("invalid_request", [])


async def test_robots_txt_is_obeyed_with_its_delay(site, crawl):
    times = []
    site["/robots.txt"] = text("\ufeffUser-agent: *\r\nDisallow: /private\r\nCrawl-delay: 0.4\r\n")
    site["/"] = page(
        "Home", "/private/1", "/p?n=1", "/p?n=2", "/p?n=3", '<a rel=nofollow href="/q">Q</a>'
    )
    site["/p"] = lambda request: times.append(time.monotonic()) or page(request.path)
    site["/private/1"], site["/q"] = page("Private"), page("Q")
    pages, summary = await crawl()
    assert (len(pages), left_out(summary)) == (4, {"robots": 1, "nofollow": 1})
    assert min(b - a for a, b in itertools.pairwise(times)) >= 0.4
    with pytest.raises(CommandError, match="forbids"):
        await crawl(start="/private/1")
    assert not site.visits("/private/1")
    assert len((await crawl(robots=False))[0]) == 6
    site["/robots.txt"] = Response("Down", 500)
    with pytest.raises(CommandError, match="could not be read"):
        await crawl(retries=0)


async def test_sitemaps_are_read_as_far_as_they_can_be(site, crawl):
    maps = [
        site.url(f"/{name}") for name in ("a.xml.gz", "cut.xml", "bomb.gz", "gone.xml", "index.xml")
    ]
    site["/robots.txt"] = text(f"Sitemap: {site.url('/index.xml')}")
    site["/index.xml"] = text(sitemap(*maps, outer="sitemapindex", inner="sitemap"), "text/xml")
    site["/a.xml.gz"] = text(
        gzip.compress(sitemap(site.url("/p?a=1&amp;b=2")).encode()), "application/gzip"
    )
    site["/cut.xml"] = text(sitemap(site.url("/p?c"), site.url("/p?lost"))[:-25], "text/xml")
    site["/bomb.gz"] = text(
        gzip.compress(sitemap(site.url("/p?d")).encode() + b" " * 60 * 2**20), "application/gzip"
    )
    site["/"], site["/p"] = page("Home"), lambda request: page(request.path)
    pages, summary = await crawl()
    assert set(pages) == {"/", "/p?a=1&b=2", "/p?c", "/p?d"}
    said = " ".join(summary["warnings"])
    assert all(words in said for words in ("well-formed", "50 MiB", "404")), said
    assert not summary["complete"]
    assert set((await crawl(sitemap=False))[0]) == {"/"}


async def test_links_of_scripts_are_found_and_plain_pages_are_not_rendered(site, crawl):
    def counted(n):
        return page(
            f"Page {n}",
            f"/page/{n + 1}",
            head='<script src="/count.js"></script>',
            extra=f'<img src="/seen/{n}">',
        )

    site["/count.js"] = text("window.counted = true", "text/javascript")
    site["/menu.js"] = text(
        """more.innerHTML = '<a href="/late">Late</a> Written by a script'""", "text/javascript"
    )
    site["/"] = page("Home", "/page/0", extra='<img src="/seen/home">')
    for n in range(12):
        site[f"/page/{n}"] = counted(n)
    site["/page/12"] = page("Last", extra='<div id=more></div><script src="/menu.js"></script>')
    site["/late"] = page("Late")
    pages, _ = await crawl()
    assert len(pages) == 15
    assert "Written by a script" in pages["/page/12"].records[0]["content"]
    assert {path for path in asked(site) if "seen" in path} <= {"/seen/0", "/seen/1", "/seen/2"}
    assert [asked(site)[f"/page/{n}"] for n in range(3, 12)] == [1] * 9


async def test_endless_pages_end_and_a_long_list_does_not(site, crawl, monkeypatch):
    monkeypatch.setattr(discovery, "MOST_BARREN", 6)
    monkeypatch.setattr(discovery, "MOST_BARREN_DATES", 4)

    def next_of(request):
        return int(request.path.rpartition("=")[2]) + 1

    site["/"] = page("Home", "/calendar?year=2024", "/spin?n=0", "/list?page=0", "/loop/")
    site["/calendar"] = lambda r: page(r.path, f"/calendar?year={next_of(r)}")
    site["/spin"] = lambda r: page(r.path, f"/spin?n={next_of(r)}")
    site["/list"] = lambda r: page(
        r.path, f"/list?page={min(next_of(r), 11)}", f"/item/{next_of(r)}"
    )
    for n in range(1, 13):
        site[f"/item/{n}"], site["/loop" * n + "/"] = page(f"Item {n}"), page(f"Loop {n}", "loop/")
    pages, summary = await crawl()
    kinds = Counter(path.partition("?")[0].split("/")[1] for path in pages)
    assert kinds == {"": 1, "calendar": 5, "spin": 7, "list": 12, "item": 12, "loop": 3}
    assert (left_out(summary), summary["complete"]) == ({"endless": 3}, False)


async def test_a_request_gives_records_for_the_pages_that_match(site, crawl):
    @dataclass
    class Good:
        name: str
        price: float

    site["/"] = page("Home", *(f"/item/{n}" for n in range(5)), "/about")
    site["/about"] = page("About us")
    for n in range(5):
        site[f"/item/{n}"] = product(f"Item number {n}", f"${100 + n}.00")
    lesson = {
        "examples": [{"name": "Item number 3", "price": 103}],
        "examples_url": site.url("/item/3"),
    }
    pages, summary = await crawl(lesson, match="/item/*", into=Good)
    assert {path: o.records for path, o in pages.items()} == {
        f"/item/{n}": [Good(f"Item number {n}", 100 + n)] for n in range(5)
    }
    assert (summary["visited"], summary["complete"]) == (7, True)


async def test_examples_are_of_the_first_link_though_it_answers_last(site, crawl):
    def late(_):
        eventually(lambda: site.visits("/item/2"))
        return product("Item number 0", "$100.00")

    site["/"], site["/item/0"] = page("Home", "/item/0", "/item/1", "/item/2"), late
    for n in (1, 2):
        site[f"/item/{n}"] = product(f"Item number {n}", f"${100 + n}.00")
    pages, _ = await crawl({"examples": [{"name": "Item number 0", "price": 100}]}, match="/item/*")
    assert sorted(o.records[0]["price"] for o in pages.values()) == [100, 101, 102]


async def test_a_wall_is_no_content(site, crawl):
    site["/"], site["/login"] = page("Home", "/account", "/open"), LOGIN
    site["/account"], site["/open"] = redirect("/login?next=/account"), page("Open")
    pages, _ = await crawl()
    assert {path: o.reason for path, o in pages.items()} == {
        "/": None,
        "/open": None,
        "/account": "login_required",
    }
    pages, summary = await crawl(start="/account")
    assert ([o.reason for o in pages.values()], summary["complete"]) == (["login_required"], False)


async def test_an_agent_gets_a_few_short_pages(engine, site):
    site["/"], site["/p"] = page("Home", "/p?n=1", "/p?n=2"), lambda request: page(request.path)
    reply = await engine.command("crawl", url=site.url("/"), max_pages=2, max_chars=6)
    assert reply["pages"][0] == {
        "url": site.url("/"),
        "title": "Home",
        "content": "# Home",
        "truncated": True,
    }
    assert (len(reply["pages"]), reply["complete"], left_out(reply)) == (2, False, {"max_pages": 1})


async def test_a_copy_is_known_though_only_one_of_the_two_is_rendered(site, crawl):
    def scripted(title, link):
        return page(
            title,
            link,
            extra="<nav>Menu</nav><script>document.querySelector('nav').append(' open')</script>",
        )

    site["/"] = site["/index.html"] = scripted("Home", "/page/0")
    for n in range(4):
        site[f"/page/{n}"] = scripted(f"Page {n}", f"/page/{n + 1}" if n < 3 else "/index.html")
    pages, summary = await crawl()
    assert (len(pages), left_out(summary), len(site.visits("/index.html"))) == (
        5,
        {"duplicate": 1},
        1,
    )


async def test_pages_that_differ_in_a_few_letters_are_no_copies(site, crawl):
    codes = ["".join(letters) for letters in itertools.product("AaBbC", repeat=4)][:450]
    site["/"] = page("Home", *(f"/part?id={code}" for code in codes))
    site["/part"] = lambda request: page("Part", extra=request.path[-4:])
    pages, summary = await crawl()
    assert (len(pages), summary["left_out"]) == (451, [])
