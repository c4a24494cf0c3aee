"""What the gates say of a release: which to measure, which hold its step, and whether one has failed.

A measurement is looked up by the id of its run, which names the attempt. So no other can count.
"""

from collections.abc import Iterator, Sequence

import msgspec
import xxhash
from msgspec.structs import replace

from controller.model.actions import Obstacle
from controller.model.gates import FALSE_ALARMS, Gate
from controller.model.measurement import GateRun, GateStatus, Measurement, Verdict
from controller.model.pod import Cause
from controller.model.release import Outcome
from controller.model.replica_set import ReplicaSet
from controller.model.text import duration
from controller.model.timestamp import Timestamp
from controller.plan.identity.context import RolloutContext
from controller.plan.intent import GateReview, Intent

FAILED, INCONCLUSIVE, UNUSABLE = "GateFailed", "GateInconclusive", "GateUnusable"

# With no other news, the record's numbers are renewed when the samples have doubled, or after this
# many samples and seconds.
_RENEW_SAMPLES, _RENEW_SECONDS = 10, 60.0


def review(context: RolloutContext, intent: Intent) -> GateReview:
    release, reported = context.release, context.reported
    recorded = reported.gates if reported else ()
    if context.deployment.policy.problem and not release.outcome:
        return GateReview(statuses=tuple(map(_at_rest, recorded)), runs=None)
    runs = () if reported and reported.outcome else tuple(_runs(context, recorded))
    found = {run: _status(context, run, intent, recorded) for run in runs}
    statuses = _to_record(context, found, recorded)
    if release.outcome:
        return GateReview(statuses=tuple(map(_at_rest, statuses)))

    binding = [status for status in found.values() if not status.dry_run]
    latest = {status.name: status.measurement for status in binding}
    of_step = [
        (gate, latest.get(gate.name, Measurement()))
        for gate in context.deployment.policy.gates
        if intent.step and intent.step.has_gate(gate.name) and not gate.dry_run
    ]
    return GateReview(
        statuses=statuses,
        runs=runs,
        undecided=tuple(gate.name for gate, last in of_step if last.verdict is not Verdict.PASSED),
        awaited=tuple(gate.name for gate, last in of_step if not _lets_step_end(gate, last, intent)),
        failure=next(_failures(context, binding), None),
        obstacle=next(_obstacles(binding), None),
        timeouts=tuple(
            status.undecided_since + run.gate.timeout_seconds
            for run, status in found.items()
            if status.undecided_since
        ),
    )


def _runs(context: RolloutContext, recorded: Sequence[GateStatus]) -> Iterator[GateRun]:
    deployment, release, new, stable = context.deployment, context.release, context.current, context.baseline
    is_gated = context.release_is_recorded and deployment.replicas and not release.fully_promoted
    if not (new and stable and is_gated) or deployment.metadata.deleting:
        return
    so_far, present = context.steps[: release.steps_done + 1], context.steps[release.steps_done :][:1]
    for gate in deployment.policy.gates:
        if not any(step.has_gate(gate.name) for step in (so_far if gate.kind.is_metric else present)):
            continue
        run = _run(context, gate, new, stable, recorded)
        # A Job or a webhook waits for the step's pods, and then goes on even if one of them is lost.
        if gate.kind.is_metric or release.held_since or _with_id(recorded, run.id):
            yield run


def _run(
    context: RolloutContext, gate: Gate, new: ReplicaSet, stable: ReplicaSet, recorded: Sequence[GateStatus]
) -> GateRun:
    release, gates = context.release, context.deployment.policy.gates
    false_alarms = FALSE_ALARMS / max(1, sum(bool(each.compare) and not each.dry_run for each in gates))
    identity = _identify(context, gate, [new.metadata.uid, stable.metadata.uid], false_alarms)
    earlier = _with_id(recorded, identity)
    if not gate.kind.is_metric:
        began = release.held_since
    elif context.steps[0].has_gate(gate.name):
        began = release.started
    else:
        began = earlier.began if earlier else None
    return GateRun(
        id=identity,
        gate=gate,
        deployment=context.deployment,
        new=new,
        stable=stable,
        attempt=release.attempt,
        step=release.steps_done + 1,
        began=began or Timestamp(context.now),
        false_alarms=false_alarms,
        recorded=earlier.measurement if earlier else Measurement(),
    )


def _with_id(recorded: Sequence[GateStatus], run_id: str) -> GateStatus | None:
    return next((each for each in recorded if each.id == run_id), None)


def _identify(context: RolloutContext, gate: Gate, uids: Sequence[str], false_alarms: float) -> str:
    release = context.release
    parts: list[object] = [uids, release.attempt, str(release.started), gate.name, gate.check]
    if gate.kind.is_metric:
        parts += [gate.interval, gate.warm_up, false_alarms if gate.compare else None]
    else:
        # The step goes by its share, since an edit of the list can give it another number.
        shares = [(step.weight, step.partition) for step in context.steps[: release.steps_done + 1]]
        parts += [shares[-1], shares.count(shares[-1])]
    return xxhash.xxh3_64_hexdigest(msgspec.json.encode(parts, order="sorted"))


def _status(
    context: RolloutContext, run: GateRun, intent: Intent, recorded: Sequence[GateStatus]
) -> GateStatus:
    gate, release = run.gate, context.release
    earlier = _with_id(recorded, run.id)
    live = None if run.recorded.is_final(gate.kind) else context.snapshot.measurements.get(run.id)
    measurement = live or run.recorded
    status = GateStatus(gate.name, gate.kind, run.id, gate.dry_run, measurement)
    if not gate.kind.is_metric:
        status = replace(status, step=run.step)
    elif run.began != release.started:
        status = replace(status, began=Timestamp(run.began))
    if release.outcome and release.outcome.gate == gate.name:
        return replace(status, timed_out=release.outcome.reason == INCONCLUSIVE)
    is_awaited = intent.step and intent.step.has_gate(gate.name) and not intent.frozen
    # The timeout starts with the step's clock. Unlike that, it goes on while a pod is added or replaced.
    is_same_step = context.reported and context.reported.steps_done == release.steps_done
    since = earlier.undecided_since if earlier and is_same_step else None
    since = since or (Timestamp(context.now) if release.held_since else None)
    if not (is_awaited and since and measurement.verdict is Verdict.UNDECIDED):
        return status
    # A new leader looks for itself first. The verdict may have come while nobody was watching.
    has_looked = live is not None or bool(earlier and earlier.timed_out)
    timed_out = has_looked and context.now >= since + gate.timeout_seconds
    return replace(status, undecided_since=since, timed_out=timed_out)


def _lets_step_end(gate: Gate, measurement: Measurement, intent: Intent) -> bool:
    """A metric gate must have seen all of the hold. An earlier pass says nothing of this step's pods."""
    has_seen_the_hold = (measurement.until or 0) >= (intent.hold_ends_at or 0)
    return measurement.verdict is Verdict.PASSED and (has_seen_the_hold or not gate.kind.is_metric)


def _failures(context: RolloutContext, statuses: Sequence[GateStatus]) -> Iterator[Outcome]:
    """A verdict comes before a timeout, since it explains more."""
    for status in sorted(statuses, key=lambda status: status.timed_out):
        if cause := cause_of_failure(status, context.now):
            yield replace(Outcome.failed(context.now, cause, fail_fast=False), gate=status.name)


def cause_of_failure(status: GateStatus, now: float) -> Cause | None:
    found = status.measurement
    if found.verdict is Verdict.FAILED:
        return Cause(FAILED, f"gate {status.name}: {found.summary}")
    if not status.timed_out:
        return None
    waited = duration(now - (status.undecided_since or now))
    findings = "; ".join(filter(None, (found.trouble, found.summary)))
    return Cause(INCONCLUSIVE, f"gate {status.name} had no verdict after {waited}: {findings}")


def _obstacles(statuses: Sequence[GateStatus]) -> Iterator[Obstacle]:
    for status in statuses:
        if status.measurement.needs_mending:
            yield Obstacle(UNUSABLE, f"gate {status.name}: {status.measurement.trouble}")


def _to_record(
    context: RolloutContext, found: dict[GateRun, GateStatus], recorded: Sequence[GateStatus]
) -> tuple[GateStatus, ...]:
    """A sample alone is not worth a write. A gate that no longer runs keeps its last result.

    A Job that is broken off has none. It is deleted, and must be made again if its step goes on.
    """
    earlier = {status.name: status for status in recorded}
    reported, release = context.reported, context.release
    has_moved = release.outcome or (reported and reported.steps_done != release.steps_done)
    is_due = has_moved or any(_is_news(run.gate, earlier.get(run.gate.name), found[run]) for run in found)
    running = {status.name: status if is_due else earlier[status.name] for status in found.values()}
    kept = (
        each
        for each in recorded
        if each.kind.is_metric or each.measurement.is_final(each.kind) or release.outcome
    )
    statuses = {status.name: _at_rest(status) for status in kept} | running
    return tuple(statuses[gate.name] for gate in context.deployment.policy.gates if gate.name in statuses)


def _is_news(gate: Gate, earlier: GateStatus | None, status: GateStatus) -> bool:
    if earlier is None or _without_numbers(earlier) != _without_numbers(status):
        return True
    before, after = earlier.measurement, status.measurement
    if not before.samples:
        return before != after
    seldom = max(_RENEW_SAMPLES, _RENEW_SECONDS / gate.interval_seconds)
    looks = ((after.until or 0) - (before.until or 0)) / gate.interval_seconds
    return after.samples >= 2 * before.samples or looks >= seldom


def _without_numbers(status: GateStatus) -> GateStatus:
    found = status.measurement
    return replace(status, measurement=Measurement(found.verdict, trouble=found.trouble, job=found.job))


def _at_rest(status: GateStatus) -> GateStatus:
    return replace(status, undecided_since=None)
