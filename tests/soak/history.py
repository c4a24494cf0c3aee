"""Every write to a workload or its configuration, in etcd's order, through restarts of the API server.

That needs a server without a watch cache, which can replay what happened before it started.
"""

import json
import math
import threading
from collections import deque
from contextlib import suppress
from typing import NamedTuple

import urllib3

from controller.model.resources import CONFIG_MAPS, CUSTOM, NATIVE, PODS, REPLICA_SETS, SECRETS
from tests.support import manifests
from tests.support.objects import Object
from tests.support.waiting import wait_for

MARKER = "marker"


class Write(NamedTuple):
    object: Object
    deleted: bool = False


class History:
    """Begins with a cluster that has no workload yet. It keeps its markers in `namespace`."""

    def __init__(self, api, namespace):
        self._api = api
        self._namespace = namespace
        self._marks = 0
        self._streams = []
        self.start_from(int(api.request("GET", PODS.path())["metadata"]["resourceVersion"]))
        for kind in (NATIVE, CUSTOM):
            api.create(kind, namespace, manifests.deployment(MARKER, replicas=0, kind=kind, paused=True))
        api.create(REPLICA_SETS, namespace, manifests.replica_set(MARKER, replicas=0, app="none"))
        pod = {"metadata": {"name": MARKER}, "spec": {"containers": manifests.containers("v1")}}
        api.create(PODS, namespace, pod)
        for kind in (CONFIG_MAPS, SECRETS):
            api.create(kind, namespace, {"metadata": {"name": MARKER}})

    def start_from(self, version):
        """Drop what has not been taken, and follow the writes after this version."""
        self.close()
        kinds = NATIVE, CUSTOM, REPLICA_SETS, PODS, CONFIG_MAPS, SECRETS
        self._streams = [_Stream(self._api, each, version) for each in kinds]

    def take(self, up_to=math.inf):
        """The writes since the last call, up to a version that every watch has reached."""
        for stream in self._streams:
            assert not stream.error, f"the history of {stream.resource} has a gap: {stream.error}"
        reached, writes = min(up_to, *(stream.version for stream in self._streams)), []
        for stream in self._streams:
            while stream.writes and stream.writes[0].object.version <= reached:
                writes.append(stream.writes.popleft())
        return sorted(writes, key=lambda write: write.object.version)

    def catch_up(self):
        """Make the next `take` hold all that was written before this call."""
        self._marks += 1
        mark = {"metadata": {"labels": {MARKER: str(self._marks)}}}
        marked = {
            stream: Object(self._api.patch(stream.resource, self._namespace, MARKER, mark)).version
            for stream in self._streams
        }
        wait_for(lambda: all(stream.version >= at for stream, at in marked.items()), "the observer's watches")

    def close(self):
        for stream in self._streams:
            stream.stopping.set()


class _Stream:
    def __init__(self, api, resource, version):
        self.resource = resource
        self.writes = deque()
        self.error = None
        self.stopping = threading.Event()
        self.version = version
        threading.Thread(target=self._follow, args=(api,), daemon=True).start()

    def _follow(self, api):
        while not self.stopping.wait(0.2) and not self.error:
            with (
                suppress(urllib3.exceptions.HTTPError, OSError),
                api.watch(self.resource, None, self.version) as response,
            ):
                for line in response if response.status == 200 else ():
                    if line.endswith(b"\n"):
                        self._note(json.loads(line))

    def _note(self, event):
        changed = Object(event["object"])
        if event["type"] != "ERROR":
            self.writes.append(Write(changed, event["type"] == "DELETED"))
            self.version = changed.version
        elif changed.get("code") == 410:
            self.error = changed.get("message")
