"""The watches that keep the cluster state current."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import NotFound, Refused, Unanswered
from controller.kube.watch import Watch
from controller.model.resources import CUSTOM, NATIVE, REPLICA_SETS, Resource
from controller.reconcile.state import ClusterState

log = logging.getLogger(__name__)

# Discovery is open to everyone, whereas watching definitions would need a cluster-wide right.
_LOOK_FOR_CUSTOM_KIND_EVERY = 2.0
_NOTHING_TO_SERVE = (
    "nothing to serve yet: run `rollwright install --crds-only` to add the custom Deployment kind, or "
    "start with --native if the built-in Deployment controller is off; waiting for the custom kind"
)


class Watches:
    def __init__(
        self, api: ApiClient, state: ClusterState, namespaces: Sequence[str], *, native: bool
    ) -> None:
        self._api = api
        self._state = state
        self._native = native
        self._scopes: Sequence[str | None] = namespaces or [None]
        self._permanent = self._watches_for(REPLICA_SETS) + (self._watches_for(NATIVE) if native else [])
        self._custom: list[Watch[Any]] = []
        self._looked_for_custom = asyncio.Event()
        self.started = False

    async def run(self) -> None:
        self.started = True
        try:
            async with asyncio.TaskGroup() as tasks:
                for watch in self._permanent:
                    tasks.create_task(watch.run())
                tasks.create_task(self._follow_custom_kind())
        except* Failure as failures:
            raise failures.exceptions[0] from None  # They fail together, for one cause.

    async def synced(self) -> None:
        for watch in self._permanent:
            await watch.synced.wait()
        await self._looked_for_custom.wait()

    async def relist(self) -> None:
        """Return once the caches hold all that was written before this call."""

        async def relist(watch: Watch[Any]) -> None:
            with suppress(Failure):  # It has ended: either its kind is gone, or `run` raises.
                await watch.relist()

        await asyncio.gather(*map(relist, self._permanent + self._custom))

    def is_synced(self) -> bool:
        return self._looked_for_custom.is_set() and all(watch.synced.is_set() for watch in self._permanent)

    def any_stuck(self) -> bool:
        return any(watch.stuck() for watch in self._permanent + self._custom)

    def _watches_for(self, resource: Resource) -> list[Watch[Any]]:
        kind = self._state.kinds[resource]
        return [
            Watch(self._api, resource, scope, kind.decode, kind.cache.feed(scope)) for scope in self._scopes
        ]

    async def _follow_custom_kind(self) -> None:
        """Its definition may come and go while we run."""
        last_warning = None
        while True:
            warning = last_warning
            try:
                await self._api.request("GET", f"/apis/{CUSTOM.api_version}")
                await self._watch_custom_kind()
            except* NotFound:
                warning = None if self._native else _NOTHING_TO_SERVE
                self._looked_for_custom.set()
            except* Refused as refusals:
                if not self._native:
                    raise
                warning = f"cannot serve {CUSTOM}: {refusals.exceptions[0]}"
                self._looked_for_custom.set()
            except* Unanswered:
                pass  # The other watches log that.
            if warning and warning != last_warning:
                log.warning("%s", warning)
            last_warning = warning
            await asyncio.sleep(_LOOK_FOR_CUSTOM_KIND_EVERY)

    async def _watch_custom_kind(self) -> None:
        self._custom = self._watches_for(CUSTOM)
        try:
            async with asyncio.TaskGroup() as tasks:
                for watch in self._custom:
                    tasks.create_task(watch.run())
                for watch in self._custom:
                    await watch.synced.wait()
                log.info("watching %s", CUSTOM)
                self._looked_for_custom.set()
        finally:
            self._custom = []
            self._state.deployments[CUSTOM].clear()
