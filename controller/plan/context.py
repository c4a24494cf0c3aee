"""A snapshot sorted into the roles that the decisions speak of."""

from collections.abc import Iterator
from dataclasses import dataclass

from controller.model import names
from controller.model.actions import Action, Obstacle, Question
from controller.model.builtin import last_builtin_write
from controller.model.deployment import Deployment
from controller.model.release import FRESH, Order, RolloutRecord, Verb
from controller.model.replica_set import ReplicaSet
from controller.plan.identity import matching
from controller.plan.policy.partition import Split
from controller.plan.snapshot import Answers, Snapshot

# A decision yields what it wants, in order. The planner stops at the first question or untried
# writes, so code after a `yield` runs only if there was nothing to write, or it was refused.
Steps = Iterator[list[Action] | Question | Obstacle]


@dataclass(slots=True)
class RolloutContext:
    snapshot: Snapshot
    deployment: Deployment
    answers: Answers
    owned: list[ReplicaSet]  # oldest first, as are the other lists
    leaving: list[ReplicaSet]  # ours, but being deleted: never counted on
    astray: list[ReplicaSet]  # ours, but no longer selected
    orphans: list[ReplicaSet]  # selected, with no controller
    namesakes: list[ReplicaSet]  # selected, but controlled by another Deployment of our name
    current: ReplicaSet | None = None  # stands for the declared template
    stable: ReplicaSet | None = None  # the last to be fully rolled out and available
    record: RolloutRecord = FRESH  # of the current ReplicaSet's rollout
    order: Order | None = None
    split: Split | None = None

    @staticmethod
    def of(snapshot: Snapshot) -> "RolloutContext":
        deployment = snapshot.deployment
        context = RolloutContext(snapshot, deployment, snapshot.answers, [], [], [], [], [])
        for rs in sorted(snapshot.candidates, key=lambda rs: rs.age_order):
            controller = rs.metadata.controller
            selected = deployment.selector.matches(rs.metadata.labels)
            if controller and controller["uid"] == deployment.metadata.uid:
                role = (
                    context.leaving if rs.metadata.deleting else context.owned if selected else context.astray
                )
                role.append(rs)
            elif selected and not rs.metadata.deleting:
                (context.namesakes if controller else context.orphans).append(rs)
        context.current = matching.find_current(deployment, context.owned, snapshot.answers.admitted)
        context.stable = _find_stable(context.owned, context.current)
        current, stable = context.current, context.stable
        # A template that has come back is about to get a new revision, and starts afresh.
        if current and all(rs.claimed_revision <= current.claimed_revision for rs in context.owned):
            context.record, context.order = RolloutRecord.on(current), Order.on(current)
        if stable and stable is not current and not _stands_for(deployment, stable):
            context.split = Split.of(deployment, stable, context.record)
        return context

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
    def aborted(self) -> bool:
        return bool(self.split and self.record.aborted)

    @property
    def holding(self) -> bool:
        """The split that the policy asks for is reached, and every new pod is available."""
        split, current = self.split, self.current
        if not split or not current or self.aborted or not self.deployment.replicas:
            return False
        targets = split.targets(current)
        return (
            bool(split.kept or split.step)
            and not self.deployment.paused
            and all(rs.size == targets.get(rs, 0) for rs in self.owned)
            and current.available == split.new
        )

    @property
    def hold_ends_at(self) -> float | None:
        seconds = self.split.step.seconds if self.split and self.split.step else None
        since = self.record.held_since
        return None if seconds is None or since is None else since + seconds

    @property
    def complete(self) -> bool:
        """Nothing is left to do or to wait for. A step can hold even with every pod replaced."""
        if not self.rolled_out or self.aborted:
            return False
        if self.split is None:
            return True
        # A policy that cannot be read may well have a step left.
        steps_left = (self.split.step or self.deployment.policy.problem) and self.deployment.replicas
        return not steps_left and not (self.order and self.order.verb is Verb.ABORT)

    @property
    def rolled_out(self) -> bool:
        """Every pod is of the declared template and available, by status that is up to date."""
        current, wanted = self.current, self.deployment.replicas
        return (
            current is not None
            and not self.answers.pods_in_doubt
            and (current.observed or current.drained)
            and current.size == current.status.replicas == current.status.available_replicas == wanted
            and current.min_ready_seconds == self.deployment.min_ready_seconds
            and all(rs.drained for rs in self.old)
            and not any(rs.status.replicas for rs in self.leaving)
        )


def _stands_for(deployment: Deployment, rs: ReplicaSet) -> bool:
    """A duplicate of the current ReplicaSet, or one that is replaced because it was edited."""
    return rs.made_for == deployment.template.digest or matching.matches(deployment, rs)


def _find_stable(owned: list[ReplicaSet], current: ReplicaSet | None) -> ReplicaSet | None:
    marked = max(owned, key=lambda rs: rs.counter(names.STABLE), default=None)
    if marked and not marked.counter(names.STABLE):
        marked = None
    if marked and marked.size:
        return marked
    # Another controller left no mark. What it has serving is the best evidence, and in
    # mid-rollout that is the old ReplicaSet.
    inherited = [rs for rs in owned if rs.made_for is None and rs.available]
    return max(inherited, key=lambda rs: (rs is not current, rs.available), default=marked)
