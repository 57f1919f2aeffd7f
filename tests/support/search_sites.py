"""Results pages with the structure of Baidu's and arXiv's."""

from catalogue import given


def baidu(request):
    term, start = given(request, "wd"), int(given(request, "pn", "0"))
    link = f"<h3><a href='http://www.baidu.com/link?url={start}'><em>{term}</em> %s</a></h3>"
    if given(request, "tn") == "news":
        cards = f"""<div class="result-op c-container" mu="https://paper.example/1">{link % "新闻"}
        <div><span class=c-color-gray2 aria-label="发布于：昨天">昨天</span>
        <span class="c-font-normal c-color-text">今日要闻</span><a><span class=c-color-gray>日报</span></a></div></div>"""
    else:
        cards = f"""<div class="c-container ec_ad">{link % "广告"}</div>
        <div class="result-op c-container" mu="https://fanyi.example/"><h3>翻译</h3></div>
        <div class="result c-container" mu="https://docs.example/{start}">{link % f"文档{start}"}
        <div data-module=abstract><span class=cos-color-text-minor>2024年5月1日</span><span>验证码的写法</span></div></div>
        <div class="result-op c-container" mu="http://nourl.ubs.baidu.com/1">{link % f"百科{start}"}
        <div class="c-font-normal c-color-text">三重奏</div></div>"""
    pager = (
        "" if start else f"<div id=page><a class=n href='/s?wd={term}&pn=10'>下一页 &gt;</a></div>"
    )
    return f"<title>{term}_百度搜索</title><a href=/login>登录</a><div id=content_left>{cards}</div>{pager}"


def arxiv(request):
    if (term := given(request, "query")) == "zzz":
        return "<p>Sorry, your query for all: <span>zzz</span> produced no results.</p>"
    number = "hep-th/9901001" if given(request, "start") else "2401.00010"
    pager = f"<nav><a class=pagination-next href='/search/?query={term}&start=50'>Next</a></nav>"
    return f"""<h1>Showing results</h1><ol><li class=arxiv-result>
    <p class=list-title><a href="https://arxiv.org/abs/{number}">arXiv:{number}</a> [<a href=/pdf/1>pdf</a>]</p>
    <p class=title>On <span>{term}</span></p><p class=authors><span>Authors:</span> <a href=/a>A. One</a>, <a href=/b>B. Two</a></p>
    <p class=abstract><span class=abstract-short>We… <a class=is-size-7>More</a></span>
    <span class=abstract-full style="display: none;">We prove it. <a class=is-size-7>Less</a></span></p></ol>{pager}"""
