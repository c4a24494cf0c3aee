"""The gates in a Deployment's events, and in the message of a hold."""

from collections.abc import Iterator

from controller.model.actions import Event
from controller.model.measurement import GateStatus, Verdict
from controller.plan.identity.context import RolloutContext
from controller.plan.intent import Intent
from controller.plan.policy.gates import cause_of_failure


def describe_troubles(intent: Intent) -> str:
    """It has no number, since each sample would change the message."""
    return "".join(
        f"; gate {status.name}: {status.measurement.trouble}"
        for status in intent.gates.statuses
        if status.name in intent.gates.undecided and status.measurement.trouble
    )


def gate_events(context: RolloutContext, intent: Intent) -> Iterator[Event]:
    """One when a gate passes, loses its data, or fails a dry run. A real failure has the stop's event."""
    earlier = {status.id: status for status in (context.reported.gates if context.reported else ())}
    for status in intent.gates.statuses:
        event, before = _event(status, context.now), earlier.get(status.id)
        told = before and _event(before, context.now)
        if event and not (told and told.reason == event.reason):
            yield event


def _event(status: GateStatus, now: float) -> Event | None:
    found = status.measurement
    if cause := cause_of_failure(status, now):
        message = f"This would have stopped the release, but is a dry run: {cause.message}"
        return Event(cause.reason, message, warning=True) if status.dry_run else None
    if found.verdict is Verdict.PASSED:
        return Event("GatePassed", f"Gate {status.name} has passed: {found.summary}")
    if found.trouble:
        return Event("GateHasNoData", f"Gate {status.name} cannot decide: {found.trouble}", warning=True)
    return None
