"""Notifications, sent in the background. Each receiver has its own line, so a dead one delays nothing."""

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import Context
from typing import NamedTuple, Self

from controller.errors import Failure
from controller.gates.chat import Chat
from controller.gates.http import EndpointClient, Unreachable
from controller.model.actions import Event
from controller.model.deployment import Deployment
from controller.model.endpoints import RECEIVERS, Endpoints, EndpointType, UnusableEndpoint
from controller.model.notice import Notice

log = logging.getLogger(__name__)

MAX_WAITING = 2000  # for each receiver
ALWAYS_ROOM_FOR = 20  # of each namespace, however many another has waiting
STALE_AFTER = 900.0
PAUSES = (1.0, 5.0)  # before each further try
_GRACE = 1.0  # on shutdown
_MAY_PASS = (408, 429)

Emit = Callable[[Deployment, Event], None]


class _Letter(NamedTuple):
    emit: Emit
    deployment: Deployment
    notice: Notice
    queued: float


class _Line:
    def __init__(self) -> None:
        self.letters: deque[_Letter] = deque()  # the first is being sent
        self.by_namespace: Counter[str] = Counter()


class Notifier:
    """It outlives a term as the leader, since no other instance knows what this one has yet to send."""

    def __init__(
        self, client: EndpointClient, endpoints: Callable[[], Endpoints], pauses: Sequence[float] = PAUSES
    ) -> None:
        self._client = client
        self._chat = Chat()
        self._endpoints = endpoints
        self._pauses = pauses
        self._lines: dict[str, _Line] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=_GRACE)
        for name, line in self._lines.items():
            log.warning("stopping before endpoint %s got its notifications: %d", name, len(line.letters))
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def send(self, emit: Emit, deployment: Deployment, notice: Notice) -> None:
        """It returns at once. `emit` gets an event for each receiver that is given up on."""
        letter = _Letter(emit, deployment, notice, time.monotonic())
        for name in notice.receivers:
            try:
                self._endpoints().find(name, notice.namespace, *RECEIVERS)
            except UnusableEndpoint:
                continue  # A condition says so.
            if (line := self._lines.get(name)) is None:
                line = self._lines[name] = _Line()
                # In a context of its own, or its log lines would name the trace of this pass.
                task = asyncio.create_task(self._work_off(name, line), context=Context())
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)
            if len(line.letters) >= MAX_WAITING and line.by_namespace[notice.namespace] >= ALWAYS_ROOM_FOR:
                _give_up(letter, f"too many are waiting for endpoint {name}")
            else:
                line.letters.append(letter)
                line.by_namespace[notice.namespace] += 1

    async def _work_off(self, name: str, line: _Line) -> None:
        while line.letters:
            letter = line.letters[0]
            try:
                await self._deliver(name, letter)
            except Failure as failure:
                _give_up(letter, str(failure))
            except Exception:
                log.exception("cannot notify endpoint %s", name, extra={"deployment": letter.deployment.key})
            line.letters.popleft()
            line.by_namespace[letter.notice.namespace] -= 1
        del self._lines[name]

    async def _deliver(self, name: str, letter: _Letter) -> None:
        if time.monotonic() - letter.queued > STALE_AFTER:
            raise Failure(f"it waited {STALE_AFTER / 60:.0f} minutes for endpoint {name}")
        for pause in self._pauses:
            with suppress(Unreachable):
                return await self._try(name, letter.notice)
            await asyncio.sleep(pause)
        return await self._try(name, letter.notice)

    async def _try(self, name: str, notice: Notice) -> None:
        # Looked up for each try, since the operator may have mended it, or withdrawn it.
        endpoint = self._endpoints().find(name, notice.namespace, *RECEIVERS)
        if endpoint.type is EndpointType.NOTIFY:
            await self._chat.send(endpoint, notice)
            return
        status, _ = await self._client.post(endpoint, json=notice.as_json())
        if not 200 <= status < 300:
            error_type = Unreachable if status >= 500 or status in _MAY_PASS else Failure
            raise error_type(f"endpoint {endpoint.name} answered HTTP {status}")


def _give_up(letter: _Letter, cause: str) -> None:
    notice = letter.notice
    message = f"the notification `{notice.event}` of revision {notice.revision} was not delivered: {cause}"
    log.warning("%s", message, extra={"deployment": letter.deployment.key})
    letter.emit(letter.deployment, Event("NotificationFailed", message, warning=True))
