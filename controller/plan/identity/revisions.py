"""Revision numbers: unique, never falling, and highest on the current ReplicaSet."""

from typing import NamedTuple

from controller.model import names
from controller.model.actions import Action, Reason
from controller.model.meta import LARGEST_INT64
from controller.model.replica_set import ReplicaSet
from controller.model.writes import Patch
from controller.plan.identity import undo
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.patches import actions_for, patch_of

# kubectl reads revisions as 64-bit integers. The margin is for numbers issued in one go.
OVERFLOW = LARGEST_INT64 - 10**6
_LONGEST_HISTORY = 2000
# So few come before the pods, which spares the current ReplicaSet a second number.
_MAX_REPAIRS_BEFORE_PODS = 10


class Repairs(NamedTuple):
    """The writes that number the old ReplicaSets, and the number that the current one gets meanwhile."""

    before_pods: list[Action]
    after_pods: list[Action]
    current_number: int | None


def highest(context: RolloutContext) -> int:
    """The last number issued, also if its ReplicaSet is gone."""
    return max([_last_issued(context), *(rs.claimed_revision for rs in context.owned)])


def of_declared(context: RolloutContext) -> int:
    """The number that the declared template has, or will get with its ReplicaSet."""
    return (context.current.revision or 0) if context.current else highest(context) + 1


def numbering(context: RolloutContext) -> dict[ReplicaSet, int]:
    """The number that each ReplicaSet should have, in the order in which to write them."""
    originals, issued = {rs.metadata.uid for rs in context.owned}, highest(context)
    # A swap shares the number of its original while both exist, unless it is put to use or numbers run out.
    replica_sets = [
        rs
        for rs in context.owned
        if rs is context.current or issued >= OVERFLOW or rs.metadata.labels.get(names.SWAPS) not in originals
    ]
    held = _valid_numbers(replica_sets)
    order = sorted(held, key=held.__getitem__)
    if order and held[order[-1]] >= OVERFLOW:
        return {rs: number for number, rs in enumerate(order, 1)}

    # A gap may be the number of a pruned ReplicaSet, so it is never filled. New numbers go by age.
    current = context.current
    numbers = {rs: held[rs] for rs in order if rs is not current}
    for rs in replica_sets:
        if rs not in held and rs is not current:
            numbers[rs] = issued = issued + 1
    if current:
        numbers[current] = issued if held.get(current) == issued else issued + 1
    return numbers


def repairs(context: RolloutContext) -> Repairs:
    """Lowest first and none after a refusal, so that a refusal cannot change the order."""
    current, numbers, actions = context.current, numbering(context), []
    for rs, number in numbers.items():
        if rs is not current and rs.revision != number:
            patch = patch_of(rs)
            set_revision(patch, rs, number)
            summary = f"number ReplicaSet {rs.name} as revision {number}"
            actions += actions_for(rs, patch, Reason.RENUMBER, summary)
            if context.answers.ends_plan(actions[-1]):
                break
    if not actions:
        return Repairs([], [], numbers.get(current) if current else None)
    issued = highest(context)
    if issued >= OVERFLOW:  # No number is left for the current ReplicaSet until these are written.
        return Repairs(actions, [], None)
    meanwhile = None if current and 0 < current.claimed_revision == issued else issued + 1
    # An undo chooses its target by number.
    may_wait = len(actions) > _MAX_REPAIRS_BEFORE_PODS and undo.requested(context) is None
    return Repairs([], actions, meanwhile) if may_wait else Repairs(actions, [], meanwhile)


def set_revision(patch: Patch, rs: ReplicaSet, number: int) -> None:
    former = rs.revision
    patch.annotate({names.REVISION: str(number)})
    patch.label({names.ISSUED_REVISION: str(number)})
    if former and former >= OVERFLOW:
        patch.annotate({names.REVISION_HISTORY: None})
    elif former and rs.claimed_revision == former < number:
        history = f"{rs.metadata.annotations.get(names.REVISION_HISTORY, '')},{former}"
        # Keep the history short by dropping its oldest entries.
        patch.annotate(
            {names.REVISION_HISTORY: f",{history}"[-_LONGEST_HISTORY:].partition(",")[2].lstrip(",")}
        )


def _last_issued(context: RolloutContext) -> int:
    # Ignore numbers at the end of the range, or they would undo the renumbering that they caused.
    elsewhere = (context.deployment.revision, *(rs.claimed_revision for rs in context.deleting))
    return max((number for number in elsewhere if number < OVERFLOW - 1), default=0)


def _valid_numbers(replica_sets: list[ReplicaSet]) -> dict[ReplicaSet, int]:
    """A number that two claim stays with the one that we gave it to, or else the older."""
    holders: dict[int, ReplicaSet] = {}
    for rs in sorted(replica_sets, key=lambda rs: rs.claimed_revision != rs.issued_revision):
        for number in (rs.claimed_revision, rs.issued_revision):
            if number and number not in holders:
                holders[number] = rs
                break
    return {rs: number for number, rs in holders.items()}
