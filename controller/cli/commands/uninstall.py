"""`rollwright uninstall`: removes what `install` made, and never a workload."""

import asyncio

import click

from controller.cli.options import connection_options
from controller.errors import Failure
from controller.files.shipped import custom_resource_definitions, find_object
from controller.kube.client import ApiClient, connect
from controller.kube.errors import Conflict, NotFound
from controller.kube.options import ConnectionOptions
from controller.kube.retry import retrying
from controller.model import names
from controller.model.builtin import PROBE
from controller.model.resources import CUSTOM, LEASES, NATIVE, Json, Resource
from controller.operations.install.apply import find_ours, remove_all
from controller.operations.install.objects import (
    NAME,
    NAMESPACE,
    Choices,
    native_rights,
    refuse_other_namespace,
)
from controller.operations.install.upgrade import TURN_BUILTIN_ON

_SYSTEM_NAMESPACE = "kube-system"
_MOST_NAMED = 5


@click.command("uninstall")
@click.option("--keep-crds", is_flag=True, help="Keep the custom kind and its Deployments, unattended.")
@connection_options
def command(connection: ConnectionOptions, keep_crds: bool) -> None:
    """Remove the controller, the guards and the custom Deployment kind.

    It refuses while custom Deployments exist, since their pods would go with the kind. The namespace,
    and any object that something else installed, is left alone.
    """
    refuse_other_namespace(connection.namespace)
    asyncio.run(_uninstall(connection, keep_crds))


async def _uninstall(connection: ConnectionOptions, keep_crds: bool) -> None:
    everything = Choices(native=True, guards=True).objects()
    (crd,) = custom_resource_definitions()
    namespace = find_object(everything, "Namespace", NAMESPACE)
    async with connect(connection) as client:
        if not keep_crds:
            await _refuse_while_in_use(client)
        was_native = await find_ours(client, native_rights()[0])
        was_running = await find_ours(client, find_object(everything, "Deployment", NAME))

        removed = [body for body in reversed(everything) if body not in (crd, namespace)]
        await remove_all(client, removed, click.echo)
        if was_running:
            await _remove_leftovers(client)
        if not keep_crds:
            await _refuse_while_in_use(client)  # Stopping the controller took a while.
            await remove_all(client, [crd], click.echo)

        if await find_ours(client, namespace):
            click.echo(f"note: the namespace {NAMESPACE} stays, as it may hold more", err=True)
        if was_native:
            click.echo(TURN_BUILTIN_ON, err=True)


async def _refuse_while_in_use(client: ApiClient) -> None:
    try:
        found = await retrying(lambda: client.list(CUSTOM))
    except NotFound:
        return
    if found:
        keys = [f"{each['metadata']['namespace']}/{each['metadata']['name']}" for each in found]
        more = f" and {len(keys) - _MOST_NAMED} more" if len(keys) > _MOST_NAMED else ""
        raise Failure(
            f"removing the custom kind would delete the pods of {', '.join(keys[:_MOST_NAMED])}{more}; "
            "first run `rollwright migrate -A --to native`, or pass --keep-crds"
        )


async def _remove_leftovers(client: ApiClient) -> None:
    """The Lease and the probe, which the controller made itself, unless another instance has taken over."""
    lease = await retrying(lambda: client.find(LEASES, _SYSTEM_NAMESPACE, NAME))
    if lease and lease["spec"].get("holderIdentity"):
        return
    probe = await retrying(lambda: client.find(NATIVE, _SYSTEM_NAMESPACE, PROBE))
    for resource, live in ((LEASES, lease), (NATIVE, probe)):
        if live and any(e["manager"] == names.MANAGER for e in live["metadata"].get("managedFields", ())):
            await _delete_if_unchanged(client, resource, live["metadata"])


async def _delete_if_unchanged(client: ApiClient, resource: Resource, metadata: Json) -> None:
    name, version = metadata["name"], metadata["resourceVersion"]
    try:
        await retrying(lambda: client.delete(resource, _SYSTEM_NAMESPACE, name, resource_version=version))
    except (Conflict, NotFound):
        return
    click.echo(f"{resource.kind.lower()}/{name} deleted")
