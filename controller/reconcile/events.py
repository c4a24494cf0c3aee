"""Events, sent in the background: a slow or refused event never holds up a rollout."""

import asyncio
import logging
import time

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import AlreadyExists
from controller.kube.retry import retrying
from controller.model import names
from controller.model.actions import Event
from controller.model.deployment import Deployment
from controller.model.meta import format_time
from controller.model.resources import EVENTS, Json
from hashing import name_with_hash

log = logging.getLogger(__name__)

_MAX_WAITING = 10_000
_LONGEST_MESSAGE = 1000


class EventRecorder:
    def __init__(self, api: ApiClient) -> None:
        self._api = api
        self._waiting: asyncio.Queue[Json] = asyncio.Queue(_MAX_WAITING)
        self._failing = False

    def emit(self, deployment: Deployment, event: Event) -> None:
        if self._waiting.full():
            self._note_loss("too many are waiting")
        else:
            self._waiting.put_nowait(event_object(deployment, event))

    async def run(self) -> None:
        while True:
            body = await self._waiting.get()
            try:
                await self._send(body)
            finally:
                self._waiting.task_done()

    async def flush(self) -> None:
        await self._waiting.join()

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
