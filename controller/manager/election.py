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
from datetime import UTC, datetime
from typing import Any

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import AlreadyExists, Conflict, NotFound, Refused, Unanswered
from controller.kube.writes import send
from controller.model import names
from controller.model.lease import Lease, Scope, Sightings, decode_lease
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

    def __init__(self, api: ApiClient, namespace: str, scope: Scope, duration: int) -> None:
        self.identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        self.has_tried = asyncio.Event()
        self._api = copy.copy(api)  # Writes to the Lease itself must not depend on holding it.
        api.before_write = self.time_left
        self._namespace = namespace
        self._scope = scope
        self._duration = duration
        self._sightings = Sightings(duration)
        self._held: Lease | None = None
        self._confirmed_at = (-math.inf, -math.inf)
        self._write_may_land_until = -math.inf
        self._server_has_answered = False
        self._last_logged = ""

    def time_left(self) -> float:
        """For how many more seconds this instance may write."""
        # The monotonic clock stops while a laptop sleeps, and the wall clock can be set back.
        age = max(now - then for now, then in zip(_clocks(), self._confirmed_at, strict=True))
        return max(0.0, self._duration * _WRITE_FOR - age)

    def note_unanswered_write(self) -> None:
        """The server may still be working on it, so the Lease must expire instead of being released."""
        self._write_may_land_until = time.monotonic() + self._duration

    async def run(self, lead: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Run `lead()` in each term, and cancel it if the Lease is lost. Ends when it returns."""
        try:
            while True:
                await self._acquire()
                async with asyncio.TaskGroup() as tasks:
                    leading, renewing = tasks.create_task(lead()), tasks.create_task(self._keep_renewing())
                    self.has_tried.set()
                    done, _ = await asyncio.wait([leading, renewing], return_when=asyncio.FIRST_COMPLETED)
                    leading.cancel()
                    renewing.cancel()
                if leading in done:
                    return
        finally:
            if time.monotonic() >= self._write_may_land_until:
                await self._release()

    async def _acquire(self) -> None:
        while True:
            try:
                async with asyncio.timeout(self._duration * _WRITE_FOR):
                    if await self._try_to_acquire():
                        self._log_once(logging.INFO, f"leading, as {self.identity}, with Lease {self._path}")
                        return
                self._server_has_answered = True
            except (AlreadyExists, Conflict):
                pass  # Another instance was quicker.
            except (Unanswered, TimeoutError) as error:
                # If the server is down from the start, the watches report it.
                if self._server_has_answered or (isinstance(error, Unanswered) and error.code):
                    self._log_once(logging.WARNING, f"cannot use Lease {self._path}: {_cause(error)}")
            except Failure as failure:
                if self._server_has_answered:
                    self._log_once(logging.WARNING, f"cannot use Lease {self._path}: {failure}")
                elif isinstance(failure, Refused | NotFound):
                    raise Failure(
                        f"cannot use Lease {self._path}: {failure}; name another --system-namespace, "
                        "or pass --no-leader-elect if no other instance can be running"
                    ) from None
                else:
                    raise
            self.has_tried.set()
            await self._release()
            # With jitter, two instances that claimed at once do not collide again.
            await asyncio.sleep(_RETRY_EVERY * random.uniform(0.5, 1.5))

    async def _try_to_acquire(self) -> bool:
        leases, rival = await self._list_leases()
        if rival is None:
            claimed_at = _clocks()
            await self._claim(next((lease for lease in leases if lease.name == self._scope.lease_name), None))
            leases, rival = await self._list_leases()
            if rival is None:
                await self._release_expired(leases)
                self._confirmed_at, self._server_has_answered = claimed_at, True
                return True
        self._log_once(
            logging.INFO, f"standing by: {rival.holder} holds Lease {self._namespace}/{rival.name}"
        )
        return False

    async def _list_leases(self) -> tuple[list[Lease], Lease | None]:
        """The Leases that overlap ours, and one of them that keeps us from leading."""
        asked_at = time.monotonic()
        async with asyncio.timeout(self._duration * _REQUEST_TIMEOUT):
            listed = await self._api.list_as(decode_lease, LEASES, self._namespace)
        leases = [lease for lease in listed if lease.is_rollwrights and lease.scope.overlaps(self._scope)]
        self._sightings.note_all(leases, time.monotonic())
        # The list proves only that a Lease was unchanged until we asked.
        rivals = (lease for lease in self._sightings.live(asked_at) if not self._is_held(lease))
        return leases, next(rivals, None)

    def _is_held(self, lease: Lease) -> bool:
        held = self._held
        return held is not None and (lease.metadata.uid, lease.holder) == (held.metadata.uid, held.holder)

    async def _claim(self, lease: Lease | None) -> None:
        now = _timestamp()
        spec: Json = {
            "holderIdentity": self.identity,
            "leaseDurationSeconds": self._duration,
            "acquireTime": now,
            "renewTime": now,
            "leaseTransitions": lease.spec.get("leaseTransitions", 0) + 1 if lease else 0,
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
            write.annotate(self._scope.annotations)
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

    async def _release(self) -> None:
        if lease := self._step_down():
            with suppress(Failure, TimeoutError):  # The Lease then expires.
                async with asyncio.timeout(_RELEASE_TIMEOUT):
                    await self._write(_change_while_held(lease, "holderIdentity", None))
                log.info("released Lease %s", self._path)

    def _step_down(self) -> Lease | None:
        lease, self._held, self._confirmed_at = self._held, None, (-math.inf, -math.inf)
        return lease

    async def _write(self, write: Create | Patch) -> Lease:
        lease = decode_lease(await send(self._api, write))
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
    patch.relies_on = {("spec", name): lease.spec[name] for name in ("holderIdentity", "acquireTime")}
    return patch


def _cause(error: Exception) -> str:
    return "no answer from the API server" if isinstance(error, TimeoutError) else str(error)


def _clocks() -> tuple[float, float]:
    return time.monotonic(), time.time()


def _timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
