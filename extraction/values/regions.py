"""A page's language, and the country whose conventions it follows."""

import re
from functools import cache

import babel
from babel.core import get_global

from tabwright.extraction.sheet import Locale

_WIDESPREAD = ("en", "es", "fr", "pt", "ar")
"""Their countries differ in their money, or in their dates."""
_SOLD_TO_ANYONE = {"ai", "cc", "co", "eu", "fm", "gg", "io", "ly", "me", "sh", "so", "to", "tv"}
_SCRIPTS = {
    "ja": "[\u3040-\u30ff]|時間|週間",
    "ko": "[\uac00-\ud7af]",
    "zh": "[\u4e00-\u9fff]",
    "ru": "[\u0400-\u04ff]",
    "el": "[\u0370-\u03ff]",
    "he": "[\u0590-\u05ff]",
    "ar": "[\u0600-\u06ff]",
    "hi": "[\u0900-\u097f]",
    "th": "[\u0e00-\u0e7f]",
}
_IN_LATIN_SCRIPT = ("de", "fr", "es", "pt", "it", "nl", "pl", "sv", "tr")


def language_of(locale: Locale) -> str:
    code = re.split("[-_]", locale.language.lower())[0]
    return "nb" if code == "no" else code


def languages_for(text: str, locale: Locale) -> list[str]:
    """The likeliest first. Many pages declare English, or nothing, whatever they are in."""
    own = language_of(locale)
    scripts = [code for code, letters in _SCRIPTS.items() if re.search(letters, text)]
    others = scripts or (_IN_LATIN_SCRIPT if own in ("", "en") else ())
    return [code for code in dict.fromkeys([own, "en", *others]) if conventions(code)]


def country_of(locale: Locale) -> str:
    """Empty if the page does not say, or if its language and its address disagree."""
    language, suffix = language_of(locale), locale.host.rpartition(".")[2]
    stated = re.search("[-_]([A-Za-z]{2})(?![A-Za-z])", locale.language)
    by_language = stated[1].upper() if stated else ""
    if not stated and language not in _WIDESPREAD:
        by_language = get_global("likely_subtags").get(language, "")[-2:]
    is_national = len(suffix) == 2 and suffix.isalpha() and suffix not in _SOLD_TO_ANYONE
    by_address = {"uk": "GB"}.get(suffix, suffix.upper()) if is_national else ""
    countries = {by_language, by_address} - {""}
    return countries.pop() if len(countries) == 1 else ""


@cache
def conventions(language: str, country: str = "") -> babel.Locale | None:
    try:
        return babel.Locale(language, country or None) if language.isalpha() else None
    except (babel.UnknownLocaleError, ValueError):
        return None
