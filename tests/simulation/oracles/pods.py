"""Invariants 1 to 3: no restart without cause, no needless ReplicaSet, and the bounds."""

from tests.simulation.objects import MADE_FOR, labels, meaning, name, selected, size, template_of, uid
from tests.simulation.oracles.evidence import Violation
from tests.simulation.oracles.policy import read_record, stable_mark, step_at


def no_restart_without_cause(write):
    if not write.growth or write.blind or write.overtaken:
        return
    rs, wanted = write.new or write.old, write.replicas
    if write.growth > 0:
        for other in write.others:
            is_full = size(other) >= wanted == _share(write, other) and not _is_at_a_step(write, other)
            if is_full and write.surely_matches(other) and not write.may_match(rs):
                raise Violation(1, f"{name(rs)} starts pods, though {name(other)} has all that are declared")
    elif size(write.new) < _share(write, rs) and write.surely_matches(rs) and not write.outlived:
        merged = any(map(write.may_match, write.others))
        scales_down = write.total >= (wanted if write.was_rescaled else write.bounds[1])
        if not merged and not scales_down and not _gives_room_to_stable_pods(write):
            raise Violation(1, f"{name(rs)} loses pods, though it stands for the declared template")


def _is_at_a_step(write, rs):
    return step_at(write.policy, read_record(rs)) is not None


def _gives_room_to_stable_pods(write):
    """Only pods that are not available go, and only while there are too few without them."""
    known = write.basis.target["status"].get("availableReplicas", 0)
    others = [rs for rs in write.others if stable_mark(rs) or MADE_FOR not in labels(rs)]
    is_needed = any(known + size(rs) < write.bounds[0] for rs in others)
    return is_needed and size(write.new) >= min(known, size(write.old))


def _share(write, rs):
    """The pods that are due to a ReplicaSet of the declared template."""
    # The stable revision may have been inferred, and its mark refused.
    held_back = any(
        stable_mark(other) or MADE_FOR not in labels(other) for other in write.owned if uid(other) != uid(rs)
    )
    return write.split(read_record(rs))[0] if held_back else write.replicas


def no_needless_replica_set(write):
    if write.old or write.blind or write.overtaken:
        return
    template = template_of(write.asked)
    originals = (rs for rs in write.others if template in write.lineage[uid(rs)].templates and not size(rs))
    if template != write.declared and not size(write.new) and (any(originals) or write.outlived):
        return  # A swap.
    if template != write.declared:
        raise Violation(2, f"{name(write.new)} is made from a template that is not declared")
    for rs in (*write.others, *([] if write.outlived else write.controlled_by(None))):
        if write.surely_matches(rs):
            raise Violation(2, f"{name(write.new)} is created, though {name(rs)} matches")


def within_surge(write):
    if write.growth > 0 and write.has_bounds and write.total > write.bounds[1]:
        raise Violation(3, f"the sizes add up to {write.total}, above the ceiling of {write.bounds[1]}")


def within_unavailability(write):
    if write.growth >= 0 or write.recreates or not write.has_bounds:
        return
    left = sum(map(write.available, write.owned))
    # Pods that became available too recently for the plan to know count as unavailable.
    known = write.basis.target["status"].get("availableReplicas", 0)
    costs_pods = min(known, write.available(write.old)) > size(write.new)
    if costs_pods and left + write.unseen_losses < write.bounds[0]:
        raise Violation(3, f"{left} available pods are left, below the floor of {write.bounds[0]}")


def one_template_at_a_time(write):
    """A ReplicaSet that has pods already may grow: an earlier strategy is what mixed them."""
    if write.growth <= 0 or size(write.old) or not write.recreates or not write.has_bounds:
        return
    essence, world = write.world.server.admission.essence, write.world
    starting = essence(template_of(write.new))
    for pod in world.workloads.everything():
        rs = world.server.replica_sets.get(pod.owner_name)
        ours = write.lineage[pod.owner_uid].last_owner == uid(write.deployment) and (not rs or selected(rs))
        if ours and pod.owner_uid != uid(write.new) and essence(meaning(pod.template)) != starting:
            raise Violation(3, f"Recreate starts {name(write.new)} while a pod of {pod.owner_name} runs")
    if busy := [rs for rs in write.others if size(rs)]:
        raise Violation(3, f"Recreate starts {name(write.new)} while {name(busy[0])} asks for pods")
