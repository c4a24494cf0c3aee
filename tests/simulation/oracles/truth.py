"""Invariant 6: status claims no more than is true, and nothing is stuck in silence."""

from tests.simulation.meters import UNUSABLE
from tests.simulation.objects import (
    BROKEN_IMAGE,
    condition,
    image_of,
    meaning,
    name,
    size,
    template_of,
    uid,
    unstamped,
)
from tests.simulation.oracles import floor, gates
from tests.simulation.oracles.evidence import Violation
from tests.simulation.oracles.policy import (
    Record,
    issued_revision,
    pods_stay,
    read_record,
    stable_mark,
    step_at,
)

_FAILED = "ProgressDeadlineExceeded"
_COUNTS = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")


def status_claims_no_more_than_is_true(write):
    status = write.new["status"]
    if all(
        status.get(key) == write.old["status"].get(key)
        for key in (*_COUNTS, "observedGeneration", "conditions")
    ):
        return
    replicas, updated, ready, available = (status.get(count, 0) for count in _COUNTS)
    if not (updated <= replicas and available <= ready <= replicas):
        raise Violation(6, "a real server would refuse these counts")
    if status["observedGeneration"] != write.deployment["metadata"]["generation"]:
        raise Violation(6, "status names a generation that the plan did not see")
    if condition(write.new, "Available").get("status") == "True" and available < write.bounds[0]:
        raise Violation(6, f"Available is true with {available} pods, below the floor of {write.bounds[0]}")
    if write.blind or write.basis.late or write.outlived or not write.replicas:
        return
    # This is how kubectl and Argo CD tell that a rollout is over.
    if available >= updated == replicas >= write.replicas:
        matches = list(filter(write.may_match, write.owned))
        if max(map(write.available, matches), default=0) + write.unseen_losses < write.replicas:
            raise Violation(6, "the counts say that the rollout is over, but too few new pods are available")
        if any(size(rs) for rs in write.owned if rs not in matches):
            raise Violation(6, "the counts say that the rollout is over, but old pods are still wanted")
    finished = condition(write.new, "Progressing").get("reason") == "NewReplicaSetAvailable"
    if finished and not any(map(write.may_match, write.owned)):
        raise Violation(6, "Progressing reports success for a template that has no ReplicaSet")


def converged_or_explained(view):
    deployment = view.deployment
    if deployment["status"].get("observedGeneration") != deployment["metadata"]["generation"]:
        raise Violation(6, "the last generation is never observed")
    failure = condition(deployment, "ReplicaFailure")
    if failure.get("reason") == "StablePodsNotStarting":
        if all(map(view.world.workloads.works, filter(stable_mark, view.owned))):
            raise Violation(6, f"the stable revision works, and yet: {failure['message']}")
    elif failure:
        if not _is_justified(view, failure):
            raise Violation(6, f"nothing is in the way, and yet: {failure['message']}")
        view.world.tally["end", "blocked, with a condition"] += 1
        return
    if view.policy.malformed:
        raise Violation(6, "no condition tells of the malformed policy")
    ending, reasons = _ending(view)
    if (reason := condition(deployment, "Progressing").get("reason")) not in reasons:
        raise Violation(6, f"it ends {ending}, but Progressing says {reason}")
    view.world.tally["end", ending] += 1


def _is_justified(view, failure):
    return (
        (view.world.server.admission.refused and "a policy forbids" in failure["message"])
        or (failure["reason"] == "InvalidRolloutPolicy" and view.policy.malformed)
        or (failure["reason"] == "RolloutPolicyMissing" and gates.lacks_its_policy(view))
        or (
            failure["reason"] == "GateUnusable"
            and UNUSABLE in (says for says, _ in view.world.answers.values())
        )
        or (failure["reason"] == "ConfigMissing" and view.world.oracles.config.is_lacking(view))
        or (failure["reason"] == "ReplicaSetContested" and _is_contested(view))
        or (failure["reason"] == "StableRevisionMissing" and _has_no_way_back(view))
    )


def _is_contested(view):
    """A relabelled or edited ReplicaSet of the declared template is replaced three times, and no more."""
    essence = view.world.server.admission.essence
    lives = (life for life in view.lineage.values() if essence(view.declared) in map(essence, life.templates))
    return sum(life.tampered for life in lives) > 3


def _has_no_way_back(view):
    return unstamped(view.declared) in view.world.oracles.stops.ever_stopped and not any(
        map(stable_mark, view.owned)
    )


def _ending(view):
    """How things truly stand, and the reasons that Progressing may give for that."""
    newest = max(view.owned, key=issued_revision, default=None)
    # Where admission blurs whether the stable revision is the declared one, the controller decides.
    stable = max(filter(stable_mark, view.owned), key=stable_mark, default=None)
    if stable is newest or (stable and view.lineage[uid(stable)].accepted_for == view.declared):
        stable = None
    record = read_record(newest) if stable and _has_what_is_declared(view, newest) else Record()
    if view.paused and not record.aborted:
        if view.owned and not view.recreates and view.total < view.replicas:
            raise Violation(6, f"paused with {view.total} of {view.replicas} pods")
        return "paused", ("DeploymentPaused", _FAILED)

    new, kept = view.split(record) if stable else (view.replicas, 0)
    step = stable and step_at(view.policy, record)
    if stable and (step or kept) and not view.recreates and view.replicas:
        floor.is_kept(view, stable, newest, new, stopped=record.aborted)
    if pods_stay(record):
        if view.policy.auto_rollback or view.total < view.replicas:
            raise Violation(6, "the pods of a failed release neither return nor follow the replica count")
        return "stopped where it was", (_FAILED,)
    shortfall = _shortfall(view, newest, new, stable, kept)
    if shortfall is None and record.aborted:
        return "rolled back", (_FAILED,)
    lacks_stable_pods = stable and kept and not view.world.workloads.works(stable)
    if lacks_stable_pods and record.aborted:
        return "rolled back", (_FAILED,)
    if lacks_stable_pods and shortfall and not new:  # No pod is there to stand in.
        return "past the deadline", (_FAILED, "RolloutHeld")
    is_held = shortfall is None or (lacks_stable_pods and view.world.workloads.works(newest))
    if is_held and view.replicas and (step or kept):
        if step and "hold" in step:
            raise Violation(6, "a timed step never ends")
        return "held", ("RolloutHeld",)
    if shortfall is None:
        return "rolled out", ("NewReplicaSetAvailable",)
    if lacks_stable_pods and view.available(newest) >= new:
        return "held", (_FAILED, "RolloutHeld")
    if record.aborted or not _cannot_get_ready(view):
        raise Violation(6, f"it does not converge: {shortfall}")
    if stable_mark(newest) and not stable:
        return "degraded", ("NewReplicaSetAvailable", _FAILED)
    if view.stable and view.policy.auto_rollback:
        raise Violation(6, f"it is never rolled back: {shortfall}")
    return "past the deadline", (_FAILED,)


def _cannot_get_ready(view):
    declares_it = image_of(view.spec["template"]).endswith(BROKEN_IMAGE)
    pods = (pod for rs in view.owned if view.may_match(rs) for pod in view.world.workloads.live(rs))
    return declares_it or any(pod.broken for pod in pods)


def _has_what_is_declared(view, rs):
    essence = view.world.server.admission.essence
    return view.may_match(rs) and essence(view.declared) <= essence(template_of(rs))


def _shortfall(view, newest, new, stable, kept):
    if newest is None:
        return "there is no ReplicaSet"
    for rs in view.owned:
        due = new if rs is newest else kept if rs is stable else 0
        if size(rs) != due or view.available(rs) != due:
            return f"{name(rs)} has {view.available(rs)} of {size(rs)} pods available, and should have {due}"
    essence, life = view.world.server.admission.essence, view.lineage[uid(newest)]
    declared = essence(view.declared)
    if not _has_what_is_declared(view, newest):
        return f"{name(newest)} does not have the declared template"
    # Pods that began during someone's passing edit are beyond what a controller can see.
    first_pods = [pod for pod in view.world.workloads.live(newest) if meaning(pod.template) == life.born]
    if life.accepted_at_birth and first_pods and not declared <= essence(life.born):
        return f"the pods of {name(newest)} lack a declared field"
    return None


def counts_are_exact(view):
    status = view.deployment["status"]
    for count in ("replicas", "readyReplicas", "availableReplicas"):
        true = sum(rs["status"].get(count, 0) for rs in view.owned)
        if status.get(count, 0) != true:
            raise Violation(6, f"status.{count} stays at {status.get(count, 0)} instead of {true}")
