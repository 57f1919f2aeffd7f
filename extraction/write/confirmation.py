"""Judges the site's answer to a write, by how it answered when the write was demonstrated."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from msgspec.structs import replace

from tabwright.core.field_text import holds, letters, words
from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import Location
from tabwright.core.url_shapes import has_shape, shape_of
from tabwright.extraction.json_api.request_tree import leaves, name_of, parsed
from tabwright.extraction.values.comparison import text_of
from tabwright.messages.demonstration import FormState
from tabwright.messages.recipe import Write

LETTERS_COMPARED = 40
WORDS_KEPT = 600

_BAD = re.compile(
    r"\b(error|invalid|required|cannot|can.t|could ?n.t|could not|must|failed|already|denied|sorry"
    r"|not (allowed|valid|saved|sent)|too (long|short|many)"
    r"|fehler|ungültig|erreur|invalide|inválid\w)\b"
    r"|错误|失败|不能|必须|无效|已存在|エラー|失敗",
    re.IGNORECASE,
)
_GOOD = re.compile(
    r"\b(success\w*|added|created|saved|updated|changed|deleted|removed|sent|posted|submitted"
    r"|received|thanks?|erfolgreich|gespeichert|danke|succès|merci|enregistr\w+|guardad\w|gracias)\b"
    r"|成功|已(保存|提交|创建|发送|添加|删除)|谢谢|しました",
    re.IGNORECASE,
)
_ERROR_KEY = re.compile(r"(\w*_)?err(or)?s?(_?(message|msg)s?)?|\w+Errors?", re.IGNORECASE)
_FLAG_KEY = re.compile(r"ok|success(ful)?|saved|created|valid", re.IGNORECASE)
_MARKUP = re.compile(r"[\n<&\[:$\\]")
_UNSHOWN = re.compile(r"<[^<>]*>|:\w+:")
"""Tags and the names of emoji."""
_QUOTED = re.compile(r"[\"“„«「][^\"“”„«»「」]*[\"”“»」]")


@dataclass(frozen=True)
class Outcome:
    """What followed a write."""

    values: dict[str, str]
    """The arguments that were entered as text or chosen, without passwords."""
    before: FormState
    after: FormState
    status: int
    """Of the write's own response, before any redirect."""
    reply: str

    @property
    def has_moved(self) -> bool:
        return Location.of(self.after.url) != Location.of(self.before.url)

    @property
    def json(self) -> Any:
        return parsed(self.reply)

    def shows(self, value: str, skipped: Iterable[str] = ()) -> bool:
        """On the form's own page, it must be there more often than before."""
        text = self.after.text
        for message in skipped:
            text = text.replace(message, "")
        now, before = letters(text), "" if self.has_moved else letters(self.before.text)
        rendered = [_UNSHOWN.sub("", text_of(value[:2000]))] if _MARKUP.search(value) else []
        starts = (letters(each)[:LETTERS_COMPARED] for each in (value, *rendered))
        return any(start and now.count(start) > before.count(start) for start in starts)

    @property
    def telling(self) -> dict[str, str]:
        """The values that are long enough to be known again."""
        return {n: v for n, v in self.values.items() if len(letters(v).encode()) >= 4}

    @property
    def keeps_form(self) -> bool:
        """Whether the form is still there, as it was filled in."""
        held = [v for v in self.values.values() if v and any(holds(h, v) for h in self.before.held)]
        if not (self.before.held and self.after.held):
            return False
        if not held:
            return not self.has_moved and self.before.held == self.after.held
        return all(any(holds(own, value) for own in self.after.held) for value in held)

    def wording(self, text: str) -> str:
        """A message's own words, without what differs from one write to the next."""
        for value in sorted(self.values.values(), key=len, reverse=True):
            text = (
                re.sub(rf"(?<![a-z]){re.escape(value)}(?![a-z])", " ", text, flags=re.I)
                if value
                else text
            )
        return " ".join(
            word for word in words(_QUOTED.sub(" ", text)) if not re.search(r"\d", word)
        )

    @property
    def new_lines(self) -> list[str]:
        lines = Counter(map(str.strip, self.after.text.splitlines()))
        return [
            line for line in lines - Counter(map(str.strip, self.before.text.splitlines())) if line
        ]

    @property
    def errors(self) -> list[str]:
        """The messages that are new, and are marked or worded as errors."""
        before, after = self.before, self.after
        worded = [text for text in after.notices if _BAD.search(self.wording(text))]
        old = {*before.errors, *before.notices}
        return [text for text in dict.fromkeys([*after.errors, *worded]) if text not in old]


def with_answer(write: Write, taught: Outcome) -> Write:
    """With the signs by which the demonstration's answer said that it was taken."""
    after, old = taught.after, {*taught.before.notices, *taught.before.successes}
    said = [
        *after.successes,
        *(text for text in after.notices if _GOOD.search(taught.wording(text))),
    ]
    said = [text for text in said if text not in old]
    shows = tuple(name for name, value in taught.telling.items() if taught.shows(value, said))
    if not (said or shows):
        fresh = taught.new_lines
        said = [line for line in fresh if _GOOD.search(line) and len(line) < 200]
        said = said or ([] if taught.has_moved else fresh[:1])
    reply = taught.json if isinstance(taught.json, dict) else {}
    return replace(
        write,
        redirects=300 <= taught.status < 400,
        lands=shape_of(after.url, taught.before.url, taught.values.values()) * taught.has_moved,
        shows=shows,
        notices=tuple(filter(None, map(taught.wording, said[:1]))),
        clears=not taught.keeps_form,
        usual_errors=tuple(_digest(taught.wording(text)) for text in taught.errors),
        reply={
            key: value if isinstance(value, bool) and _FLAG_KEY.fullmatch(key) else None
            for key, value in reply.items()
            if key not in taught.values.values()
        },
    )


def judged(write: Write, now: Outcome) -> tuple[Literal["written", "rejected", "unconfirmed"], str]:
    """With the site's words, or with what was not as it was taught."""
    errors = [text for text in now.errors if _digest(now.wording(text)) not in write.usual_errors]
    refusals = reply_errors(now.json)
    said = _brief([*errors, *refusals])
    if now.status >= 500 or now.status == 408:
        return "unconfirmed", f"The site answered with HTTP {now.status}. {said}".strip()
    if now.status >= 400:
        lines = [now.reply] if now.reply and "<" not in now.reply else now.new_lines
        return "rejected", said or _brief(lines) or f"HTTP {now.status}."
    asked = {name: now.telling[name] for name in write.shows if name in now.telling}
    seen = {name for name, value in asked.items() if now.shows(value, errors)}
    # Markup may be shown otherwise, and an option that is shown may be another record's too.
    plain = {name for name, value in asked.items() if not _MARKUP.search(value)}
    is_shown = seen >= plain and bool(seen & (asked.keys() & write.carries or asked.keys()))
    worded = [set(now.wording(line).split()) for line in now.new_lines] if write.notices else []
    is_said = any(set(notice.split()) <= line for notice in write.notices for line in worded)
    if write.lands:
        is_there = now.has_moved and has_shape(now.after.url, write.lands, now.before.url, is_shown)
    else:
        is_there = not now.has_moved
    if said:
        is_partly_taken = is_said or (is_shown and is_there and not now.keeps_form)
        # A page that is the usual one for a new record, and has an error, may have that record.
        is_elsewhere = now.has_moved and is_there and "*" in write.lands and not now.keeps_form
        return (
            ("unconfirmed", f"The site says: {said}")
            if is_partly_taken or is_elsewhere
            else ("rejected", said)
        )
    has_come_back = write.redirects and now.status < 300 and not now.has_moved and now.keeps_form
    if has_come_back and now.new_lines and not _GOOD.search(" ".join(now.new_lines)):
        return "rejected", _brief(now.new_lines)
    reply = now.json if isinstance(now.json, dict) else {}
    unlike = {
        f"It led to {mask_urls(now.after.url)}.": not is_there,
        "It was redirected otherwise.": write.redirects != (now.status >= 300),
        "The form is still filled in.": write.clears and now.keeps_form and not is_said,
        "It does not show the values.": asked and not (is_shown or is_said),
        "It does not say that all went well.": write.notices
        and not is_said
        and not (is_shown and write.lands),
        "Its JSON is different.": now.reply
        and any(
            key not in reply or flag not in (None, reply[key]) for key, flag in write.reply.items()
        ),
        "It says something new.": not (write.shows or write.notices or write.lands or write.reply)
        and now.new_lines,
    }
    if problem := next((problem for problem, holds in unlike.items() if holds), None):
        page = f" The page says: {_brief(now.new_lines)}" if now.new_lines else ""
        return "unconfirmed", f"The site's answer is not the one that was taught. {problem}{page}"
    return "written", ""


def reply_errors(reply: Any) -> list[str]:
    """What a JSON reply says went wrong."""
    found = [(path, value) for path, value in leaves(reply) if path]
    errors = [
        str(value)
        for path, value in found
        if value and any(_ERROR_KEY.fullmatch(str(key)) for key in path[:4])
    ]
    has_failed = any(
        len(path) == 1
        and (
            (value is False and _FLAG_KEY.fullmatch(name_of(path)))
            or (path[0] == "status" and value in ("error", "fail", "failed"))
        )
        for path, value in found
    )
    messages = [
        str(v) for path, v in found if name_of(path) in ("message", "msg", "detail", "reason")
    ]
    return (
        [*errors, *messages] if errors else (messages or ["It says that it failed."]) * has_failed
    )


def _brief(texts: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(texts))[:WORDS_KEPT]


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):x}"
