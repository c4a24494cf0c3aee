"""How a simulated pod behaves, and the status that a real kubelet would report for it."""

import enum
import math
import re
from typing import NamedTuple, Self

import msgspec

from controller.model.pod import Placement, Pod
from controller.model.resources import Json

READY_AFTER = "sandbox.rollwright.dev/ready-after"
STOP_AFTER = "sandbox.rollwright.dev/stop-after"
HEALED = "sandbox.rollwright.dev/healed"


class Delay(NamedTuple):
    """Seconds, drawn evenly between two bounds."""

    shortest: float
    longest: float

    @classmethod
    def parse(cls, text: str) -> Self:
        if text.strip().lower() == "never":
            return cls(math.inf, math.inf)
        found = re.fullmatch(r"\s*(\d*\.?\d+)s?(?:\s*-\s*(\d*\.?\d+)s?)?\s*", text)
        if not found:
            raise ValueError(f"{text!r} is not a delay: write seconds (0.5), a range (1-10) or never")
        return cls(*sorted((float(found[1]), float(found[2] or found[1]))))

    def __str__(self) -> str:
        return "never" if self == NEVER else f"{self.shortest:f}-{self.longest:f}"


AT_ONCE = Delay(0, 0)
NEVER = Delay(math.inf, math.inf)


class Health(enum.Enum):
    READY = enum.auto()
    UNREADY = enum.auto()
    CRASHING = enum.auto()
    UNPULLABLE = enum.auto()


_STATE_BY_TAG_WORD = {"bad": Health.UNREADY, "crash": Health.CRASHING, "missing": Health.UNPULLABLE}


class SimulatedContainer(msgspec.Struct):
    name: str
    image: str = ""

    def health(self) -> Health:
        """The image's tag decides: `web:bad` and `web:2.0-bad` never get ready."""
        tag = self.image.rpartition("/")[2].partition(":")[2]
        states = (_STATE_BY_TAG_WORD.get(word) for word in re.split(r"[-_.]", tag))
        return next(filter(None, states), Health.READY)


class _SimulatedSpec(Placement):
    containers: list[SimulatedContainer] = msgspec.field(default_factory=list)


class SimulatedPod(Pod):
    spec: _SimulatedSpec = msgspec.field(default_factory=_SimulatedSpec)


def pod_status(pod: SimulatedPod, states: tuple[Health, ...], now: str) -> Json:
    """The status of a pod whose containers are in these states."""
    containers = list(zip(pod.spec.containers, states, strict=True))
    ready: Json = {"status": "True", "lastTransitionTime": now}
    if unready := [container.name for container, state in containers if state is not Health.READY]:
        message = f"containers with unready status: [{' '.join(unready)}]"
        ready |= {"status": "False", "reason": "ContainersNotReady", "message": message}
    return {
        "phase": "Pending" if Health.UNPULLABLE in states else "Running",
        "startTime": pod.metadata.creation_timestamp,
        "conditions": [{"type": "Ready", **ready}],
        "containerStatuses": [_container_status(container, state, now) for container, state in containers],
    }


def _container_status(container: SimulatedContainer, state: Health, now: str) -> Json:
    status: Json = {
        "name": container.name,
        "image": container.image,
        "imageID": "",
        "ready": state is Health.READY,
        "started": state in (Health.READY, Health.UNREADY),
        "restartCount": 0,
        "state": {"running": {"startedAt": now}},
    }
    if state is Health.UNPULLABLE:
        message = f'Back-off pulling image "{container.image}"'
        status["state"] = {"waiting": {"reason": "ImagePullBackOff", "message": message}}
    elif state is Health.CRASHING:
        message = f"back-off 40s restarting failed container={container.name}"
        status["state"] = {"waiting": {"reason": "CrashLoopBackOff", "message": message}}
        status["restartCount"] = 3
        status["lastState"] = {
            "terminated": {"exitCode": 1, "reason": "Error", "startedAt": now, "finishedAt": now}
        }
    return status
