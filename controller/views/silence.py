"""Telling that no controller is running: it owes a write, and none comes. The Leases then say why."""

import time

import msgspec

from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.model.deployment import Deployment
from controller.model.lease import Lease, Scope, decode_lease
from controller.model.meta import parse_time
from controller.model.resources import LEASES, NATIVE
from controller.views.pods import Cause
from controller.views.rollout import Standing
from controller.views.text import duration

PATIENCE = 3.0


class Silence:
    """Since when the Deployment has been unchanged, although a controller has work to do on it."""

    def __init__(self) -> None:
        self._version: str | None = None
        self._since = 0.0

    def note(self, standing: Standing) -> None:
        version = standing.deployment.metadata.resource_version if standing.awaits_controller else None
        if version != self._version:
            self._version, self._since = version, time.monotonic()

    @property
    def too_long(self) -> bool:
        return self._version is not None and time.monotonic() - self._since >= PATIENCE


async def explain(api: ApiClient, deployment: Deployment, system_namespace: str) -> Cause:
    native = deployment.resource == NATIVE
    start = "start one with `rollwright run --native`" if native else "start one with `rollwright install`"
    try:
        bodies = await api.list(LEASES, system_namespace)
    except Refused:
        return _nobody(f"you may not read the Leases in {system_namespace}, which tell whether one runs")
    here = Scope(frozenset({deployment.metadata.namespace}))
    for lease in (decode_lease(msgspec.json.encode(body)) for body in bodies):
        if not (lease.is_rollwrights and lease.holder and lease.scope.overlaps(here)):
            continue
        if (idle := _seconds_since_renewal(lease)) > (lease.spec.get("leaseDurationSeconds") or 0):
            return _nobody(f"{lease.holder} last renewed its Lease {duration(idle)} ago; {start}")
        if native and not lease.scope.native:
            return _nobody(f"{lease.holder} runs without --native, and the built-in controller is silent")
        return Cause("ControllerBehind", f"{lease.holder} holds the Lease, but has not acted; see its log")
    return _nobody(f"no Lease in {system_namespace} covers this namespace; {start}")


def _nobody(detail: str) -> Cause:
    return Cause("NoController", f"no controller is acting on it: {detail}")


def _seconds_since_renewal(lease: Lease) -> float:
    # Unlike an election, a diagnosis cannot wait out the Lease, so it trusts this machine's clock.
    return time.time() - (parse_time(lease.spec.get("renewTime")) or time.time())
