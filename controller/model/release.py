"""How far one revision's rollout has come, and what a user has asked of it.

Both are labels on the revision's ReplicaSet and name the revision. So they outlast the controller,
leave GitOps tools nothing to undo, and are void when the template comes back under a new number.
"""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from controller.model import names
from controller.model.replica_set import ReplicaSet


class Verb(StrEnum):
    PROMOTE = "promote"
    PROMOTE_FULLY = "promote-fully"
    ABORT = "abort"
    RETRY = "retry"


class Order(NamedTuple):
    """Left by the command line. The controller carries it out and removes it, in one write."""

    verb: Verb
    revision: int
    steps_done: int  # as the user saw it, so that a promotion never ends the step after that one

    def __str__(self) -> str:
        return f"{self.verb}.{self.revision}.{self.steps_done}"

    @staticmethod
    def on(rs: ReplicaSet) -> "Order | None":
        match = _ORDER.fullmatch(rs.metadata.labels.get(names.ORDER, ""))
        order = Order(Verb(match[1]), int(match[2]), int(match[3])) if match else None
        return order if order and order.revision == rs.claimed_revision else None


_ORDER = re.compile(rf"({'|'.join(Verb)})\.([0-9]{{1,19}})\.([0-9]{{1,9}})")

ON_REQUEST = "on-request"
AT_DEADLINE = "at-deadline"


@dataclass(frozen=True, slots=True)
class RolloutRecord:
    steps_done: int = 0
    held_since: float | None = None  # when the present step's pods were all available
    fully_promoted: bool = False
    aborted: str | None = None  # ON_REQUEST or AT_DEADLINE
    retries: int = 0

    @staticmethod
    def on(rs: ReplicaSet) -> "RolloutRecord":
        labels = rs.metadata.labels
        if names.ROLLOUT_OF not in labels or rs.counter(names.ROLLOUT_OF) != rs.claimed_revision:
            return FRESH
        milliseconds = rs.counter(names.HELD_SINCE)
        return RolloutRecord(
            steps_done=rs.counter(names.STEPS_DONE),
            held_since=milliseconds / 1000 if 0 < milliseconds < 10**14 else None,
            fully_promoted=names.FULLY_PROMOTED in labels,
            aborted=labels.get(names.ABORTED),
            retries=rs.counter(names.RETRIES),
        )

    def labels(self, revision: int) -> dict[str, str | None]:
        return {
            names.ROLLOUT_OF: str(revision),
            names.STEPS_DONE: str(self.steps_done) if self.steps_done else None,
            names.HELD_SINCE: None if self.held_since is None else str(max(1, round(self.held_since * 1000))),
            names.FULLY_PROMOTED: "true" if self.fully_promoted else None,
            names.ABORTED: self.aborted,
            names.RETRIES: str(self.retries) if self.retries else None,
        }


FRESH = RolloutRecord()
