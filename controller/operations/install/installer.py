"""Creates, updates and deletes rollwright's own objects, and never one that something else installed."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

from controller.errors import Failure
from controller.kube.client import FIELD_MANAGER, ApiClient
from controller.kube.errors import Conflict, NotFound, Refused
from controller.kube.retry import retrying
from controller.model.installed import KUBE_SYSTEM, NAMESPACE
from controller.model.meta import find_condition
from controller.model.resources import CRDS, NAMESPACES, NATIVE, Json, Resource
from controller.operations.batch import try_each
from controller.operations.install.discovery import Discovery

ObjectOutcome = Literal["created", "configured", "unchanged", "left alone", "deleted"]
_Address = tuple[Resource, str | None, str]

# An apply with a stale version creates an absent object and is refused for a present one. No
# object has this version, since etcd's first write is revision 2.
CREATE_ONLY = {"resourceVersion": "1"}

_MAX_ATTEMPTS = 5
_WAIT_SECONDS = 60
_POLL_SECONDS = 0.1


class ObjectResult(NamedTuple):
    title: str  # as in kubectl: `clusterrole/rollwright`
    outcome: ObjectOutcome


class Installer:
    """Reports each object as it is done. One that fails does not stop the others."""

    def __init__(self, api: ApiClient, report: Callable[[ObjectResult], None]) -> None:
        self.api = api
        self.report = report
        self._discovery = Discovery(api)

    async def install(self, objects: Iterable[Json]) -> None:
        await try_each(objects, self._install)

    async def remove(self, objects: Iterable[Json]) -> None:
        await try_each(objects, self._remove)

    async def find_ours(self, body: Json) -> Json | None:
        live = await self._find(await self._address(body))
        return live if live and is_ours(live) else None

    async def _install(self, body: Json) -> None:
        if not (address := await self._address(body)):
            raise Failure(
                f"{_title(body)} cannot be installed: the server has no kind {body['kind']} in "
                f"{body['apiVersion']}; upgrade Kubernetes or enable that API, or install without it"
            )
        for _ in range(_MAX_ATTEMPTS):
            try:
                outcome = await self._create_or_update(address, body)
                break
            except Conflict:
                pass  # It was created, deleted or replaced since the read.
            except Refused as refusal:
                if address[1] != KUBE_SYSTEM:
                    raise
                way_out = f"if {KUBE_SYSTEM} is closed, pass --system-namespace {NAMESPACE}"
                raise Failure(f"{refusal}; {way_out}") from None
        else:
            raise Failure(f"something else keeps creating and deleting {_title(body)}; stop it and try again")
        if address[0] == CRDS:
            await self._wait_until_established(address, body)
        self.report(ObjectResult(_title(body), outcome))

    async def _create_or_update(self, address: _Address, body: Json) -> ObjectOutcome:
        live = await self._find(address)
        if live and live["metadata"].get("deletionTimestamp"):
            raise Failure(f"{_title(body)} is being deleted; try again once it is gone")
        if live and not is_ours(live):
            if address[0] == NAMESPACES:
                return "left alone"  # Any namespace of that name will do. It may hold a pull secret.
            raise _not_ours(live, "update")
        # The uid keeps an update from recreating the object, or from taking over its replacement.
        guard = {"uid": live["metadata"]["uid"]} if live else CREATE_ONLY
        guarded = body | {"metadata": body["metadata"] | guard}
        stored = await retrying(lambda: self.api.apply(*address, guarded, force=live is not None))
        if live is None:
            return "created"
        return "unchanged" if _applied_part(live) == _applied_part(stored) else "configured"

    async def _wait_until_established(self, address: _Address, crd: Json) -> None:
        async for live in self._poll(address, f"{_title(crd)} is not established", "see its conditions"):
            conditions = live.get("status", {}).get("conditions")
            if (find_condition(conditions, "Established") or {}).get("status") == "True":
                return
            if (names := find_condition(conditions, "NamesAccepted") or {}).get("status") == "False":
                raise Failure(f"{_title(crd)} clashes with another definition: {names.get('message')}")

    async def _remove(self, body: Json) -> None:
        if not (address := await self._address(body)) or not (live := await self._find(address)):
            return
        if not is_ours(live):
            raise _not_ours(live, "remove")
        uid = live["metadata"]["uid"]
        # The controller's pods go before its rights do, so that it can finish and release its Lease.
        propagation = "Foreground" if address[0] == NATIVE else None
        with suppress(NotFound, Conflict):  # It is gone, or replaced by an object that is not ours.
            await retrying(lambda: self.api.delete(*address, uid=uid, propagation=propagation))
            async for live in self._poll(address, f"{_title(body)} is not gone", "see its finalizers"):
                if live["metadata"]["uid"] != uid:
                    break
        self.report(ObjectResult(_title(body), "deleted"))

    async def _poll(self, address: _Address, problem: str, advice: str) -> AsyncIterator[Json]:
        """The object, again and again until the time is up. Raises NotFound once it is gone."""
        deadline = time.monotonic() + _WAIT_SECONDS
        while time.monotonic() < deadline:
            yield await retrying(lambda: self.api.get(*address))
            await asyncio.sleep(_POLL_SECONDS)
        raise Failure(f"{problem} after {_WAIT_SECONDS} s; {advice}")

    async def _address(self, body: Json) -> _Address | None:
        """None if the server lacks the kind."""
        resource = await self._discovery.resource_for(body["apiVersion"], body["kind"])
        return resource and (resource, body["metadata"].get("namespace"), body["metadata"]["name"])

    async def _find(self, address: _Address | None) -> Json | None:
        return await retrying(lambda: self.api.find(*address)) if address else None


def our_entries(live: Json) -> list[Json]:
    return [entry for entry in live["metadata"].get("managedFields", ()) if entry["manager"] == FIELD_MANAGER]


def is_ours(live: Json) -> bool:
    return any(entry["operation"] == "Apply" for entry in our_entries(live))


def _not_ours(live: Json, verb: str) -> Failure:
    entries = live["metadata"].get("managedFields", ())
    managers = sorted({entry["manager"] for entry in entries if not entry.get("subresource")})
    return Failure(
        f"{_title(live)} was left alone, since rollwright did not install it; "
        f"{verb} it with the tool that did ({', '.join(managers) or 'unknown'})"
    )


def _applied_part(live: Json) -> tuple[object, ...]:
    """What an apply can change, and another writer's label or status does not."""
    return {key: value for key, value in live.items() if key not in ("metadata", "status")}, our_entries(live)


def _title(body: Json) -> str:
    return f"{body['kind'].lower()}/{body['metadata']['name']}"
