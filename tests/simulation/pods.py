"""A simulated pod, and what its kubelet would report."""

import math
from dataclasses import dataclass

from controller.model.meta import format_time
from tests.simulation.clock import EPOCH
from tests.simulation.objects import BROKEN_IMAGE, FLAKY_IMAGE, annotations, image_of


@dataclass(slots=True, eq=False)
class Pod:
    name: str
    owner_name: str
    owner_uid: str
    template: dict
    created: float
    unpullable: bool  # its image was withdrawn before it started
    lacks_config: bool = False  # what it reads is absent or broken, and it starts once that is mended
    ready_since: float | None = None
    unready_since: float | None = None
    restarts: int = 0
    crashed: bool = False  # and not yet started again
    counted: bool = False  # it has been reported as available, and has been ready ever since
    terminating: bool = False
    in_cache_until: float = math.inf  # until then, the ReplicaSet controller takes it for alive

    @property
    def flaky(self):
        return image_of(self.template).endswith(FLAKY_IMAGE)

    @property
    def never_ready(self):
        return self.unpullable or self.lacks_config or image_of(self.template).endswith(BROKEN_IMAGE)

    @property
    def broken(self):
        return self.never_ready or self.flaky

    def as_object(self):
        owner = {"kind": "ReplicaSet", "name": self.owner_name, "uid": self.owner_uid, "controller": True}
        metadata = {"name": self.name, "ownerReferences": [owner], "creationTimestamp": _time(self.created)}
        metadata["annotations"] = annotations(self.template)
        if self.terminating:
            metadata["deletionTimestamp"] = _time(self.in_cache_until)
        since = _time(self.ready_since or self.unready_since or self.created)
        ready = {"type": "Ready", "status": str(self.ready_since is not None), "lastTransitionTime": since}
        waiting = "ImagePullBackOff" if self.unpullable else "CrashLoopBackOff" if self.crashed else None
        state = {"waiting": {"reason": waiting}} if waiting else {"running": {"startedAt": since}}
        container = {"name": "app", "restartCount": self.restarts, "state": state}
        status = {"phase": "Running", "conditions": [ready], "containerStatuses": [container]}
        return {"metadata": metadata, "status": status}


def _time(seconds):
    return format_time(EPOCH + seconds)
