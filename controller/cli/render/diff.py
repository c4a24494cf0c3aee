"""A forecast as text, and as the JSON that docs/guides/inspect.md promises."""

from collections.abc import Iterator, Sequence

from controller.cli.render.changes import change_line, changes_json
from controller.cli.render.terminal import one_line
from controller.model.policy import Step
from controller.model.resources import Json
from controller.operations.diff.preview import Forecast
from controller.operations.diff.simulate import Hold, Scale
from controller.views.lookup import Reference
from controller.views.summary import identity
from controller.views.text import aligned, counted

_LONGEST_RUN = 24  # of sizes between two holds
_ENDINGS = {
    "paused": "It is paused: no pod is replaced until it is resumed.",
    "aborted": "This template's rollout was aborted, and stays so until `rollwright retry`.",
    "blocked": "The rollout would not finish.",
    "unfinished": "There are more steps than these.",
}


def forecast_lines(forecast: Forecast) -> Iterator[str]:
    deployment, rs = forecast.deployment, forecast.replica_set
    title = f"{Reference(deployment.resource, deployment.name)} in {deployment.metadata.namespace}"
    yield f"{title}: {_verdict(forecast)}"
    for heading, changes in (
        ("Template", forecast.template_changes),
        ("Other fields", forecast.other_changes),
        ("By admission", forecast.admitted if forecast.use == "created" else None),
    ):
        if changes:
            yield f"  {heading}:"
            yield from (f"    {change_line(change)}" for change in changes)
    if rs:
        collisions = (
            f", after {counted(forecast.collisions, 'name collision')}" if forecast.collisions else ""
        )
        yield f"  ReplicaSet {rs.name} is {forecast.use}, as revision {rs.revision}{collisions}."
    if forecast.steps:
        yield from (f"    {line}" for line in _table(forecast))
    if forecast.obstacle:
        yield f"  {forecast.obstacle.reason}: {one_line(forecast.obstacle.message)}"
    if forecast.outcome in _ENDINGS:
        yield f"  {_ENDINGS[forecast.outcome]}"


def _verdict(forecast: Forecast) -> str:
    new = "a new Deployment; " if forecast.is_new else ""
    if forecast.replaces_pods:
        return f"{new}pods would be replaced"
    if forecast.outcome == "blocked":
        return f"{new}its rollout would be blocked"
    scales = [step for step in forecast.steps if isinstance(step, Scale)]
    if len({step.after > step.before for step in scales}) > 1:
        return f"{new}the rollout that is under way would go on"
    return f"{new}no pod would be replaced"


def _table(forecast: Forecast) -> list[str]:
    sized = [name for name, size in forecast.initial_sizes.items() if size]
    names = list(dict.fromkeys([*sized, *(s.replica_set for s in forecast.steps if isinstance(s, Scale))]))
    now = [forecast.initial_sizes.get(name, 0) for name in names]
    rows = [
        ["STEP", *names, "TOTAL", "AVAILABLE"],
        ["now", *map(str, now), str(sum(now)), str(forecast.initially_available)],
    ]
    notes: dict[int, list[str]] = {}  # by the row that they follow
    run: list[list[str]] = []

    def end_run() -> None:
        half = _LONGEST_RUN // 2
        if len(run) > _LONGEST_RUN:
            notes[len(rows) + half - 1] = [f"... {len(run) - _LONGEST_RUN} more, which -o json shows"]
            del run[half:-half]
        rows.extend(run)
        run.clear()

    number = 0
    for step in forecast.steps:
        if isinstance(step, Hold):
            end_run()
            notes.setdefault(len(rows) - 1, []).append(_hold(step, forecast.deployment.policy.steps))
            continue
        number += 1
        sizes = [str(step.sizes.get(name, 0)) for name in names]
        sizes[names.index(step.replica_set)] += f" ({step.after - step.before:+})"
        run.append([str(number), *sizes, str(sum(step.sizes.values())), str(step.available)])
    end_run()
    return [line for index, row in enumerate(aligned(rows)) for line in (row, *notes.get(index, ()))]


def _hold(hold: Hold, steps: Sequence[Step]) -> str:
    if hold.step is None:
        return "hold   until the partition is lowered"
    until = "until promoted" if hold.seconds is None else f"for {steps[hold.step - 1].hold}"
    return f"hold   {until} (canary step {hold.step} of {len(steps)})"


def forecast_json(forecast: Forecast) -> Json:
    rs, obstacle = forecast.replica_set, forecast.obstacle
    return identity(forecast.deployment) | {
        "new": forecast.is_new,
        "replacesPods": forecast.replaces_pods,
        "templateChanges": changes_json(forecast.template_changes),
        "otherChanges": changes_json(forecast.other_changes),
        "admission": None if forecast.admitted is None else changes_json(forecast.admitted),
        "replicaSet": {"name": rs.name, "revision": rs.revision, "use": forecast.use} if rs else None,
        "collisions": forecast.collisions,
        "steps": [_step_json(step) for step in forecast.steps],
        "outcome": forecast.outcome,
        "causes": [{"reason": obstacle.reason, "message": obstacle.message}] if obstacle else [],
    }


def _step_json(step: Scale | Hold) -> Json:
    if isinstance(step, Hold):
        return {"type": "hold", "awaits": step.awaits, "step": step.step, "seconds": step.seconds}
    return {
        "type": "scale",
        "replicaSet": step.replica_set,
        "from": step.before,
        "to": step.after,
        "total": sum(step.sizes.values()),
        "available": step.available,
    }
