"""A watch lists a collection, follows its changes, and recovers from errors."""

import asyncio
import logging
import math
import random
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Generic, Protocol, TypeVar

import msgspec

from controller.errors import Failure
from controller.kube.client import JSON, METADATA_ONLY, PAGE_TIMEOUT, ApiClient, Decode, Params
from controller.kube.errors import Expired, NotFound, Refused, Unanswered, brief_line, from_answer
from controller.kube.retry import pause_after
from controller.kube.time_slice import TimeSlice
from controller.model.nesting import decoder
from controller.model.resources import Resource

log = logging.getLogger(__name__)

T = TypeVar("T")

# The server is asked to end each watch after this many seconds. Silence is normal until then;
# a watch that is still open GRACE seconds later is on a dead link.
WINDOW = (30, 45)
GRACE = 10.0
# Every step has a deadline of its own. Overrunning it by this much, which allows for a slow
# credential plugin, means that the watch is stuck.
STUCK_AFTER = 150.0
# A watch that lasted this long worked, even if it delivered no event.
HEALTHY_AFTER = 1.0
# An expired version is routine. Warn only after this many in a row.
ROUTINE_EXPIRIES = 3
_NOTHING = "metadata.name=none"


class Sink(Protocol[T]):
    def replace(self, objects: list[T], resource_version: str, /) -> None: ...

    def upsert(self, obj: T, /) -> None: ...

    def remove(self, obj: T, /) -> None: ...


class _Event(msgspec.Struct):
    type: str
    object: msgspec.Raw


class _Meta(msgspec.Struct, rename="camel"):
    resource_version: str = ""
    namespace: str = ""
    name: str = ""


class _Object(msgspec.Struct):
    metadata: _Meta


_decode_event = decoder(_Event)
_decode_object = decoder(_Object)


class Watch(Generic[T]):
    def __init__(
        self,
        api: ApiClient,
        resource: Resource,
        namespace: str | None,
        decode: Decode[T],
        sink: Sink[T],
        *,
        labels: str | None = None,
        fields: str | None = None,
        changes_only: bool = False,
        before_list: Callable[[], None] = lambda: None,
        on_break: Callable[[], None] = lambda: None,
    ) -> None:
        """`before_list` is called when the sink can no longer be trusted, and before each attempt at a list.

        `on_break` is called when a watch that worked has failed. With `changes_only`, nothing is listed,
        and an event has only the metadata of its object.
        """
        self.synced = asyncio.Event()
        self.has_tried = asyncio.Event()  # its first list has ended, well or not
        self.resource_version = ""
        self._api = api
        self._resource = resource
        self._namespace = namespace
        self._decode = decode
        self._sink = sink
        self._labels = labels
        self._fields = fields
        self._changes_only = changes_only
        self._before_list = before_list
        self._on_break = on_break
        self._must_list = True
        self._has_watched = False
        self._is_broken = False
        self._ended = False
        self._failures = 0
        self._reported: type[Failure] | None = None
        self._due = math.inf
        self._interruption: asyncio.Timeout | None = None

    async def run(self) -> None:
        """Feed the sink for ever. Raises if the kind is gone, or if its first list or watch is refused."""
        self._ended = False
        try:
            while True:
                try:
                    while self._must_list:
                        await self._list()
                    await self._follow_until_told_to_list()
                except Failure as failure:
                    await self._recover(failure)
        finally:
            self._ended = True

    @property
    def works(self) -> bool:
        return self.synced.is_set() and not self._failures

    def stuck(self) -> bool:
        """Whether the watch has ended or stopped trying. Waiting for a server that is down is not stuck."""
        return self._ended or time.monotonic() > self._due + STUCK_AFTER

    def relist(self) -> None:
        """End the watch, and list again. A list under way ends first, or on a bad link none might."""
        self._must_list = True
        if self._interruption and not self._interruption.expired():
            self._interruption.reschedule(0)

    async def server_version(self) -> int:
        """The server's present version. Raises Expired if that is behind ours, as after a restore."""
        # Any list tells, and the cheapest is that of one name.
        reached, path = int(self.resource_version or 0), self._resource.path(self._namespace or "default")
        params: Params = {"limit": 1, "fieldSelector": self._fields or _NOTHING}
        try:
            reply = await self._api.request("GET", path, params=params, timeout=GRACE)
            version = int(_decode_object(reply).metadata.resource_version)
        except (msgspec.DecodeError, ValueError):
            raise Unanswered(
                f"the answer from {self._api.server} is not a list of {self._resource}"
            ) from None
        if version < reached:
            raise Expired(f"the server is back at version {version} from {reached}")
        return version

    async def _follow_until_told_to_list(self) -> None:
        try:
            async with asyncio.timeout(None) as self._interruption:
                while True:
                    await self._follow()
                    # The server would accept a version that it has not reached, and keep silent until it has.
                    self._expect_progress(GRACE)
                    await self.server_version()
        except TimeoutError:
            if not self._must_list:
                raise
        finally:
            self._interruption = None

    async def _list(self) -> None:
        self._must_list = False
        self._before_list()
        self._expect_progress(PAGE_TIMEOUT)
        namespace, fields = self._namespace, self._fields
        if self._changes_only:
            namespace, fields = namespace or "default", _NOTHING
        objects, self.resource_version = await self._api.list_with_version(
            self._read_listed, self._resource, namespace, self._labels, fields
        )
        self._sink.replace([obj for obj in objects if obj is not None], self.resource_version)
        self.synced.set()
        self.has_tried.set()

    def _read_listed(self, raw: msgspec.Raw) -> T | None:
        self._expect_progress(PAGE_TIMEOUT)
        return self._read(raw)

    async def _follow(self) -> None:
        window = random.randint(*WINDOW)
        self._expect_progress(window + GRACE)
        params: Params = {
            "watch": True,
            "allowWatchBookmarks": True,
            "resourceVersion": self.resource_version,
            "timeoutSeconds": window,
            "labelSelector": self._labels,
            "fieldSelector": self._fields,
        }
        path, accept = self._resource.path(self._namespace), METADATA_ONLY if self._changes_only else JSON
        async with self._api.stream(path, params=params, timeout=window + GRACE, accept=accept) as chunks:
            self._has_watched, opened, time_slice = True, time.monotonic(), TimeSlice()
            healthy = asyncio.get_running_loop().call_later(HEALTHY_AFTER, self._note_healthy)
            try:
                async for line in _lines(chunks):
                    await time_slice.yield_if_over()
                    self._handle(line)
                    self._note_healthy()
            finally:
                healthy.cancel()
        if time.monotonic() - opened < HEALTHY_AFTER:
            # A server that ends every watch at once must not be asked again at once.
            self._failures += 1
            await self._pause(None)

    def _handle(self, line: bytes) -> None:
        try:
            event = _decode_event(line)
            if event.type == "ERROR":
                raise from_answer(0, bytes(event.object), request=f"watch {self._resource}")
            version = _decode_object(event.object).metadata.resource_version
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise Expired("the watch sent something that is not an event") from None
        self.resource_version = version or self.resource_version
        if event.type in ("ADDED", "MODIFIED") and (obj := self._read(event.object)) is not None:
            self._sink.upsert(obj)
        elif event.type == "DELETED":
            if (obj := self._read(event.object)) is None:
                raise Expired("the sink may still hold an earlier, readable version of a deleted object")
            self._sink.remove(obj)

    def _read(self, raw: msgspec.Raw) -> T | None:
        try:
            return self._decode(raw)
        except Exception as error:
            cause = brief_line(str(error))
            log.warning("skipping %s %s, which cannot be read: %s", self._resource, _name(raw), cause)
            return None

    async def _recover(self, failure: Failure) -> None:
        if self._is_final(failure):
            raise failure
        self.has_tried.set()
        # Behind any failure there may be a restore, after which our version would mean another past.
        self._must_list = True
        self._before_list()
        self._failures += 1
        if self._has_watched and not self._is_broken:
            self._is_broken = True
            self._on_break()
        if isinstance(failure, Expired) and self._failures <= ROUTINE_EXPIRIES:
            log.debug("listing %s again: %s", self._resource, failure)
        elif type(failure) is not self._reported:
            self._reported = type(failure)
            log.warning("waiting to watch %s: %s", self._resource, failure)
        await self._pause(failure)

    def _is_final(self, failure: Failure) -> bool:
        if isinstance(failure, NotFound) and not self._resource.is_built_in:
            return True
        if self.synced.is_set():
            return isinstance(failure, Refused) and not self._has_watched
        return not isinstance(failure, Unanswered | Expired)

    async def _pause(self, failure: Failure | None) -> None:
        seconds = pause_after(self._failures, failure)
        self._expect_progress(seconds)
        await asyncio.sleep(seconds)

    def _note_healthy(self) -> None:
        self._failures, self._is_broken = 0, False
        if self._reported:
            self._reported = None
            log.info("watching %s again", self._resource)

    def _expect_progress(self, seconds: float) -> None:
        self._due = time.monotonic() + seconds


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Whole lines of any length. An unfinished last line is dropped: the next watch sends it again."""
    pending: list[bytes] = []
    async for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line = b"".join((*pending, end)) if pending else end
            pending.clear()
            if line:
                yield line
        if rest:
            pending.append(rest)


def _name(raw: msgspec.Raw) -> str:
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        meta = _decode_object(raw).metadata
        return brief_line(f"{meta.namespace}/{meta.name}".removeprefix("/"))
    return "(unnamed)"
