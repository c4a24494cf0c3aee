"""A preview as text and as JSON."""

from collections.abc import Iterator

from controller.cli.render.changes import change_line
from controller.cli.render.config import config_lines
from controller.cli.render.terminal import aligned, one_line, to_json
from controller.model.resources import NATIVE, Json
from controller.model.text import counted, listed
from controller.operations.diff.preview import Preview
from controller.operations.diff.simulate import Hold, Scale, Shift

_LONGEST_RUN = 24  # of sizes between two holds
_ENDINGS = {
    "paused": "It is paused: no pod is replaced until it is resumed.",
    "aborted": "This template's rollout was aborted, and stays so until `rollwright retry`.",
    "blocked": "The rollout would not finish.",
    "unfinished": "There are more steps than these.",
}


def preview_lines(preview: Preview) -> Iterator[str]:
    rs = preview.replica_set
    yield f"{preview.title} in {preview.namespace}: {_headline(preview)}"
    if preview.converted_from:
        command = f"rollwright convert{' --to native' * (preview.api_version == NATIVE.api_version)}"
        yield f"  The file says {preview.converted_from}, so this is for what `{command}` makes of it."
        yield "  Do not apply it unconverted: that would not reach these pods."
    if preview.policy:
        yield f"  It follows RolloutPolicy {one_line(preview.policy)}."
    for heading, changes in (
        ("Template", preview.template_changes),
        ("Other fields", preview.other_changes),
        ("By admission", preview.admission if rs and rs.use == "created" else None),
    ):
        if changes:
            yield f"  {heading}:"
            yield from (f"    {change_line(change)}" for change in changes)
    if preview.config_changes:
        yield "  Configuration:"
        yield from (f"    {line}" for line in config_lines(preview.config_changes, "-o json"))
    if rs:
        collisions = f", after {counted(preview.collisions, 'name collision')}" if preview.collisions else ""
        yield f"  ReplicaSet {rs.name} is {rs.use}, as revision {rs.revision}{collisions}."
    if preview.steps:
        yield from (f"    {line}" for line in _table(preview))
    if any(isinstance(step, Shift) for step in preview.steps):
        yield "  A percentage is the share of the requests. The Service and the route are not checked."
    yield from (f"  {cause.reason}: {one_line(cause.message)}" for cause in preview.causes)
    if preview.outcome in _ENDINGS:
        yield f"  {_ENDINGS[preview.outcome]}"


def _headline(preview: Preview) -> str:
    new = "a new Deployment; " if preview.new else ""
    if preview.replaces_pods:
        return f"{new}pods would be replaced"
    if preview.outcome == "blocked":
        return f"{new}its rollout would be blocked"
    scales = [step for step in preview.steps if isinstance(step, Scale)]
    if len({step.after > step.before for step in scales}) > 1:
        return f"{new}the rollout that is under way would go on"
    return f"{new}no pod would be replaced"


def _table(preview: Preview) -> list[str]:
    sized = [name for name, size in preview.initial_sizes.items() if size]
    names = list(dict.fromkeys([*sized, *(s.replica_set for s in preview.steps if isinstance(s, Scale))]))
    now = [preview.initial_sizes.get(name, 0) for name in names]
    rows = [
        ["STEP", *names, "TOTAL", "AVAILABLE"],
        ["now", *map(str, now), str(sum(now)), str(preview.initially_available)],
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

    number, sizes, available = 0, preview.initial_sizes, preview.initially_available
    weights: dict[str, int] = {}
    for step in preview.steps:
        if isinstance(step, Hold):
            end_run()
            notes.setdefault(len(rows) - 1, []).append(_hold(step, preview))
            continue
        number, change = number + 1, {}
        if isinstance(step, Shift):
            weights = step.weights
        else:
            sizes, available = step.sizes, step.available
            change = {step.replica_set: f" ({step.after - step.before:+})"}
        shares = {name: f", {percent}%" for name, percent in weights.items()}
        cells = (f"{sizes.get(name, 0)}{change.get(name, '')}{shares.get(name, '')}" for name in names)
        run.append([str(number), *cells, str(sum(sizes.values())), str(available)])
    end_run()
    return [line for index, row in enumerate(aligned(rows)) for line in (row, *notes.get(index, ()))]


def _hold(hold: Hold, preview: Preview) -> str:
    holds = preview.holds
    if hold.step is None:
        return "hold   until the partition is lowered"
    until = "until promoted" if hold.seconds is None else f"for {holds[hold.step - 1]}"
    if hold.gates:
        joint = ", watched by" if hold.seconds is None else ", and until it passes"
        until += f"{joint} {listed('gate', hold.gates)}"
    if preview.blue_green:
        return f"hold   {until} ({'preview' if hold.step == 1 else 'the old pods are kept'})"
    return f"hold   {until} (canary step {hold.step} of {len(holds)})"


def preview_json(preview: Preview) -> Json:
    return {**to_json(preview), "steps": [_step_json(step) for step in preview.steps]}


def _step_json(step: Scale | Shift | Hold) -> Json:
    if not isinstance(step, Scale):
        return {"type": "hold" if isinstance(step, Hold) else "shift", **step._asdict()}
    return {
        "type": "scale",
        "replicaSet": step.replica_set,
        "from": step.before,
        "to": step.after,
        "total": sum(step.sizes.values()),
        "available": step.available,
    }
