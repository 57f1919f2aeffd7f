"""The distiller actor."""

from typing import Any

from msgspec.structs import replace

from tabwright.actors.distiller import drafting
from tabwright.actors.reading.values import shows
from tabwright.actors.runtime import Actor, time_left
from tabwright.messages.base import Message
from tabwright.messages.errors import CommandError
from tabwright.messages.library import Save
from tabwright.messages.member import Member
from tabwright.messages.recipe import Recipe
from tabwright.messages.work import Distill, Finding, Job, Proof, SelfTest


class Distiller(Actor):
    concurrency = 64

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Distill():
                return await self._distill(message)
        return await super().receive(message)

    async def _distill(self, order: Distill) -> Member:
        recipe, replaces = await self._proved(order.job, order.finding), None
        if (old := order.replaces) and (
            successor := drafting.succeeding(old.recipe, recipe, order.still_works)
        ):
            recipe, replaces = successor, old.member.id
        draft = drafting.draft(order.job, order.finding, recipe)
        return await self.bus.ask("registry", Save(draft, replaces, order.beside), time_left())

    async def _proved(self, job: Job, finding: Finding) -> Recipe:
        """The recipe with the cheapest route that gives what the rendered page gave."""

        async def self_test(recipe: Recipe) -> Proof:
            proof = await self.bus.ask(
                "runner", SelfTest(job.session, recipe, finding.url), time_left()
            )
            self.publish("self_test", route=recipe.route, problem=proof.problem)
            return proof

        recipe = drafting.first_recipe(job, finding)
        proof = await self_test(recipe)
        if not proof.answer or proof.answer.records != finding.answer.records:
            template = drafting.with_placeholders(finding, proof)
            recipe = replace(recipe, route="render", template=template)
            proof = await self_test(recipe)
            # A live list differs from one visit to the next, so only the examples must recur.
            if not proof.answer or not shows(proof.answer.records, job.examples, proof.answer.url):
                raise CommandError(
                    "unsupported",
                    f"A second visit did not give the examples again. {proof.problem}".strip(),
                    "Teach with values that stay the same from one visit to the next.",
                    finding.answer.debug,
                )
        return replace(recipe, template=proof.template)
