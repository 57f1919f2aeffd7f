"""Checks a caller's request, and puts it in the one form that the actors use."""

import msgspec

from tabwright.actors.dispatcher.schemas import schema_of
from tabwright.actors.runtime.requests import SHAPE
from tabwright.core.errors import invalid
from tabwright.core.given_urls import checked_url
from tabwright.core.url_patterns import Location
from tabwright.extraction.learn.examples import as_examples
from tabwright.messages.job import Job, Lesson, Wanted
from tabwright.messages.request import Request

MOST_EXAMPLE_PAGES = 10


def make_job(request: Request, session: str) -> Job:
    if request.follow:
        raise invalid(
            "`follow` cannot be used here.", "Give it to `call`, once the list is learned."
        )
    url = request.target.url if request.target else None
    url = None if url is None else checked_url(url, "target.url")
    text, query = (request.text or "").strip(), (request.query or "").strip() or None
    names_page = url or request.examples_url is not None or request.example_pages
    if not (names_page or text or request.member):
        raise invalid("The request names no page: it needs `target.url`.", SHAPE)
    wanted = _wanted(request)
    lessons = _lessons(request, url, wanted)
    examples, examples_url = (lessons[0].examples, lessons[0].url) if lessons else ((), None)
    is_list = any(len(lesson.examples) > 1 for lesson in lessons)
    if is_list and request.many is False:
        raise invalid(
            "`many` is false, but there are several examples.", "Give one, or drop `many`."
        )
    return Job(
        session=session,
        url=url or examples_url,
        text=text,
        query=query,
        wanted=wanted,
        schema=request.schema,
        examples=examples,
        examples_url=examples_url,
        more_lessons=tuple(lessons[1:]),
        many=True if is_list else request.many,
        max_results=request.max_results,
        # A failure would say that nothing was written.
        strict=bool(request.strict and not request.write),
        explain=bool(request.explain),
        member=request.member,
        name=request.name,
        args=request.args or {},
        write=bool(request.write),
        dry_run=bool(request.dry_run),
        request=msgspec.to_builtins(request),
    )


def check_writing(request: Request, is_demonstrated: bool) -> None:
    if request.write and not (request.member or is_demonstrated):
        raise invalid(
            "`write` needs the `member` that is to write.",
            "Teach one by a demonstration: `trace start`, then `trace stop --learn --write`.",
        )
    if request.dry_run and (is_demonstrated or not request.write):
        raise invalid("`dry_run` goes with `member` and `write`.", "Add them, or leave it out.")
    if request.write and is_demonstrated and request.query:
        raise invalid("A member that writes takes no `query`.", "Make the value one of `args`.")


def _lessons(request: Request, target: str | None, wanted: tuple[Wanted, ...]) -> list[Lesson]:
    """The pages that have examples, with the target first if it is one of them."""
    pages, url = [], target
    if request.examples_url is not None:
        url = checked_url(request.examples_url, "examples_url")
        if not request.examples:
            raise invalid(
                "`examples_url` was given without `examples`.", "Add the records it shows."
            )
    if request.examples:
        if url is None:
            raise invalid("The examples belong to no page.", "Add `target.url` or `examples_url`.")
        pages.append(("examples_url", url, request.examples))
    if len(request.example_pages or ()) > MOST_EXAMPLE_PAGES:
        raise invalid(
            f"`example_pages` has more than {MOST_EXAMPLE_PAGES} pages.",
            "Two or three that differ are enough.",
        )
    for at, page in enumerate(request.example_pages or ()):
        key = f"example_pages[{at}]"
        if not page.examples:
            raise invalid(f"`{key}` has no examples.", "Add the records it shows.")
        pages.append((f"{key}.url", checked_url(page.url, f"{key}.url"), page.examples))
    lessons: dict[str, Lesson] = {}
    examples = iter(as_examples([record for *_, records in pages for record in records], wanted))
    for key, url, records in pages:
        if Location.of(url).site != Location.of(target or pages[0][1]).site:
            other = "the target" if target else "the first page"
            raise invalid(f"`{key}` is on another site than {other}.", "Teach each site by itself.")
        lesson = Lesson(url, tuple(next(examples) for _ in records))
        if lessons.setdefault(url, lesson) != lesson:
            raise invalid(
                f"`{key}` names a page that has other examples already.", "Name each page once."
            )
    return sorted(lessons.values(), key=lambda lesson: lesson.url != target)


def _wanted(request: Request) -> tuple[Wanted, ...]:
    described = {f.name: f for f in schema_of(request.schema).wanted} if request.schema else {}
    if not all(name.strip() for name in request.fields or ()):
        raise invalid("`fields` has an empty name.", 'Name each field, as in ["title", "price"].')
    required = [name for name, field in described.items() if field.required]
    names = dict.fromkeys([*(request.fields or described), *required])
    return tuple(described.get(name) or Wanted(name) for name in names)
