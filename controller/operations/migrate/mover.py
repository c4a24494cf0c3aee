"""Carrying out a plan: read, wait for the controllers, make one write, and again."""

import asyncio
import time
from contextlib import suppress

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import AlreadyExists, Conflict, NotFound, Unanswered
from controller.kube.retry import pause_after
from controller.kube.writes import send
from controller.model import names
from controller.model.deployment import Deployment
from controller.model.managed_fields import Ownership, entries
from controller.model.resources import NATIVE
from controller.operations.migrate import marks, writing
from controller.operations.migrate.checks import Permissions, Plan, plan_for
from controller.operations.migrate.move import Move, SourceGone, read_move
from controller.operations.migrate.refusals import refuse_unsafe, way_back
from controller.operations.migrate.steps import Step, Verb, remaining_steps

_MOST_FAILURES = 6
_SPARE_WRITES = 20
_LONGEST_POLL = 0.5


class Mover:
    def __init__(self, api: ApiClient, permissions: Permissions, timeout: float) -> None:
        self._api = api
        self._permissions = permissions
        self._timeout = timeout
        self._unserved: dict[str, Failure] = {}  # by namespace, so that each is waited for once

    async def carry_out(self, shown: Plan) -> None:
        source = shown.move.source.deployment
        if failure := self._unserved.get(source.metadata.namespace):
            raise failure
        # The question may have stood for hours.
        plan = await plan_for(self._api, source.key, self._permissions)
        _refuse_if_changed(shown.move, plan.move)
        try:
            await self._make_writes(plan)
        except Failure as failure:
            raise Failure(f"{failure}{await self._leave_in_order(plan.move)}") from None

    async def _make_writes(self, plan: Plan) -> None:
        called, failures, last = False, 0, None
        for _ in range(len(plan.steps) + _SPARE_WRITES):
            try:
                move, step = await self._next_step(plan.move, called)
            except SourceGone:
                if last is Verb.DELETE:
                    return
                raise
            if step is None:
                return
            last = step.verb
            try:
                await writing.perform(self._api, move, step)
            except (Conflict, AlreadyExists, NotFound, Unanswered) as error:
                # The next reading shows what became of it.
                if (failures := failures + 1) == _MOST_FAILURES:
                    raise
                await asyncio.sleep(pause_after(failures, error))
            else:
                called, failures = called or step.verb is Verb.CALL, 0
        raise Failure("something keeps undoing the move")

    async def _next_step(self, vetted: Move, called: bool) -> tuple[Move, Step | None]:
        source, began = vetted.source.deployment, time.monotonic()
        while True:
            move = await read_move(self._api, source.key)
            _refuse_if_changed(vetted, move)
            refuse_unsafe(move)
            step = next(iter(remaining_steps(move, called=called)), None)
            if not step or not (silent := _awaited(move, step)):
                self._refuse_builtin(move, step)
                return move, step
            waited = time.monotonic() - began
            if waited > self._timeout:
                raise self._no_answer(move, silent)
            await asyncio.sleep(min(_LONGEST_POLL, 0.02 + waited / 4))

    def _refuse_builtin(self, move: Move, step: Step | None) -> None:
        takes_pods = step and step.verb in (Verb.PAUSE, Verb.HAND_OVER) and not move.crossed
        by_another = move.target and not _observed_by_rollwright(move.target.deployment)
        if self._permissions.builtin_is_off and takes_pods and by_another:
            raise Failure("the built-in controller answered, so it is not off: leave out --builtin-is-off")

    def _no_answer(self, move: Move, silent: str) -> Failure:
        if silent == "source":
            return Failure(f"no controller has seen the pause of {move.source} after {self._timeout:g} s")
        namespace = move.source.deployment.metadata.namespace
        native = move.to == NATIVE
        remedy = "the built-in controller or `rollwright run --native`" if native else "`rollwright run`"
        self._unserved[namespace] = Failure(
            f"no controller is there to take over: none served {move.to} in namespace {namespace} "
            f"within {self._timeout:g} s; start {remedy}"
        )
        return self._unserved[namespace]

    async def _leave_in_order(self, before: Move) -> str:
        """Take back a move that has not touched the source. Otherwise, say how to go on."""
        with suppress(Failure):
            move = await read_move(self._api, before.source.deployment.key)
            if not move.arrived and not marks.role(move.source.deployment):
                if move.target and move.target_role == marks.TWIN:
                    await send(self._api, writing.resume(move.target))
                elif move.target and move.target_role == marks.COPY and not before.target:
                    copy = move.target.deployment
                    await self._api.delete(*copy.key, resource_version=copy.metadata.resource_version)
                return ""
        return f". Its pods keep running: run this again to finish, or go back with `{way_back(before)}`"


def _awaited(move: Move, step: Step) -> str | None:
    """The side whose controller may still act on an earlier state, which would make this step unsafe."""
    if not move.target or step.verb not in (Verb.PAUSE, Verb.HAND_OVER, Verb.RESUME):
        return None
    source, target, serving = move.source.deployment, move.target.deployment, move.serving
    if not target.observed:
        return "target"
    # Rollwright waits for a namesake even unpaused, so a custom source needs no controller at all.
    if step.verb is Verb.HAND_OVER and source.resource == NATIVE and not source.observed:
        return "source"
    if step.verb is Verb.RESUME and serving:
        # A controller that sees the resume before the ReplicaSets creates another.
        if serving.status.replicas:
            seen = bool(target.status.get("replicas"))
        else:
            seen = (
                target.revision >= (serving.revision or 0)
                or serving.template.digest != target.template.digest
            )
        return None if seen else "target"
    return None


def _observed_by_rollwright(deployment: Deployment) -> bool:
    ours = (entry for entry in entries(deployment.metadata) if entry.manager == names.MANAGER)
    return any(Ownership(entry).lists(("status", "observedGeneration")) for entry in ours)


def _refuse_if_changed(vetted: Move, now: Move) -> None:
    before, after = vetted.source.deployment, now.source.deployment
    same = (before.metadata.uid, before.template.digest) == (after.metadata.uid, after.template.digest)
    if not same and not now.crossed:
        raise Failure("it has changed since the plan was made")
