"""Leader election among instances whose scopes overlap. See docs/internals/leader-election.md.

An instance claims its own Lease, then lists all of them, and leads only if no other live one
overlaps. Of two that claim at once, at least one sees the other, and stands by.
"""

import asyncio
import copy
import logging
import math
import random
import secrets
import socket
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import (
    AlreadyExists,
    Conflict,
    NotFound,
    Refused,
    Unanswered,
    Undecided,
    brief_line,
)
from controller.kube.writes import send_as
from controller.manager.standby import LeaseWatch
from controller.model import names
from controller.model.handover_note import NOTE, encode_note
from controller.model.lease import Lease, Scope, Sighting, Sightings, decode_lease
from controller.model.resources import LEASES, Json
from controller.model.writes import Create, Guard, Patch

log = logging.getLogger(__name__)


# As fractions of the duration. What is left after `_WRITE_FOR` is for the last write to reach the server.
_WRITE_FOR = 4 / 5
_RENEW_EVERY = 1 / 8
_REQUEST_TIMEOUT = 1 / 3

_RETRY_EVERY = 0.5
_RELEASE_TIMEOUT = 2.0


class Elector:
    """Makes every write of `api` depend on holding the Lease."""

    def __init__(
        self,
        api: ApiClient,
        namespace: str,
        scope: Scope,
        duration: int,
        known_versions: Callable[[], dict[str, int]],
    ) -> None:
        self.identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        self.has_tried = asyncio.Event()
        self.is_starting = True  # until it first stands by
        self._api = copy.copy(api)  # Writes to the Lease itself must not depend on holding it.
        api.before_write = self.time_left
        self._namespace = namespace
        self._scope = scope
        self._duration = duration
        self._known_versions = known_versions
        self._sightings = Sightings(self.identity, duration)
        self._watch = LeaseWatch(self._api, namespace, scope, self._sightings)
        self._held: Lease | None = None
        self._confirmed_at = (-math.inf, -math.inf)
        self._write_may_land_until = -math.inf
        self._last_logged = ""

    def time_left(self) -> float:
        """For how many more seconds this instance may write."""
        # The monotonic clock stops while a laptop sleeps, and the wall clock can be set back.
        age = max(now - then for now, then in zip(_clocks(), self._confirmed_at, strict=True))
        return max(0.0, self._duration * _WRITE_FOR - age)

    def note_unanswered_write(self) -> None:
        """The server may still be working on it, so the Lease must expire instead of being released."""
        self._write_may_land_until = time.monotonic() + self._duration

    async def run(self, lead: Callable[[dict[str, int]], Coroutine[Any, Any, None]]) -> None:
        """Run `lead(handed_over)` in each term, and cancel it if the Lease is lost. Ends when it returns.

        If it returns, `known_versions()` is left for the next leader. That must cover the writes of earlier
        leaders too, or be empty. `handed_over` is empty unless this instance was watching at the release.
        """
        versions: dict[str, int] = {}
        try:
            while True:
                handed_over = await self._acquire()
                self._log_once(logging.INFO, f"leading, as {self.identity}, with Lease {self._path}")
                async with asyncio.TaskGroup() as tasks:
                    leading = tasks.create_task(lead(handed_over))
                    renewing = tasks.create_task(self._keep_renewing())
                    self.has_tried.set()
                    done, _ = await asyncio.wait([leading, renewing], return_when=asyncio.FIRST_COMPLETED)
                    leading.cancel()
                    renewing.cancel()
                if leading in done:
                    versions = self._known_versions() if self.time_left() else {}
                    return
                self.is_starting = False
        finally:
            await self._release(versions)

    async def _acquire(self) -> dict[str, int]:
        """Returns once this instance leads, with what was handed over."""
        if self.is_starting and await self._attempt():
            return {}
        self.is_starting = False
        self.has_tried.set()
        async with asyncio.TaskGroup() as tasks:
            watching = tasks.create_task(self._watch.run())
            await self._stand_by()
            while not await self._attempt():
                await self._stand_by()
            assert self._held
            handed_over = await self._watch.handed_over(self._held)
            watching.cancel()
        return handed_over

    async def _stand_by(self) -> None:
        """Returns when it is time for another attempt."""
        if (left := self._write_may_land_until - time.monotonic()) > 0:
            cause = "the API server may still store a write that got no answer"
            self._log_once(logging.INFO, f"standing by for {math.ceil(left)} s: {cause}")
            await asyncio.sleep(left)
        while not self._watch.is_attempt_due():
            await self._watch.changed()
            self._is_blocked()

    async def _attempt(self) -> bool:
        try:
            async with asyncio.timeout(self._duration * _WRITE_FOR):
                if await self._try_to_acquire():
                    return True
            if self._held is None:
                return False
        except (AlreadyExists, Conflict):
            pass  # Another instance was quicker.
        except (Failure, TimeoutError) as error:
            # A refusal of the first attempt is a mistake in the set-up. A later one may pass.
            if self.is_starting and not isinstance(error, Unanswered | Undecided | TimeoutError):
                if not isinstance(error, Refused | NotFound):
                    raise
                raise Failure(
                    f"cannot use Lease {self._path}: {error}; name another --system-namespace, "
                    "or pass --no-leader-elect if no other instance can be running"
                ) from None
            self._log_once(logging.WARNING, f"cannot use Lease {self._path}: {_cause(error)}")
        self.has_tried.set()
        await self._release({})
        # With jitter, two instances that claimed at once do not collide again.
        await asyncio.sleep(_RETRY_EVERY * random.uniform(0.5, 1.5))
        return False

    async def _try_to_acquire(self) -> bool:
        # A Lease that the watch shows as released needs no list first: the claim fails if it has changed.
        own = self._watch.begin_attempt()
        if own is None or self._is_blocked():
            own = next((lease for lease in await self._list() if lease.name == self._scope.lease_name), None)
            if own and own.holder == self.identity:  # From a lost term, or a claim that got no answer.
                self._held = own
            if self._is_blocked():
                return False
        claimed_at = _clocks()
        await self._claim(own)
        leases = await self._list()
        if self._is_blocked():
            return False
        await self._release_expired(leases)
        self._confirmed_at = claimed_at
        return True

    async def _list(self) -> list[Lease]:
        """The Leases that overlap ours."""
        asked_at = time.monotonic()
        async with asyncio.timeout(self._duration * _REQUEST_TIMEOUT):
            listed = await self._api.list_as(decode_lease, LEASES, self._namespace)
        leases = [lease for lease in listed if lease.competes_with(self._scope)]
        self._sightings.note_all(leases, asked_at, time.monotonic())
        return leases

    def _is_blocked(self) -> bool:
        """Whether another instance may be leading. If so, the log says which."""
        rivals = self._sightings.live()
        if rivals:
            self._log_once(logging.INFO, f"standing by: {_describe(rivals[0])}")
        return bool(rivals)

    async def _claim(self, lease: Lease | None) -> None:
        now = _timestamp()
        spec: Json = {
            "holderIdentity": self.identity,
            "leaseDurationSeconds": self._duration,
            "acquireTime": now,
            "renewTime": now,
            "leaseTransitions": lease.transitions + 1 if lease else 0,
        }
        write: Create | Patch
        if lease is None:
            metadata = {
                "name": self._scope.lease_name,
                "labels": {"app.kubernetes.io/managed-by": names.MANAGER},
                "annotations": self._scope.annotations,
            }
            write = Create(LEASES, self._namespace, {"metadata": metadata, "spec": spec})
        else:
            write = Patch(LEASES, lease.metadata, Guard.EXACT, changes={("spec",): spec})
            write.annotate({**self._scope.annotations, NOTE: None})
        self._held = await self._write(write)

    async def _release_expired(self, leases: list[Lease]) -> None:
        """Release expired Leases, so that the next instance need not wait for them to expire."""
        for lease in leases:
            if lease.holder and lease.name != self._scope.lease_name:
                with suppress(Refused, NotFound):
                    await self._write(
                        Patch(LEASES, lease.metadata, Guard.EXACT, changes={("spec", "holderIdentity"): None})
                    )

    async def _keep_renewing(self) -> None:
        """Returns once the Lease is lost. Writes are refused from then on."""
        assert self._held
        cause = "it was not renewed in time"
        while self.time_left():
            await asyncio.sleep(min(self._duration * _RENEW_EVERY, self.time_left()))
            sent_at = _clocks()
            try:
                async with asyncio.timeout(min(self._duration * _REQUEST_TIMEOUT, self.time_left())):
                    await self._write(_change_while_held(self._held, "renewTime", _timestamp()))
            except (Conflict, NotFound):
                cause = "someone took or deleted it"
                break
            except (Failure, TimeoutError) as error:
                log.debug("cannot renew Lease %s: %s", self._path, _cause(error))
                cause = f"it was not renewed in time: {_cause(error)}"
            else:
                # A late answer proves nothing: the holder of another Lease may have started since.
                if self.time_left():
                    self._confirmed_at = sent_at
        self._step_down()
        self._log_once(logging.WARNING, f"lost Lease {self._path}, and stopped writing: {cause}")

    async def _release(self, versions: dict[str, int]) -> None:
        lease = self._step_down()
        if lease is None or time.monotonic() < self._write_may_land_until:
            return
        release = _change_while_held(lease, "holderIdentity", None)
        with suppress(Failure, TimeoutError):  # The Lease then expires.
            async with asyncio.timeout(_RELEASE_TIMEOUT):
                if not (versions and await self._write_with_note(release, encode_note(lease, versions))):
                    await self._write(release)
            log.info("released Lease %s", self._path)

    async def _write_with_note(self, release: Patch, note: str) -> bool:
        changes = release.changes | {("metadata", "annotations", NOTE): note}
        try:
            await self._write(replace(release, changes=changes))
        except (Refused, Conflict):  # The note may be too large, or the annotations gone.
            return False
        return True

    def _step_down(self) -> Lease | None:
        lease, self._held, self._confirmed_at = self._held, None, (-math.inf, -math.inf)
        return lease

    async def _write(self, write: Create | Patch) -> Lease:
        lease = await send_as(decode_lease, self._api, write)
        self._sightings.note(lease, time.monotonic())
        return lease

    @property
    def _path(self) -> str:
        return f"{self._namespace}/{self._scope.lease_name}"

    def _log_once(self, level: int, message: str) -> None:
        if message != self._last_logged:
            log.log(level, "%s", message)
        self._last_logged = message


def _change_while_held(lease: Lease, field: str, value: str | None) -> Patch:
    """Guarded by holder and acquireTime, not by version, so it works after a lost reply too."""
    patch = Patch(LEASES, lease.metadata, changes={("spec", field): value})
    patch.relies_on = {("spec", name): lease.spec.get(name) for name in ("holderIdentity", "acquireTime")}
    return patch


def _describe(rival: Sighting) -> str:
    holder, path = brief_line(rival.lease.holder), f"{rival.lease.metadata.namespace}/{rival.lease.name}"
    if rival.vanished:
        return (
            f"Lease {path} was deleted or restored from a backup while {holder} held it; "
            f"waiting {rival.duration:g} s for that instance to stop"
        )
    return f"{holder} holds Lease {path}"


def _cause(error: Exception) -> str:
    return "no answer from the API server" if isinstance(error, TimeoutError) else str(error)


def _clocks() -> tuple[float, float]:
    return time.monotonic(), time.time()


def _timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
