"""Why a rollout is stuck, from its conditions, its pods and the controller's Lease."""

import time
from collections import Counter
from collections.abc import Iterator

from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.model import conditions
from controller.model.deployment import Deployment
from controller.model.lease import Scope, decode_lease
from controller.model.meta import find_condition, parse_time
from controller.model.pod import Cause, Pod
from controller.model.policy import NO_POLICY
from controller.model.replica_set import ReplicaSet
from controller.model.resources import LEASES, NATIVE
from controller.plan.identity.context import RolloutContext
from controller.views.text import counted, duration, revision_name

CONTROLLER_PATIENCE = 3.0  # seconds for which a write may be due before `from_leases` is asked
_POD_PATIENCE = 30.0  # Any pod is unready for a while, and outlives its grace period by a moment.


def from_conditions(context: RolloutContext) -> Iterator[Cause]:
    deployment = context.deployment
    if deployment.policy != NO_POLICY and context.served_by_builtin:
        message = "the built-in controller serves it, and replaces every pod; see `rollwright migrate`"
        yield Cause("PolicyIgnored", message)
    if deployment.policy.problem:
        yield Cause(conditions.INVALID_POLICY, deployment.policy.problem)
    failures = [find_condition(rs.status.conditions, "ReplicaFailure") for rs in context.active]
    if deployment.observed:
        failures.append(own := deployment.condition("ReplicaFailure"))
        # The built-in controller reports a refused create only in Progressing.
        progressing = deployment.condition("Progressing") or {}
        if not own and progressing.get("reason") == conditions.CREATE_ERROR:
            yield Cause(conditions.CREATE_ERROR, progressing.get("message") or "")
    for failure in failures:
        if failure and failure.get("status") == "True":
            yield Cause(failure.get("reason") or "ReplicaFailure", failure.get("message") or "")


def from_pods(rs: ReplicaSet, pods: list[Pod], now: float, *, failed: bool) -> Iterator[Cause]:
    """One cause for each reason. Once the revision has `failed`, every unready pod counts."""
    troubles = list(filter(None, (_trouble(pod, now, failed) for pod in pods)))
    for reason, count in Counter(trouble.reason for trouble in troubles).items():
        example = next(trouble.message for trouble in troubles if trouble.reason == reason)
        yield Cause(reason, f"{counted(count, 'pod')} of {revision_name(rs.revision, rs.name)}: {example}")


def _trouble(pod: Pod, now: float, failed: bool) -> Cause | None:
    since = parse_time(pod.metadata.deletion_timestamp or pod.metadata.creation_timestamp) or now
    slow = now - since > _POD_PATIENCE
    if pod.ready or not pod.may_be_running:
        return None
    if pod.metadata.deleting:
        return Cause("PodsTerminating", "still there after the grace period") if slow else None
    if pod.trouble or not (failed or slow):
        return pod.trouble
    message = (find_condition(pod.status.conditions, "Ready") or {}).get("message") or pod.status.phase
    return Cause("PodsNotReady", f"{message}; see `kubectl describe pod {pod.metadata.name}`")


async def from_leases(api: ApiClient, deployment: Deployment, system_namespace: str) -> Cause:
    """Why no controller has made a write that is due."""
    native = deployment.resource == NATIVE
    start = "start one with `rollwright run --native`" if native else "start one with `rollwright install`"
    try:
        leases = await api.list_as(decode_lease, LEASES, system_namespace)
    except Refused:
        return _no_controller(f"you may not read the Leases in {system_namespace}, which tell if one runs")
    here, now = Scope(frozenset({deployment.metadata.namespace})), time.time()
    for lease in leases:
        if not (lease.is_rollwrights and lease.holder and lease.scope.overlaps(here)):
            continue
        # Trust this machine's clock. Unlike an election, a diagnosis cannot wait for the Lease to expire.
        idle = now - (parse_time(lease.spec.get("renewTime")) or now)
        if idle > (lease.spec.get("leaseDurationSeconds") or 0):
            return _no_controller(f"{lease.holder} last renewed its Lease {duration(idle)} ago; {start}")
        if native and not lease.scope.native:
            return _no_controller(f"{lease.holder} runs without --native, and the built-in has not acted")
        return Cause("ControllerBehind", f"{lease.holder} holds the Lease, but has not acted; see its log")
    return _no_controller(f"no Lease in {system_namespace} covers this namespace; {start}")


def _no_controller(detail: str) -> Cause:
    return Cause("NoController", f"no controller is acting on it: {detail}")
