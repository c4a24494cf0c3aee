"""The driver's back end for `diff`: a whole rollout on a copy in memory. The server sees only dry runs."""

import time
import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from controller.kube.client import ApiClient
from controller.kube.errors import AlreadyExists, NotFound, Refused
from controller.kube.retry import retrying
from controller.kube.writes import send
from controller.model.actions import Action, Reason, Report
from controller.model.config_objects import ConfigObjects
from controller.model.meta import format_time
from controller.model.network import Network
from controller.model.pod import Pod
from controller.model.release import Verb
from controller.model.resources import Json
from controller.model.rollout_policy import RolloutPolicy
from controller.model.traffic import Traffic
from controller.model.writes import Create, Delete, Patch
from controller.operations.diff.cluster_copy import ClusterCopy
from controller.operations.diff.network_copy import NetworkCopy
from controller.plan.identity.context import RolloutContext
from controller.plan.intent import Awaited
from controller.plan.policy import commands, fail_fast
from controller.plan.policy.decision import decide
from controller.plan.snapshot import Answers, Snapshot
from controller.reconcile.driver import drive, refusal_for
from hashing import template_digest

_MAX_PLANS = 20_000
# How RBAC refuses the user. The controller has its own rights, so such a refusal blocks no rollout.
_NOT_THE_USERS_RIGHT = ("cannot create resource", "cannot set blockOwnerDeletion")


class Scale(NamedTuple):
    replica_set: str
    before: int
    after: int
    sizes: dict[str, int]  # of every ReplicaSet, afterwards
    available: int


class Shift(NamedTuple):
    weights: dict[str, int]  # each ReplicaSet's share of the requests; empty while they follow the pods


class Hold(NamedTuple):
    awaits: str  # time, promotion or partition
    step: int | None
    seconds: float | None
    gates: tuple[str, ...] = ()  # those that the step must pass


class Simulation:
    def __init__(self, api: ApiClient, cluster: ClusterCopy) -> None:
        self.steps: list[Scale | Shift | Hold] = []
        self.done: list[Action] = []
        self.admission_checked = True
        self._api = api
        self._cluster = cluster
        self._network = NetworkCopy()
        self._weights: dict[str, int] = {}
        self._answers = Answers()
        self._now = time.time()
        self._plans = 0

    @property
    def context(self) -> RolloutContext:
        return RolloutContext(self._cluster.snapshot(self._answers), self._now)

    async def run(self) -> Report | None:
        """The report at which it comes to rest; None if that takes too many steps."""
        while report := await drive(self, lambda: self._now):
            if report.status and isinstance(report.status.write, Patch):
                self._cluster.patch(report.status.write)
            if self._move_pods():
                self._answers.network = None
            elif not (self._pass_drain() or self._pass_hold() or self._pass_probation()):
                break
        return report

    async def snapshot(self) -> Snapshot | None:
        self._plans += 1
        if self._answers.network:
            self._note_weights()
        return self._cluster.snapshot(self._answers) if self._plans <= _MAX_PLANS else None

    async def read_live(self) -> frozenset[str]:
        # The copy was read live, a moment ago.
        return frozenset(rs.metadata.uid for rs in self._cluster.by_name.values())

    async def read_pods(self) -> list[Pod]:
        return []  # In the copy no pod lingers, and none has a trouble.

    async def read_policies(self) -> Sequence[RolloutPolicy]:
        return self._cluster.policies.found

    async def read_network(self, declared: Traffic | None) -> Network:
        context = self.context
        return self._network.read(context.deployment, context.owned, declared)

    async def read_config(self, objects: Sequence[str], *, live: bool) -> ConfigObjects:
        return self._cluster.config or ConfigObjects()

    def wait_for_turn(self, template: str, objects: Sequence[str]) -> float:
        return 0.0

    async def dry_run(self, write: Create) -> str | None:
        body = await self._as_stored(write)
        return template_digest(body["spec"]["template"]) if body else None

    async def perform(self, action: Action) -> bool:
        write, cluster = action.write, self._cluster
        before = rs.size if (rs := cluster.by_name.get(write.name)) else 0
        match write:
            case _ if action.steers_requests and action.reason is not Reason.FINALIZER:
                self._network.write(write)
            case _ if action.reason is Reason.COPY:
                cluster.write_copy(write)
            case Create():
                try:
                    if not (body := await self._as_stored(write)):
                        return False
                except (Refused, NotFound) as error:
                    self._answers.refusals[action.identity] = refusal_for(error)
                    return False
                cluster.put(body)
            case Patch():
                cluster.patch(write)
            case Delete():
                cluster.delete(write.name)
        self.done.append(action)
        if action.reason in (Reason.CREATE, Reason.GROW, Reason.SHRINK):
            owned = self.context.owned
            sizes, available = {rs.name: rs.size for rs in owned}, sum(rs.available for rs in owned)
            if (after := cluster.by_name[write.name].size) != before:
                self.steps.append(Scale(write.name, before, after, sizes, available))
        return True

    def _move_pods(self) -> bool:
        """Do the next thing that the rest of the cluster would do. False if there is none."""
        cluster, context = self._cluster, self.context
        for rs in context.deleting:
            cluster.delete(rs.name)
        return (
            bool(context.deleting)
            or cluster.start_and_stop_pods(context.owned)
            or cluster.make_pods_available(context.owned, context.current)
        )

    def _note_weights(self) -> None:
        traffic = decide(self.context).intent.traffic.status
        weights = {
            each.replica_set: each.percent for each in (traffic.weights if traffic else ()) if each.percent
        }
        if weights != self._weights:
            self._weights = weights
            self.steps.append(Shift(weights))

    def _pass_drain(self) -> bool:
        """Unless a hold would end first, and so be left out."""
        context = self.context
        drained_at, ends_at = (
            context.routing and context.routing.next_drained_at,
            decide(context).intent.hold_ends_at,
        )
        if not drained_at or (ends_at is not None and ends_at <= drained_at):
            return False
        self._now = drained_at
        return True

    def _pass_hold(self) -> bool:
        context = self.context
        intent = decide(context).intent
        if intent.awaits is None:
            return False
        if (step := intent.step) is None:
            self.steps.append(Hold(Awaited.PARTITION.value, None, None))
            return False
        awaits = Awaited.PROMOTION if step.hold is None else Awaited.TIME
        declared = context.deployment.policy.gates
        gates = tuple(gate.name for gate in declared if step.has_gate(gate.name) and not gate.dry_run)
        self.steps.append(Hold(awaits.value, context.release.steps_done + 1, step.seconds, gates))
        # A promotion ends a step as its clock and its gates would, and brings no deadline nearer.
        promotion = commands.give(context, Verb.PROMOTE)
        if isinstance(promotion, Patch):
            self._cluster.patch(promotion)
        return isinstance(promotion, Patch)

    def _pass_probation(self) -> bool:
        context = self.context
        if not (context.rolled_out and fail_fast.is_on_probation(context)):
            return False
        self._now += fail_fast.PROBATION
        return True

    async def _as_stored(self, write: Create) -> Json | None:
        """The ReplicaSet as the server would store it; None if its name is taken."""
        try:
            if write.name not in self._cluster.by_name:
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
