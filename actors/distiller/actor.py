"""The distiller actor."""

from typing import Any

from msgspec.structs import replace

from tabwright.actors.distiller import drafts
from tabwright.actors.runtime import Actor
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError
from tabwright.extraction.learn.self_test import proven
from tabwright.messages.base import Message
from tabwright.messages.fleet import ShareMember
from tabwright.messages.job import Job
from tabwright.messages.library import Save
from tabwright.messages.member import Cause, Member
from tabwright.messages.recipe import Recipe
from tabwright.messages.work import Distill, Finding, Proof, Sample, SaveRepair, SelfTest


class Distiller(Actor):
    concurrency = 64

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Distill():
                return await self._distill(message)
            case SaveRepair(job, finding, old):
                recipe = await self._self_test(replace(job, url=finding.recipe.url), finding)
                return await self._save(
                    Save(drafts.repaired(message, recipe), "repaired", old.member.id)
                )
        return await super().receive(message)

    async def _distill(self, message: Distill) -> Member:
        job, finding, replaces = message.job, message.finding, None
        try:
            recipe = await self._self_test(job, finding)
        except CommandError as error:
            if not finding.fallback or error.code != "unsupported":
                raise
            recipe = (finding := finding.fallback).recipe
        if (old := message.replaces) and (
            successor := drafts.next_version(old.recipe, recipe, message.still_works)
        ):
            recipe, replaces = successor, old.member.id
        draft = drafts.draft(job, finding, recipe)
        cause: Cause = "guessed" if recipe.guessed else "taught"
        return await self._save(Save(draft, cause, replaces, message.beside, name=job.name))

    async def _save(self, save: Save) -> Member:
        member = await self.bus.ask("registry", save, time_left())
        assert member  # only a refinement can be dropped
        if self.context.in_fleet:  # publish now, as other workers may be waiting for this member
            await self.bus.ask("fleet", ShareMember(member.id, is_new=True), time_left())
        return member

    async def _self_test(self, job: Job, finding: Finding) -> Recipe:
        async def test(trial: Recipe, sample: Sample) -> Proof:
            message = SelfTest(
                job.session,
                replace(trial, url=job.url or ""),
                sample.url,
                sample.query,
                sample.args,
                fresh=sample in finding.samples,  # siblings and the missing page are only replays
            )
            proof = await self.bus.ask("runner", message, time_left())
            self.publish("self_test", route=trial.route, problem=proof.problem)
            return proof

        return await proven(finding, test)
