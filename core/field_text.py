"""Whether text that was typed is in a field, a page or a request, however that respells it."""

import json
import re
from contextlib import suppress
from urllib.parse import unquote_plus

WORDS_COMPARED = 20


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def holds(value: str, text: str, whole: bool = True) -> bool:
    """Whether a field has the text. A mask may change its case and separators, but drop none."""
    value, text = (" ".join(each.split()) for each in (value, text))
    if value == text or (not whole and text in value):
        return True
    has, wanted = letters(value), letters(text)
    if whole and _is_same_number(value, text):
        return True
    if (
        whole
        and (code := re.match(r"\+\d{1,3}\b", value))
        and letters(value[code.end() :]) == wanted
    ):
        return True  # a telephone's mask has its country's code
    return bool(wanted) and len(value) >= len(text) and (has == wanted if whole else wanted in has)


def _is_same_number(value: str, text: str) -> bool:
    """A mask shows 1234.5 as $1,234.50."""
    shown = re.fullmatch(r"[^\w.-]*(-?[0-9][0-9,]*\.[0-9]+)\W*", value)
    is_plain = re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text)
    return bool(shown and is_plain and float(shown[1].replace(",", "")) == float(text))


def carries(url: str, body: str, text: str) -> bool:
    """Whether a request has the text's words, as a form, JSON or markup would encode them."""
    sent = [body, unquote_plus(f"{url} {body}")]
    with suppress(ValueError, RecursionError):
        sent.append(json.dumps(json.loads(body), ensure_ascii=False))
    whole = " ".join(sent).casefold()
    # A form on a page in a legacy charset sends bytes that cannot be compared.
    compared = [w for w in words(text) if w.isascii() or "\ufffd" not in whole]
    return all(word in whole for word in compared[:WORDS_COMPARED])
