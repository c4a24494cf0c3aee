"""Metrics and spans for what the controller does. See docs/reference/telemetry.md."""

import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import product
from typing import TYPE_CHECKING

from controller.model.actions import (
    Action,
    Phase,
    Reason,
    Report,
)
from controller.model.config_objects import ConfigObjects
from controller.model.deployment import Deployment, Key
from controller.model.pod import Pod
from controller.model.release import Release
from controller.model.resources import KINDS, REPLICA_SETS, Resource
from controller.model.rollout_policy import RolloutPolicy
from controller.model.writes import Create
from controller.plan.identity import revisions
from controller.plan.identity.context import RolloutContext
from controller.reconcile.executor import Carryover, Environment, Executor, WriteResult
from controller.reconcile.gate_instruments import Attributes, GateInstruments
from controller.reconcile.release_gauges import KIND_NAMES
from controller.reconcile.state import ClusterState
from controller.reconcile.tracker import Ending, RolloutTracker, TrackedRollout
from controller.runtime.queue import Turn
from controller.telemetry.meter import Readings
from controller.telemetry.metrics import Metrics

if TYPE_CHECKING:
    from opentelemetry.trace import Span

    from controller.telemetry.traces import Tracer


class Instruments:
    def __init__(self, state: ClusterState, metrics: Metrics, tracer: "Tracer | None") -> None:
        self.metrics = metrics
        self.tracer = tracer
        self.rollouts = RolloutTracker(self._rollout_ended)
        self.gates = GateInstruments(metrics, self._add_span)
        self._state = state
        state.deployment_listeners.append(self.rollouts.changed)
        metrics.queue_depth.read = lambda: {(): len(state.queue)}
        # A series that starts at 1 hides its first increase.
        for labels in product(KINDS, Ending):
            metrics.rollout_duration.start_at_zero(*labels)

    async def time_pass(self, reconcile: Callable[[Key], Awaitable[None]], turn: Turn[Key]) -> None:
        self.metrics.queue_wait.record(turn.waited)
        started = time.monotonic()
        await reconcile(turn.key)
        self.metrics.reconcile_duration.record(time.monotonic() - started)

    def reported(self, deployment: Deployment, report: Report) -> None:
        present = self._state.deployment(deployment.key)
        if present and present.metadata.uid == deployment.metadata.uid:
            before = self.rollouts.last_gates(deployment, report) if report.release.gates else ()
            self.rollouts.reported(deployment, report)
            self.gates.recorded(deployment.key, before, report.release.gates)

    def responded(self, verb: str, resource: str, code: int, seconds: float) -> None:
        self.metrics.api_requests.increment(verb, resource, str(code))
        self.metrics.api_request_duration.record(seconds, verb)
        if verb == "create" and resource == REPLICA_SETS.plural and (code in (0, 408, 429) or code >= 500):
            self.metrics.create_retries.increment()
        if self.tracer:
            error = "no answer" if not code else f"HTTP {code}" if code >= 400 else None
            attributes = {"http.response.status_code": code} if code else {}
            self.tracer.request(f"{verb} {resource}", attributes, seconds, error=error)

    def phases(self, served: list[Resource]) -> Readings:
        counts = Counter((key.resource, seen.phase) for key, seen in self.rollouts.latest().items())
        return {(KIND_NAMES[kind], phase): counts[kind, phase] for kind, phase in product(served, Phase)}

    def span(self, executor: Executor, name: str) -> AbstractContextManager["Span | None"]:
        if self.tracer is None:
            return nullcontext()
        deployment = executor.deployment
        context = RolloutContext(self._state.snapshot(deployment, executor.answers), time.time())
        release, revision = context.release, _next_revision(context)
        # A finished rollout's trace gets no more spans, or an autoscaler would add to it for ever.
        inside = not self.rollouts.has_ended(deployment, release, revision)
        attributes, trace_name = _attributes(deployment, revision), _trace_name(deployment, release, revision)
        return self.tracer.span(name, attributes, trace_name=trace_name, inside=inside)

    def _add_span(self, key: Key, name: str, attributes: Attributes, began: float, error: str | None) -> None:
        if (
            self.tracer
            and (rollout := self.rollouts.get(key))
            and (deployment := self._state.deployment(key))
        ):
            trace_name = _trace_name(deployment, rollout.release, rollout.revision)
            attributes = {**_attributes(deployment, rollout.revision), **attributes}
            self.tracer.add_span(trace_name, name, attributes, began, error=error)

    def _rollout_ended(self, deployment: Deployment, rollout: TrackedRollout, ending: Ending) -> None:
        started = rollout.release.started
        if started is None:
            return  # Its record is damaged, so it has no duration.
        seconds = max(0.0, time.time() - started)
        self.metrics.rollout_duration.record(seconds, KIND_NAMES[deployment.resource], ending)
        if self.tracer:
            verdict = rollout.release.verdict
            failure = verdict.summary if verdict and verdict.gate else "aborted, or past its deadline"
            self.tracer.end_trace(
                _trace_name(deployment, rollout.release, rollout.revision),
                "rollout",
                _attributes(deployment, rollout.revision) | {"rollwright.outcome": ending.value},
                started,
                error=failure if ending is Ending.FAILED else None,
            )


class InstrumentedExecutor(Executor):
    def __init__(
        self, instruments: Instruments, environment: Environment, deployment: Deployment, carryover: Carryover
    ) -> None:
        super().__init__(environment, deployment, carryover)
        self._instruments = instruments

    async def read_live(self) -> frozenset[str]:
        with self._instruments.span(self, "read-live"):
            return await super().read_live()

    async def read_pods(self) -> Sequence[Pod]:
        with self._instruments.span(self, "read-pods"):
            return await super().read_pods()

    async def read_policies(self) -> Sequence[RolloutPolicy]:
        with self._instruments.span(self, "read-policies"):
            return await super().read_policies()

    async def read_config(self, objects: Sequence[str], *, live: bool) -> ConfigObjects:
        with self._instruments.span(self, "read-config") if live else nullcontext():
            return await super().read_config(objects, live=live)

    async def dry_run(self, write: Create) -> str | None:
        with self._instruments.span(self, "dry-run"):
            return await super().dry_run(write)

    async def write(self, action: Action) -> WriteResult:
        tracer = self._instruments.tracer
        with self._instruments.span(self, action.reason.value) as span:
            if span is None or tracer is None:
                return await self._write_and_count(action)
            span.set_attributes(
                {"rollwright.summary": action.summary, "rollwright.object": action.write.name}
            )
            result = await self._write_and_count(action)
            span.set_attribute("rollwright.result", result.value)
            if result is WriteResult.REFUSED:
                tracer.fail(span, self.answers.refusals[action.identity].words)
            for event in action.events if result is WriteResult.DONE else ():
                span.add_event(event.reason, {"message": event.message})
            return result

    async def _write_and_count(self, action: Action) -> WriteResult:
        metrics, result = self._instruments.metrics, None
        try:
            result = await super().write(action)
        finally:
            metrics.actions.increment(action.reason, result or "error")
        if result is WriteResult.DONE and action.reason is Reason.COLLISION:
            metrics.collisions.increment()
        elif result is WriteResult.DONE and action.reason is Reason.ADOPT:
            metrics.adoptions.increment()
        return result


def _next_revision(context: RolloutContext) -> int:
    """The number that the declared template has, or is about to get."""
    number = revisions.numbering(context).get(context.current) if context.current else None
    return number or revisions.highest(context) + (context.current is None)


def _trace_name(deployment: Deployment, release: Release, revision: int) -> str:
    """A retry has a trace of its own. It keeps the revision, whose trace ended with the failure."""
    name = f"{deployment.metadata.uid}/{revision}"
    return f"{name}/{release.retries}" if release.retries else name


def _attributes(deployment: Deployment, revision: int) -> dict[str, str | int]:
    return {
        "k8s.namespace.name": deployment.metadata.namespace,
        "k8s.deployment.name": deployment.name,
        "k8s.deployment.uid": deployment.metadata.uid,
        "rollwright.kind": KIND_NAMES[deployment.resource],
        "rollwright.revision": revision,
    }
