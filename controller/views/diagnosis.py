"""Why a rollout is stuck, from what its conditions, ReplicaSets and pods say."""

from collections import Counter
from collections.abc import Iterator

from controller.model.meta import find_condition, parse_time
from controller.model.policy import NO_POLICY
from controller.plan.identity import creation
from controller.plan.policy import progress
from controller.views.pods import Cause, PodView
from controller.views.rollout import Standing, State
from controller.views.text import counted, revision_name

# Any pod is unready for a while, and outlives its grace period by a moment.
_SLOW_POD = 30.0


def causes(standing: Standing) -> list[Cause]:
    return list(dict.fromkeys((*_of_conditions(standing), *_of_pods(standing))))


def _of_conditions(standing: Standing) -> Iterator[Cause]:
    deployment = standing.deployment
    if deployment.policy != NO_POLICY and standing.context.served_by_builtin:
        yield Cause(
            "PolicyIgnored",
            "the built-in controller serves it, and replaces every pod; see `rollwright migrate`",
        )
    if deployment.policy.problem:
        yield Cause(progress.INVALID_POLICY, deployment.policy.problem)
    failures = [find_condition(rs.status.conditions, "ReplicaFailure") for rs in standing.context.active]
    if deployment.observed:
        failures.append(own := deployment.condition("ReplicaFailure"))
        # The built-in controller reports a refused create here alone.
        progressing = deployment.condition("Progressing") or {}
        if not own and progressing.get("reason") == creation.CREATE_ERROR:
            yield Cause(creation.CREATE_ERROR, progressing.get("message") or "")
    for failure in failures:
        if failure and failure.get("status") == "True":
            yield Cause(failure.get("reason") or "ReplicaFailure", failure.get("message") or "")


def _of_pods(standing: Standing) -> Iterator[Cause]:
    for rs in standing.replica_sets:
        failed = standing.state is State.FAILED and rs is standing.context.current
        troubles = list(filter(None, (_trouble(pod, standing.now, failed) for pod in standing.pods_of(rs))))
        for reason, count in Counter(trouble.reason for trouble in troubles).items():
            example = next(trouble.message for trouble in troubles if trouble.reason == reason)
            yield Cause(reason, f"{counted(count, 'pod')} of {revision_name(rs)}: {example}")


def _trouble(pod: PodView, now: float, revision_failed: bool) -> Cause | None:
    def long_past(timestamp: str | None) -> bool:
        return now - (parse_time(timestamp) or now) > _SLOW_POD

    if pod.ready or pod.finished:
        return None
    if pod.metadata.deleting:
        late = long_past(pod.metadata.deletion_timestamp)
        return Cause("PodsTerminating", "still there after the grace period") if late else None
    if pod.trouble or not (revision_failed or long_past(pod.metadata.creation_timestamp)):
        return pod.trouble
    said = (find_condition(pod.status.conditions, "Ready") or {}).get("message") or pod.status.phase
    return Cause("PodsNotReady", f"{said}; see `kubectl describe pod {pod.metadata.name}`")
