"""Metrics and spans for what the controller does. See docs/reference/telemetry.md."""

import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from itertools import product
from typing import TYPE_CHECKING

from controller.kube.client import ApiClient
from controller.model.actions import (
    Action,
    DryRun,
    Event,
    Phase,
    Question,
    ReadLive,
    ReadPods,
    Reason,
    Report,
)
from controller.model.deployment import Deployment, Key
from controller.model.resources import KINDS, REPLICA_SETS, Resource
from controller.plan.context import RolloutContext
from controller.plan.identity import revisions
from controller.reconcile.executor import Attempt, Executor, Retry
from controller.reconcile.rollouts import Ending, Rollouts, Standing
from controller.reconcile.state import ClusterState
from controller.runtime.queue import Turn
from controller.telemetry.meter import Readings
from controller.telemetry.metrics import Metrics

if TYPE_CHECKING:
    from opentelemetry.trace import Span

    from controller.telemetry.traces import Tracer

_KIND_NAMES = {kind: name for name, kind in KINDS.items()}
_QUESTIONS = {ReadLive: "read-live", ReadPods: "read-pods", DryRun: "dry-run"}

_pass_began: ContextVar[float] = ContextVar("pass_began")


class Instruments:
    def __init__(self, state: ClusterState, metrics: Metrics, tracer: "Tracer | None") -> None:
        self.metrics = metrics
        self.tracer = tracer
        self.rollouts = Rollouts(self._rollout_ended)
        self._state = state
        state.deployment_listeners.append(self.rollouts.changed)
        metrics.queue_depth.read = lambda: {(): len(state.queue)}
        # A series that starts at 1 hides its first increase.
        for labels in product(KINDS, Ending):
            metrics.rollout_duration.start_at_zero(*labels)

    async def time_pass(self, reconcile: Callable[[Key], Awaitable[None]], turn: Turn[Key]) -> None:
        self.metrics.queue_wait.record(turn.waited)
        _pass_began.set(time.time())
        started = time.monotonic()
        await reconcile(turn.key)
        self.metrics.reconcile_duration.record(time.monotonic() - started)

    def reported(self, deployment: Deployment, report: Report) -> None:
        present = self._state.deployment(deployment.key)
        if present and present.metadata.uid == deployment.metadata.uid:
            self.rollouts.reported(deployment, report, _pass_began.get())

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
        counts = self.rollouts.count_phases()
        return {(_KIND_NAMES[kind], phase): counts[kind, phase] for kind, phase in product(served, Phase)}

    def span(self, attempt: Attempt, name: str) -> AbstractContextManager["Span"]:
        assert self.tracer
        deployment = attempt.deployment
        revision = _revision_in_hand(RolloutContext.of(self._state.snapshot(deployment, attempt.answers)))
        # Or an autoscaler would add to the trace of a finished rollout without end.
        inside = revision != self.rollouts.standing(deployment).last_completed
        attributes, trace_name = _attributes(deployment, revision), _trace_name(deployment, revision)
        return self.tracer.span(name, attributes, trace_name=trace_name, inside=inside)

    def _rollout_ended(self, deployment: Deployment, rollout: Standing, ending: Ending) -> None:
        if rollout.begun is None:
            return  # Another controller began it, or it has no condition to say when.
        seconds = max(0.0, time.time() - rollout.begun)
        self.metrics.rollout_duration.record(seconds, _KIND_NAMES[deployment.resource], ending)
        if self.tracer:
            self.tracer.end_trace(
                _trace_name(deployment, rollout.revision),
                "rollout",
                _attributes(deployment, rollout.revision) | {"rollwright.outcome": ending.value},
                rollout.begun,
                error="aborted, or past its deadline" if ending is Ending.FAILED else None,
            )


class InstrumentedExecutor(Executor):
    def __init__(
        self,
        api: ApiClient,
        state: ClusterState,
        retry: Retry,
        emit: Callable[[Deployment, Event], None],
        instruments: Instruments,
    ) -> None:
        super().__init__(api, state, retry, emit)
        self._instruments = instruments

    async def perform(self, attempt: Attempt, action: Action) -> bool:
        tracer = self._instruments.tracer
        if tracer is None:
            return await self._perform_and_count(attempt, action)
        with self._instruments.span(attempt, action.reason.value) as span:
            span.set_attributes(
                {"rollwright.summary": action.summary, "rollwright.object": action.write.name}
            )
            plan_holds = await self._perform_and_count(attempt, action)
            result = _result(attempt, action)
            span.set_attribute("rollwright.result", result)
            if result == "refused":
                tracer.fail(span, attempt.answers.refusals[action.identity])
            for event in action.events if result == "done" else ():
                span.add_event(event.reason, {"message": event.message})
            return plan_holds

    async def answer(self, attempt: Attempt, question: Question) -> None:
        if self._instruments.tracer is None:
            return await super().answer(attempt, question)
        with self._instruments.span(attempt, _QUESTIONS.get(type(question), "read")):
            return await super().answer(attempt, question)

    async def _perform_and_count(self, attempt: Attempt, action: Action) -> bool:
        metrics, result = self._instruments.metrics, "error"
        try:
            plan_holds = await super().perform(attempt, action)
            result = _result(attempt, action)
        finally:
            metrics.actions.increment(action.reason, result)
        if result == "done" and action.reason is Reason.COLLISION:
            metrics.collisions.increment()
        elif result == "done" and action.reason is Reason.ADOPT:
            metrics.adoptions.increment()
        return plan_holds


def _result(attempt: Attempt, action: Action) -> str:
    if attempt.done and attempt.done[-1] is action:
        return "done"
    return "refused" if action.identity in attempt.answers.refusals else "conflict"


def _revision_in_hand(context: RolloutContext) -> int:
    """The number that the declared template has, or is about to get."""
    number = revisions.numbering(context).get(context.current) if context.current else None
    return number or revisions.highest(context) + (context.current is None)


def _trace_name(deployment: Deployment, revision: int) -> str:
    return f"{deployment.metadata.uid}/{revision}"


def _attributes(deployment: Deployment, revision: int) -> dict[str, str | int]:
    return {
        "k8s.namespace.name": deployment.metadata.namespace,
        "k8s.deployment.name": deployment.name,
        "k8s.deployment.uid": deployment.metadata.uid,
        "rollwright.kind": _KIND_NAMES[deployment.resource],
        "rollwright.revision": revision,
    }
