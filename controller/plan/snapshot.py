"""All that the planner may know."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from controller.model.actions import Obstacle, Reason
from controller.model.deployment import Deployment
from controller.model.pod import Pod
from controller.model.replica_set import ReplicaSet


@dataclass(slots=True)
class Answers:
    """What the server has answered during this pass. Losing it costs requests, nothing else."""

    # The uids of the orphans that were known before the Deployment was read live; None if it was not.
    adoptable: frozenset[str] | None = None
    admitted: str | None = None  # digest of what the server would store for the declared template
    pods: Sequence[Pod] | None = None
    created: dict[str, str] = field(default_factory=dict)  # by uid, the digest of what a create stored
    taken_names: set[str] = field(default_factory=set)
    refusals: dict[tuple[Reason, str], str] = field(default_factory=dict)
    dry_run_refusal: str | None = None
    halt: Obstacle | None = None  # nothing more may be tried in this pass
    pods_in_doubt: bool = False  # a write that moves pods may have landed unseen


@dataclass(frozen=True, slots=True)
class Snapshot:
    deployment: Deployment
    # Those controlled by any Deployment of this name, and those with no controller.
    candidates: Sequence[ReplicaSet]
    # The namespace's ReplicaSets, to look up by name and never to scan.
    by_name: Mapping[str, ReplicaSet]
    answers: Answers = field(default_factory=Answers)
