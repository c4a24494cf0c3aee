"""Deleting drained ReplicaSets: duplicates, those with overlapping selectors, and the history limit."""

from controller.model import names
from controller.model.actions import Action, Proposals, Reason
from controller.model.policy import NO_POLICY
from controller.model.replica_set import ReplicaSet
from controller.plan.identity import creation, matching
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.patches import deletion
from hashing import HASH_LABEL


def clean_up(context: RolloutContext, *, complete: bool) -> Proposals:
    if context.current:
        yield _delete_duplicates(context)
    yield _prune(context, complete)
    if context.current:
        for rs in context.old:
            # Never swap a duplicate: its stand-in would be deleted as a duplicate, and made again.
            if rs.drained and _overlaps_siblings(context, rs) and not _is_duplicate(context, rs):
                yield from _swap(context, rs)


def _delete_duplicates(context: RolloutContext) -> list[Action]:
    """After a handover, the built-in controller would move every pod to the oldest duplicate."""
    duplicates = (rs for rs in context.old if _is_duplicate(context, rs))
    return [action for rs in duplicates for action in deletion(rs, Reason.PRUNE, "an empty duplicate")]


def _is_duplicate(context: RolloutContext, old: ReplicaSet) -> bool:
    return old.template.digest == context.deployment.template.digest


def _prune(context: RolloutContext, complete: bool) -> list[Action]:
    deployment = context.deployment
    latest = context.latest
    old = [rs for rs in context.owned if rs is not latest and not _original_of(context, rs)]
    surplus = len(old) - deployment.history_limit
    if surplus <= 0:
        return []
    once_stable = (rs for rs in old if names.STABLE in rs.metadata.labels)
    last_good = max(once_stable, key=lambda rs: (rs.stable_mark, rs.revision or 0), default=None)
    old.sort(key=lambda rs: (rs is last_good, rs.revision or 0))
    # A rollout at zero replicas is complete, but its policy applies again once there are pods.
    needed = None if complete and deployment.policy == NO_POLICY else context.stable
    return [
        action
        for rs in old[:surplus]
        if rs is not needed
        for action in deletion(rs, Reason.PRUNE, "beyond the history limit")
    ]


def _overlaps_siblings(context: RolloutContext, rs: ReplicaSet) -> bool:
    """Such a ReplicaSet would adopt, and then delete, any pod that a sibling lets go."""
    hash_ = rs.selector.match_labels.get(HASH_LABEL)
    if hash_ is None:
        return True
    return any(other.hash_label == hash_ for other in context.owned if other is not rs and other.size)


def _swap(context: RolloutContext, original: ReplicaSet) -> Proposals:
    """Create, then delete. The stand-in names its original, so a crash in between loses nothing."""
    stand_in = next((rs for rs in context.owned if _original_of(context, rs) is original), None)
    if stand_in is None:
        if not _swapping_is_futile(context, original):
            yield creation.create_swap(context, original)
    elif stand_in is context.current or (stand_in.revision or 0) >= (original.revision or 0):
        yield deletion(original, Reason.SWAP, f"swapped for {stand_in.name}")
    else:
        yield deletion(stand_in, Reason.SWAP, f"{original.name} has been in use since")


def _swapping_is_futile(context: RolloutContext, original: ReplicaSet) -> bool:
    """Admission has changed a stand-in's selector, or removes the label that identifies a stand-in."""
    return names.SWAPS in original.metadata.labels or any(map(matching.lost_its_digest_label, context.owned))


def _original_of(context: RolloutContext, stand_in: ReplicaSet) -> ReplicaSet | None:
    uid = stand_in.metadata.labels.get(names.SWAPS)
    return next((rs for rs in context.owned if rs.metadata.uid == uid), None) if uid else None
