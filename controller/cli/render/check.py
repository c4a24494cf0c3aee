"""What `check` has found, as text. A query is never broken over lines, so that it can be copied."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from controller.cli.render.terminal import one_line
from controller.model.text import counted
from controller.operations.check.results import CheckResult, GateCheck, QueryCheck, RevisionCheck

_LABEL_WIDTH = 11


def check_text(result: CheckResult, screen: Console) -> Text:
    if not result.gates:
        return Text(one_line(result.message))
    policy = f"RolloutPolicy {one_line(result.policy)}" if result.policy else "its own policy"
    lines = [Text.assemble((result.title, "bold"), (f" in {result.namespace}, by {policy}", "dim"))]
    for gate in result.gates:
        lines += [Text(), _heading(gate)]
        lines += (line for revision in gate.revisions for line in _revision_lines(revision))
        lines += _remarks(gate, screen)
    return Text("\n").join(lines)


def _heading(gate: GateCheck) -> Text:
    verdict = (f"OK, with {counted(len(gate.warnings), 'warning')}", "bold yellow")
    if not gate.ok:
        verdict = ("Cannot work", "bold red")
    elif not gate.warnings:
        verdict = ("OK", "bold green")
    return Text.assemble(
        (gate.name, "bold"), (f"  {gate.kind}  ", "dim"), verdict, "; dry run" * gate.dry_run
    )


def _revision_lines(revision: RevisionCheck) -> Iterator[Text]:
    subject = (
        f"Revision {revision.revision or '?'} ({revision.role}, {counted(revision.ready_pods, 'ready pod')})"
    )
    yield Text.assemble(f"  {subject}: ", (revision.message, "bold"))
    width = max((len(_answer(each)) for each in revision.queries), default=0)
    for each in revision.queries:
        yield Text.assemble(
            (f"    {each.field:7}", "dim"), f"{_answer(each):{width}}  ", (one_line(each.query), "cyan")
        )


def _answer(query: QueryCheck) -> str:
    if query.series is None:
        return "-"
    return f"{query.series} series" + (f" of {counted(query.pods, 'pod')}" if query.pods else "")


def _remarks(gate: GateCheck, screen: Console) -> Iterator[Text]:
    kinds = (
        ("Problem", "bold red", gate.problems),
        ("Warning", "yellow", gate.warnings),
        ("Note", "dim", gate.notes),
    )
    for label, style, remarks in kinds:
        for remark in remarks:
            wrapped = Text(one_line(remark)).wrap(screen, max(20, screen.width - _LABEL_WIDTH))
            for number, line in enumerate(wrapped):
                line.rstrip()
                yield Text.assemble((f"  {'' if number else label}".ljust(_LABEL_WIDTH), style), line)
