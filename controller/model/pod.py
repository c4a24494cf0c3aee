"""A typed view of a pod: whether it runs, and what keeps it from running."""

from dataclasses import dataclass

import msgspec

from controller.model.meta import Metadata, find_condition
from controller.model.resources import Json

_STARTING = ("", "ContainerCreating", "PodInitializing")


@dataclass(frozen=True, slots=True)
class Cause:
    """Why a pod or a rollout is stuck."""

    reason: str
    message: str


class _StateDetail(msgspec.Struct, rename="camel"):
    reason: str = ""
    message: str = ""
    exit_code: int = 0


class _ContainerState(msgspec.Struct):
    waiting: _StateDetail | None = None
    terminated: _StateDetail | None = None


class _ContainerStatus(msgspec.Struct, rename="camel"):
    name: str
    restart_count: int = 0
    state: _ContainerState = msgspec.field(default_factory=_ContainerState)
    last_state: _ContainerState = msgspec.field(default_factory=_ContainerState)

    @property
    def trouble(self) -> Cause | None:
        waiting, ended = self.state.waiting, self.state.terminated or self.last_state.terminated
        # Leave out the termination message. It may be the end of the container's log.
        exited = f"exited with code {ended.exit_code} ({ended.reason or 'no reason given'})" if ended else ""
        if waiting and waiting.reason not in _STARTING:
            detail = exited if waiting.reason == "CrashLoopBackOff" and exited else waiting.message
            return Cause(waiting.reason, f"container {self.name}: {detail or waiting.reason}")
        if self.state.terminated and self.state.terminated.exit_code:
            return Cause(self.state.terminated.reason or "Error", f"container {self.name}: {exited}")
        return None


class _PodStatus(msgspec.Struct, rename="camel"):
    phase: str = "Pending"
    reason: str = ""
    conditions: list[Json] | None = None
    init_container_statuses: list[_ContainerStatus] = []
    container_statuses: list[_ContainerStatus] = []


class Placement(msgspec.Struct, rename="camel"):
    node_name: str | None = None


class Pod(msgspec.Struct):
    metadata: Metadata
    spec: Placement = msgspec.field(default_factory=Placement)
    status: _PodStatus = msgspec.field(default_factory=_PodStatus)

    @staticmethod
    def decode(raw: bytes | msgspec.Raw) -> "Pod":
        return _decode(raw)

    @property
    def may_be_running(self) -> bool:
        """Also true while it terminates, and while its node is unreachable."""
        return self.status.phase not in ("Succeeded", "Failed")

    @property
    def ready(self) -> bool:
        condition = find_condition(self.status.conditions, "Ready") or {}
        return condition.get("status") == "True" and not self.metadata.deleting

    @property
    def containers(self) -> list[_ContainerStatus]:
        return [*self.status.init_container_statuses, *self.status.container_statuses]

    @property
    def trouble(self) -> Cause | None:
        """What keeps it from running, if its status says."""
        if self.metadata.deleting or self.ready or not self.may_be_running:
            return None
        scheduled = find_condition(self.status.conditions, "PodScheduled") or {}
        if scheduled.get("status") == "False":
            return Cause(scheduled.get("reason") or "Unschedulable", scheduled.get("message") or "no node")
        return next(filter(None, (container.trouble for container in self.containers)), None)

    @property
    def short_status(self) -> str:
        """One word, like the STATUS column of `kubectl get pods`."""
        if self.metadata.deleting:
            return "Terminating"
        if self.ready:
            return "Ready"
        if trouble := self.trouble:
            return trouble.reason
        return "NotReady" if self.status.phase == "Running" else self.status.reason or self.status.phase


_decode = msgspec.json.Decoder(Pod).decode
