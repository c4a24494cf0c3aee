"""Deleting drained ReplicaSets: duplicates, those with overlapping selectors, and the history limit."""

from controller.model import names
from controller.model.actions import Action, Proposals, Reason
from controller.model.policy import NO_POLICY
from controller.model.replica_set import ReplicaSet
from controller.plan.identity import creation, matching
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.patches import deletion
from hashing import HASH_LABEL

_StandIns = dict[ReplicaSet, ReplicaSet]  # each with its original


def clean_up(context: RolloutContext, *, complete: bool) -> Proposals:
    if context.current:
        yield _delete_duplicates(context)
    stand_ins = _stand_ins(context)
    yield _prune(context, complete, stand_ins)
    if context.current:
        yield from _swap(context, stand_ins)


def _delete_duplicates(context: RolloutContext) -> list[Action]:
    """After a handover, the built-in controller would move every pod to the oldest duplicate."""
    duplicates = (rs for rs in context.old if _is_duplicate(context, rs))
    return [action for rs in duplicates for action in deletion(rs, Reason.PRUNE, "an empty duplicate")]


def _is_duplicate(context: RolloutContext, old: ReplicaSet) -> bool:
    return old.template.digest == context.deployment.template.digest


def _prune(context: RolloutContext, complete: bool, stand_ins: _StandIns) -> list[Action]:
    deployment = context.deployment
    latest = context.latest
    old = [rs for rs in context.owned if rs is not latest and rs not in stand_ins]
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


def _overlapping(context: RolloutContext) -> list[ReplicaSet]:
    """The drained ReplicaSets that would adopt, and then delete, any pod that a sibling lets go."""
    overlaps = {None, *(rs.hash_label for rs in context.active)}
    return [rs for rs in context.old if rs.selector.match_labels.get(HASH_LABEL) in overlaps and rs.drained]


def _swap(context: RolloutContext, stand_ins: _StandIns) -> Proposals:
    """Create, then delete. The stand-in names its original, so a crash in between loses nothing."""
    # Never swap a duplicate: its stand-in would be deleted as a duplicate, and made again.
    originals = [rs for rs in _overlapping(context) if not _is_duplicate(context, rs)]
    if not originals:
        return
    oldest_stand_in = {original: rs for rs, original in reversed(stand_ins.items())}
    # It is futile if admission removes the label that identifies a stand-in, or changes its selector.
    labels_stay = not any(map(matching.lost_its_digest_label, context.owned))
    for original in originals:
        stand_in = oldest_stand_in.get(original)
        if stand_in is None:
            if labels_stay and names.SWAPS not in original.metadata.labels:
                yield creation.create_swap(context, original)
        elif stand_in is context.current or (stand_in.revision or 0) >= (original.revision or 0):
            yield deletion(original, Reason.SWAP, f"swapped for {stand_in.name}")
        else:
            yield deletion(stand_in, Reason.SWAP, f"{original.name} has been in use since")


def _stand_ins(context: RolloutContext) -> _StandIns:
    by_uid = {rs.metadata.uid: rs for rs in context.owned}
    named = ((rs, rs.metadata.labels.get(names.SWAPS)) for rs in context.owned)
    return {rs: by_uid[uid] for rs, uid in named if uid and uid in by_uid}
