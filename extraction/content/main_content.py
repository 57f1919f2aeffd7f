"""Cuts a page down to its main content.

trafilatura says which texts belong to an article, and the page's own tree is pruned by that, so
that tables, code and links stay as they are. Any other page loses only its furniture.
"""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache

from lxml.html import HtmlElement

from tabwright.extraction.values.comparison import fold

with warnings.catch_warnings(action="ignore"):  # about SOCKS, which only its downloads need
    import trafilatura

LEAST_ARTICLE = 250
"""Like the other sizes, in bytes of UTF-8 without spaces, so that Chinese counts for more."""
PARAGRAPH = 80
DISTINCT = 12
"""A shorter text may be in the article by chance."""

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_INLINE = {"a", "b", "br", "button", "code", "del", "em", "i", "img", "input", "kbd", "s", "samp"}
_INLINE |= {"span", "strong", "sub", "sup", "time"}
_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "toolbar", "tooltip"}
_FURNITURE = re.compile(
    r"nav|navbar|navigation|menu|breadcrumbs?|footer|masthead|cookies?|consent|gdpr|newsletter"
    r"|ads?|advert|advertisement|share|sharing|social|headerlink|skip"
)
_BESIDE_ARTICLE = re.compile(r"comments?|related|recommend\w*|sidebar|promo|popular|trending")


@dataclass(eq=False)
class _Block:
    """The text that an element has outside its inner blocks."""

    element: HtmlElement
    texts: list[str] = field(default_factory=list)
    size: int = 0
    linked: int = 0
    in_article: bool = False

    @property
    def is_prose(self) -> bool:
        return self.size >= PARAGRAPH and 2 * self.linked < self.size


def main_content(tree: HtmlElement, said: str = "") -> HtmlElement:
    """The tree is changed. An article loses a headline that is in `said`."""
    body = tree.find("body")
    assert body is not None
    blocks = _blocks_in(body)
    # Asking trafilatura takes most of the time, and is no use for a manual or a page of links.
    is_manual = _is_manual(next(_marked(body), body))
    article = None
    if not is_manual and any(block.is_prose for block in blocks):
        article = fold(trafilatura.extract(deepcopy(tree), include_comments=False, fast=True) or "")
    # Whatever its name, a wrapper around much of the text is no furniture.
    sizes = _sizes(_judged(blocks, article))
    region = _landmark(body, sizes)
    _drop([e for e in region.iterdescendants() if _is_furniture(e, region, sizes)])
    if article and _is_article(region, blocks := _judged(_blocks_in(region), article)):
        _cut_to_article(region, blocks, fold(said))
    return region if any(map(fold, region.itertext())) else body


def _size(text: str) -> int:
    return len(text.encode())


def _blocks_in(root: HtmlElement) -> list[_Block]:
    blocks: dict[HtmlElement, _Block] = {}
    owners: dict[HtmlElement | None, tuple[HtmlElement, bool]] = {root.getparent(): (root, False)}
    for element in root.iter():
        outer, is_linked = owners[element.getparent()]
        own = outer if element.tag in _INLINE else element
        owners[element] = own, (is_linked := is_linked or element.tag == "a")
        block = blocks.get(own) or blocks.setdefault(own, _Block(own))
        for shown in (element.text, *(child.tail for child in element)):
            if shown and not shown.isspace() and (text := fold(shown)):
                block.texts.append(text)
                block.size += (size := _size(text))
                block.linked += size * is_linked
    return [block for block in blocks.values() if block.size]


def _judged(blocks: list[_Block], article: str | None) -> list[_Block]:
    """Says of each whether it is in the article. With none to go by, they all count."""
    for block in blocks:
        distinct = [text for text in block.texts if _size(text) >= DISTINCT] or block.texts
        found = (text for text in distinct if article is None or text[:200] in article)
        block.in_article = 2 * sum(map(_size, found)) > sum(map(_size, distinct))
    return blocks


def _sizes(blocks: list[_Block]) -> Counter[HtmlElement]:
    """How much of the article's prose each element holds."""
    sizes: Counter[HtmlElement] = Counter()
    for block in blocks:
        if block.in_article and block.is_prose:
            for element in (block.element, *block.element.iterancestors()):
                sizes[element] += block.size
    return sizes


def _marked(body: HtmlElement) -> Iterator[HtmlElement]:
    yield from body.xpath(".//*[self::main or @role='main']")


def _landmark(body: HtmlElement, sizes: Counter[HtmlElement]) -> HtmlElement:
    """The part that the page calls its main one, unless the text is elsewhere."""
    marked = list(_marked(body))
    if not marked or any(marked[0] not in other.iterancestors() for other in marked[1:]):
        return body
    size = _size(fold(marked[0].text_content()))
    return marked[0] if size and max(2 * sizes[marked[0]], size) >= sizes[body] else body


def _names(element: HtmlElement) -> list[str]:
    return _words(
        f"{element.get('class', '')} {element.get('id', '') * (element.tag != 'section')}"
    )


@lru_cache(maxsize=1024)
def _words(names: str) -> list[str]:
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", names).lower())


def _is_furniture(element: HtmlElement, region: HtmlElement, sizes: Counter[HtmlElement]) -> bool:
    if 2 * sizes[element] > sizes[region] >= LEAST_ARTICLE:
        return False
    if element.tag == "nav" or element.get("role") in _ROLES:
        return True
    if element.tag in ("header", "footer", "aside") or element.get("role") == "complementary":
        is_inner = any(e.tag in ("article", "section", "li") for e in element.iterancestors())
        is_titled = element.find(".//h1") is not None and len(region.findall(".//h1")) == 1
        if region.tag == "body" and not (is_inner or is_titled):
            return True
    is_named = any(map(_FURNITURE.fullmatch, _names(element)))
    if not (is_named or element.get("data-fixed") is not None):
        return False
    if element.tag in _HEADINGS or any(e.tag in ("pre", "td") for e in element.iterancestors()):
        return False
    size, whole = (len(e.text_content()) for e in (element, region))
    return next(element.iter("h1", "blockquote"), None) is None and 2 * size < whole


def _is_manual(region: HtmlElement) -> bool:
    """It has code, or definitions that can be linked to."""
    return bool(region.xpath("boolean(.//pre | .//dt[@id])"))


def _is_article(region: HtmlElement, blocks: list[_Block]) -> bool:
    """Whether the page is one piece of prose, and not a manual, a thread, a list or a form."""
    prose = [block for block in blocks if block.in_article and block.is_prose]
    size = sum(block.size - block.linked for block in blocks if block.in_article)
    if not prose or size < LEAST_ARTICLE or _is_manual(region):
        return False
    sizes = _sizes(prose)
    if 2 * sum(sizes[item] for item in _items(region)) > sizes[region]:
        return False
    rest = [b for b in blocks if not b.in_article and not _is_beside_article(b.element, sizes)]
    # A list that comes between the heading and the prose is what the page is about.
    heading = next((b for b in blocks if b.element.tag == "h1"), prose[0])
    between = set(blocks[blocks.index(heading) : blocks.index(prose[0])])
    if sum(block.size for block in rest if block in between) > size:
        return False
    # So is one that shares the prose's own box and outweighs it, as a table of contents does.
    core = set(_core(region, sizes).iter())
    if (
        sum(b.size for b in blocks if b.element in core and b.element.tag == "li")
        > 2 * sizes[region]
    ):
        return False
    # A main part that is one headed section is a chapter, with nothing beside the point.
    chapter = next(heading.element.iterancestors("section"), None)
    if region.tag != "body" and chapter is heading.element.getparent() and _holds(chapter, blocks):
        return False
    # Menus are all links, and so do not count against it.
    unlinked = sum(block.size - block.linked for block in rest)
    return unlinked < (20 if len(prose) > 2 else 1) * size


def _holds(element: HtmlElement | None, blocks: list[_Block]) -> bool:
    return element is not None and {block.element for block in blocks} <= set(element.iter())


def _is_beside_article(element: HtmlElement, sizes: Counter[HtmlElement], least: float = 1) -> bool:
    """An element with `least` of the article's prose is not, whatever its name."""
    return any(
        sizes[outer] < least and any(map(_BESIDE_ARTICLE.fullmatch, _names(outer)))
        for outer in (element, *element.iterancestors())
    )


def _items(region: HtmlElement) -> Iterator[HtmlElement]:
    """The outermost elements that repeat with a link, as posts and results do."""
    waiting = [region]
    while waiting:
        children = [e for e in waiting.pop() if e.tag not in _INLINE]
        shapes = [_shape(child) for child in children]
        counts = Counter(shapes)
        for child, shape in zip(children, shapes, strict=True):
            if shape and counts[shape] > 1:
                yield child
            else:
                waiting.append(child)


def _shape(element: HtmlElement) -> tuple[object, ...] | None:
    """None unless it has a short line with a link, such as a title, and other lines."""
    if element.tag not in ("div", "li", "article", "tr") or element.find(".//a") is None:
        return None
    lines = _blocks_in(element)
    if len(lines) < 2 or not any(line.linked and not line.is_prose for line in lines[:2]):
        return None
    return element.tag, *element.get("class", "").split()[:1], lines[0].element.tag


def _cut_to_article(region: HtmlElement, every: list[_Block], said: str) -> None:
    """Between the article's ends, its headings, tables and pictures stay too."""
    sizes = _sizes(every)
    least = sizes[region] / 3
    blocks = [b for b in every if not _is_beside_article(b.element, sizes, least)]
    blocks = _without_teasers(region, blocks, sizes)
    sure = [b for b in blocks if b.in_article and b.size >= DISTINCT and 2 * b.linked < b.size]
    if not any(map(_is_kept, sure)):
        return
    order = {element: at for at, element in enumerate(region.iter())}
    start, end = order[sure[0].element], max(order[e] for e in sure[-1].element.iter())
    kept = {
        block.element
        for block in blocks
        if start <= order[block.element] <= end and _is_kept(block)
    }
    titles = [b.element for b in blocks if b.element.tag == "h1" and order[b.element] <= start]
    kept.update(titles[-1:])
    start = min(order[element] for element in kept)
    kept -= {title for title in titles[-1:] if len(kept) > 1 and fold(title.text_content()) in said}
    pictures = {
        picture
        for picture in region.iter("img")
        if start <= order[picture] <= end and not _is_beside_article(picture, sizes)
    }
    needed = {outer for element in kept | pictures for outer in (element, *element.iterancestors())}
    for block in every:
        if block.element not in kept:
            _clear_text(block.element, needed)
    _drop([e for e in region.iterdescendants() if e not in needed and not _is_text_of(e, kept)])


def _core(region: HtmlElement, sizes: Counter[HtmlElement]) -> HtmlElement:
    """The innermost box with most of the article."""
    boxes = region.iter("div", "section", "article")
    return [region, *(box for box in boxes if 2 * sizes[box] > sizes[region])][-1]


def _without_teasers(
    region: HtmlElement, blocks: list[_Block], sizes: Counter[HtmlElement]
) -> list[_Block]:
    """Without the repeated items that stand outside the element that has the article."""
    core = _core(region, sizes)
    outside = [item for item in _items(region) if core not in item.iterancestors()]
    teasers = {e for item in outside if 2 * sizes[item] < sizes[region] for e in item.iter()}
    return [block for block in blocks if block.element not in teasers]


def _is_kept(block: _Block) -> bool:
    element = block.element
    if element.tag in ("td", "th", "caption", "dt", "dd"):
        return True
    lead = block.texts[0] if block.texts[0].endswith(":") else ""  # such as "Read more:"
    if block.linked + _size(lead[:12]) == block.size and block.linked and element.tag != "li":
        return element.tag in _HEADINGS and block.in_article
    is_quoted = any(outer.tag == "blockquote" for outer in (element, *element.iterancestors()))
    is_structure = element.tag in (*_HEADINGS[1:], "li") and 2 * block.linked < block.size
    return block.in_article or is_quoted or is_structure


def _is_text_of(element: HtmlElement, kept: set[HtmlElement]) -> bool:
    """Whether it is inline in a kept block, or an empty cell, which holds its column's place."""
    if element.tag in ("td", "th"):
        return True
    outer = next(e for e in (element, *element.iterancestors()) if e.tag not in _INLINE)
    return outer in kept


def _clear_text(element: HtmlElement, needed: set[HtmlElement]) -> None:
    element.text = None
    for child in element:
        child.tail = None
        if child.tag in _INLINE and child in needed:
            _clear_text(child, needed)


def _drop(elements: list[HtmlElement]) -> None:
    for element in elements:
        element.drop_tree()
