"""The bundled members, on small pages with their sites' structure and under their real names."""

import json

import pytest
from catalogue import as_json, given
from legacy import WORKS, write
from loopback import Response, records, redirect
from realhosts import real_hosts
from search_sites import arxiv, baidu

import tabwright

pytestmark = pytest.mark.headless_shell


BAIDU = {"text": "帮我用百度搜一下 trio", "query": "trio"}
ZHIHU = {"text": "在知乎上搜", "query": "异步 编程"}
API = "/api/v4/search_v3"


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    with real_hosts(tmp_path_factory.mktemp("hosts")) as pair:
        yield pair


@pytest.fixture
def site(hosts):
    hosts[0].pages.clear()
    hosts[0].requests.clear()
    return hosts[0]


@pytest.fixture
async def engine(hosts):
    async with tabwright.Engine(session={"mode": "attach", "port": hosts[1]}, pace=0) as engine:
        yield engine


@pytest.mark.parametrize(
    "url",
    [
        None,
        "https://www.baidu.com/",
        "https://www.baidu.com/s?wd=trio",
        "https://www.baidu.com/s?wd=x",
    ],
)
async def test_baidu_gives_web_results_and_no_adverts(engine, site, url):
    site["/s"] = baidu
    result = await engine.call(BAIDU | {"target": {"url": url}})
    assert (result.member, result.served_by) == ("baidu", "member")
    assert [list(record.values()) for record in records(result)] == [
        ["trio 文档0", "https://docs.example/0", "验证码的写法", "2024年5月1日"],
        ["trio 百科0", "http://www.baidu.com/link?url=0", "三重奏", None],
    ]


async def test_baidu_gives_news_by_address_or_by_word_and_turns_pages(engine, site):
    site["/s"] = baidu
    news = {"title": "trio 新闻", "url": "https://paper.example/1", "snippet": "今日要闻"}
    for wish in (
        {"target": {"url": "https://www.baidu.com/s?tn=news&word=trio"}},
        {"text": "百度新闻"},
    ):
        assert records(await engine.call(BAIDU | wish)) == [news | {"published_time": "昨天"}]
    about_news = await engine.call({"text": "用百度搜 新闻", "query": "新闻", "max_results": 3})
    assert [r["title"] for r in records(about_news)] == ["新闻 文档0", "新闻 百科0", "新闻 文档10"]
    assert (await engine.call({"text": "百度"})).hint == "Add `query`."


async def test_baidu_tells_no_results_from_a_page_that_it_cannot_read(engine, site):
    site["/s"] = "<div class=nors><p>抱歉，未找到相关结果。</p></div>"
    assert records(await engine.call(BAIDU)) == []
    site["/s"] = "<title>新版</title><p>全新的页面</p>"
    result = await engine.call(BAIDU)
    assert (result.status, result.reason, result.debug["title"]) == ("fail", "no_results", "新版")
    (member,) = (await engine.command("member_show", id="baidu"))["members"]
    assert (member["success_count"], member["fail_count"], member["version"]) == (1, 1, 1)


async def test_arxiv_gives_whole_abstracts_over_pages(engine, site):
    site["/search/"] = arxiv
    papers = records(
        await engine.call({"text": "on arXiv", "query": "C++ actors", "max_results": 2})
    )
    assert papers[0] == {
        "id": "2401.00010",
        "title": "On C++ actors",
        "authors": ["A. One", "B. Two"],
        "abstract": "We prove it.",
        "url": "https://arxiv.org/abs/2401.00010",
    }
    assert papers[1]["id"] == "hep-th/9901001"
    assert records(await engine.call({"member": "arxiv", "query": "zzz"})) == []
    assert (await engine.command("member_test", id="arxiv"))["state"] == "healthy"


async def test_a_member_that_cannot_search_does_not_make_a_keyword_ambiguous(engine, site, home):
    site["/search/"] = arxiv
    title = {"name": "title", "rules": [{"find": {"by": "css", "selector": "h1"}}]}
    paper = {"format": 2, "route": "fetch", "url": "https://arxiv.org/abs/1"}
    write(home / "members/paper/recipe.json", paper | {"template": {"fields": [title]}})
    write(home / "members/paper/member.json", {"keywords": ["arxiv"]})
    assert (await engine.call({"text": "arxiv", "query": "actors"})).member == "arxiv"


async def test_a_folder_in_the_home_replaces_a_bundled_member(engine, home):
    write(home / "members/arxiv/script.py", WORKS % "me")
    assert records(await engine.call({"member": "arxiv"})) == [{"by": "me"}]


ZHIHU_PAGE = f"""<title>搜索</title><div style="height: 5000px">知乎</div><script>let offset = 0;
const ask = () => fetch('{API}?offset=' + offset++ + '&q=' + encodeURIComponent(new URLSearchParams(location.search).get('q')),
    {{headers: {{'x-signed': 'by the page'}}}}).then(reply => reply.text());
ask(); onscrollend = ask</script>"""


def zhihu(request):
    if not request.headers["x-signed"]:
        return as_json({}, 403)
    offset = int(given(request, "offset"))
    answer = {
        "type": "answer",
        "id": str(1940013638279754161 + offset),
        "question": {"id": "7", "name": f"<em>{given(request, 'q')}</em> &amp; <div>"},
        "excerpt": "用 <em>trio</em>",
        "author": {"name": "某人"},
        "voteup_count": 12,
        "content": "长" * 300_000,
    }
    data = [{"type": "knowledge_ad"}, {"type": "search_result", "object": answer}]
    return as_json({"data": data, "paging": {"is_end": offset == 1}})


async def test_zhihu_reads_the_replies_to_its_pages_own_requests(engine, site):
    site["/search"], site[API] = ZHIHU_PAGE, zhihu
    assert records(await engine.call(ZHIHU)) == [
        {
            "title": "异步 编程 & <div>",
            "url": "https://www.zhihu.com/question/7/answer/1940013638279754161",
            "type": "answer",
            "excerpt": "用 trio",
            "author": "某人",
            "votes": 12,
        }
    ]
    wish = {"target": {"url": "https://www.zhihu.com/search?q=tea"}, "max_results": 9}
    assert [record["url"][-2:] for record in records(await engine.call(wish))] == ["61", "62"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (as_json({"data": [], "paging": {"is_end": True}}), None),
        (as_json({"data": [], "paging": {"is_end": False}}), "no_results"),
        (
            as_json({"data": [{"type": "search_result"}], "paging": {"is_end": True}}),
            "site_changed",
        ),
        (Response(json.dumps({"data": []})[:-1]), "site_changed"),
        (Response("<p>Soon"), "site_changed"),
        (as_json({}, 401), "login_required"),
        (as_json({}, 403), "blocked"),
        (as_json({}, 429), "rate_limited"),
        (as_json({}, 500), "network"),
        ("signin", "login_required"),
        ("account/unhuman", "blocked"),
    ],
)
async def test_zhihu_names_what_stood_in_its_way(engine, site, reply, reason):
    site["/search"], site[API] = ZHIHU_PAGE, reply
    if isinstance(reply, str):
        site["/search"], site[f"/{reply}"] = redirect(f"/{reply}"), "<title>知乎</title><p>请稍候"
    result = await engine.call(ZHIHU)
    assert (result.reason, result.data) == (reason, None if reason else {"results": []})
    assert not reason or "zhihu.com" in result.debug["url"]
    (member,) = (await engine.command("member_show", id="zhihu"))["members"]
    assert member["fail_count"] == (reason in ("no_results", "site_changed"))
