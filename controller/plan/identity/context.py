"""A snapshot, with each ReplicaSet sorted into its role. Every stage of a pass reads this."""

from dataclasses import dataclass, field

from controller.model import release_codec
from controller.model.builtin import last_builtin_write
from controller.model.deployment import Deployment
from controller.model.release import Command, Release, Result
from controller.model.replica_set import ReplicaSet
from controller.plan.identity import matching
from controller.plan.identity.release import find_release
from controller.plan.identity.stable import find_stable
from controller.plan.snapshot import Answers, Snapshot


@dataclass(slots=True)
class RolloutContext:
    snapshot: Snapshot
    now: float
    deployment: Deployment = field(init=False)
    answers: Answers = field(init=False)

    # Each list has the oldest first.
    owned: list[ReplicaSet] = field(init=False)
    deleting: list[ReplicaSet] = field(init=False)  # ours, but being deleted, so never counted on
    unselected: list[ReplicaSet] = field(init=False)  # ours, but the selector no longer matches
    orphans: list[ReplicaSet] = field(init=False)  # selected, with no controller
    namesakes: list[ReplicaSet] = field(init=False)  # selected, and of another Deployment with our name

    current: ReplicaSet | None = field(init=False)  # stands for the declared template
    stable: ReplicaSet | None = field(init=False)
    # The stable ReplicaSet, while another template is declared. A policy applies only if there is one.
    baseline: ReplicaSet | None = field(init=False)

    stored: release_codec.Copies = field(init=False)
    release: Release = field(init=False)  # of the declared template
    command: Command | None = field(init=False)

    def __post_init__(self) -> None:
        deployment = self.deployment = self.snapshot.deployment
        self.answers = self.snapshot.answers
        self._sort_by_owner()
        current = self.current = matching.find_current(deployment, self.owned, self.answers.admitted)
        self.stored = release_codec.read(deployment, self.owned, current)
        self.release = find_release(deployment, current, self.stored, self.now)
        self.command = release_codec.read_command(current) if current and self.release_is_recorded else None
        stable = self.stable = find_stable(deployment, self.owned, current, self.release)
        is_declared = stable is None or stable is current or matching.stands_for(deployment, stable)
        self.baseline = None if is_declared else stable
        if stable is current and self.release.result is not Result.SUCCEEDED and self.rolled_out:
            self.release = self.release.ended(Result.SUCCEEDED, self.now)

    def _sort_by_owner(self) -> None:
        self.owned, self.deleting, self.unselected, self.orphans, self.namesakes = [], [], [], [], []
        for rs in sorted(self.snapshot.candidates, key=lambda rs: rs.age_order):
            controller = rs.metadata.controller
            selected = self.deployment.selector.matches(rs.metadata.labels)
            if controller and controller["uid"] == self.deployment.metadata.uid:
                role = self.deleting if rs.metadata.deleting else self.owned if selected else self.unselected
                role.append(rs)
            elif selected and not rs.metadata.deleting:
                (self.namesakes if controller else self.orphans).append(rs)

    @property
    def old(self) -> list[ReplicaSet]:
        return [rs for rs in self.owned if rs is not self.current]

    @property
    def latest(self) -> ReplicaSet | None:
        """The current ReplicaSet or, until there is one, the one that last was."""
        return self.current or max(self.owned, key=lambda rs: rs.revision or 0, default=None)

    @property
    def active(self) -> list[ReplicaSet]:
        return [rs for rs in self.owned if rs.size]

    @property
    def total(self) -> int:
        return sum(rs.size for rs in self.owned)

    @property
    def served_by_builtin(self) -> bool:
        """Its status entry outlives a takeover, but rollwright labels the current ReplicaSet at once."""
        unlabelled = self.current is not None and self.current.made_for is None
        return unlabelled and last_builtin_write(self.deployment) is not None

    @property
    def release_is_recorded(self) -> bool:
        """Whether the current ReplicaSet carries this release, and not an earlier one of its template."""
        own = self.stored.on_replica_sets.get(self.current) if self.current else None
        return own is not None and own.attempt == self.release.attempt

    @property
    def stopped(self) -> bool:
        """The release was aborted or rolled back, and its template has not become stable since."""
        return self.release.stopped and (self.baseline is not None or self.stable is None)

    @property
    def rolled_out(self) -> bool:
        """Every pod is of the declared template and available, by status that is up to date."""
        current, wanted = self.current, self.deployment.replicas
        return (
            current is not None
            and not self.answers.sizes_unconfirmed
            and (current.observed or current.drained)
            and current.size == current.status.replicas == current.status.available_replicas == wanted
            and current.min_ready_seconds == self.deployment.min_ready_seconds
            and all(rs.drained for rs in self.old)
            and not any(rs.status.replicas for rs in self.deleting)
        )
