"""A standby's watch of the Leases. It tells when to try to lead, and never whether leading is safe."""

import asyncio
import logging
import math
import time
from contextlib import suppress

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.kube.watch import Watch
from controller.model.handover_note import LeaseHistory
from controller.model.lease import Lease, Scope, Sightings, decode_lease
from controller.model.resources import LEASES

log = logging.getLogger(__name__)

# A watch may hang. So list when it has shown no renewal for this part of the duration, which is two renewals.
_LIST_AFTER = 1 / 4
_POLL_EVERY = 0.5
_WATCH_AGAIN_AFTER = 30.0
# A new leader waits this long for the watch to show its claim. After that it does without the note.
_LONGEST_LAG = 0.25


class LeaseWatch:
    def __init__(self, api: ApiClient, namespace: str, scope: Scope, sightings: Sightings) -> None:
        self._api = api
        self._namespace = namespace
        self._scope = scope
        self._sightings = sightings
        self._history = LeaseHistory(scope.lease_name)
        self._released: Lease | None = None
        self._changed = asyncio.Event()
        self._is_running = False
        self._saw_release = False
        self._reported: type[Failure] | None = None

    async def run(self) -> None:
        while True:
            self._is_running = True
            try:
                await Watch(self._api, LEASES, self._namespace, decode_lease, self).run()
            except Failure as failure:
                self._report(failure)
            finally:
                self._is_running = False
                self.replace([], "")
            await asyncio.sleep(_WATCH_AGAIN_AFTER)

    def is_attempt_due(self) -> bool:
        return self._saw_release or time.monotonic() >= self._next_list()

    async def changed(self) -> None:
        """Returns when a Lease has changed, or an attempt is due."""
        await self._wait(self._next_list())

    def begin_attempt(self) -> Lease | None:
        """Our own Lease, if it was last seen without a holder. Given once, since the watch may hang."""
        lease, self._released, self._saw_release = self._released, None, False
        return lease

    async def handed_over(self, claim: Lease) -> dict[str, int]:
        until = time.monotonic() + _LONGEST_LAG
        while self._is_running and not self._history.has_reached(claim) and time.monotonic() < until:
            await self._wait(until)
        return self._history.handed_over(claim)

    def replace(self, leases: list[Lease], _resource_version: str, /) -> None:
        leases = [lease for lease in leases if lease.competes_with(self._scope)]
        self._history, self._released = LeaseHistory(self._scope.lease_name, leases), None
        for lease in leases:
            self._note(lease)
        self._changed.set()

    def upsert(self, lease: Lease, /) -> None:
        if lease.competes_with(self._scope):
            self._history.add(lease)
            self._note(lease)
            self._changed.set()

    def remove(self, lease: Lease, /) -> None:
        if lease.competes_with(self._scope):
            self._history.add_deletion()
            self._released = None

    def _note(self, lease: Lease) -> None:
        self._sightings.note(lease, time.monotonic())
        self._saw_release |= not lease.holder
        if lease.name == self._scope.lease_name:
            self._released = None if lease.holder else lease

    def _next_list(self) -> float:
        listed_at = self._sightings.listed_at
        if not self._is_running:
            return listed_at + _POLL_EVERY
        times = (
            min(max(rival.at, listed_at) + rival.duration * _LIST_AFTER, rival.live_until)
            for rival in self._sightings.live()
        )
        return min(times, default=-math.inf)

    async def _wait(self, until: float) -> None:
        self._changed.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(until - time.monotonic()):
                await self._changed.wait()

    def _report(self, failure: Failure) -> None:
        if type(failure) is not self._reported:
            way_out = "; allow `watch` on Leases there, as `rollwright install` does"
            log.warning(
                "cannot watch the Leases in %s, so listing them twice a second: %s%s",
                self._namespace,
                failure,
                way_out if isinstance(failure, Refused) else "",
            )
        self._reported = type(failure)
