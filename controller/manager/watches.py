"""The watches that keep the cluster state current."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.discovery import is_served
from controller.kube.errors import NotFound, Refused
from controller.kube.watch import Watch
from controller.model.nesting import decoder
from controller.model.resources import CUSTOM, NATIVE, POLICIES, REPLICA_SETS, Resource
from controller.reconcile.config_cache import Changed, ConfigFeed
from controller.reconcile.state import ClusterState
from controller.runtime.cache import Feed

log = logging.getLogger(__name__)

# Discovery is open to everyone, whereas watching definitions would need a cluster-wide right.
_LOOK_FOR_KINDS_EVERY = 2.0
_ASK_FOR_CONFIG_EVERY = 15.0
_NOTHING_TO_SERVE = (
    "nothing to serve yet: run `rollwright install --crds-only` to add the custom Deployment kind, or "
    "start with --native if the built-in Deployment controller is off; waiting for the custom kind"
)


class _Source(NamedTuple):
    name: str  # as in a handover between leaders
    watch: Watch[Any]
    feed: Feed[Any]


class Watches:
    def __init__(
        self, api: ApiClient, state: ClusterState, namespaces: Sequence[str], *, native: bool
    ) -> None:
        self._api = api
        self._state = state
        self._native = native
        self._scopes: Sequence[str | None] = namespaces or [None]
        self._permanent = self._sources_for(REPLICA_SETS) + (self._sources_for(NATIVE) if native else [])
        # The definitions of these kinds may come and go while we run.
        self._optional: dict[Resource, list[_Source]] = {CUSTOM: [], POLICIES: []}
        self._looked_for = {kind: asyncio.Event() for kind in self._optional}
        self._of_config: set[Watch[Changed]] = set()
        self._started = False
        state.on_distrust = self._relist

    async def run(self) -> None:
        self._started = True
        try:
            async with asyncio.TaskGroup() as tasks:
                for source in self._permanent:
                    tasks.create_task(source.watch.run())
                for kind in self._optional:
                    tasks.create_task(self._follow(kind))
                for kind, scope in product(self._state.config.is_needed, self._scopes):
                    tasks.create_task(self._follow_config(kind, scope))
        except* Failure as failures:
            raise failures.exceptions[0] from None  # They fail together, for one cause.

    async def synced(self) -> None:
        for source in self._permanent:
            await source.watch.synced.wait()
        for looked in self._looked_for.values():
            await looked.wait()

    def is_synced(self) -> bool:
        events = [*self._looked_for.values(), *(source.watch.synced for source in self._permanent)]
        return all(event.is_set() for event in events)

    def any_stuck(self) -> bool:
        return any(source.watch.stuck() for source in self._sources)

    def known_versions(self) -> dict[str, int]:
        """For the next leader: how far each of its watches must come to know all that we do."""
        return {name: newest for name, _, feed in self._sources if (newest := feed.newest) is not None}

    async def take_over(self, handed_over: Mapping[str, int]) -> None:
        """A watch may lag behind the previous leader. Until it has caught up, passes read live."""

        async def require(source: _Source) -> None:
            try:
                source.feed.require(handed_over.get(source.name) or await source.watch.server_version())
            except Failure as failure:
                log.debug("listing everything again: %s", failure)
                self._state.distrust()

        if self._started:
            await asyncio.gather(*map(require, self._sources))

    @property
    def _sources(self) -> list[_Source]:
        return self._permanent + [source for sources in self._optional.values() for source in sources]

    def _relist(self) -> None:
        for watch in (*(source.watch for source in self._sources), *self._of_config):
            watch.relist()

    def _sources_for(self, resource: Resource) -> list[_Source]:
        kind, sources = self._state.kinds[resource], []
        for scope in self._scopes:
            feed = kind.cache.feed(scope)
            watch = Watch(
                self._api,
                resource,
                scope,
                kind.decode,
                feed,
                before_list=feed.begin_list,
                on_break=self._state.distrust,
            )
            sources.append(_Source(f"{resource}/{scope or '*'}", watch, feed))
        return sources

    async def _follow(self, kind: Resource) -> None:
        # Without the policies, work goes on: each release then reads them live, or is held.
        is_essential, last_warning = kind == CUSTOM and not self._native, None
        while True:
            warning = last_warning
            try:
                with suppress(NotFound):
                    if await is_served(self._api, kind):
                        await self._watch(kind)
                self._note_absent(kind)
                warning = _NOTHING_TO_SERVE if is_essential else None
            except Failure as failure:
                if isinstance(failure, Refused) and is_essential and not self.is_synced():
                    raise
                # What stops the other watches too is logged by them, and ends the process only at the start.
                if isinstance(failure, Refused) or all(source.watch.works for source in self._permanent):
                    warning = f"cannot {'serve' if kind == CUSTOM else 'watch'} {kind}: {failure}"
                    if not is_essential:
                        self._looked_for[kind].set()
            if warning and warning != last_warning:
                log.warning("%s", warning)
            last_warning = warning
            await asyncio.sleep(_LOOK_FOR_KINDS_EVERY)

    async def _follow_config(self, kind: Resource, scope: str | None) -> None:
        """Without the right to watch, each new try has the tracked objects read again."""
        await self._state.config.is_needed[kind].wait()
        feed, has_warned = ConfigFeed(self._state.config, kind, scope), False
        while True:
            self._of_config.add(
                watch := Watch(self._api, kind, scope, decoder(Changed), feed, changes_only=True)
            )
            try:
                await watch.run()
            except Failure as failure:
                log.log(
                    logging.DEBUG if has_warned else logging.WARNING, "cannot watch %s: %s", kind, failure
                )
            has_warned = True
            self._of_config.remove(watch)
            await asyncio.sleep(_ASK_FOR_CONFIG_EVERY)
            feed.replace([], "")

    def _note_absent(self, kind: Resource) -> None:
        self._looked_for[kind].set()
        if kind == POLICIES:
            self._state.policies.clear()  # A live read may have found some since we last looked.
            if self._state.policies_are_served:
                self._state.policies_are_served = False
                self._state.wake_held_for_policies()

    async def _watch(self, kind: Resource) -> None:
        sources = self._optional[kind] = self._sources_for(kind)
        self._state.policies_are_served |= kind == POLICIES

        async def announce() -> None:
            if kind == POLICIES:
                for source in sources:
                    await source.watch.has_tried.wait()
                self._looked_for[kind].set()
            for source in sources:
                await source.watch.synced.wait()
            log.info("watching %s", kind)
            self._looked_for[kind].set()
            if kind == POLICIES:
                self._state.wake_held_for_policies()

        tasks = [asyncio.create_task(job) for job in (*(each.watch.run() for each in sources), announce())]
        try:
            # A TaskGroup or `gather` may raise a failure in place of a cancellation, and we would go on.
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
            for task in done:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            self._optional[kind] = []
            self._state.kinds[kind].cache.clear()
