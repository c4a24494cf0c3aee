"""A typed view of a pod: whether it runs, and what keeps it from running.

A kubelet reports one trouble in several ways, as it tries again and backs off. Each trouble has one
reason here, so that a cause does not come and go.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from controller.model.meta import Metadata, find_condition, parse_time
from controller.model.nesting import decoder
from controller.model.resources import Json

CRASH_LOOP = "CrashLoopBackOff"
NO_IMAGE = "ImagePullBackOff"
RECOVERY = 30.0  # seconds for which a container must run, before it counts as no longer crashing

_STARTING = ("", "ContainerCreating", "PodInitializing")
_NEVER_STARTED = ("StartError", "ContainerCannotRun")
_KILLED = (0, 137, 143)  # the exit codes of a container that was told to stop
_LONG_RUN = 600.0  # after this many seconds, the kubelet too forgets a container's earlier crashes


@dataclass(frozen=True, slots=True)
class Cause:
    """Why a pod or a rollout is stuck."""

    reason: str
    message: str


class _Subject(msgspec.Struct, rename="camel"):
    uid: str = ""
    field_path: str = ""


class PodEvent(msgspec.Struct, rename="camel"):
    """A warning about a pod. Some troubles show nowhere else."""

    metadata: Metadata
    involved_object: _Subject
    reason: str = ""
    message: str = ""
    last_timestamp: str | None = None

    @staticmethod
    def decode(raw: bytes | msgspec.Raw) -> "PodEvent":
        return _decode_event(raw)


class _StateDetail(msgspec.Struct, rename="camel"):
    reason: str = ""
    message: str = ""
    exit_code: int = 0
    started_at: str | None = None
    finished_at: str | None = None


class _ContainerState(msgspec.Struct):
    waiting: _StateDetail | None = None
    running: _StateDetail | None = None
    terminated: _StateDetail | None = None


class _ContainerStatus(msgspec.Struct, rename="camel"):
    name: str
    restart_count: int = 0
    state: _ContainerState = msgspec.field(default_factory=_ContainerState)
    last_state: _ContainerState = msgspec.field(default_factory=_ContainerState)

    @property
    def restarted_at(self) -> float | None:
        running = self.state.running
        return parse_time(running.started_at) if running and self.restart_count else None

    @property
    def last_exit(self) -> _StateDetail | None:
        return self.state.terminated or self.last_state.terminated

    @property
    def last_exit_at(self) -> float | None:
        return parse_time(self.last_exit.finished_at) if self.last_exit else None

    @property
    def last_run_was_short(self) -> bool:
        started, finished = parse_time(self.last_exit and self.last_exit.started_at), self.last_exit_at
        return not (started and finished and finished - started >= _LONG_RUN)


class _PodStatus(msgspec.Struct, rename="camel"):
    phase: str = "Pending"
    reason: str = ""
    message: str = ""
    start_time: str | None = None
    pod_ip: str = msgspec.field(default="", name="podIP")
    conditions: list[Json] | None = None
    init_container_statuses: list[_ContainerStatus] = []
    container_statuses: list[_ContainerStatus] = []


class Placement(msgspec.Struct, rename="camel"):
    node_name: str | None = None


class Pod(msgspec.Struct):
    metadata: Metadata
    spec: Placement = msgspec.field(default_factory=Placement)
    status: _PodStatus = msgspec.field(default_factory=_PodStatus)
    warnings: Sequence[PodEvent] = ()  # the latest first; see `with_events`

    @staticmethod
    def decode(raw: bytes | msgspec.Raw) -> "Pod":
        return _decode(raw)

    @property
    def may_be_running(self) -> bool:
        """Also true while it terminates, and while its node is unreachable."""
        return self.status.phase not in ("Succeeded", "Failed")

    @property
    def live(self) -> bool:
        """Whether its ReplicaSet counts it."""
        return self.may_be_running and not self.metadata.deleting

    @property
    def scheduled(self) -> bool:
        return self._condition("PodScheduled").get("status") != "False"

    @property
    def ready(self) -> bool:
        return self._condition("Ready").get("status") == "True" and not self.metadata.deleting

    @property
    def created(self) -> float:
        return parse_time(self.metadata.creation_timestamp) or 0.0

    @property
    def since(self) -> float:
        """When it got ready or, if it is not, when it last changed a condition, as by finishing its init."""
        conditions = [self._condition("Ready")] if self.ready else self.status.conditions or ()
        changes = (parse_time(condition.get("lastTransitionTime")) or 0.0 for condition in conditions)
        return max(changes, default=0.0) or parse_time(self.status.start_time) or self.created

    @property
    def containers(self) -> list[_ContainerStatus]:
        return [*self.status.init_container_statuses, *self.status.container_statuses]

    def restarts_in_crash_loop(self, now: float, *, since: float) -> int:
        """How often a container has restarted that is crashing now, and last did so after `since`."""
        crashing = (c for c in self.containers if self._is_crashing(c, now) and c.last_run_was_short)
        return max((c.restart_count for c in crashing if (c.last_exit_at or since) >= since), default=0)

    def trouble(self, now: float) -> Cause | None:
        """What keeps it from running, if its status or its events say."""
        if self.metadata.deleting:
            return None
        if not self.may_be_running:
            reason = self.status.reason
            return Cause(reason, self.status.message.strip() or reason) if reason else None
        if not self.scheduled:
            scheduled = self._condition("PodScheduled")
            return Cause(scheduled.get("reason") or "Unschedulable", scheduled.get("message") or "no node")
        for container in self.containers:
            if cause := self._trouble_of(container, now):
                return Cause(cause.reason, f"container {container.name}: {cause.message}")
        is_set_up = self._condition("PodReadyToStartContainers").get("status") == "True"
        if is_set_up or any(container.state.running or container.last_exit for container in self.containers):
            return None
        # Only an event says why a volume or the network is not there. It outlasts the trouble.
        events = (event for event in self.warnings if event.reason != "FailedScheduling")
        return next((Cause(event.reason, event.message) for event in events if not self.ready), None)

    def why_unready(self) -> str:
        """For a pod with no trouble: the words of its readiness probe, or else of its condition."""
        probes = (event.message for event in self.warnings if event.reason == "Unhealthy")
        return next(probes, None) or self._condition("Ready").get("message") or self.status.phase

    def short_status(self, now: float) -> str:
        """One word, like the STATUS column of `kubectl get pods`."""
        if self.metadata.deleting:
            return "Terminating"
        if self.ready:
            return "Ready"
        if trouble := self.trouble(now):
            return trouble.reason
        return "NotReady" if self.status.phase == "Running" else self.status.phase

    def _condition(self, type_: str) -> Json:
        return find_condition(self.status.conditions, type_) or {}

    def _is_crashing(self, container: _ContainerStatus, now: float) -> bool:
        state = container.state
        if state.terminated:  # Only an init container is meant to end.
            return bool(state.terminated.exit_code) or container in self.status.container_statuses
        if state.waiting:
            return state.waiting.reason in (CRASH_LOOP, "RunContainerError")
        just_restarted = now - (container.restarted_at or 0.0) < (RECOVERY if self.ready else _LONG_RUN)
        return just_restarted and container.last_run_was_short

    def _trouble_of(self, container: _ContainerStatus, now: float) -> Cause | None:
        waiting = container.state.waiting or _StateDetail()
        if self._is_crashing(container, now):
            return Cause(CRASH_LOOP, self._describe_exit(container) or waiting.message or "it keeps crashing")
        if waiting.reason in (NO_IMAGE, "ErrImagePull"):
            # While it backs off, an older kubelet leaves the registry's answer to an event.
            answer = self._event_about(container, "Failed to pull image")
            return Cause(NO_IMAGE, answer or waiting.message or waiting.reason)
        return (
            None if waiting.reason in _STARTING else Cause(waiting.reason, waiting.message or waiting.reason)
        )

    def _describe_exit(self, container: _ContainerStatus) -> str | None:
        if (ended := container.last_exit) is None:
            return None
        if ended.reason in _NEVER_STARTED and ended.message:
            return f"cannot start: {ended.message}"
        probe = self._event_about(container, "Startup probe", "Liveness probe")
        if probe and ended.exit_code in _KILLED and ended.reason != "OOMKilled":
            return f"killed by its probe: {probe}"
        # Leave out the message of one that ran. It may be the end of the container's log.
        return f"exited with code {ended.exit_code} ({ended.reason or 'no reason given'})"

    def _event_about(self, container: _ContainerStatus, *beginnings: str) -> str | None:
        for event in self.warnings:
            path = event.involved_object.field_path
            if event.message.startswith(beginnings) and (not path or path.endswith(f"{{{container.name}}}")):
                return event.message
        return None


def with_events(pods: Iterable[Pod], events: Iterable[PodEvent]) -> list[Pod]:
    by_uid = defaultdict(list)
    for event in sorted(events, key=lambda event: event.last_timestamp or "", reverse=True):
        by_uid[event.involved_object.uid].append(event)
    return [replace(pod, warnings=by_uid[pod.metadata.uid]) for pod in pods]


_decode = decoder(Pod)
_decode_event = decoder(PodEvent)
