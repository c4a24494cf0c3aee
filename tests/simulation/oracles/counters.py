"""Invariant 4: counters only grow, and revisions are unique."""

from tests.simulation.objects import REVISION, annotations, name, size, template_of, uid
from tests.simulation.oracles.evidence import Violation
from tests.simulation.oracles.policy import label

_NEAR_OVERFLOW = 2**62


def revision(obj):
    text = (obj["status"].get("revision") or annotations(obj).get(REVISION, "")) if obj else ""
    return int(text) if text.isdigit() else 0


def _overflowed(view):
    """Whether any ReplicaSet has ever been given a number at the end of the range."""
    return any(revision(obj) > _NEAR_OVERFLOW for obj in view.world.server.history.values())


def _was_forgotten(write, given):
    """Others removed the number from the ReplicaSet, and its present Deployment never had it."""
    is_on_it = given == revision(write.old) or str(given) == label(write.old, "revision")
    return not is_on_it and revision(write.deployment) < given


def counts_only_grow(write):
    before, after = (obj["status"].get("collisionCount", 0) for obj in (write.old, write.new))
    if after < before:
        raise Violation(4, f"collisionCount falls from {before} to {after}")
    before, after = revision(write.old), revision(write.new)
    if after < before < _NEAR_OVERFLOW:
        raise Violation(4, f"the Deployment's revision falls from {before} to {after}")


def revisions_only_grow(write):
    if write.new is None or (number := revision(write.new)) == revision(write.old):
        return
    life = write.lineage[uid(write.new)]
    given, life.revision = life.revision, number
    if not write.has_bounds:
        return
    if write.old is None and template_of(write.asked) != write.declared:
        return  # A swap shares the number of its original.
    if given and number < given and not _overflowed(write) and not _was_forgotten(write, given):
        raise Violation(4, f"the revision of {name(write.new)} falls from {given} to {number}")
    if number in life.former_revisions:
        return  # Restored.
    if number <= revision(write.deployment) and not _overflowed(write):
        raise Violation(4, f"{name(write.new)} gets revision {number}, which was issued before")
    for rs in write.others:
        if revision(rs) == number and not _overflowed(write):
            raise Violation(4, f"{name(write.new)} gets revision {number}, which {name(rs)} has")


def revisions_are_in_order(view):
    if "update" in view.world.server.admission.refused:
        return  # No number can be written.
    holders = {}
    for rs in view.owned:
        number = revision(rs)
        if not 0 < number < _NEAR_OVERFLOW:
            raise Violation(4, f"the revision of {name(rs)} is never repaired")
        other = holders.setdefault(number, rs)
        swap = not size(rs) and view.lineage[uid(rs)].submitted in view.lineage[uid(other)].templates
        if other is not rs and not swap:
            raise Violation(4, f"{name(rs)} and {name(other)} both keep revision {number}")
