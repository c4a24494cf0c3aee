"""Where a rollout stands.

A verdict needs two witnesses: the controller's status for the latest generation, and the ReplicaSets.
Neither is enough, since a promotion or a retry raises no generation, and a status may lag.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from controller.model.actions import Phase
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.resources import Json
from controller.plan.context import RolloutContext
from controller.plan.policy import progress
from controller.plan.snapshot import Answers, Snapshot
from controller.views.lookup import Reference
from controller.views.pods import PodView


class State(StrEnum):
    PENDING = "pending"  # no controller has seen this generation, or carried out an order
    PROGRESSING = "progressing"
    HOLDING = "holding"
    PAUSED = "paused"
    COMPLETE = "complete"
    FAILED = "failed"
    DELETING = "deleting"


def context_of(deployment: Deployment, replica_sets: Sequence[ReplicaSet]) -> RolloutContext:
    def surveyed(admitted: str | None) -> RolloutContext:
        by_name = {rs.name: rs for rs in replica_sets}
        return RolloutContext.of(Snapshot(deployment, replica_sets, by_name, Answers(admitted=admitted)))

    context = surveyed(None)
    if context.current is None and deployment.observed and deployment.status.get("updatedReplicas"):
        # The controller knows of a match that only a dry run shows.
        for rs in context.owned:
            if rs.revision == deployment.revision:
                return surveyed(rs.template.digest)
    return context


@dataclass(frozen=True, slots=True)
class Standing:
    context: RolloutContext
    pods: Sequence[PodView]
    now: float
    state: State
    deadline_at: float | None

    @staticmethod
    def of(
        deployment: Deployment, replica_sets: Sequence[ReplicaSet], pods: Sequence[PodView], now: float
    ) -> "Standing":
        context = context_of(deployment, replica_sets)
        due = progress.assess(context, None, now)
        state = _state(context, due.phase)
        return Standing(context, pods, now, state, due.deadline_at if state is State.PROGRESSING else None)

    @property
    def deployment(self) -> Deployment:
        return self.context.deployment

    @property
    def title(self) -> str:
        return str(Reference(self.deployment.resource, self.deployment.name))

    @property
    def revision(self) -> int | None:
        return self.context.current.revision if self.context.current else None

    @property
    def updated(self) -> int:
        """Pods of the declared template that are available."""
        return self.context.current.available if self.context.current else 0

    @property
    def available(self) -> int:
        return sum(rs.available for rs in self.context.owned)

    @property
    def step_number(self) -> int | None:
        split = self.context.split
        return self.context.record.steps_done + 1 if split and split.step else None

    @property
    def awaits(self) -> str | None:
        """What ends the hold or the pause."""
        if self.state is State.PAUSED:
            return "resume"
        if self.state is not State.HOLDING or self.context.split is None:
            return None
        step = self.context.split.step
        return "partition" if step is None else "promotion" if step.hold is None else "time"

    @property
    def awaits_controller(self) -> bool:
        """A running controller would write something about now."""
        context, status = self.context, self.deployment.status
        if self.state is State.DELETING:
            return False
        ends_at = context.hold_ends_at if self.state is State.HOLDING else None
        overdue = (
            self.state is State.PROGRESSING and progress.assess(context, None, self.now).phase is Phase.FAILED
        )
        available = sum(rs.status.available_replicas for rs in context.owned)
        return (
            self.state is State.PENDING
            or overdue
            or (ends_at is not None and ends_at < self.now)
            or (status.get("availableReplicas") or 0) != available
        )

    def pods_of(self, rs: ReplicaSet) -> list[PodView]:
        owned = (pod for pod in self.pods if (pod.metadata.controller or {}).get("uid") == rs.metadata.uid)
        return sorted(owned, key=lambda pod: (pod.metadata.creation_timestamp or "", pod.metadata.name))

    @property
    def replica_sets(self) -> list[ReplicaSet]:
        """The current one first, then by falling revision."""
        context = self.context
        everything = [*context.owned, *context.leaving]
        return sorted(everything, key=lambda rs: (rs is context.current, rs.revision or 0), reverse=True)


def images(rs: ReplicaSet) -> list[str]:
    containers: list[Json] = rs.template.decode()["spec"]["containers"]
    return [container.get("image", "") for container in containers]


def _state(context: RolloutContext, due: Phase) -> State:
    deployment = context.deployment
    if deployment.metadata.deleting:
        return State.DELETING
    if not deployment.observed or context.order:
        return State.PENDING
    reason = (deployment.condition("Progressing") or {}).get("reason")
    counts = {deployment.status.get(n) or 0 for n in ("replicas", "updatedReplicas", "availableReplicas")}
    if context.complete and counts == {deployment.replicas}:
        return State.COMPLETE
    if reason == progress.TIMED_OUT and due is Phase.FAILED:
        return State.FAILED
    if deployment.paused:
        return State.PAUSED
    return State.HOLDING if reason == progress.HELD and context.holding else State.PROGRESSING
