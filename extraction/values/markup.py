"""Turns the HTML of `js/content/markup.js` into Markdown or text. Import it late: it is heavy."""

import re

import lxml.html
from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from lxml.html import HtmlElement

# Only what would be taken for markup. The converter's own escaping also hits every dot and dash.
_MARKUP = re.compile(
    r"<(?=[A-Za-z/!?])|\](?=\()|`|&(?=#?\w+;)|\*(?=\S)|(?<=\S)\*|(?<![^\W_])_(?=\S)"
)
_BACKSLASH = "\ufdd0"
"""Stands in for one until the end, as the converter would escape it in turn."""


def parsed(html: str) -> HtmlElement:
    # lxml refuses to store control characters.
    text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufdd0\ufffe\uffff]", " ", html)
    return lxml.html.document_fromstring(
        f"<body>{text}</body>", lxml.html.HTMLParser(huge_tree=True)
    )


def as_markdown(tree: HtmlElement) -> str:
    code = {inner for outer in tree.iter("pre", "code", "kbd", "samp") for inner in outer.iter()}
    for element in tree.iter():
        if element.text and element not in code:
            element.text = escaped(element.text, _BACKSLASH)
        if element.tail and element.getparent() not in code:
            element.tail = escaped(element.tail, _BACKSLASH)
    return _converted(tree, "markdown").replace(_BACKSLASH, "\\")


def as_text(tree: HtmlElement) -> str:
    for picture in list(tree.iter("img", "figcaption", "input")):
        picture.drop_tree()
    return _converted(tree, "plain")


def escaped(text: str, backslash: str = "\\") -> str:
    return _MARKUP.sub(lambda mark: backslash + mark[0], text)


def _converted(tree: HtmlElement, form: str) -> str:
    options = ConversionOptions(
        output_format=form,
        bullets="-",
        compact_tables=True,
        extract_metadata=False,
        preprocessing=PreprocessingOptions(enabled=False),
    )
    text = convert(lxml.html.tostring(tree, encoding="unicode"), options).content or ""
    return re.sub(r"(?<=\n\n) (?=\S)", "", text).strip()
