"""One pass over one Deployment: snapshot, plan, execute, and again, until only the report is left."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from controller.errors import Failure
from controller.kube.errors import Refused, Unanswered
from controller.model.actions import Action, Event, Obstacle, Reason, Report, Severity
from controller.model.deployment import Deployment, Key
from controller.plan.planner import plan
from controller.reconcile.executor import Attempt, Executor, NamespaceGoing, UnconfirmedWrite
from controller.reconcile.pacing import SETTLE
from controller.reconcile.state import ClusterState

log = logging.getLogger(__name__)

# A pass that goes on for longer gives the other Deployments a turn.
MOST_PLANS = 40
# A server that has been answering a write with errors for this long is not still working on it.
DOUBT_LASTS = 120.0


class Clock(NamedTuple):
    wall: Callable[[], float] = time.time
    monotonic: Callable[[], float] = time.monotonic


class Outcome(NamedTuple):
    """When to look again if nothing changes: after a backoff, after so many seconds, or both."""

    failed: bool = False
    wake_after: float | None = None


@dataclass(slots=True)
class _Carried:
    """Kept from one pass to the next. A new process needs none of it: it starts from a live list."""

    doubt: UnconfirmedWrite = field(default_factory=UnconfirmedWrite)
    erring_since: float | None = None
    admitted: tuple[str, str] | None = None  # a declared digest, and what its dry run gave
    # Even a write that is undone wakes us, so it must sit out the backoff or it would never stop.
    undone: list[Action] = field(default_factory=list)
    undone_until: float | None = None
    status_refusal: str | None = None  # already told in an event


class Reconciler:
    def __init__(
        self,
        state: ClusterState,
        executor: Executor,
        clock: Clock,
        serves: Callable[[Deployment], bool],
        on_report: Callable[[Deployment, Report], None] = lambda _deployment, _report: None,
    ) -> None:
        self._state = state
        self._executor = executor
        self._clock = clock
        self._serves = serves
        self._on_report = on_report
        self._pacing = state.pacing
        self._carried: dict[Key, _Carried] = {}

    async def reconcile(self, key: Key) -> None:
        """Make a pass, and queue the next. Whatever goes wrong stays with this one Deployment."""
        carried = self._carried.setdefault(key, _Carried())
        if carried.undone_until is not None and self._clock.monotonic() >= carried.undone_until:
            carried.undone, carried.undone_until = [], None
        try:
            outcome = await self._make_pass(key, carried)
        except NamespaceGoing:
            outcome = Outcome()
        except Failure as failure:
            log.warning("cannot report the status: %s", failure, extra={"deployment": key})
            outcome = Outcome(failed=True)
        except Exception:
            log.exception("cannot report the status", extra={"deployment": key})
            outcome = Outcome(failed=True)

        if carried == _Carried() or self._state.deployment(key) is None:
            del self._carried[key]
        queue, now = self._state.queue, self._clock.monotonic()
        if outcome.failed:
            retry_at = now + queue.backoff(key)
            if carried.undone and carried.undone_until is None:
                carried.undone_until = retry_at
            queue.add(key, min(retry_at, carried.undone_until or retry_at))
        else:
            carried.undone, carried.undone_until = [], None
            queue.succeeded(key)
        if outcome.wake_after is not None:
            queue.add(key, now + outcome.wake_after)

    async def _make_pass(self, key: Key, carried: _Carried) -> Outcome:
        attempt = None
        for plans in range(MOST_PLANS + 2):
            deployment = self._state.deployment(key)
            if deployment is None or not self._serves(deployment):
                return Outcome()
            attempt = _attempt_for(deployment, attempt, carried)
            answers = attempt.answers
            if plans == MOST_PLANS:
                message = "its ReplicaSets keep changing; trying again"
                answers.halt = answers.halt or Obstacle("Unsettled", message, Severity.ROUTINE)
            if answers.halt:
                answers.pods_in_doubt = carried.doubt.moves_pods
                report = plan(self._state.snapshot(deployment, answers), self._clock.wall())
            else:
                report = await self._advance(attempt, carried) or []
            if isinstance(report, Report) and (outcome := await self._conclude(attempt, report, carried)):
                return outcome
        return Outcome(wake_after=SETTLE)

    async def _advance(self, attempt: Attempt, carried: _Carried) -> Report | None:
        """Carry out one plan. Returns the report if that is all there is left."""
        answers, doubt = attempt.answers, carried.doubt
        try:
            if doubt.action or doubt.must_read:
                await self._executor.settle_doubt(attempt)
                carried.erring_since = None
                return None
            planned = plan(self._state.snapshot(attempt.deployment, answers), self._clock.wall())
            if isinstance(planned, Report):
                return planned
            if isinstance(planned, list):
                await self._perform_all(attempt, planned)
            else:
                await self._executor.answer(attempt, planned)
        except NamespaceGoing:
            raise
        except Unanswered as error:
            answers.halt = Obstacle("ServerError", str(error), Severity.PASSING)
            self._limit_doubt(carried, error)
        except Failure as failure:
            severity = Severity.BLOCKING if isinstance(failure, Refused) else Severity.PASSING
            answers.halt = Obstacle("RequestRefused", str(failure), severity)
        except Exception as error:
            log.exception("cannot reconcile", extra={"deployment": attempt.deployment.key})
            message = f"rollwright failed with {type(error).__name__}; its log has the details"
            answers.halt = Obstacle("InternalError", message)
        return None

    async def _perform_all(self, attempt: Attempt, actions: list[Action]) -> None:
        for action in actions:
            plan_holds = await self._executor.perform(attempt, action)
            if not plan_holds or attempt.doubt.must_read or not self._serves(attempt.deployment):
                return

    def _limit_doubt(self, carried: _Carried, error: Unanswered) -> None:
        """Or a write that always gets a 500 would be repeated long after anyone wanted it."""
        now = self._clock.monotonic()
        if not error.code or not carried.doubt.action:
            carried.erring_since = None
        elif carried.erring_since is None:
            carried.erring_since = now
        elif now - carried.erring_since > DOUBT_LASTS:
            carried.doubt.action = carried.erring_since = None

    async def _conclude(self, attempt: Attempt, report: Report, carried: _Carried) -> Outcome | None:
        """Write the status, if it is due. None means that it lost a race."""
        key, answers = attempt.deployment.key, attempt.answers
        failed = bool(answers.halt or (report.obstacle and report.obstacle.severity > Severity.ROUTINE))
        # A dry run is reused only while waiting to act on it, as Recreate does.
        reusable = answers.admitted and not failed and report.obstacle
        carried.admitted = (attempt.deployment.template.digest, answers.admitted or "") if reusable else None
        delays = [] if report.wake_at is None else [max(0.0, report.wake_at - self._clock.wall())]
        if report.status:
            wait = self._pacing.wait_for_counts(key, self._clock.monotonic()) if report.only_counts else 0.0
            if wait > 0:
                delays.append(wait)
            elif not await self._write_status(attempt, report, report.status):
                return None
        self._on_report(attempt.deployment, report)
        refusal = answers.refusals.get((Reason.STATUS, key.name))
        if refusal and refusal != carried.status_refusal:  # No condition can carry this one.
            event = Event("StatusRefused", f"cannot report the status: {refusal}", warning=True)
            self._executor.emit(attempt.deployment, event)
        carried.status_refusal = refusal
        if refusal:
            raise Failure(refusal)
        return Outcome(failed, min(delays, default=None))

    async def _write_status(self, attempt: Attempt, report: Report, status: Action) -> bool:
        key = attempt.deployment.key
        if status.identity in attempt.answers.refusals:
            return True
        if not await self._executor.perform(attempt, status):
            return False
        self._pacing.wrote_status(key, self._clock.monotonic(), at_rest=report.complete)
        for event in status.events:
            log.log(
                logging.WARNING if event.warning else logging.INFO,
                "%s",
                event.message,
                extra={"deployment": key},
            )
        return True


def _attempt_for(deployment: Deployment, earlier: Attempt | None, carried: _Carried) -> Attempt:
    """What was found out for one spec says nothing of the next."""
    new, old = deployment.metadata, earlier.deployment.metadata if earlier else None
    if earlier and old and (old.uid, old.generation) == (new.uid, new.generation):
        earlier.deployment = deployment
        return earlier
    attempt = Attempt(deployment, carried.doubt, undone=carried.undone)
    if carried.admitted and carried.admitted[0] == deployment.template.digest:
        attempt.answers.admitted = carried.admitted[1]
    return attempt
