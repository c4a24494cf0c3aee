"""`failFast`: a release fails when its pods show that they cannot work, and succeeds when they have run."""

import re

from controller.model.pod import CRASH_LOOP, NO_IMAGE, RECOVERY, Cause, Pod
from controller.model.release import Timestamp
from controller.model.replica_set import ReplicaSet
from controller.plan.identity.context import RolloutContext
from controller.plan.policy import causes

GRACE = 20.0  # seconds in which an image or a Secret may still arrive; the kubelet tries twice
PROBATION = RECOVERY
_RESTARTS = 2  # One restart may be a dependency that was late.
_CANNOT_START = (
    NO_IMAGE,
    "InvalidImageName",
    "ErrImageNeverPull",
    "CreateContainerConfigError",
    "CreateContainerError",
)
# A disk that is slow to attach is a FailedMount too.
_MISSING_VOLUME = re.compile(r'(configmap|secret) "[^"]*" not found|references non-existent')


def applies(context: RolloutContext) -> bool:
    deployment, current = context.deployment, context.current
    is_under_way = current is not None and current is not context.stable and not context.stopped
    return deployment.policy.fail_fast and is_under_way and deployment.replicas > 0


def is_judging(context: RolloutContext) -> bool:
    failure = context.release.failure
    return applies(context) and not context.deployment.paused and not (failure and failure.fail_fast)


def find_fault(context: RolloutContext) -> Cause | None:
    """A trouble of the new pods that only their template can explain."""
    if not (context.current and is_judging(context)):
        return None
    now, pods = context.now, _live_pods(context, context.current)
    stable_pods = _live_pods(context, context.baseline) if context.baseline else []
    shared = {trouble.reason for pod in stable_pods if (trouble := pod.trouble(now))}
    troubles = {pod.metadata.name: trouble for pod in pods if (trouble := pod.trouble(now))}
    for pod in pods:
        trouble = troubles.get(pod.metadata.name)
        if trouble and trouble.reason not in shared and _is_fatal(pod, trouble, pods, now):
            count = sum(other.reason == trouble.reason for other in troubles.values())
            return causes.of_several(context.current, count, trouble)
    return None


def full_since(context: RolloutContext) -> Timestamp | None:
    """When the probation began. A pod that is evicted or added does not make it begin again."""
    if not applies(context) or any(rs.size for rs in context.old):
        return None
    if context.reported and context.reported.full_since:
        return context.reported.full_since
    return Timestamp(context.now) if context.rolled_out else None


def is_on_probation(context: RolloutContext) -> bool:
    if not (context.current and applies(context)):
        return False
    since, pods = full_since(context), _live_pods(context, context.current)
    if since is None or context.answers.pods is None or context.now < since + PROBATION:
        return True
    return not all(pod.ready and not _has_just_restarted(pod, context.now) for pod in pods)


def has_run_for_a_while(pod: Pod, now: float) -> bool:
    return pod.ready and now - pod.since >= PROBATION and not _has_just_restarted(pod, now)


def _has_just_restarted(pod: Pod, now: float) -> bool:
    return any(now - (container.restarted_at or 0.0) < PROBATION for container in pod.containers)


def _is_fatal(pod: Pod, trouble: Cause, siblings: list[Pod], now: float) -> bool:
    if trouble.reason == CRASH_LOOP:
        return pod.restarts_in_crash_loop(now) >= _RESTARTS
    is_missing = trouble.reason in _CANNOT_START or bool(_MISSING_VOLUME.search(trouble.message))
    # If a pod like it has started, the image is there, and this node or the registry is at fault.
    return is_missing and now - pod.since >= GRACE and not causes.is_outdone(pod, siblings)


def _live_pods(context: RolloutContext, rs: ReplicaSet) -> list[Pod]:
    return [pod for pod in rs.own_pods(context.answers.pods) if pod.live]
