"""The controller's planner, run to the end of a rollout on a copy. The server sees dry runs alone."""

import time
import uuid
from dataclasses import replace
from typing import NamedTuple

import msgspec

from controller.kube.client import ApiClient
from controller.kube.errors import AlreadyExists, NotFound, Refused
from controller.kube.retry import retrying
from controller.kube.writes import send
from controller.model.actions import Action, DryRun, Question, ReadLive, ReadPods, Reason, Report
from controller.model.meta import format_time
from controller.model.release import Verb
from controller.model.replica_set import ReplicaSet
from controller.model.resources import Json
from controller.model.writes import Create, Delete, Patch
from controller.operations.diff.cluster_copy import World
from controller.plan.context import RolloutContext
from controller.plan.planner import plan
from controller.plan.policy import commands as orders
from controller.plan.snapshot import Answers

_MOST_PLANS = 20_000
# How RBAC refuses the user. The controller has rights of its own.
_NOT_THE_USERS_RIGHT = ("cannot create resource", "cannot set blockOwnerDeletion")


class Scale(NamedTuple):
    replica_set: str
    before: int
    after: int
    sizes: dict[str, int]  # of every ReplicaSet, afterwards
    available: int


class Hold(NamedTuple):
    awaits: str  # time, promotion or partition
    step: int | None
    seconds: float | None


class Rehearsal:
    def __init__(self, api: ApiClient, world: World) -> None:
        self.steps: list[Scale | Hold] = []
        self.done: list[Action] = []
        self.admission_checked = True
        self._api = api
        self._world = world
        self._answers = Answers()
        self._now = time.time()

    @property
    def context(self) -> RolloutContext:
        return RolloutContext.of(self._world.snapshot(self._answers))

    async def run(self) -> Report | None:
        """The report at which it comes to rest; None if that takes too many steps."""
        for _ in range(_MOST_PLANS):
            planned = plan(self._world.snapshot(self._answers), self._now)
            if isinstance(planned, list):
                for action in planned:
                    await self._perform(action)
            elif not isinstance(planned, Report):
                await self._answer(planned)
            elif not self._let_time_pass(planned):
                return planned
        return None

    def _let_time_pass(self, report: Report) -> bool:
        world = self._world
        if report.status and isinstance(report.status.write, Patch):
            world.patch(report.status.write)
        context = self.context
        for rs in context.leaving:
            world.delete(rs.name)
        if context.leaving or world.start_and_stop_pods(context.owned):
            return True
        if world.make_pods_available(context.owned, context.current):
            return True
        if not context.holding or context.split is None:
            return False
        if (step := context.split.step) is None:
            self.steps.append(Hold("partition", None, None))
            return False
        number = context.record.steps_done + 1
        self.steps.append(Hold("promotion" if step.hold is None else "time", number, step.seconds))
        # A promotion ends a timed step as its clock would, and brings no deadline nearer.
        order = orders.place(context, Verb.PROMOTE, self._now)
        if isinstance(order, Patch):
            world.patch(order)
        return isinstance(order, Patch)

    async def _answer(self, question: Question) -> None:
        answers = self._answers
        match question:
            case ReadLive():  # The copy was read live, a moment ago.
                answers.adoptable = frozenset(rs.metadata.uid for rs in self._world.by_name.values())
            case ReadPods():  # Asked only once the old ReplicaSets are drained; here their pods have ended.
                answers.pods = ()
            case DryRun(write):
                try:
                    if body := await self._dry_run(write):
                        answers.admitted = ReplicaSet.decode(msgspec.json.encode(body)).template.digest
                except (Refused, NotFound) as error:
                    answers.dry_run_refusal = str(error)

    async def _perform(self, action: Action) -> None:
        write, world = action.write, self._world
        before = rs.size if (rs := world.by_name.get(write.name)) else 0
        match write:
            case Create():
                try:
                    if not (body := await self._dry_run(write)):
                        return
                except (Refused, NotFound) as error:
                    self._answers.refusals[action.identity] = str(error)
                    return
                world.put(body)
            case Patch():
                world.patch(write)
            case Delete():
                world.delete(write.name)
        self.done.append(action)
        if action.reason in (Reason.CREATE, Reason.GROW, Reason.SHRINK):
            owned = self.context.owned
            sizes, available = {rs.name: rs.size for rs in owned}, sum(rs.available for rs in owned)
            if (after := world.by_name[write.name].size) != before:
                self.steps.append(Scale(write.name, before, after, sizes, available))

    async def _dry_run(self, write: Create) -> Json | None:
        """The ReplicaSet as the server would store it; None if its name is taken."""
        try:
            if write.name not in self._world.by_name:
                reply = await retrying(lambda: send(self._api, replace(write, dry_run=True)), attempts=3)
                return msgspec.json.decode(reply, type=Json)
        except AlreadyExists:
            pass
        except Refused as error:
            if error.code != 403 or not any(words in error.message for words in _NOT_THE_USERS_RIGHT):
                raise
            self.admission_checked = False
            issued = {"uid": str(uuid.uuid4()), "generation": 1, "creationTimestamp": format_time(self._now)}
            return write.body | {"metadata": write.body["metadata"] | issued}
        self._answers.taken_names.add(write.name)
        return None
