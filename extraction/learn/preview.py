"""Learns from, and reads, a page that a person has open. Nothing in it is pressed or loaded."""

from msgspec.structs import replace

from tabwright.extraction.check.accounting import accounted
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.from_examples import induce_anywhere, verified_study
from tabwright.extraction.read.verdict import judge
from tabwright.extraction.values.nesting import wanted_by
from tabwright.messages.job import Job
from tabwright.messages.recipe import Template
from tabwright.messages.work import Answer


async def template_here(tab: PageDriver, job: Job) -> Template:
    induced = await induce_anywhere(tab, job)
    return (await verified_study(tab, job, induced, await tab.facts())).template


async def read_here(tab: PageDriver, template: Template) -> Answer:
    """`point` then outlines the rows."""
    tab.frame, tab.shadows = template.frame, template.shadows
    rows = {"records": template.records, "shadows": tab.shadows}
    await tab.invoke("learn/pointing.js", "markRows", rows, type(None))
    answer = judge(template, await tab.read(template)).answer()
    return replace(accounted(answer), shape=wanted_by(template.fields))
