"""Shows a labelled site's pages in a tab, and teaches from them."""

from dataclasses import dataclass

from loopback import Response, Site

from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.from_examples import Learned, induce, verified_study
from tabwright.extraction.learn.verification import NotLearned
from tabwright.messages.job import Job, Wanted
from training.sites import LabelledSite

# A saved page still names outside hosts and its own scripts.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; connect-src 'self'"
}
_KINDS = {float: "number", bool: "boolean"}


@dataclass
class Visit:
    site: LabelledSite
    server: Site
    tab: PageDriver

    def __post_init__(self) -> None:
        for n, page in enumerate(self.site.pages):
            self.server[self._path(n)] = Response(page, headers=_HEADERS)

    def _path(self, page: int) -> str:
        return f"/item/{1000 + page}"

    def url(self, page: int) -> str:
        return self.server.url(self._path(page))

    async def show(self, page: int) -> None:
        await self.tab.page.load(self.url(page))

    @property
    def wanted(self) -> tuple[Wanted, ...]:
        """Every labelled field, typed as its labels are."""
        labels = [labels for records in self.site.truth for labels in records]
        known = {name: None for each in labels for name in each}
        known |= {name: values[0] for each in labels for name, values in each.items() if values}
        return tuple(
            Wanted(n, _KINDS.get(type(v), "string"), isinstance(v, list)) for n, v in known.items()
        )

    def lesson(self, page: int) -> Job:
        examples = self.site.examples(page, self.url(page))
        wanted = tuple(field for field in self.wanted if any(field.name in e for e in examples))
        return Job(session="", wanted=wanted, examples=examples, many=self.site.many)

    async def teach(self, page: int) -> Learned | None:
        await self.show(page)
        if not (job := self.lesson(page)).examples:
            return None
        try:
            return await verified_study(
                self.tab, job, await induce(self.tab, job), await self.tab.facts()
            )
        except NotLearned:
            return None
