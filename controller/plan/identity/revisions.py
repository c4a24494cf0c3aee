"""Revision numbers: unique, never falling, and highest on the current ReplicaSet."""

from controller.model import names
from controller.model.meta import LARGEST_INT64
from controller.model.replica_set import ReplicaSet
from controller.model.writes import Patch
from controller.plan.identity.context import RolloutContext

# kubectl reads revisions as 64-bit integers. The margin is for numbers issued in one go.
OVERFLOW = LARGEST_INT64 - 10**6
_LONGEST_HISTORY = 2000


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

    for rs in replica_sets:
        if rs not in held:
            younger = (index for index, other in enumerate(order) if other.age_order > rs.age_order)
            order.insert(next(younger, len(order)), rs)
    if context.current in order:
        order.remove(context.current)
        order.append(context.current)

    # A gap may be the number of a pruned ReplicaSet, so it is never filled: from the first one
    # that is out of order, all get new numbers.
    numbers, previous = {}, 0
    for rs in order:
        number = held.get(rs, 0)
        if number <= previous or (rs is context.current and number < issued):
            number = issued = issued + 1
        numbers[rs] = previous = number
    return numbers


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
