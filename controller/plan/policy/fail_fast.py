"""`failFast`: a release fails when its pods show that they cannot work, and succeeds when they have run."""

import re

from controller.model.pod import CRASH_LOOP, NO_IMAGE, RECOVERY, Cause, Pod
from controller.model.replica_set import ReplicaSet
from controller.model.timestamp import Timestamp
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.successes import has_succeeded
from controller.plan.policy import causes

GRACE = 20.0  # seconds in which an image or a Secret may still arrive; the kubelet tries twice
PROBATION = RECOVERY
_LONGEST_BACK_OFF = 300.0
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
    troubles = [pod.trouble(now) for pod in pods]
    reasons = [trouble.reason if trouble else None for trouble in troubles]
    running = {reason for pod, reason in zip(pods, reasons, strict=True) if pod.status.phase == "Running"}
    for pod, trouble in zip(pods, troubles, strict=True):
        if trouble and trouble.reason not in shared:
            another_started = any(reason != trouble.reason for reason in running)
            if _is_fatal(context, pod, trouble, another_started):
                return causes.of_several(context.current, reasons.count(trouble.reason), trouble)
    return None


def full_since(context: RolloutContext) -> Timestamp | None:
    """When the probation began. A pod that is evicted or added does not make it begin again."""
    if not _needs_probation(context) or any(rs is not context.current for rs in context.active):
        return None
    if context.reported and context.reported.full_since:
        return context.reported.full_since
    return Timestamp(context.now) if context.rolled_out else None


def is_on_probation(context: RolloutContext) -> bool:
    if not (context.current and _needs_probation(context)):
        return False
    since, pods = full_since(context), _live_pods(context, context.current)
    if since is None or context.answers.pods is None or context.now < since + PROBATION:
        return True
    return not all(pod.ready and not _has_just_restarted(pod, context.now) for pod in pods)


def count_proven(pods: list[Pod], now: float, seconds: float) -> int:
    """The pods that have been ready for so long. While one is crashing, none counts."""
    if causes.any_crash_loop(pods, now):
        return 0
    return sum(pod.ready and now - pod.since >= seconds for pod in pods)


def _needs_probation(context: RolloutContext) -> bool:
    """Not after an undo. Meanwhile the revision that was undone would stay the one to return to."""
    return applies(context) and not (context.current and has_succeeded(context.current, context.stored))


def _has_just_restarted(pod: Pod, now: float) -> bool:
    return any(now - (container.restarted_at or 0.0) < PROBATION for container in pod.containers)


def _is_fatal(context: RolloutContext, pod: Pod, trouble: Cause, another_started: bool) -> bool:
    """After a retry, a pod may still be backing off from a trouble that has been mended."""
    now, began = context.now, int(context.release.started or 0)
    if trouble.reason == CRASH_LOOP:
        return pod.restarts_in_crash_loop(now, since=began) >= _RESTARTS
    is_missing = trouble.reason in _CANNOT_START or bool(_MISSING_VOLUME.search(trouble.message))
    since = began + _LONGEST_BACK_OFF if context.release.retries and pod.created < began else pod.since
    # If another pod has started, the template is sound, and this node or the registry is at fault.
    return is_missing and now - since >= GRACE and not another_started


def _live_pods(context: RolloutContext, rs: ReplicaSet) -> list[Pod]:
    return [pod for pod in rs.own_pods(context.answers.pods) if pod.live]
