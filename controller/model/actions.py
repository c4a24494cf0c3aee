"""What the planner decides. The executor, events, spans and `diff` all read these values."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, StrEnum

from controller.model.measurement import GateRun
from controller.model.notice import Notice
from controller.model.release import Release
from controller.model.traffic import Traffic
from controller.model.writes import Create, Write

SCALING = "ScalingReplicaSet"  # the reason of the event for a new size


class Reason(StrEnum):
    ADOPT = "adopt"
    DISOWN = "release"
    CREATE = "create"
    COLLISION = "collision"
    RECORD = "record"
    RENUMBER = "renumber"
    MARK = "mark"
    NOTE = "note"
    ANNOTATE = "annotate"
    GROW = "grow"
    SHRINK = "shrink"
    ROLL_BACK = "roll-back"
    HOLD = "hold"
    STEP = "step"
    PROMOTE = "promote"
    ABORT = "abort"
    FAIL = "fail"
    RETRY = "retry"
    SWAP = "swap"
    PRUNE = "prune"
    COPY = "copy"
    SERVICE = "service"
    ROUTE = "route"
    DRAIN = "drain"
    FINALIZER = "finalizer"
    FENCE = "fence"
    STATUS = "status"


OF_TRAFFIC = Reason.SERVICE, Reason.ROUTE, Reason.DRAIN, Reason.FINALIZER


@dataclass(frozen=True, slots=True)
class Event:
    reason: str
    message: str
    warning: bool = False


@dataclass(frozen=True, slots=True)
class Action:
    reason: Reason
    write: Write
    summary: str
    events: tuple[Event, ...] = ()  # emitted once the write has succeeded

    @property
    def identity(self) -> tuple[Reason, str]:
        """The same in every plan that wants the same thing of the same object."""
        return self.reason, self.write.name

    @property
    def steers_requests(self) -> bool:
        """After it, what `ReadNetwork` has found is outdated."""
        return self.reason in OF_TRAFFIC


@dataclass(frozen=True, slots=True)
class ReadLive:
    """Read the Deployment and its ReplicaSets from the server, because the cache may be behind."""


@dataclass(frozen=True, slots=True)
class ReadPods:
    """List the pods that the Deployment selects."""


@dataclass(frozen=True, slots=True)
class ReadPolicies:
    """List the RolloutPolicies of the Deployment's namespace."""


@dataclass(frozen=True, slots=True)
class ReadNetwork:
    """Read the Deployment's Services, their endpoints and its routes."""

    declared: Traffic | None


@dataclass(frozen=True, slots=True)
class ReadConfig:
    """Read these ConfigMaps and Secrets, and the Deployment's copies. Unless `live`, a cache may answer."""

    objects: tuple[str, ...]
    live: bool


@dataclass(frozen=True, slots=True)
class AwaitTurn:
    """Ask how long the release of an effective template must wait."""

    template: str  # its digest
    objects: tuple[str, ...]  # those that have changed, if the declared template has not


@dataclass(frozen=True, slots=True)
class DryRun:
    """Find out what the server would store for the effective template."""

    write: Create
    template: str  # its digest


Question = ReadLive | ReadPods | ReadPolicies | ReadNetwork | ReadConfig | AwaitTurn | DryRun


class Severity(IntEnum):
    ROUTINE = 1  # part of an ordinary rollout, such as pods that are still terminating
    PASSING = 2  # wrong, but likely to end by itself
    BLOCKING = 3  # someone must act


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Why a Deployment cannot move on. It ends up in a condition."""

    reason: str
    message: str
    severity: Severity = Severity.BLOCKING


class Phase(StrEnum):
    PROGRESSING = "progressing"
    HOLDING = "holding"
    PAUSED = "paused"
    COMPLETE = "complete"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Report:
    """The end of a pass: the Deployment's status, and when to look again."""

    phase: Phase
    complete: bool  # stricter than the phase, which stays complete through scaling and pod loss
    revision: int
    release: Release  # as the status records it
    awaits: str | None  # what ends a hold: a value of `Awaited`
    status: Action | None  # None if the stored status is right
    only_counts: bool  # nobody waits for this status write, so it may be delayed
    only_begins: (
        bool  # it says no more than that the new generation is rolling out, which may wait in a fleet
    )
    obstacle: Obstacle | None
    wake_at: float | None
    notices: tuple[Notice, ...] = ()  # sent once the status write has succeeded
    gate_runs: tuple[GateRun, ...] | None = ()  # what to measure from now on; None to go on as before


Plan = list[Action] | Question | Report

# A stage yields what it wants, in order. The planner stops at the first question or untried write,
# so the code after a `yield` runs only if there was nothing to write, or the write was refused.
Proposals = Iterator[list[Action] | Question | Obstacle]
