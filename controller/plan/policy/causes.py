"""Why a revision's pods do not work, in the words of the kubelet or the server."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from controller.model.meta import parse_time
from controller.model.pod import CRASH_LOOP, Cause, Pod
from controller.model.replica_set import ReplicaSet
from controller.model.text import counted, revision_name
from controller.plan.identity.context import RolloutContext

_POD_PATIENCE = 30.0  # Any pod is unready for a while, and outlives its grace period by a moment.


def of_failure(context: RolloutContext, *, failed: bool = True) -> Cause | None:
    """The one cause to keep with a release that is about to stop, since its pods will soon be gone."""
    current, blocked = context.current, context.deployment.condition("ReplicaFailure")
    if current:
        pods = current.own_pods(context.answers.pods)
        if cause := current.failure or next(of_pods(current, pods, context.now, failed=failed), None):
            return cause
    return Cause(blocked.get("reason") or "", blocked.get("message") or "") if blocked else None


def of_pods(rs: ReplicaSet, pods: Sequence[Pod], now: float, *, failed: bool) -> Iterator[Cause]:
    """One cause for each reason, the commonest first. Once it has `failed`, any unready pod counts."""
    # An evicted pod stays until someone deletes it. It explains something only until it is replaced.
    replaced = newest_ready(pods)
    pods = [pod for pod in pods if pod.may_be_running or (rs.available < rs.size and pod.created > replaced)]
    troubles = list(filter(None, (_trouble(pod, now, failed) for pod in pods)))
    if not all(pod.may_be_running for pod in pods):  # Its replacements are unready for the same reason.
        troubles = [trouble for trouble in troubles if trouble.reason != "PodsNotReady"]
    examples = {trouble.reason: trouble for trouble in reversed(troubles)}
    for reason, count in Counter(trouble.reason for trouble in troubles).most_common():
        yield of_several(rs, count, examples[reason])


def of_several(rs: ReplicaSet, count: int, example: Cause) -> Cause:
    pods = f"{counted(count, 'pod')} of {revision_name(rs.revision, rs.name)}"
    return Cause(example.reason, f"{pods}: {example.message}")


def newest_ready(pods: Sequence[Pod]) -> float:
    """When the newest ready pod was created."""
    return max((pod.created for pod in pods if pod.ready), default=-math.inf)


def any_crash_loop(pods: Sequence[Pod], now: float) -> bool:
    return any(trouble.reason == CRASH_LOOP for pod in pods if (trouble := pod.trouble(now)))


def _trouble(pod: Pod, now: float, failed: bool) -> Cause | None:
    slow = now - (parse_time(pod.metadata.deletion_timestamp) or pod.created or now) > _POD_PATIENCE
    if pod.may_be_running and pod.metadata.deleting:
        return Cause("PodsTerminating", "still there after the grace period") if slow else None
    if (trouble := pod.trouble(now)) or pod.ready or not pod.may_be_running or not (failed or slow):
        return trouble
    return Cause("PodsNotReady", f"{pod.why_unready()} (pod {pod.metadata.name})")
