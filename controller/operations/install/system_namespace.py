"""Takes the controller out of a system namespace, for a move to another or for good.

Instances see each other only through Leases in one namespace. So the controller gets the right to a Lease
in a new one only after it has lost that right everywhere else, and its last term there is over.
"""

import asyncio
import time
from contextlib import suppress
from functools import partial

from controller.kube.client import ApiClient
from controller.kube.errors import Conflict, NotFound, Refused
from controller.kube.retry import retrying
from controller.manager.settings import Settings
from controller.model.builtin import PROBE
from controller.model.installed import KUBE_SYSTEM, NAME
from controller.model.lease import Lease, Sightings, decode_lease
from controller.model.resources import LEASES, NATIVE, Json, Resource
from controller.operations.install.installer import Installer, ObjectResult, is_ours, our_entries
from controller.operations.install.objects import system_rights

_ROLES = Resource("rbac.authorization.k8s.io", "v1", "roles", "Role")
# For so many seconds after a RoleBinding is deleted, a server may still honour it.
_RIGHTS_LINGER = 3.0
_POLL_SECONDS = 0.25


async def occupied_namespaces(api: ApiClient) -> list[str] | None:
    """Those with our Role for the Lease, which is the last thing to go. None if Roles may not be listed."""
    name = system_rights(KUBE_SYSTEM)[0]["metadata"]["name"]
    try:
        roles = await retrying(lambda: api.list(_ROLES, fields=f"metadata.name={name}"))
    except Refused:
        return None
    return [role["metadata"]["namespace"] for role in roles if is_ours(role)]


def bindings(objects: list[Json]) -> list[Json]:
    return [body for body in objects if body["kind"] == "RoleBinding"]


async def vacate(installer: Installer, namespace: str, *, has_pods: bool) -> Lease | None:
    """Remove all that is ours from it. If another instance leads there, its Lease stays, and is returned."""
    rights = system_rights(namespace)
    await installer.remove(bindings(rights))
    if has_pods:
        await asyncio.sleep(_RIGHTS_LINGER)
    if not (renewed := await _wait_out_terms(installer.api, namespace)):
        await _remove_lease_and_probe(installer, namespace)
    await installer.remove(reversed(rights))
    return renewed


async def _wait_out_terms(api: ApiClient, namespace: str) -> Lease | None:
    """Returns None once every Lease is released or has run out, or else one that is still being renewed."""
    sightings, first_listed_at = Sightings("", Settings.lease_duration), None
    while True:
        asked_at = time.monotonic()
        leases = await retrying(lambda: api.list_as(decode_lease, LEASES, namespace))
        now = time.monotonic()
        first_listed_at = first_listed_at or now
        sightings.note_all((lease for lease in leases if lease.is_rollwrights), asked_at, now)
        if not (live := sightings.live()):
            return None
        if renewed := [each.lease for each in live if each.at > first_listed_at and not each.vanished]:
            return renewed[0]
        await asyncio.sleep(_POLL_SECONDS)


async def _remove_lease_and_probe(installer: Installer, namespace: str) -> None:
    """The controller created these itself."""
    for resource, name in ((LEASES, NAME), (NATIVE, PROBE)):
        live = await retrying(partial(installer.api.find, resource, namespace, name))
        if live and our_entries(live):
            version = live["metadata"]["resourceVersion"]
            with suppress(Conflict, NotFound):
                await retrying(
                    partial(installer.api.delete, resource, namespace, name, resource_version=version)
                )
                installer.report(ObjectResult(f"{resource.kind.lower()}/{name}", "deleted"))
