"""Events, sent in the background: a slow or refused event never holds up a rollout."""

import asyncio
import logging
import time
from collections import deque

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import AlreadyExists
from controller.kube.retry import retrying
from controller.model import names
from controller.model.actions import SCALING, Event
from controller.model.deployment import Deployment, Key
from controller.model.meta import format_time
from controller.model.resources import EVENTS, Json
from controller.reconcile.pacing import WAIT_IN_A_FLEET, Pacing
from controller.runtime.queue import Turn, WorkQueue
from controller.runtime.workers import Workers
from hashing import name_with_hash

log = logging.getLogger(__name__)

_MAX_WAITING = 10_000
_ALWAYS_ROOM_FOR = 100  # in each namespace, however many another has waiting
_SENDERS = 2
_LONGEST_MESSAGE = 1000


class EventRecorder:
    """Each namespace's events are sent in order. Namespaces take turns, so one that hangs delays no other."""

    def __init__(self, api: ApiClient, pacing: Pacing) -> None:
        self._api = api
        self._pacing = pacing
        self._held: dict[Key, tuple[Json, asyncio.TimerHandle]] = {}
        self._waiting: dict[str, deque[Json]] = {}
        self._count = 0
        self._namespaces: WorkQueue[str] = WorkQueue(str)
        self._all_sent = asyncio.Event()
        self._failing = False

    def emit(self, deployment: Deployment, event: Event) -> None:
        """In a fleet, a scaling event waits for the Deployment's next, and both are sent as one."""
        key, body = deployment.key, event_object(deployment, event)
        held, _ = self._held.get(key, ({}, None))
        if event.reason == SCALING and held.get("involvedObject") == body["involvedObject"]:
            held |= {
                "message": f"{held['message']}; {body['message']}",
                "lastTimestamp": body["lastTimestamp"],
            }
            self._release(key)
            return
        if held:
            self._release(key)
        if event.reason == SCALING and self._pacing.is_fleet(key.namespace):
            self._held[key] = body, asyncio.get_running_loop().call_later(WAIT_IN_A_FLEET, self._release, key)
        else:
            self._queue(key.namespace, body)

    async def run(self) -> None:
        await Workers(self._namespaces, self._send_next, _SENDERS).run()

    async def flush(self) -> None:
        for key in list(self._held):
            self._release(key)
        if self._count:
            await self._all_sent.wait()

    def _release(self, key: Key) -> None:
        body, timer = self._held.pop(key)
        timer.cancel()
        self._queue(key.namespace, body)

    def _queue(self, namespace: str, body: Json) -> None:
        waiting = self._waiting.setdefault(namespace, deque())
        if self._count >= _MAX_WAITING and len(waiting) >= _ALWAYS_ROOM_FOR:
            self._note_loss("too many are waiting")
            return
        waiting.append(body)
        self._count += 1
        self._all_sent.clear()
        self._namespaces.add(namespace, time.monotonic())

    async def _send_next(self, turn: Turn[str]) -> None:
        if not (waiting := self._waiting.get(turn.key)):
            return
        await self._send(waiting.popleft())
        self._count -= 1
        if waiting:
            self._namespaces.add(turn.key, time.monotonic())
        else:
            del self._waiting[turn.key]
        if not self._count:
            self._all_sent.set()

    async def _send(self, body: Json) -> None:
        path = EVENTS.path(body["involvedObject"]["namespace"])
        try:
            await retrying(lambda: self._api.request("POST", path, body=body), attempts=3)
        except AlreadyExists:
            pass  # An earlier try got through.
        except Failure as failure:
            self._note_loss(str(failure))
        else:
            self._failing = False

    def _note_loss(self, cause: str) -> None:
        if not self._failing:
            log.warning("dropping events: %s", cause)
        self._failing = True


def event_object(deployment: Deployment, event: Event) -> Json:
    now = time.time_ns()
    timestamp = format_time(now / 1e9)
    return {
        "metadata": {"name": name_with_hash(deployment.name, f"{now:x}")},
        "involvedObject": {
            "apiVersion": deployment.resource.api_version,
            "kind": deployment.resource.kind,
            "namespace": deployment.metadata.namespace,
            "name": deployment.name,
            "uid": deployment.metadata.uid,
        },
        "type": "Warning" if event.warning else "Normal",
        "reason": event.reason,
        "message": event.message[:_LONGEST_MESSAGE],
        "source": {"component": names.MANAGER},
        "reportingComponent": names.MANAGER,
        "firstTimestamp": timestamp,
        "lastTimestamp": timestamp,
        "count": 1,
    }
