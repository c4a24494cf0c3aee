"""A release is one attempt to roll out one template. See docs/internals/release-record.md.

Decisions see only these values. `release_codec` knows where they are stored.
"""

import math
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, NamedTuple, Self

import msgspec
from msgspec.structs import replace

from controller.model import names

LONGEST_CAUSE = 1024  # bytes, which fit in the room that copied annotations leave on a ReplicaSet

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**62)]


class Timestamp(float):
    """Unix time in whole milliseconds, so that it reads back exactly as it was written."""

    def __new__(cls, seconds: float) -> Self:
        # Cut off, so that it is never in the future. Rounding first removes the float's own error.
        return super().__new__(cls, math.floor(round(seconds * 1000, 2)) / 1000)

    @classmethod
    def parse(cls, text: str) -> Self:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo is None or not 1970 <= moment.year < 5000:
            raise ValueError(f"{text} is not a time that we write")
        return cls(moment.timestamp())

    def __str__(self) -> str:
        return datetime.fromtimestamp(self, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Result(StrEnum):
    SUCCEEDED = "succeeded"
    SUPERSEDED = "superseded"  # another release began before this one ended
    ABORTED = "aborted"  # by `rollwright abort`
    FAILED = "failed"  # and rolled back by the controller


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    result: Result
    time: Timestamp | None = None
    by: str | None = None  # None if that is not known
    cause: str = ""


class Best(msgspec.Struct, frozen=True, omit_defaults=True):
    """The best counts so far. Only beating one of them counts as progress."""

    ready: Count
    available: Count
    leftovers: Count = 0  # under a partition, the pods that are neither stable nor new


class Release(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    template: str  # the digest of the declared template
    attempt: Count  # counts all releases of the Deployment, so the highest is the latest
    started: Timestamp | None = None
    retries: Count = 0
    best: Best | None = None  # None until its ReplicaSet exists
    steps_done: Count = 0
    held_since: Timestamp | None = None  # when the pods of the present step were all available
    fully_promoted: bool = False
    outcome: Outcome | None = None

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

    def ended(self, result: Result, now: float, cause: str = "") -> "Release":
        # Whoever gave `abort` is not known: the command's label carries no name.
        by = None if result is Result.ABORTED else names.MANAGER
        outcome = Outcome(result, Timestamp(now), by, cause.encode()[:LONGEST_CAUSE].decode(errors="ignore"))
        # An attempt that was stopped keeps that outcome, so only a later one can succeed.
        attempt = self.attempt + 1 if self.stopped else self.attempt
        return replace(self, attempt=attempt, held_since=None, outcome=outcome)

    def retried(self, now: float) -> "Release":
        return Release(self.template, self.attempt + 1, Timestamp(now), self.retries + 1)

    def at_next_step(self) -> "Release":
        return replace(self, steps_done=self.steps_done + 1, held_since=None)

    def at_step_of(self, other: "Release | None") -> "Release":
        """With the step, clock and promotion of `other`; at the first step if there is none."""
        at = other or Release(self.template, self.attempt)
        return replace(
            self, steps_done=at.steps_done, held_since=at.held_since, fully_promoted=at.fully_promoted
        )


ABORTED_ON_REQUEST = "aborted on request"
PAST_THE_DEADLINE = "no progress within the deadline"


class Verb(StrEnum):
    PROMOTE = "promote"
    PROMOTE_FULLY = "promote-fully"
    ABORT = "abort"
    RETRY = "retry"


class Command(NamedTuple):
    """It waits on the ReplicaSet. The controller carries it out and removes it in one write."""

    verb: Verb
    steps_done: int  # as the user saw it, so that a promotion never ends the following step
