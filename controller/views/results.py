"""A rollout as values, which the Python API returns and the command line draws.

The fields above `KW_ONLY` are also the keys of `-o json`, so they keep their names for ever.
"""

from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from controller.model.deployment import Deployment
from controller.model.pod import Cause
from controller.model.resources import NATIVE

Awaits = Literal["time", "promotion", "partition", "resume", "gates"]


@dataclass(frozen=True)
class DeploymentResult:
    """Any answer about one Deployment."""

    api_version: str
    namespace: str
    name: str
    _: KW_ONLY
    warnings: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"{'deploy' if self.api_version == NATIVE.api_version else 'rwd'}/{self.name}"


def identity(deployment: Deployment) -> tuple[str, str, str]:
    """The first arguments of every `DeploymentResult`."""
    return deployment.resource.api_version, deployment.metadata.namespace, deployment.name


class State(StrEnum):
    PENDING = "pending"  # no controller has acted on this generation, its ConfigMaps or the last command
    PROGRESSING = "progressing"
    HOLDING = "holding"
    PAUSED = "paused"
    COMPLETE = "complete"
    FAILED = "failed"
    DELETING = "deleting"


@dataclass(frozen=True)
class FieldChange:
    field: str
    before: Any  # None if the field is absent
    after: Any
    reordered: bool


@dataclass(frozen=True)
class KeyChange:
    key: str
    change: Literal["added", "removed", "changed"]
    lines: tuple[str, ...] | None  # as in a unified diff; None if they are not known, and for a Secret


@dataclass(frozen=True)
class ConfigChange:
    object: str  # such as `configmap/app`
    keys: tuple[KeyChange, ...] | None  # None if they were too many to record


@dataclass(frozen=True)
class ReplicaCounts:
    desired: int
    available: int
    updated_available: int


@dataclass(frozen=True)
class StepStatus:
    number: int
    of: int
    new_pods: int
    held_since: datetime | None
    ends_at: datetime | None
    weight: int | None = None  # the share of the requests that it asks for; None if they follow the pods
    _: KW_ONLY
    all_steps: tuple[tuple[int, str | None, int | None], ...]  # the new pods, the hold and the weight of each


@dataclass(frozen=True)
class Share:
    replica_set: str
    revision: int | None
    percent: int


@dataclass(frozen=True)
class TrafficSummary:
    """Where requests go, as the controller last recorded it."""

    service: str
    route: str | None  # such as `HTTPRoute web`
    weights: tuple[Share, ...]  # the newest revision first; empty while requests follow the pods
    preview: str | None  # the ReplicaSet that the preview Service selects
    waiting: str | None  # what the next change waits for

    def weight_of(self, replica_set: str) -> int | None:
        shares = [each.percent for each in self.weights if each.replica_set == replica_set]
        return sum(shares) if self.weights else None


@dataclass(frozen=True)
class ReleaseOutcome:
    result: Literal["succeeded", "superseded", "aborted", "failed"]
    time: datetime | None
    by: str | None
    reason: str | None
    cause: str | None
    gate: str | None = None  # the gate that failed it


@dataclass(frozen=True)
class CommandSummary:
    command: str
    time: datetime | None
    by: str | None
    overrode: tuple[str, ...] = ()  # the gates that a promotion left undecided


class GateState(StrEnum):
    PENDING = "pending"  # it has not begun
    UNDECIDED = "undecided"
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"  # it was undecided until its timeout


@dataclass(frozen=True)
class Requests:
    bad: int
    total: int
    rate: float | None  # from 0 to 1; None with no requests


@dataclass(frozen=True)
class GateSummary:
    """Its numbers are those of the release's record, so they can be some samples old."""

    name: str
    kind: Literal["compare", "threshold", "job", "webhook"]
    state: GateState
    message: str
    dry_run: bool
    awaited: bool  # the present step does not end by itself without it
    overridden: bool  # a promotion went past it while it was undecided
    running: bool = False  # its state may yet change
    trouble: str | None = None  # why it has no data
    step: int | None = None  # the step that a Job or a webhook ran for
    job: str | None = None
    new: Requests | None = None
    stable: Requests | None = None
    value: float | None = None
    toward_pass: float | None = None  # how near each verdict is, from 0 to 1
    toward_fail: float | None = None
    history: tuple[float, ...] = ()  # the new revision's rate, or the value, at the last looks
    measured_at: datetime | None = None
    timeout_at: datetime | None = None


@dataclass(frozen=True)
class Move:
    """Where `migrate` has taken a Deployment's pods, or is taking them."""

    to: str  # the apiVersion of the Deployment of this name that has the pods, or is to get them
    finished: bool
    pruned_by: str | None
    _: KW_ONLY
    title: str  # of that Deployment
    message: str


@dataclass(frozen=True)
class PodSummary:
    name: str
    status: str
    ready: bool
    restarts: int
    node: str | None
    created: datetime | None
    _: KW_ONLY
    troubled: bool
    ending: bool  # terminating, or finished


@dataclass(frozen=True)
class ReplicaSetSummary:
    name: str
    revision: int | None
    current: bool
    stable: bool
    images: tuple[str, ...]
    desired: int
    available: int
    created: datetime | None
    pods: tuple[PodSummary, ...]
    weight: int | None = None  # its share of the requests, in percent; None if they follow the pods
    preview: bool = False


@dataclass(frozen=True)
class RolloutSummary(DeploymentResult):
    generation: int
    revision: int | None
    state: State
    message: str
    awaits: Awaits | None
    paused: bool
    aborted: bool
    replicas: ReplicaCounts
    step: StepStatus | None
    deadline: datetime | None
    causes: tuple[Cause, ...]
    degraded: bool
    outcome: ReleaseOutcome | None
    commands: tuple[CommandSummary, ...]
    move: Move | None
    policy: str | None  # the name of the RolloutPolicy in force
    gates: tuple[GateSummary, ...]
    traffic: TrafficSummary | None
    blue_green: bool  # step 1 is then the preview, and step 2 the switch
    _: KW_ONLY
    created: datetime | None
    ways_on: str | None  # what to do about a release that has failed

    @property
    def state_name(self) -> str:
        """The state as people are shown it."""
        if self.move:
            return "moved" if self.move.finished else "moving"
        return "degraded" if self.degraded else self.state

    @property
    def stage(self) -> str | None:
        """How far a blue-green release is. The clock of its second step starts at the switch."""
        if not (self.blue_green and self.step):
            return None
        return "preview" if self.step.number == 1 else "switched" if self.step.held_since else "switching"


@dataclass(frozen=True)
class RolloutStatus(RolloutSummary):
    replica_sets: tuple[ReplicaSetSummary, ...]  # the current one first, then by falling revision
    _: KW_ONLY
    canary: bool  # a step or a partition limits the new pods
    changes: tuple[FieldChange, ...]  # from the template that is being replaced
    config_changes: tuple[ConfigChange, ...]  # the same, with no lines


@dataclass(frozen=True)
class RolloutList:
    items: tuple[RolloutSummary, ...]
    warnings: tuple[str, ...]
