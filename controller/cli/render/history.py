"""A Deployment's revisions, and the comparison of two, as text."""

from collections.abc import Iterator, Sequence

from controller.cli.render.changes import change_line
from controller.cli.render.config import config_lines
from controller.cli.render.terminal import age, one_line, printable
from controller.model.text import counted, listed, revision_name
from controller.views.history import Comparison, History, Revision
from controller.views.results import CommandSummary, FieldChange, ReleaseOutcome

_MAX_CHANGES = 12


def history_text(history: History) -> str:
    pairs = zip((None, *history.revisions), history.revisions, strict=False)
    paragraphs = ["\n".join(_revision_lines(previous, revision)) for previous, revision in pairs]
    if not any(revision.current for revision in history.revisions):
        paragraphs.append("The declared template has no revision yet.")
    return "\n\n".join(paragraphs)


def comparison_text(comparison: Comparison) -> str:
    revisions = f"From revision {comparison.from_ or '?'} to revision {comparison.to or '?'}"
    count = len(comparison.changes) + sum(len(each.keys or ()) or 1 for each in comparison.config_changes)
    heading = f"{revisions} of {comparison.title}: {counted(count, 'difference')}"
    fields = (change_line(change, whole=True) for change in comparison.changes)
    return "\n  ".join([heading, *fields, *config_lines(comparison.config_changes)])


def command_line(given: CommandSummary) -> str:
    overriding = f", overriding the undecided {listed('gate', given.overrode)}" if given.overrode else ""
    return printable(f"{given.by or 'someone'} ran {given.command} {age(given.time)} ago{overriding}")


def _outcome_line(outcome: ReleaseOutcome) -> str:
    when = f" {age(outcome.time)} ago" if outcome.time else ""
    return one_line(": ".join(filter(None, (outcome.result + when, outcome.reason, outcome.cause))))


def _revision_lines(previous: Revision | None, this: Revision) -> Iterator[str]:
    notes = ["current"] * this.current + ["stable"] * this.stable
    notes += [counted(this.desired, "pod")] if this.desired else []
    notes += [f"formerly {', '.join(map(str, this.former_revisions))}"] if this.former_revisions else []
    notes += [f"created {age(this.created)} ago"]
    yield f"Revision {this.revision or '?'}  {this.replica_set}  ({'; '.join(notes)})"
    if this.outcome:
        yield f"  Outcome: {_outcome_line(this.outcome)}"
    yield from (f"  By: {command_line(each)}" for each in this.commands)
    if this.cause:
        yield printable(f"  Cause: {this.cause}")
    if previous is None:
        yield printable(f"  The oldest that is kept. Images: {', '.join(this.images)}")
    elif this.changes or this.config_changes:
        since = revision_name(previous.revision, previous.replica_set)
        yield from _section(f"Changed since {since}", this.changes)
        yield from (f"    {line}" for line in config_lines(this.config_changes, "--from or -o json"))
    else:
        yield "  No declared field is known to differ from the previous revision."
    if this.admission:
        yield from _section("By admission", this.admission)
    if not this.admission_is_complete:
        yield "  Admission or an edit also changed declared values, which are not kept."


def _section(heading: str, changes: Sequence[FieldChange]) -> Iterator[str]:
    yield f"  {heading}:"
    yield from (f"    {change_line(change)}" for change in changes[:_MAX_CHANGES])
    if len(changes) > _MAX_CHANGES:
        yield f"    and {len(changes) - _MAX_CHANGES} more, which --from or -o json shows"
