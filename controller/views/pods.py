"""What a pod's status says, in a word and in a sentence."""

from typing import NamedTuple

import msgspec

from controller.model.meta import Metadata, find_condition
from controller.model.resources import Json

_ON_ITS_WAY = ("", "ContainerCreating", "PodInitializing")


class Cause(NamedTuple):
    reason: str
    message: str


class _Detail(msgspec.Struct, rename="camel"):
    reason: str = ""
    message: str = ""
    exit_code: int = 0


class _State(msgspec.Struct):
    waiting: _Detail | None = None
    terminated: _Detail | None = None


class _Container(msgspec.Struct, rename="camel"):
    name: str
    restart_count: int = 0
    state: _State = msgspec.field(default_factory=_State)
    last_state: _State = msgspec.field(default_factory=_State)

    @property
    def trouble(self) -> Cause | None:
        waiting, ended = self.state.waiting, self.state.terminated or self.last_state.terminated
        # Not the message of the exit: that may be the end of the container's log.
        exited = f"exited with code {ended.exit_code} ({ended.reason or 'no reason given'})" if ended else ""
        if waiting and waiting.reason not in _ON_ITS_WAY:
            detail = exited if waiting.reason == "CrashLoopBackOff" and exited else waiting.message
            return Cause(waiting.reason, f"container {self.name}: {detail or waiting.reason}")
        if self.state.terminated and self.state.terminated.exit_code:
            return Cause(self.state.terminated.reason or "Error", f"container {self.name}: {exited}")
        return None


class _Status(msgspec.Struct, rename="camel"):
    phase: str = "Pending"
    reason: str = ""
    conditions: list[Json] | None = None
    init_container_statuses: list[_Container] = []
    container_statuses: list[_Container] = []


class _Spec(msgspec.Struct, rename="camel"):
    node_name: str | None = None


class PodView(msgspec.Struct):
    metadata: Metadata
    spec: _Spec
    status: _Status = msgspec.field(default_factory=_Status)

    @property
    def finished(self) -> bool:
        return self.status.phase in ("Succeeded", "Failed")

    @property
    def ready(self) -> bool:
        condition = find_condition(self.status.conditions, "Ready") or {}
        return condition.get("status") == "True" and not self.metadata.deleting

    @property
    def restarts(self) -> int:
        return sum(container.restart_count for container in self._containers)

    @property
    def trouble(self) -> Cause | None:
        """What keeps it from running, if its status says."""
        if self.metadata.deleting or self.finished or self.ready:
            return None
        scheduled = find_condition(self.status.conditions, "PodScheduled") or {}
        if scheduled.get("status") == "False":
            return Cause(scheduled.get("reason") or "Unschedulable", scheduled.get("message") or "no node")
        return next(filter(None, (container.trouble for container in self._containers)), None)

    @property
    def word(self) -> str:
        if self.metadata.deleting:
            return "Terminating"
        if self.ready:
            return "Ready"
        if trouble := self.trouble:
            return trouble.reason
        return "NotReady" if self.status.phase == "Running" else self.status.reason or self.status.phase

    @property
    def _containers(self) -> list[_Container]:
        return [*self.status.init_container_statuses, *self.status.container_statuses]


decode_pod = msgspec.json.Decoder(PodView).decode
