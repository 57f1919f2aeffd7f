"""The distiller actor."""

from typing import Any

from msgspec.structs import replace

from tabwright.actors.distiller import drafting
from tabwright.actors.reading.values import shows
from tabwright.actors.runtime import Actor, time_left
from tabwright.messages.base import Message
from tabwright.messages.errors import CommandError
from tabwright.messages.fleet import Offer
from tabwright.messages.library import Save
from tabwright.messages.member import Member
from tabwright.messages.recipe import Recipe
from tabwright.messages.work import Distill, Finding, Job, Mended, Proof, Sample, SelfTest


class Distiller(Actor):
    concurrency = 64

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Distill():
                return await self._distill(message)
            case Mended(job, finding, old):
                recipe = await self._proved(replace(job, url=finding.recipe.url), finding)
                return await self._saved(Save(drafting.mended(message, recipe), old.member.id))
        return await super().receive(message)

    async def _distill(self, order: Distill) -> Member:
        job, finding, replaces = order.job, order.finding, None
        try:
            recipe = await self._proved(job, finding)
        except CommandError as error:
            if not finding.fallback or error.code != "unsupported":
                raise
            recipe = (finding := finding.fallback).recipe
        if (old := order.replaces) and (
            successor := drafting.succeeding(old.recipe, recipe, order.still_works)
        ):
            recipe, replaces = successor, old.member.id
        draft = drafting.draft(job, finding, recipe)
        return await self._saved(Save(draft, replaces, order.beside))

    async def _saved(self, save: Save) -> Member:
        member = await self.bus.ask("registry", save, time_left())
        if self.context.in_fleet:  # now, while the other workers still wait for their turn
            await self.bus.ask("fleet", Offer(member.id, is_new=True), time_left())
        return member

    async def _proved(self, job: Job, finding: Finding) -> Recipe:
        """The recipe with the cheapest route that gives what the rendered page gave."""
        recipe, first = finding.recipe, finding.samples[0]
        if recipe.route == "model":  # its test was the run that it describes
            return recipe

        async def self_test(trial: Recipe, sample: Sample) -> Proof:
            test = SelfTest(
                job.session, replace(trial, url=job.url or ""), sample.url, sample.query
            )
            proof = await self.bus.ask("runner", test, time_left())
            self.publish("self_test", route=trial.route, problem=proof.problem)
            return proof

        async def gives_every_sample(trial: Recipe) -> tuple[bool, Proof]:
            proofs, ahead = [], trial.feed and trial.feed.ahead
            for sample in finding.samples:
                proofs.append(proof := await self_test(trial, sample))
                records = proof.answer.records if proof.answer else []
                if records[: len(sample.records) if ahead else None] != sample.records:
                    return False, proofs[0]
            return True, proofs[0]

        unrendered = None
        # Where the HTML has the records, a reply that has them too need not be their source.
        if not (recipe.template.frame or recipe.template.shadows):
            by_fetch = replace(recipe, route="fetch", feed=None)
            same, unrendered = await gives_every_sample(by_fetch)
            if same and not (recipe.feed and recipe.feed.ahead):
                return replace(by_fetch, template=unrendered.template)
        recipe = replace(recipe, template=drafting.with_placeholders(finding, unrendered))
        if recipe.feed and (await gives_every_sample(by_feed := replace(recipe, route="json")))[0]:
            return by_feed
        recipe = replace(recipe, feed=None)
        try:
            proof = await self_test(recipe, first)
        except CommandError as error:
            if error.code != "site_changed":
                raise
            proof = Proof(None, error.message, recipe.template, {})
        # A live list differs from one visit to the next, so only the examples must recur.
        if not proof.answer or not shows(proof.answer.records, finding.examples, proof.answer.url):
            raise CommandError(
                "unsupported",
                f"A second visit did not give the examples again. {proof.problem}".strip(),
                "Teach with values that stay the same from one visit to the next.",
                finding.answer.debug,
            )
        return replace(recipe, template=proof.template)
