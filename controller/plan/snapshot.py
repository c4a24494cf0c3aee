"""All that the planner may know."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from controller.model.actions import Action, Obstacle, Reason, Severity
from controller.model.config_objects import ConfigObjects
from controller.model.deployment import Deployment
from controller.model.endpoints import Endpoints
from controller.model.measurement import Measurement
from controller.model.network import Network
from controller.model.pod import Pod
from controller.model.replica_set import ReplicaSet
from controller.model.rollout_policy import NO_POLICIES, Policies


class Refusal(NamedTuple):
    words: str  # the server's
    severity: Severity = Severity.BLOCKING


@dataclass(slots=True)
class Answers:
    """What the server has answered during this pass. If they are lost, the questions are asked again."""

    # The uids of the orphans that were known before the Deployment was read live; None if it was not.
    adoptable: frozenset[str] | None = None
    admitted: str | None = None  # digest of what the server would store for the effective template
    admitted_for: str | None = None  # digest of that template, since configuration can change within a pass
    dry_run_refusal: Refusal | None = None
    pods: Sequence[Pod] | None = None
    pods_are_fresh: bool = False  # nothing was written since they were listed
    pods_obstacle: Obstacle | None = None  # why they cannot be listed
    policies: Policies | None = None  # these take the place of the snapshot's
    network: Network | None = None
    config: ConfigObjects | None = None
    config_is_live: bool = False  # once it is, every further read of this pass is too
    turns: dict[str, float] = field(default_factory=dict)  # by template, when it may begin; 0 for now
    created: dict[str, str] = field(default_factory=dict)  # by uid, the digest of what a create stored
    taken_names: set[str] = field(default_factory=set)
    refusals: dict[tuple[Reason, str], Refusal] = field(default_factory=dict)  # by action
    skipped: set[tuple[Reason, str]] = field(default_factory=set)  # actions that are left out of this pass
    began: float | None = None  # when this generation was first planned, and so when a new release starts
    halt: Obstacle | None = None  # nothing more may be tried in this pass
    sizes_unconfirmed: bool = False  # a write that moves pods got no answer, and may have been stored

    def is_settled(self, action: Action) -> bool:
        return action.identity in self.refusals or action.identity in self.skipped

    def ends_plan(self, action: Action) -> bool:
        """Revisions are numbered in order, so none is written after one that was not."""
        return action.reason is Reason.RENUMBER and self.is_settled(action)


@dataclass(frozen=True, slots=True)
class Snapshot:
    deployment: Deployment
    # Those controlled by any Deployment of this name, and those with no controller.
    candidates: Sequence[ReplicaSet]
    # The namespace's ReplicaSets, for lookups only: there may be thousands.
    by_name: Mapping[str, ReplicaSet]
    answers: Answers = field(default_factory=Answers)
    endpoints: Endpoints | None = None  # None where they are not known, as in the command line
    measurements: Mapping[str, Measurement] = field(default_factory=dict)  # by the id of their run
    policies: Policies = NO_POLICIES
    tracks_config: bool | None = None  # `--track-config`; None where that is not known
