"""What a gate is to measure, and what it has found."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from controller.model.gates import Gate, GateKind
from controller.model.timestamp import Timestamp

if TYPE_CHECKING:
    from controller.model.deployment import Deployment
    from controller.model.replica_set import ReplicaSet

HISTORY = 20  # values kept for the sparkline
LONGEST_TROUBLE = 400  # bytes


class Verdict(StrEnum):
    UNDECIDED = "undecided"
    PASSED = "passed"
    FAILED = "failed"


class Counts(NamedTuple):
    """The requests of one revision."""

    bad: int = 0
    total: int = 0

    @property
    def rate(self) -> float | None:
        return self.bad / self.total if self.total else None

    def plus(self, other: "Counts") -> "Counts":
        return Counts(self.bad + other.bad, self.total + other.total)


class Measurement(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    """All that one gate has found so far. It holds numbers and our own words, never the text of a reply."""

    verdict: Verdict = Verdict.UNDECIDED
    summary: str = ""  # the finding in words, with its numbers
    trouble: str = ""  # why there is no data
    needs_mending: bool = False  # the trouble lasts until someone acts
    until: Timestamp | None = None  # the time of the newest data
    samples: int = 0  # the looks that gave data
    toward_pass: float = 0.0  # how near each verdict is, from 0 to 1
    toward_fail: float = 0.0
    history: tuple[float, ...] = ()  # the new revision's rate, or the value, at the last looks
    new: Counts | None = None  # of `compare`
    stable: Counts | None = None
    value: float | None = None  # of `threshold`: the series that is nearest to failing
    job: str | None = None  # the name of the Job, once it has been made

    def is_final(self, kind: GateKind) -> bool:
        """A metric gate that has passed may still fail."""
        return self.verdict is Verdict.FAILED or (self.verdict is Verdict.PASSED and not kind.is_metric)


class GateStatus(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    """A gate in the release record."""

    name: str
    kind: GateKind
    id: str  # of its `GateRun`, so that it never counts for another attempt, step or query
    dry_run: bool = False
    measurement: Measurement = Measurement()
    undecided_since: Timestamp | None = None  # set while its timeout runs
    began: Timestamp | None = None  # of a metric gate that joined after the first step
    timed_out: bool = False  # it was undecided for too long, which counts as a failure
    step: int | None = None  # the step that a Job or a webhook ran for, counted from 1


@dataclass(frozen=True, slots=True)
class GateRun:
    """One gate, to be measured for one attempt. Runs with the same id are the same run."""

    id: str
    gate: Gate = field(compare=False)
    deployment: "Deployment" = field(compare=False)
    new: "ReplicaSet" = field(compare=False)
    stable: "ReplicaSet" = field(compare=False)
    attempt: int = field(compare=False)
    step: int = field(compare=False)  # counted from 1
    began: float = field(compare=False)  # nothing earlier counts: the start of the attempt, or of the step
    false_alarms: float = field(compare=False)  # its share of those that the policy may raise
    recorded: Measurement = field(compare=False)  # what the record says of it, perhaps by an earlier leader
