"""One pass over one Deployment: run the planner, write the status, and queue the next pass."""

import logging
import time
from collections.abc import Callable
from typing import NamedTuple

from controller.errors import Failure
from controller.gates.runner import GateRunner
from controller.kube.retry import retrying
from controller.model import release_codec
from controller.model.actions import Event, Obstacle, Reason, Report, Severity
from controller.model.deployment import Deployment, Key
from controller.model.notice import Notice
from controller.reconcile.driver import drive, obstacle_for
from controller.reconcile.executor import (
    RETRY_FOR,
    Carryover,
    Environment,
    Executor,
    NamespaceTerminating,
    WriteResult,
)
from controller.reconcile.pacing import SETTLE

log = logging.getLogger(__name__)

# A status write that loses a race is planned again, this often in one pass.
_MAX_REPORTS = 10
_OUTDATED_CRD = (
    "the custom kind's definition has no status.rollout, so progress is tracked less exactly; "
    "upgrade it with `rollwright install --crds-only`"
)


class Clock(NamedTuple):
    wall: Callable[[], float] = time.time
    monotonic: Callable[[], float] = time.monotonic


class Requeue(NamedTuple):
    """When to look again if nothing changes: after a backoff, after so many seconds, or both."""

    failed: bool = False
    after: float | None = None


class Reconciler:
    def __init__(
        self,
        environment: Environment,
        clock: Clock,
        gates: GateRunner,
        new_executor: Callable[[Environment, Deployment, Carryover], Executor] = Executor,
        on_report: Callable[[Deployment, Report], None] = lambda _deployment, _report: None,
        notify: Callable[[Deployment, Notice], None] = lambda _deployment, _notice: None,
    ) -> None:
        self._environment = environment
        self._state = environment.state
        self._clock = clock
        self._new_executor = new_executor
        self._on_report = on_report
        self._notify = notify
        self._gates = gates
        self._carryovers: dict[Key, Carryover] = {}
        self._warned_of_crd = False

    @property
    def has_unconfirmed_writes(self) -> bool:
        return any(carryover.unconfirmed for carryover in self._carryovers.values())

    async def reconcile(self, key: Key) -> None:
        """Whatever goes wrong stays with this one Deployment."""
        carryover = self._carryovers.setdefault(key, Carryover())
        if carryover.undone_until is not None and self._clock.monotonic() >= carryover.undone_until:
            carryover.undone, carryover.undone_until = [], None
        if self._clock.monotonic() >= (carryover.create_may_land_until or 0):
            carryover.create_may_land_until = None
        try:
            requeue = await self._make_pass(key, carryover)
        except NamespaceTerminating:
            requeue = Requeue()
        except Failure as failure:
            log.warning("cannot report the status: %s", failure, extra={"deployment": key})
            requeue = Requeue(failed=True)
        except Exception:
            log.exception("cannot report the status", extra={"deployment": key})
            requeue = Requeue(failed=True)

        if carryover == Carryover() or self._state.deployment(key) is None:
            del self._carryovers[key]
        queue, now = self._state.queue, self._clock.monotonic()
        if requeue.failed:
            retry_at = now + queue.backoff(key)
            if carryover.undone and carryover.undone_until is None:
                carryover.undone_until = retry_at
            queue.add(key, min(retry_at, carryover.undone_until or retry_at))
        else:
            carryover.undone, carryover.undone_until = [], None
            queue.succeeded(key)
        if requeue.after is not None:
            queue.add(key, now + requeue.after)
        if carryover.create_may_land_until:
            queue.add(key, carryover.create_may_land_until)

    async def _make_pass(self, key: Key, carryover: Carryover) -> Requeue:
        deployment = self._state.deployment(key)
        if deployment is None:
            self._forget(key)
            return Requeue()
        executor = self._new_executor(self._environment, deployment, carryover)
        for _ in range(_MAX_REPORTS):
            try:
                report = await retrying(
                    lambda: drive(executor, self._clock.wall),
                    within=RETRY_FOR,
                    on_retry=executor.note_no_answer,
                )
            except Exception as error:
                if executor.answers.halt or isinstance(error, NamespaceTerminating):
                    raise
                # The next plan sends nothing, and reports this in a condition.
                executor.answers.halt = self._obstacle_for(error, key)
                continue
            if report is None:
                self._forget(key)
                return Requeue()
            if requeue := await self._conclude(executor, report, carryover):
                return requeue
        return Requeue(after=SETTLE)

    def _forget(self, key: Key) -> None:
        self._gates.forget(key)
        self._state.config.forget(key)
        self._state.turns.forget(key)

    def _obstacle_for(self, error: Exception, key: Key) -> Obstacle:
        if isinstance(error, Failure):
            return obstacle_for(error)
        log.exception("cannot reconcile", extra={"deployment": key})
        return Obstacle(
            "InternalError", f"rollwright failed with {type(error).__name__}; its log has the details"
        )

    async def _conclude(self, executor: Executor, report: Report, carryover: Carryover) -> Requeue | None:
        """Write the status, if it is due. None means that the write lost a race."""
        deployment, answers, key = executor.deployment, executor.answers, executor.deployment.key
        failed = bool(answers.halt or (report.obstacle and report.obstacle.severity > Severity.ROUTINE))
        # A dry run is reused only while waiting to act on it, as Recreate does.
        admitted = answers.admitted if report.obstacle and not failed else None
        carryover.admitted = (answers.admitted_for, admitted) if admitted and answers.admitted_for else None
        if not (answers.halt or answers.turns):
            self._state.turns.forget(key)
        if not (answers.halt or answers.config):
            self._state.config.forget(key)
        delays = [] if report.wake_at is None else [max(0.0, report.wake_at - self._clock.wall())]
        # A gate may make a Job, so it must not start from a stale cache either.
        if report.gate_runs and not await executor.may_write():
            return None
        if report.status and (wait := self._wait_for_status(key, report)) > 0:
            delays.append(wait)
        elif await self._write_status(executor, report) is WriteResult.CONFLICT:
            return None
        self._on_report(deployment, report)
        if report.gate_runs is not None:
            self._gates.measure(key, report.gate_runs)
        refused = answers.refusals.get((Reason.STATUS, key.name))
        refusal = refused.words if refused else None
        if refusal and refusal != carryover.status_refusal:  # No condition can carry this one.
            event = Event("StatusRefused", f"cannot report the status: {refusal}", warning=True)
            self._environment.emit(deployment, event)
        carryover.status_refusal = refusal
        if refusal:
            raise Failure(refusal)
        return Requeue(failed, min(delays, default=None))

    def _wait_for_status(self, key: Key, report: Report) -> float:
        pacing, now = self._state.pacing, self._clock.monotonic()
        if report.only_begins:
            return pacing.wait_to_begin(key, now, age=self._clock.wall() - (report.release.started or 0))
        return pacing.wait_for_counts(key, now) if report.only_counts else 0.0

    async def _write_status(self, executor: Executor, report: Report) -> WriteResult | None:
        if report.status is None:
            return None
        key = executor.deployment.key
        result = await executor.write(report.status) if await executor.may_write() else WriteResult.CONFLICT
        if result is WriteResult.CONFLICT:
            return result
        self._state.pacing.note_status(key, self._clock.monotonic(), at_rest=report.complete)
        for event in report.status.events:
            level = logging.WARNING if event.warning else logging.INFO
            log.log(level, "%s", event.message, extra={"deployment": key})
        for notice in report.notices if result is WriteResult.DONE else ():
            self._notify(executor.deployment, notice)
        stored = self._state.deployment(key)
        if (
            result is WriteResult.DONE
            and stored
            and release_codec.is_dropped(stored)
            and not self._warned_of_crd
        ):
            log.warning(_OUTDATED_CRD)
            self._warned_of_crd = True
        return result
