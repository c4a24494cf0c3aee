"""`status --watch`: follow a rollout until there is a verdict for a pipeline."""

import asyncio
import math
from contextlib import suppress
from typing import NamedTuple

from controller.cli.render.watch import Show, output
from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import Unanswered
from controller.kube.retry import retrying
from controller.model.deployment import Deployment
from controller.views.diagnosis import causes
from controller.views.lookup import Reference, resolve
from controller.views.mirror import Mirror
from controller.views.pods import Cause
from controller.views.reader import read_again
from controller.views.rollout import Standing, State
from controller.views.silence import Silence, explain
from controller.views.summary import sentence
from controller.views.text import duration

_TICK = 1.0  # for the clocks on the screen
_SETTLE = 0.1  # A burst of events is drawn once.


class Goal(NamedTuple):
    until: str
    timeout: float

    def is_met_by(self, standing: Standing) -> bool:
        match self.until:
            case "hold" if standing.awaits:
                return True
            case "manual-hold" if standing.awaits not in (None, "time"):
                return True
        return standing.state is State.COMPLETE

    def is_decided_by(self, standing: Standing | None) -> bool:
        return not standing or standing.state in (State.FAILED, State.DELETING) or self.is_met_by(standing)


async def follow(
    api: ApiClient, reference: Reference, goal: Goal, system_namespace: str, *, as_json: bool
) -> None:
    follower = None
    try:
        async with asyncio.timeout(None if goal.timeout == math.inf else goal.timeout):
            target = await retrying(lambda: resolve(api, reference), attempts=3)
            with output(as_json=as_json) as show:
                follower = _Follower(api, target.deployment, system_namespace, show)
                last = await follower.until(goal)
    except TimeoutError:
        state = follower.last_words if follower else "the API server has not answered"
        raise Failure(f"gave up on {reference} after {duration(math.ceil(goal.timeout))}: {state}") from None
    if last is None or last.state is State.DELETING:
        raise Failure(f"{target} was deleted")
    if last.state is State.FAILED:
        raise Failure(f"the rollout of {target} failed: {follower.last_words}")


class _Follower:
    def __init__(self, api: ApiClient, deployment: Deployment, system_namespace: str, show: Show) -> None:
        self.last_words = "the API server has not answered"
        self._api = api
        self._deployment = deployment
        self._system_namespace = system_namespace
        self._show = show
        self._mirror = Mirror(api, deployment)
        self._silence = Silence()
        self._explanation: Cause | None = None
        self._before_rollback: tuple[int | None, list[Cause]] = None, []

    async def until(self, goal: Goal) -> Standing | None:
        async with asyncio.TaskGroup() as group:
            helpers = [group.create_task(work) for work in (*self._mirror.watches(), self._explain_silence())]
            last = await self._verdict(goal)
            for helper in helpers:
                helper.cancel()
        return last

    async def _verdict(self, goal: Goal) -> Standing | None:
        mirror = self._mirror
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(mirror.changed.wait(), _TICK)
            await asyncio.sleep(_SETTLE)
            mirror.changed.clear()
            if not mirror.filled:
                continue
            standing = mirror.standing()
            if goal.is_decided_by(standing):
                # One watch may be behind the others, or cut off, and so speak of an older generation.
                try:
                    standing = await read_again(self._api, self._deployment)
                except Unanswered:
                    continue
            if standing:
                self._report(standing)
            if goal.is_decided_by(standing):
                return standing

    def _report(self, standing: Standing) -> None:
        self._silence.note(standing)
        if not self._silence.too_long:
            self._explanation = None
        found = [*filter(None, [self._explanation]), *self._causes(standing)]
        self.last_words = "; ".join([sentence(standing), *(f"{c.reason}: {c.message}" for c in found[:1])])
        self._show(standing, found)

    def _causes(self, standing: Standing) -> list[Cause]:
        """A rollback removes the pods that show why it came, so what they last showed is kept."""
        present, (revision, earlier) = causes(standing), self._before_rollback
        if standing.context.aborted and revision == standing.revision:
            return present or earlier
        if present or standing.state is State.HOLDING:
            self._before_rollback = standing.revision, present
        return present

    async def _explain_silence(self) -> None:
        """Apart from the rest, so that a slow answer stops no clock."""
        while True:
            await asyncio.sleep(_TICK / 2)
            if not self._silence.too_long:
                continue
            try:
                self._explanation = await explain(self._api, self._deployment, self._system_namespace)
            except Unanswered:
                self._explanation = None  # It is the link that is silent, and the watches say so.
            self._mirror.changed.set()
            await asyncio.sleep(5 * _TICK)
