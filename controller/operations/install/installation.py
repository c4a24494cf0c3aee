"""Install, upgrade and uninstall. Each object is reported as it is done; the result has the warnings."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from controller.errors import Failure
from controller.files.shipped import BASE, CRD, GUARDS, find_object, shipped_objects
from controller.kube.client import ApiClient
from controller.kube.errors import Conflict, NotFound, Refused
from controller.kube.retry import retrying
from controller.model.builtin import PROBE
from controller.model.resources import CUSTOM, LEASES, NATIVE, Json
from controller.operations.install.installer import Installer, ObjectResult, our_entries
from controller.operations.install.objects import NAME, NAMESPACE, Choices, container_of, native_rights

_TURN_BUILTIN_ON = "apps/v1 Deployments now need the built-in controller; turn it on if it is off"
_SYSTEM_NAMESPACE = "kube-system"
_MAX_NAMED = 5


class InstallResult(NamedTuple):
    warnings: tuple[str, ...] = ()


async def install(installer: Installer, given: Choices) -> InstallResult:
    if given.crds_only:
        await installer.install(given.objects())
        return InstallResult()
    before = await _installed_choices(installer)
    chosen = Choices(
        given.image or before.image,
        before.native if given.native is None else given.native,
        before.guards if given.guards is None else given.guards,
    )
    objects = chosen.objects()
    await installer.install(objects)
    if given.guards is False:
        await installer.remove(reversed(shipped_objects(GUARDS)))
    if given.native is False:
        await installer.remove(reversed(native_rights()))

    warnings = []
    if not given.image:
        image = container_of(find_object(objects, "Deployment", NAME))["image"]
        fact = f"stays {image}" if before.image else f"is {image}, which no registry has"
        warnings.append(f"the image {fact}; name another with --image")
    if before.native and not chosen.native:
        warnings.append(_TURN_BUILTIN_ON)
    if chosen.native and not before.native:
        warnings.append(
            "if the built-in controller is off already, nothing will start these pods; "
            f"run `rollwright run --native -n {NAMESPACE}` until they are ready"
        )
    return InstallResult(tuple(warnings))


async def _installed_choices(installer: Installer) -> Choices:
    """An upgrade keeps these, so that a forgotten --native cannot remove the only Deployment controller."""

    async def find(body: Json) -> Json | None:
        with suppress(Refused):  # If the object is needed, installing it reports the refusal.
            return await installer.find_ours(body)
        return None

    deployment = await find(find_object(shipped_objects(BASE), "Deployment", NAME))
    container = container_of(deployment) if deployment else {}
    native = "--native" in container.get("args", ()) or await find(native_rights()[0])
    return Choices(container.get("image"), bool(native), bool(await find(shipped_objects(GUARDS)[0])))


async def uninstall(installer: Installer, *, keep_crds: bool) -> InstallResult:
    everything, crds = Choices(native=True, guards=True).objects(), shipped_objects(CRD)
    namespace = find_object(everything, "Namespace", NAMESPACE)
    if not keep_crds:
        await _check_kind_unused(installer.api)
    was_native = await installer.find_ours(native_rights()[0])
    was_running = await installer.find_ours(find_object(everything, "Deployment", NAME))

    await installer.remove(body for body in reversed(everything) if body not in (*crds, namespace))
    if was_running:
        await _remove_lease_and_probe(installer)
    if not keep_crds:
        await _check_kind_unused(installer.api)  # Again, because stopping the controller takes a while.
        await installer.remove(crds)

    warnings = []
    if await installer.find_ours(namespace):
        warnings.append(f"the namespace {NAMESPACE} stays, as it may hold other objects")
    if was_native:
        warnings.append(_TURN_BUILTIN_ON)
    return InstallResult(tuple(warnings))


async def _check_kind_unused(api: ApiClient) -> None:
    with suppress(NotFound):
        if found := await retrying(lambda: api.list(CUSTOM)):
            keys = [f"{each['metadata']['namespace']}/{each['metadata']['name']}" for each in found]
            more = f" and {len(keys) - _MAX_NAMED} more" if len(keys) > _MAX_NAMED else ""
            raise Failure(
                f"removing the custom kind would delete the pods of {', '.join(keys[:_MAX_NAMED])}{more}; "
                "first run `rollwright migrate -A --to native`, or pass --keep-crds"
            )


async def _remove_lease_and_probe(installer: Installer) -> None:
    """The controller created these itself. They stay if another instance has taken over."""
    api = installer.api
    lease = await retrying(lambda: api.find(LEASES, _SYSTEM_NAMESPACE, NAME))
    if lease and lease["spec"].get("holderIdentity"):
        return
    probe = await retrying(lambda: api.find(NATIVE, _SYSTEM_NAMESPACE, PROBE))
    for resource, name, live in ((LEASES, NAME, lease), (NATIVE, PROBE, probe)):
        if live and our_entries(live):
            version = live["metadata"]["resourceVersion"]
            with suppress(Conflict, NotFound):
                await retrying(
                    partial(api.delete, resource, _SYSTEM_NAMESPACE, name, resource_version=version)
                )
                installer.report(ObjectResult(f"{resource.kind.lower()}/{name}", "deleted"))
