"""A release is one attempt to roll out one template. See docs/internals/release-record.md.

Decisions see only these values. `release_codec` knows where they are stored.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, NamedTuple

import msgspec
from msgspec.structs import replace

from controller.model import names
from controller.model.config_template import Entries, Entry
from controller.model.measurement import GateStatus
from controller.model.pod import Cause
from controller.model.steps import Position, Step
from controller.model.timestamp import Timestamp
from controller.model.traffic import TrafficStatus

# A record within these limits fits in the room that copied annotations leave on a ReplicaSet.
LONGEST_CAUSE = 1024  # bytes
LONGEST_NAME = 128  # bytes
MAX_COMMANDS = 8

ABORTED_ON_REQUEST = "aborted on request"
PAST_THE_DEADLINE = "no progress within the deadline"
PODS_CANNOT_WORK = "its pods cannot work"

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**62)]


class Result(StrEnum):
    SUCCEEDED = "succeeded"
    SUPERSEDED = "superseded"  # another release began before this one ended
    ABORTED = "aborted"  # by `rollwright abort`
    FAILED = "failed"  # by the deadline, by `failFast`, or by a gate


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    result: Result
    time: Timestamp | None = None
    by: str | None = None  # None if that is not known
    cause: str = ""  # in the words of the pods, the server or the operator; else the summary
    reason: str = ""  # the cause in one word, if the pods or the server gave it
    fail_fast: bool = False
    gate: str | None = None  # the gate that failed it
    pods_stay: bool = False  # it is stopped, but its pods do not return to the stable revision

    @staticmethod
    def failed(now: float, cause: Cause | None, *, fail_fast: bool) -> "Outcome":
        outcome = Outcome(Result.FAILED, Timestamp(now), names.MANAGER, fail_fast=fail_fast)
        return outcome.because(cause)

    def because(self, cause: Cause | None) -> "Outcome":
        if cause is None:
            return replace(self, cause=self.summary)
        return replace(self, cause=cut(cause.message, LONGEST_CAUSE), reason=cut(cause.reason, LONGEST_NAME))

    @property
    def summary(self) -> str:
        if self.gate:
            return f"it did not pass gate {self.gate}"
        if self.result is Result.FAILED:
            return PODS_CANNOT_WORK if self.fail_fast else PAST_THE_DEADLINE
        return ABORTED_ON_REQUEST if self.result is Result.ABORTED else self.result

    @property
    def detail(self) -> str:
        """What is known beyond the summary."""
        return "" if self.cause == self.summary else ": ".join(filter(None, (self.reason, self.cause)))


class GivenCommand(msgspec.Struct, frozen=True, omit_defaults=True):
    command: str  # as it is typed, such as "promote --full"
    time: Timestamp
    by: str | None = None
    overrode: str | None = None  # the gates that a promotion left undecided


class Best(msgspec.Struct, frozen=True, omit_defaults=True):
    """The best counts so far. Only beating one of them counts as progress."""

    ready: Count
    available: Count
    leftovers: Count = 0  # under a partition, the pods that are neither stable nor new


class Release(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    template: str  # the digest of the effective template
    attempt: Count  # counts all releases of the Deployment, so the highest is the latest
    started: Timestamp | None = None
    retries: Count = 0
    unstamped: str | None = None  # the digest without any stamp or copy, if the template has one
    policy: str | None = None  # the RolloutPolicy that it runs under
    commands: tuple[GivenCommand, ...] = ()  # the last few
    steps_done: Count = 0
    position: Position | None = None
    held_since: Timestamp | None = None  # when the pods of the present step were all available
    fully_promoted: bool = False
    failure: Outcome | None = None  # it has failed, but goes on and may yet succeed
    outcome: Outcome | None = None
    # These follow the pods, so only the Deployment's copy has them.
    best: Best | None = None  # None until its ReplicaSet exists
    full_since: Timestamp | None = None  # under `failFast`, when it first had every pod
    stable_stuck: bool = False  # pods of the stable revision cannot start
    gates: tuple[GateStatus, ...] = ()
    announced_hold: str | None = None  # the last that `notify` has told of, such as "step 2"
    traffic: TrafficStatus | None = None
    config_maps: tuple[tuple[str, str], ...] = ()  # with their digests, since a stop outlasts its ReplicaSet

    @property
    def result(self) -> Result | None:
        return self.outcome.result if self.outcome else None

    @property
    def stopped(self) -> bool:
        return self.result in (Result.ABORTED, Result.FAILED)

    @property
    def begun(self) -> bool:
        """False for a template that is declared but has had no ReplicaSet yet, as during a pause."""
        return self.best is not None or self.outcome is not None

    @property
    def verdict(self) -> Outcome | None:
        """Its outcome. A release that has failed stays failed when a later one supersedes it."""
        return self.outcome if self.stopped else self.failure or self.outcome

    def ended(self, outcome: Outcome) -> "Release":
        # An attempt that was stopped keeps that outcome, so only a later one can succeed.
        attempt = self.attempt + (self.stopped and outcome.result is Result.SUCCEEDED)
        failure = self.failure if outcome.result is Result.SUPERSEDED else None
        return replace(
            self, attempt=attempt, position=None, held_since=None, failure=failure, outcome=outcome
        )

    def ended_as(self, result: Result, now: float) -> "Release":
        return self.ended(Outcome(result, Timestamp(now), names.MANAGER))

    def next_attempt(self, now: float, *, retries: int = 0) -> "Release":
        return Release(self.template, self.attempt + 1, Timestamp(now), retries, self.unstamped, self.policy)

    def after(self, command: str, by: str | None, now: float, overrode: Sequence[str] = ()) -> "Release":
        gates = cut(", ".join(overrode), LONGEST_NAME) or None
        given = GivenCommand(command, Timestamp(now), by and cut(by, LONGEST_NAME), gates)
        return replace(self, commands=(*self.commands, given)[-MAX_COMMANDS:])

    def at_step(self, steps: Sequence[Step], index: int) -> "Release":
        return replace(self, steps_done=index, position=Position.at(steps, index))

    def without_counts(self) -> "Release":
        return replace(
            self,
            best=None,
            full_since=None,
            stable_stuck=False,
            gates=(),
            announced_hold=None,
            traffic=None,
            config_maps=(),
        )

    def at_step_of(self, other: "Release | None") -> "Release":
        """With the step, clock and promotion of `other`; at the first step if there is none."""
        at = other or Release(self.template, self.attempt)
        return replace(
            self, steps_done=at.steps_done, held_since=at.held_since, fully_promoted=at.fully_promoted
        )


def cut(text: str, most_bytes: int) -> str:
    return text.encode(errors="replace")[:most_bytes].decode(errors="ignore")


class Verb(StrEnum):
    PROMOTE = "promote"
    PROMOTE_FULLY = "promote-fully"
    ABORT = "abort"
    RETRY = "retry"


class Command(NamedTuple):
    """It waits on the ReplicaSet. The controller carries it out and removes it in one write."""

    verb: Verb
    steps_done: int  # as the user saw it, so that a promotion never ends the following step
    by: str | None = None
    reason: str | None = None

    def as_abort(self, now: float, trouble: Cause | None = None) -> Outcome:
        """The cause is what its author said, and then what was wrong with the pods."""
        outcome = Outcome(Result.ABORTED, Timestamp(now), self.by and cut(self.by, LONGEST_NAME))
        if self.reason is None:
            return outcome.because(trouble)
        also = f"; {trouble.reason}: {trouble.message}" if trouble else ""
        return outcome.because(Cause("", self.reason + also))


class Request(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    """What a command that changes the template says about the release that it starts."""

    command: str
    uid: str  # of the Deployment
    template: str  # the digest of the template that it declared
    after_attempt: Count
    by: str | None = None
    skip_steps: bool | None = None  # None leaves that to the policy
    config: dict[str, Entry] = {}  # for an undo, what it wants of each tracked ConfigMap

    def is_about(self, release: Release, declared: str, entries: Entries) -> bool:
        """`declared` is the digest of the declared template, and `entries` the release's configuration."""
        has_its_config = all(
            entries.get(name, each).digest == each.digest for name, each in self.config.items()
        )
        # The controller may never have seen the release before it, and then gives this one its number.
        return self.template == declared and has_its_config and 0 <= release.attempt - self.after_attempt <= 1
