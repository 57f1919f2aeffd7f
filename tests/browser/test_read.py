"""`read`: a page as Markdown or text."""

import pytest
from loopback import Response, redirect

from tabwright import CommandError

pytestmark = pytest.mark.headless_shell


PROSE = [
    "The ferry has crossed the sound twice a day since the pier was rebuilt, and it has seldom been late.",
    "In winter the second crossing depends on the wind, which the harbour master reads out each morning at six.",
    "Tickets are sold on board, and bicycles go free so long as the deck has room for them beside the post.",
]


def page(body):
    return f"""<!doctype html><title>Ferries | Sound News</title><header><a href=/>Sound News</a></header>
    <nav><a href=/a>Menu entry</a></nav><div class=cookie-banner>We use cookies.</div>{body}<footer>All rights reserved</footer>"""


@pytest.fixture
def read(engine, site):
    async def read(body, **options):
        site["/docs/page"] = page(body)
        return await engine.command("read", url=site.url("/docs/page"), **options)

    return read


async def test_a_manual_keeps_its_structure(read, site):
    reply = await read(
        """<main><h1>Fares</h1><p>See the <a href=../times>times</a>, or type &lt;b&gt;.</p><img src=map.png alt=Map>
        <ol><li>Board<ul><li>by the ramp</li></ul></li><li>Pay</li></ol>
        <table><tr><th>Who<th>Fare<tr><td>Adult | senior<td>£4</table><pre><code class=language-py>if late:\n    wait(2 * 3)</code></pre></main>"""
    )
    assert reply["content"].split("\n\n") == [
        "# Fares",
        f"See the [times]({site.url('/times')}), or type \\<b>.",
        f"![Map]({site.url('/docs/map.png')})",
        "1. Board\n   - by the ramp\n2. Pay",
        "| Who | Fare |\n| --- | --- |\n| Adult \\| senior | £4 |",
        "```py\nif late:\n    wait(2 * 3)\n```",
    ]
    assert (reply["title"], reply["url"], reply["truncated"]) == (
        "Ferries | Sound News",
        site.url("/docs/page"),
        False,
    )


async def test_an_article_loses_what_is_around_it(read):
    paragraphs = "".join(f"<p>{text}</p>" for text in PROSE)
    body = f"""<article><h1>Ferries</h1>{paragraphs}<div class=share><a href=/s>Share this</a></div></article>
    <div class=related><h2>More</h2><a href=/b>The bridge that never was</a></div>"""
    assert (await read(body))["content"] == "\n\n".join(["# Ferries", *PROSE])
    assert (await read(body, format="text"))["content"] == "\n\n".join(PROSE)
    whole = (await read(body, whole=True))["content"]
    assert all(text in whole for text in ("Menu entry", "The bridge", "All rights", PROSE[0]))
    assert (await read(body, selector=".related h2"))["content"] == "## More"


@pytest.mark.parametrize(
    ("outer", "entry", "count"),
    [
        (
            "<div><h1>Routes</h1>{}<ul>{}</ul></div>",
            "<li><a href=/r/{0}>Route {0}, to the islands</a>",
            60,
        ),
        ("<section><h1>Routes</h1>{}<ul>{}</ul></section>", "<li><a href=/r/{0}>Route {0}</a>", 3),
        (
            "<div><h1>Routes</h1>{}<dl>{}</dl></div>",
            "<dt id=r{0}><a href=/r/{0}>Route {0}</a><dd>Daily",
            3,
        ),
    ],
)
async def test_a_chapter_keeps_what_follows_its_prose(read, outer, entry, count):
    parts = "".join(f"<p>{text}</p>" for text in PROSE), "".join(map(entry.format, range(count)))
    content = (await read(f"<main>{outer.format(*parts)}</main>"))["content"]
    assert all(text in content for text in (*PROSE, *(f"Route {n}" for n in range(count))))


async def test_a_list_keeps_every_item_with_its_link(read, site):
    cards = "".join(
        f"<div class=card><a href=/r/{n}><h2>Route {n}</h2><p>{PROSE[n % 3]} ({n})</p></a></div>"
        for n in range(9)
    )
    content = (await read(f"<h1>Routes</h1>{cards}"))["content"]
    assert all(
        f"## [Route {n}]({site.url(f'/r/{n}')})" in content and f"({n})" in content
        for n in range(9)
    )
    assert "Menu entry" not in content


async def test_it_is_what_is_shown_after_scripts_with_frames_and_shadow_roots(read, site):
    site["/inner"] = "<p>In a frame, with <a href=x>a link</a>.</p>"
    other = site.url("/inner").replace(site.host, "127.0.0.1")
    reply = await read(
        f"""<style>.a{{display:none}}.b{{visibility:hidden}}.c{{position:absolute;left:-9999px}}.d{{font-size:0}}</style><main><h1>App</h1>
        <p class=a>secret</p><p class=b>secret</p><p class=c>secret</p><p class=d>secret</p>
        <div id=host></div><iframe src={other}></iframe><p id=late></p></main>
        <script>host.attachShadow({{mode: "closed"}}).innerHTML = "<p>In a shadow root.</p>"; setTimeout(() => late.textContent = "Drawn late.", 600)</script>"""
    )
    link = other.replace("inner", "x")
    assert reply["content"].split("\n\n") == [
        "# App",
        "In a shadow root.",
        f"In a frame, with [a link]({link}).",
        "Drawn late.",
    ]


async def test_a_long_page_goes_on_by_offset(read):
    body = "<main>" + "".join(f"<p>Line {n} 😀</p>" for n in range(60)) + "</main>"
    parts = [await read(body, maxChars=300)]
    while parts[-1]["truncated"]:
        parts.append(await read(body, maxChars=300, offset=parts[-1]["nextOffset"]))
    assert len(parts) == 3
    assert "".join(part["content"] for part in parts) == (await read(body))["content"]


async def test_a_tab_is_read_as_it_is_now(visit):
    tab = await visit(
        page(
            "<main><h1>Booking</h1><p><label>Name <input id=who></label><input type=password value=secret></p></main>"
        )
    )
    await tab.fill(selector="#who", text="Ida")
    assert (await tab.read(format="text", selector="main"))["content"].split() == [
        "Booking",
        "Name",
        "Ida",
    ]
    with pytest.raises(CommandError) as refused:
        await tab.get("markdown", selector="main")
    assert "`read`" in refused.value.hint


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (Response("<h1>Gone</h1>", 404), "not_found"),
        (redirect("/login"), "login_required"),
        (
            "<title>Just a moment</title><div id=challenge-running>Checking your browser</div>",
            "blocked",
        ),
        ("<body></body>", "no_results"),
    ],
)
async def test_a_wall_is_reported(engine, site, answer, code):
    site["/page"], site["/login"] = answer, "<form><input name=user><input type=password></form>"
    with pytest.raises(CommandError) as refused:
        await engine.command("read", url=site.url("/page"))
    assert refused.value.code == code


@pytest.mark.parametrize(
    ("params", "code"),
    [
        ({}, "invalid_params"),
        ({"url": "a.example", "tab": "1"}, "invalid_params"),
        ({"url": "file:///etc/hosts"}, "invalid_request"),
        ({"tab": "zzzz"}, "unknown_tab"),
    ],
)
async def test_bad_parameters_are_refused(engine, params, code):
    with pytest.raises(CommandError) as refused:
        await engine.command("read", **params)
    assert refused.value.code == code
