"""New pods never exceed what the partition allows, and what moves the partition has a cause."""

from tests.simulation.objects import MADE_FOR, labels, name, size, uid
from tests.simulation.oracles.evidence import PARTITION, Violation
from tests.simulation.oracles.policy import (
    label,
    names_its_revision,
    new_pods_allowed,
    read_record,
    stable_mark,
    step_at,
)


def within_partition(write):
    """Only growth is judged, so new pods are above the limit only while they move back."""
    if not write.growth or not write.has_bounds or not write.stable:
        return
    rs, policy = write.new or write.old, write.policy
    if policy.malformed and not any(read_record(other).aborted for other in write.owned):
        scales = write.total - write.growth < write.replicas or write.was_rescaled
        if (write.growth > 0 and not scales) or (write.growth < 0 and write.total < write.replicas):
            raise Violation(PARTITION, f"{name(rs)} is resized under a malformed policy")
    elif write.growth > 0 and uid(rs) != uid(write.stable) and write.surely_matches(rs):
        allowed = new_pods_allowed(policy, read_record(rs), write.replicas)
        if size(rs) > allowed:
            raise Violation(PARTITION, f"{name(rs)} grows to {size(rs)} new pods, of {allowed} allowed")


def records_move_for_a_reason(write):
    if not write.old or not write.new:
        return
    before, after, rs = read_record(write.old), read_record(write.new), write.new
    verb, revision, step_number = (label(write.old, "order") or "..").split(".")
    verb = verb if names_its_revision(write.old, revision) else None
    step = step_at(write.policy, before)
    if after.steps_done > before.steps_done:
        timed = step and "hold" in step and before.held_since
        served = timed and write.world.loop.wall() + 0.001 >= before.held_since + int(step["hold"][:-1])
        promoted = verb == "promote" and int(step_number) == before.steps_done
        if after.steps_done > before.steps_done + 1 or not (served or promoted):
            raise Violation(PARTITION, f"{name(rs)} leaves a step before its time")
    if after.promoted > before.promoted and verb != "promote-fully":
        raise Violation(PARTITION, f"{name(rs)} is promoted, though nobody asked")
    # An abort is written again on a ReplicaSet that lost its labels, or that took another's place.
    restores = write.declared in write.world.oracles.stops.ever_stopped
    if after.aborted > before.aborted and verb != "abort" and not write.policy.auto_rollback and not restores:
        raise Violation(PARTITION, f"{name(rs)} is aborted, though nobody asked")
    if verb != "retry" and _carries_the_same_release(write):
        if after.aborted < before.aborted:
            raise Violation(8, f"{name(rs)} loses its abort, though nobody asked")
        if after.steps_done < before.steps_done or after.promoted < before.promoted:
            raise Violation(PARTITION, f"{name(rs)} goes back to an earlier step")


def _carries_the_same_release(write):
    """No other template was declared since its step was written, and it has no duplicate."""
    rs = write.old
    unchanged = write.world.oracles.stops.template_changed_in <= write.lineage[uid(rs)].step_planned_in
    return unchanged and write.surely_matches(rs) and not any(map(write.may_match, write.others))


def only_a_finished_rollout_is_stable(write):
    """A ReplicaSet with no record is another controller's, whose stable revision can only be inferred."""
    rs = write.new
    if not rs or not write.old or stable_mark(rs) <= stable_mark(write.old) or MADE_FOR not in labels(rs):
        return
    reported = write.basis.target["status"].get("availableReplicas", 0)
    if write.has_bounds and (any(map(size, write.others)) or min(size(rs), reported) < write.replicas):
        raise Violation(PARTITION, f"{name(rs)} is marked as stable before it has every pod")
