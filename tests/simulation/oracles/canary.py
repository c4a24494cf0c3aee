"""New pods never exceed what the partition allows, and what moves the partition has a cause."""

from tests.simulation.objects import (
    FLAKY_IMAGE,
    MADE_FOR,
    OUR_PREFIX,
    REQUEST,
    annotations,
    image_of,
    labels,
    name,
    put,
    size,
    uid,
    unstamped,
)
from tests.simulation.oracles.evidence import PARTITION, Violation
from tests.simulation.oracles.policy import (
    label,
    names_its_revision,
    read_record,
    seconds,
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
        allowed = write.split(read_record(rs))[0]
        if allowed and uid(write.stable) in write.basis.stuck | write.world.workloads.stuck():
            allowed = max(allowed, write.bounds[0])
        if size(rs) > allowed:
            raise Violation(PARTITION, f"{name(rs)} grows to {size(rs)} new pods, of {allowed} allowed")


def records_move_for_a_reason(write):
    if not write.new or (not write.old and label(write.new, "swaps")):  # A stand-in copies its original.
        return
    before, after, rs = read_record(write.old), read_record(write.new), write.new
    # An old ReplicaSet that is renumbered may get back the number that its outdated labels name.
    if write.old and not write.may_match(rs) and label(write.old, "rollout-of") == label(rs, "rollout-of"):
        before = read_record(
            put(write.old, ("metadata", "labels", OUR_PREFIX + "revision"), label(rs, "revision"))
        )
    verb, revision, step_number = ((write.old and label(write.old, "order")) or "..").split(".")
    verb = verb if verb and names_its_revision(write.old, revision) else None
    step = step_at(write.policy, before)
    promoted = verb == "promote" and int(step_number) == before.steps_done
    goes_on = write.old and before.attempt == after.attempt and not after.outcome and not after.promoted
    was_manual = write.surely_matches(rs) and _is_manual(step and (before.noted_step or step))
    if goes_on and was_manual and not promoted and not _is_manual(step_at(write.policy, after)):
        raise Violation(PARTITION, f"{name(rs)} passes a manual hold, though nobody asked")
    # After an edit of the list, the same step may have another number.
    was_edited = before.noted_step and write.policy.steps[before.steps_done :][:1] != (before.noted_step,)
    if after.steps_done > before.steps_done and not (was_edited and after.noted_step):
        timed = step and "hold" in step and before.held_since
        served = timed and write.world.loop.wall() + 0.001 >= before.held_since + seconds(step["hold"])
        if after.steps_done > before.steps_done + 1 or not (served or promoted):
            raise Violation(PARTITION, f"{name(rs)} leaves a step before its time")
    if after.promoted > before.promoted and verb != "promote-fully" and not may_skip_the_steps(write):
        raise Violation(PARTITION, f"{name(rs)} is promoted, though nobody asked")
    # An abort is written again on a ReplicaSet that lost its labels, or that took another's place.
    restores = unstamped(write.declared) in write.world.oracles.stops.ever_stopped
    may_fail = write.policy.auto_rollback or write.policy.fail_fast or "gate" in (after.outcome or {})
    if after.aborted > before.aborted and verb != "abort" and not may_fail and not restores:
        raise Violation(PARTITION, f"{name(rs)} is aborted, though nobody asked")
    if write.old and verb != "retry" and _carries_the_same_release(write):
        if after.aborted < before.aborted:
            raise Violation(8, f"{name(rs)} loses its abort, though nobody asked")
        if (after.steps_done < before.steps_done and not was_edited) or after.promoted < before.promoted:
            raise Violation(PARTITION, f"{name(rs)} goes back to an earlier step")


def _is_manual(step):
    return bool(step) and "hold" not in step


def may_skip_the_steps(write):
    """An undo, a restart at rest or during such a release, or a return within the window."""
    essence = write.world.server.admission.essence
    declared = unstamped(essence(write.declared))
    for rs in filter(None, (write.old, *write.others)):
        was_stable = label(rs, "stable") if write.policy.rollback_window else stable_mark(rs)
        is_inferred = MADE_FOR not in labels(rs)
        templates = (unstamped(essence(each)) for each in write.lineage[uid(rs)].templates)
        if (
            was_stable or is_inferred or (rs is not write.old and read_record(rs).promoted)
        ) and declared in templates:
            return True
    return REQUEST in annotations(write.deployment) or not write.has_bounds


def only_broken_pods_fail_fast(write):
    """An eviction, an autoscaler or a pod that is unready for a while is no fault of the template."""
    before, after = read_record(write.old).outcome or {}, read_record(write.new).outcome or {}
    has_just_failed = after.get("failFast") and not before.get("failFast") and write.old
    is_restored = unstamped(write.declared) in write.world.oracles.stops.ever_stopped
    if has_just_failed and not is_restored and uid(write.new) not in write.world.workloads.had_troubled_pods:
        raise Violation(PARTITION, f"{name(write.new)} fails fast, though its pods work")


def _carries_the_same_release(write):
    """No other template was declared since its step was written, and it has no duplicate."""
    rs = write.old
    unchanged = write.world.oracles.stops.template_changed_in <= write.lineage[uid(rs)].step_planned_in
    return (
        unchanged
        and not write.begins
        and write.surely_matches(rs)
        and not any(map(write.may_match, write.others))
    )


def only_a_finished_rollout_is_stable(write):
    """A ReplicaSet with no record is another controller's, whose stable revision can only be inferred."""
    rs = write.new
    if not rs or not write.old or stable_mark(rs) <= stable_mark(write.old) or MADE_FOR not in labels(rs):
        return
    reported = min(size(rs), write.basis.target["status"].get("availableReplicas", 0))
    # One that has replaced every pod, and mostly works, becomes stable when the next release begins.
    needed = write.replicas if write.surely_matches(rs) else size(rs) // 2 + 1
    # So does one that blue-green has switched to, beside the old pods that are kept.
    record = read_record(write.old)
    is_switched = write.policy.blue_green and (record.steps_done or record.promoted)
    has_rivals = any(map(size, write.others)) and not (is_switched and not write.surely_matches(rs))
    if write.has_bounds and (has_rivals or reported < min(needed, write.replicas or needed)):
        raise Violation(PARTITION, f"{name(rs)} is marked as stable before it has every pod")
    is_first_time = not label(write.old, "stable") and any(map(stable_mark, write.others))
    if (
        write.policy.fail_fast
        and is_first_time
        and image_of(rs["spec"]["template"]).endswith(FLAKY_IMAGE)
        and write.has_bounds
    ):
        raise Violation(PARTITION, f"{name(rs)} is marked as stable, though its pods crash")
