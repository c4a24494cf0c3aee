"""Creating, updating and removing rollwright's own objects, and never one that somebody else put there."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Literal

from controller.errors import Failure
from controller.kube.client import FIELD_MANAGER, ApiClient
from controller.kube.errors import Conflict, NotFound
from controller.kube.retry import retrying
from controller.model.resources import CRDS, NAMESPACES, NATIVE, Json, Resource

Outcome = Literal["created", "configured", "unchanged", "left alone"]
Report = Callable[[str], None]

# An apply with a stale version creates an absent object and is refused for a present one. No
# object has this version, since etcd's first write is revision 2.
CREATE_ONLY = {"resourceVersion": "1"}

_MAX_RACES = 5
_WAIT_SECONDS = 60
_POLL_SECONDS = 0.1


async def install_all(client: ApiClient, objects: Iterable[Json], report: Report) -> None:
    """Try every object in order, report each that is in place, and raise the failures together."""

    async def install(body: Json) -> str:
        outcome = await install_object(client, body)
        if resource_of(body) == CRDS:
            await _wait_until_established(client, body)
        return outcome

    await _try_each(objects, install, report)


async def remove_all(client: ApiClient, objects: Iterable[Json], report: Report) -> None:
    """Try every object in order, report each that was there, and raise the failures together."""
    await _try_each(objects, partial(_remove_object, client), report)


async def _try_each(
    objects: Iterable[Json], attempt: Callable[[Json], Awaitable[str | None]], report: Report
) -> None:
    failures = []
    for body in objects:
        try:
            if outcome := await attempt(body):
                report(f"{_title(body)} {outcome}")
        except Failure as failure:
            failures.append(failure)
    if failures:
        raise ExceptionGroup("some objects failed", failures)


async def install_object(client: ApiClient, body: Json) -> Outcome:
    for _ in range(_MAX_RACES):
        try:
            return await _create_or_update(client, body)
        except Conflict:
            continue  # It appeared, went or was replaced since the read.
    raise Failure(
        f"{_title(body)} keeps being created and deleted by something else; stop that and try again"
    )


async def _create_or_update(client: ApiClient, body: Json) -> Outcome:
    address = _address(body)
    live = await retrying(lambda: client.find(*address))
    if live and live["metadata"].get("deletionTimestamp"):
        raise Failure(f"{_title(body)} is being deleted; try again once it is gone")
    if live and not is_ours(live):
        if resource_of(body) == NAMESPACES:
            return "left alone"  # Made ahead, say for a pull secret. Any namespace of that name will do.
        raise _not_ours(live, "update")
    # The uid keeps an update from recreating the object, or from taking over its replacement.
    guard = {"uid": live["metadata"]["uid"]} if live else CREATE_ONLY
    guarded = body | {"metadata": body["metadata"] | guard}
    stored = await retrying(lambda: client.apply(*address, guarded, force=live is not None))
    if live is None:
        return "created"
    return "unchanged" if _applied(live) == _applied(stored) else "configured"


async def _remove_object(client: ApiClient, body: Json) -> str | None:
    address = _address(body)
    live = await retrying(lambda: client.find(*address))
    if live is None:
        return None
    if not is_ours(live):
        raise _not_ours(live, "remove")
    uid = live["metadata"]["uid"]
    # The controller's pods go before its rights do, so that it can finish and release its Lease.
    propagation = "Foreground" if resource_of(body) == NATIVE else None
    with suppress(NotFound, Conflict):  # Gone, or replaced by an object that is not for us to delete.
        await retrying(lambda: client.delete(*address, uid=uid, propagation=propagation))
    try:
        async with asyncio.timeout(_WAIT_SECONDS):
            while (live := await retrying(lambda: client.find(*address))) and live["metadata"]["uid"] == uid:  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
    except TimeoutError:
        raise Failure(f"{_title(body)} is not gone after {_WAIT_SECONDS} s; see its finalizers") from None
    return "deleted"


async def find_ours(client: ApiClient, body: Json) -> Json | None:
    live = await retrying(lambda: client.find(*_address(body)))
    return live if live and is_ours(live) else None


def _not_ours(live: Json, verb: str) -> Failure:
    managers = sorted({entry["manager"] for entry in _managers(live) if not entry.get("subresource")})
    return Failure(
        f"{_title(live)} was left alone, since rollwright did not install it; "
        f"{verb} it with what did ({', '.join(managers) or 'unknown'})"
    )


def is_ours(live: Json) -> bool:
    return any(
        entry["manager"] == FIELD_MANAGER and entry["operation"] == "Apply" for entry in _managers(live)
    )


async def _wait_until_established(client: ApiClient, crd: Json) -> None:
    try:
        async with asyncio.timeout(_WAIT_SECONDS):
            while True:
                live = await retrying(lambda: client.get(*_address(crd)))
                conditions = {c["type"]: c for c in live.get("status", {}).get("conditions") or []}
                if conditions.get("Established", {}).get("status") == "True":
                    return
                if (names := conditions.get("NamesAccepted", {})).get("status") == "False":
                    raise Failure(f"{_title(crd)} clashes with another definition: {names.get('message')}")
                await asyncio.sleep(_POLL_SECONDS)
    except TimeoutError:
        raise Failure(
            f"{_title(crd)} is not established after {_WAIT_SECONDS} s; see its conditions"
        ) from None


def _managers(live: Json) -> list[Json]:
    return live["metadata"].get("managedFields") or []


def _applied(live: Json) -> tuple[object, ...]:
    """What an apply can change and another writer's label or status does not."""
    content = {key: value for key, value in live.items() if key not in ("metadata", "status")}
    return content, [entry for entry in _managers(live) if entry["manager"] == FIELD_MANAGER]


def resource_of(body: Json) -> Resource:
    """Enough for the kinds that rollwright ships, whose plurals are regular."""
    group, _, version = body["apiVersion"].rpartition("/")
    singular = body["kind"].lower()
    plural = f"{singular[:-1]}ies" if singular.endswith("y") else f"{singular}s"
    return Resource(group, version, plural, body["kind"], namespaced="namespace" in body["metadata"])


def _address(body: Json) -> tuple[Resource, str | None, str]:
    return resource_of(body), body["metadata"].get("namespace"), body["metadata"]["name"]


def _title(body: Json) -> str:
    return f"{body['kind'].lower()}/{body['metadata']['name']}"
