"""What the policy wants of the pods. A strategy works out how to get there."""

from dataclasses import dataclass
from enum import StrEnum

from controller.model.actions import Obstacle
from controller.model.policy import Step
from controller.model.replica_set import ReplicaSet


class Awaited(StrEnum):
    """What ends a hold."""

    TIME = "time"
    PROMOTION = "promotion"
    PARTITION = "partition"  # a user lowers it


@dataclass(frozen=True, slots=True)
class Intent:
    """With 10 replicas:

    a plain rollout    Intent(new=10)
    a step of 80%      Intent(new=2, kept=8, stable=v1, step=...)
    an abort           Intent(new=0, kept=10, stable=v1, rolls_back=True)
    a pause            Intent(new=10, frozen=True, fallback=v1)
    """

    new: int  # pods of the declared template
    kept: int = 0  # pods of `stable`
    stable: ReplicaSet | None = None
    step: Step | None = None
    hold_ends_at: float | None = None  # set while the clock of a timed step runs
    awaits: Awaited | None = None  # set once these sizes are reached and every new pod is available
    rolls_back: bool = False  # the declared template may not gain a pod
    frozen: bool = False  # no pod changes its revision; sizes only follow the replica count
    fallback: ReplicaSet | None = None  # gets the pods if the rollout cannot move and no ReplicaSet has any
    obstacle: Obstacle | None = None

    def sizes(self, current: ReplicaSet | None) -> dict[ReplicaSet, int]:
        """The stable revision comes first, and so gets room to grow first. All others are to be emptied."""
        return {rs: size for rs, size in ((self.stable, self.kept), (current, self.new)) if rs and size}
