"""Why a rollout is stuck, from its conditions and the controller's Lease."""

import time
from collections.abc import Iterator

from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.kube.system_namespace import find_system_namespace
from controller.model import conditions
from controller.model.deployment import Deployment
from controller.model.lease import Scope, decode_lease
from controller.model.meta import parse_time
from controller.model.pod import Cause
from controller.model.policy import NO_POLICY
from controller.model.resources import LEASES, NATIVE
from controller.model.text import duration
from controller.plan.identity.context import RolloutContext

BEHIND = "ControllerBehind"
CONTROLLER_PATIENCE = 3.0  # seconds for which a write may be due before `from_leases` is asked


def from_conditions(context: RolloutContext) -> Iterator[Cause]:
    deployment = context.deployment
    if deployment.policy != NO_POLICY and context.served_by_builtin:
        message = "the built-in controller serves it, and replaces every pod; see `rollwright migrate`"
        yield Cause("PolicyIgnored", message)
    if obstacle := context.policy_obstacle:
        yield Cause(obstacle.reason, obstacle.message)
    yield from filter(None, (rs.failure for rs in context.active))
    if deployment.observed:
        own = deployment.condition("ReplicaFailure")
        if own and own.get("status") == "True":
            yield Cause(own.get("reason") or "ReplicaFailure", own.get("message") or "")
        # The built-in controller reports a refused create only in Progressing.
        progressing = deployment.condition("Progressing") or {}
        if not own and progressing.get("reason") == conditions.CREATE_ERROR:
            yield Cause(conditions.CREATE_ERROR, progressing.get("message") or "")


async def from_leases(api: ApiClient, deployment: Deployment, system_namespace: str | None) -> Cause:
    """Why no controller has made a write that is due."""
    native = deployment.resource == NATIVE
    start = "start one with `rollwright run --native`" if native else "start one with `rollwright install`"
    system_namespace = system_namespace or await find_system_namespace(api)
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
        return Cause(BEHIND, f"{lease.holder} holds the Lease, but has not acted; see its log")
    return _no_controller(f"no Lease in {system_namespace} covers this namespace; {start}")


def _no_controller(detail: str) -> Cause:
    return Cause("NoController", f"no controller is acting on it: {detail}")
