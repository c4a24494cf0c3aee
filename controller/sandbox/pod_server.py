"""The HTTP server of a simulated pod, on its own address. The kubelet starts and stops it."""

import asyncio
import logging
import random

from aiohttp import web

from controller.sandbox.network import POD_NETWORK
from controller.sandbox.pods import HASH_HEADER, IMAGE_HEADER, POD_HEADER, SimulatedPod
from controller.sandbox.traffic import PodTraffic
from hashing import HASH_LABEL

log = logging.getLogger(__name__)


class PodServer:
    """Answers any request, with the errors and the latency that the pod's tag asks for."""

    def __init__(self, pod: SimulatedPod) -> None:
        self.pod = pod
        self._http = web.Server(self._answer, access_log=None)
        self._listeners: list[asyncio.Server] = []
        self._chance = random.Random()
        self._stopped = False

    async def start(self) -> None:
        loop, address = asyncio.get_running_loop(), self.pod.ip(POD_NETWORK.network_address)
        for port in self.pod.ports:
            try:
                self._listeners.append(await loop.create_server(self._http, address, port))
            except OSError as error:
                log.warning("pod %s/%s: %s", self.pod.metadata.namespace, self.pod.metadata.name, error)
        if self._stopped:  # It was stopped while it started.
            self.stop()

    def stop(self) -> None:
        """As when a process is killed: new connections are refused, and requests under way are cut."""
        self._stopped = True
        for listener in self._listeners:
            listener.close()
        for connection in self._http.connections:
            connection.force_close()

    async def _answer(self, request: web.BaseRequest) -> web.Response:
        meta, traffic = self.pod.metadata, PodTraffic.of(self.pod)
        await asyncio.sleep(traffic.draw_seconds(self._chance))
        if self._stopped:  # The connection was being accepted as the pod stopped.
            request.protocol.force_close()
        image, template_hash = self.pod.spec.containers[0].image, meta.labels.get(HASH_LABEL, "")
        return web.Response(
            status=500 if self._chance.uniform(0, 100) < traffic.errors else 200,
            headers={POD_HEADER: meta.name, IMAGE_HEADER: image, HASH_HEADER: template_hash},
            text=f"pod={meta.name} image={image} pod-template-hash={template_hash}\n",
        )
