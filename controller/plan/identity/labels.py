"""What we keep written on ReplicaSets: revisions, the record of the template, and the stable mark."""

from controller.model import names
from controller.model.actions import Action, Reason
from controller.model.policy import NO_POLICY
from controller.model.replica_set import ReplicaSet
from controller.plan.context import RolloutContext, Steps
from controller.plan.identity import matching, revisions
from controller.plan.patches import actions_for, patch_of, rely_on_labels, rely_on_spec
from controller.plan.strategy import sizing


def bring_up_to_date(context: RolloutContext) -> Steps:
    numbers = revisions.numbering(context)
    # One at a time and lowest first, so that a refusal cannot make the others climb for ever.
    for rs, number in numbers.items():
        if rs is not context.current and rs.revision != number:
            patch = patch_of(rs)
            revisions.set_revision(patch, rs, number)
            yield actions_for(rs, patch, Reason.RENUMBER, f"number ReplicaSet {rs.name} as revision {number}")
            numbers = _without_repairs(context)
            break
    yield _mark_stable(context)
    if context.current:
        yield _record_current(context, context.current, numbers.get(context.current))


def _without_repairs(context: RolloutContext) -> dict[ReplicaSet, int]:
    current, highest = context.current, revisions.highest(context)
    if current is None or current.claimed_revision == highest or highest >= revisions.OVERFLOW:
        return {}
    return {current: highest + 1}


def _record_current(context: RolloutContext, current: ReplicaSet, number: int | None) -> list[Action]:
    deployment = context.deployment
    patch = patch_of(current)
    rely_on_spec(patch)
    patch.label(
        matching.record_labels(deployment, current, context.answers.created.get(current.metadata.uid))
    )
    if number:
        revisions.set_revision(patch, current, number)
        if number != current.revision and current.size and not deployment.paused:
            # A return to this template, even together with a new replica count, grows no other.
            sizing.note_sizes(patch, deployment)
    patch.change(
        ("spec", "minReadySeconds"), current.min_ready_seconds or None, deployment.min_ready_seconds or None
    )
    summary = f"record ReplicaSet {current.name} as revision {number or current.revision}"
    return actions_for(current, patch, Reason.RECORD, summary)


def _mark_stable(context: RolloutContext) -> list[Action]:
    """A rising count moves the mark in one write, with no moment at which there are two or none."""
    finished = context.complete and context.deployment.replicas
    stable = context.current if finished else context.stable
    if stable is None:
        return []
    others = max((rs.counter(names.STABLE) for rs in _rivals(context, stable)), default=0)
    if stable.counter(names.STABLE) > others:
        return _retire_marks(context, stable)
    patch = patch_of(stable)
    patch.label({names.STABLE: str(others + 1), names.HELD_SINCE: None})
    rely_on_labels(patch, names.ORDER)  # An abort that comes at the last moment still counts.
    return actions_for(stable, patch, Reason.MARK, f"mark ReplicaSet {stable.name} as stable")


def _rivals(context: RolloutContext, stable: ReplicaSet) -> list[ReplicaSet]:
    """A swap shares the mark of its original, since either may be the one that stays."""
    pair = {stable.metadata.uid, stable.metadata.labels.get(names.SWAPS)}
    return [
        rs
        for rs in context.owned
        if rs.metadata.uid not in pair and rs.metadata.labels.get(names.SWAPS) != stable.metadata.uid
    ]


def _retire_marks(context: RolloutContext, stable: ReplicaSet) -> list[Action]:
    """Or deleting the stable ReplicaSet would have a policy send pods to the release before it."""
    actions: list[Action] = []
    if context.deployment.policy != NO_POLICY:
        for rs in _rivals(context, stable):
            if rs.counter(names.STABLE):
                patch = patch_of(rs)
                patch.label({names.STABLE: "formerly"})
                actions += actions_for(
                    rs, patch, Reason.MARK, f"mark ReplicaSet {rs.name} as formerly stable"
                )
    return actions
