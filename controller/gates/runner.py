"""Measures gates in the background, one task for each run. No worker ever waits for a gate."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, MutableMapping, Sequence
from contextvars import Context
from dataclasses import dataclass, field
from typing import assert_never

from msgspec.structs import replace

from controller.errors import Failure
from controller.gates.compare import CompareMeter
from controller.gates.job import JobMeter
from controller.gates.meter import GateMeter, NoData, Reach
from controller.gates.threshold import ThresholdMeter
from controller.gates.webhook import WebhookMeter
from controller.model.deployment import Key
from controller.model.gates import Compare, Job, Threshold, Webhook
from controller.model.measurement import LONGEST_TROUBLE, GateRun, Measurement, Verdict
from controller.model.release import cut

log = logging.getLogger(__name__)

# What is said of a gate costs a write. So a trouble is told only when this many looks in a row have found
# nothing, and is worded anew only when this many agree.
_PATIENCE = 3


def meter_for(reach: Reach, run: GateRun) -> GateMeter:
    match check := run.gate.check:
        case Compare():
            return CompareMeter(reach, run, check)
        case Threshold():
            return ThresholdMeter(reach, run, check)
        case Job():
            return JobMeter(reach.api, run, check)
        case Webhook():
            return WebhookMeter(reach, check)
    assert_never(check)


@dataclass(slots=True)
class _Running:
    run: GateRun  # as it was last planned
    meter: GateMeter
    task: asyncio.Task[None] | None = None
    misses: list[str] = field(default_factory=list)  # why the last looks in a row found nothing


class GateRunner:
    """Only the leader has one. `measurements` is what the planner reads, by the id of a run."""

    def __init__(
        self,
        new_meter: Callable[[GateRun], GateMeter],
        measurements: MutableMapping[str, Measurement],
        wake: Callable[[Key], None],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._new_meter, self._measurements, self._wake, self._clock = new_meter, measurements, wake, clock
        self._running: dict[Key, dict[str, _Running]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def measure(self, key: Key, runs: Sequence[GateRun]) -> None:
        """From now on, measure these and no others for this Deployment."""
        before = self._running.pop(key, {})
        for run in runs:
            running = before.pop(run.id, None) or self._start(run)
            running.run = run
            self._running.setdefault(key, {})[run.id] = running
        for running in before.values():
            self._end(running)
            self._spawn(self._clean_up(running))

    def forget(self, key: Key) -> None:
        """It is no longer ours to serve. Its Jobs stay for whoever goes on, or go with its ReplicaSets."""
        for running in self._running.pop(key, {}).values():
            self._end(running)

    def stop(self) -> None:
        """Leave Jobs as they are, for the next leader."""
        for key in list(self._running):
            self.forget(key)
        for task in self._tasks:
            task.cancel()

    def _end(self, running: _Running) -> None:
        self._measurements.pop(running.run.id, None)
        if running.task:
            running.task.cancel()

    def _start(self, run: GateRun) -> _Running:
        running = _Running(run, self._new_meter(run))
        if run.recorded.is_final(run.gate.kind):
            self._measurements[run.id] = run.recorded  # `kubectl replace` may yet remove the record.
        else:
            running.task = self._spawn(self._keep_looking(running))
        return running

    def _spawn(self, job: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job, context=Context())  # It is no part of the pass that started it.
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _keep_looking(self, running: _Running) -> None:
        gate = running.run.gate
        if not gate.kind.is_metric:
            await asyncio.sleep(running.run.began + gate.warm_up_seconds - self._clock())
        while True:
            run, found = running.run, await self._look(running)
            if found and found != self._measurements.get(run.id):
                self._measurements[run.id] = found
                self._wake(run.deployment.key)
            if found and found.is_final(gate.kind):
                return
            await asyncio.sleep(running.meter.wait(running.run, self._clock()))

    async def _look(self, running: _Running) -> Measurement | None:
        """None if there is nothing new to say."""
        run = running.run
        try:
            found = await running.meter.look(run, self._clock())
        except Failure as failure:
            return self._miss(running, failure)
        except Exception as error:
            log.exception("cannot measure gate %s", run.gate.name, extra={"deployment": run.deployment.key})
            words = f"rollwright failed with {type(error).__name__}; its log has the details"
            return self._miss(running, Failure(words))
        running.misses = []
        return replace(found, trouble=cut(found.trouble, LONGEST_TROUBLE))

    def _miss(self, running: _Running, failure: Failure) -> Measurement | None:
        """No data is no verdict. Nor does an earlier pass stand, so that the timeout can run."""
        needs_mending = isinstance(failure, NoData) and failure.needs_mending
        last = self._measurements.get(running.run.id) or running.run.recorded
        trouble = cut(str(failure), LONGEST_TROUBLE)
        misses = running.misses = [*running.misses, trouble][-_PATIENCE:]
        is_lasting = (misses.count(trouble) if last.trouble else len(misses)) == _PATIENCE
        is_urgent = needs_mending and not last.needs_mending
        if not (is_lasting or is_urgent):
            return last if last.trouble else None
        summary = last.summary if last.samples else ""
        return replace(
            last, verdict=Verdict.UNDECIDED, summary=summary, trouble=trouble, needs_mending=needs_mending
        )

    async def _clean_up(self, running: _Running) -> None:
        run = running.run
        try:
            await running.meter.clean_up(run)
        except Failure as failure:
            log.warning(
                "cannot clean up after gate %s: %s",
                run.gate.name,
                failure,
                extra={"deployment": run.deployment.key},
            )
