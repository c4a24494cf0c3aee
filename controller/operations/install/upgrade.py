"""Bringing a cluster from whatever is installed, if anything, to what the user chose."""

from controller.files.shipped import BASE, GUARDS, find_object, shipped_objects
from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.model.resources import Json
from controller.operations.install.apply import Report, find_ours, install_all, remove_all
from controller.operations.install.objects import NAME, NAMESPACE, Choices, container_of, native_rights

TURN_BUILTIN_ON = "note: apps/v1 Deployments now need the built-in controller; turn it on if it is off"


async def install_or_upgrade(client: ApiClient, given: Choices, report: Report, note: Report) -> None:
    before = await _installed_choices(client)
    chosen = Choices(
        given.image or before.image,
        before.native if given.native is None else given.native,
        before.guards if given.guards is None else given.guards,
    )
    objects = chosen.objects()
    await install_all(client, objects, report)
    if given.guards is False:
        await remove_all(client, reversed(shipped_objects(GUARDS)), report)
    if given.native is False:
        await remove_all(client, reversed(native_rights()), report)

    if not given.image:
        image = container_of(find_object(objects, "Deployment", NAME))["image"]
        fact = f"stays {image}" if before.image else f"is {image}, which no registry has"
        note(f"note: the image {fact}; name another with --image")
    if before.native and not chosen.native:
        note(TURN_BUILTIN_ON)
    if chosen.native and not before.native:
        note(
            "note: if the built-in controller is off already, nothing will start these pods; "
            f"run `rollwright run --native -n {NAMESPACE}` until they are ready"
        )


async def _installed_choices(client: ApiClient) -> Choices:
    """A forgotten --native must not take away a cluster's only Deployment controller."""
    deployment = await _visible(client, find_object(shipped_objects(BASE), "Deployment", NAME))
    container = container_of(deployment) if deployment else {}
    native = "--native" in container.get("args", ()) or await _visible(client, native_rights()[0])
    guards = await _visible(client, shipped_objects(GUARDS)[0])
    return Choices(container.get("image"), bool(native), bool(guards))


async def _visible(client: ApiClient, body: Json) -> Json | None:
    try:
        return await find_ours(client, body)
    except Refused:
        return None  # If it is needed, installing it will report the refusal along with the others.
