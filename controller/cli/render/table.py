"""The table of rollouts in a watch: fitted to a terminal, or a row at a time for a pipe."""

from collections.abc import Sequence
from dataclasses import replace

from rich.text import Text

from controller.cli.render.list import rollout_rows
from controller.cli.render.status import state_colour
from controller.cli.render.terminal import aligned, printable
from controller.views.results import RolloutSummary, State

_LEAST_NEEDED = ("AGE", "REVISION", "AVAILABLE")


def fitted_table(rollouts: Sequence[RolloutSummary], width: int, height: int, *, namespaces: bool) -> Text:
    """Short of rows, those in trouble come first. Short of width, other columns make room for the cause."""
    hidden: Sequence[RolloutSummary] = ()
    if len(rollouts) >= height:
        ranked, room = sorted(rollouts, key=_urgency), max(1, height - 2)
        rollouts, hidden = ranked[:room], ranked[room:]
    rows = rollout_rows(rollouts, namespaces=namespaces)
    for heading in _LEAST_NEEDED:
        if max(map(len, aligned(rows))) > width:
            column = rows[0].index(heading)
            rows = [row[:column] + row[column + 1 :] for row in rows]
    header, *lines = map(Text, aligned(rows))
    start = header.plain.index("STATE")
    for line, rollout in zip(lines, rollouts, strict=True):
        line.stylize(state_colour(rollout), start, start + len(rollout.state_name))
    if hidden:
        states = [each.state_name for each in hidden]
        tally = ", ".join(f"{states.count(state)} {state}" for state in dict.fromkeys(states))
        lines.append(Text(f"and {tally}", "dim"))
    return Text("\n", no_wrap=True, overflow="crop").join([header, *lines])


def _urgency(rollout: RolloutSummary) -> tuple[bool, bool, bool]:
    return (
        not (rollout.state is State.FAILED or rollout.degraded),
        not rollout.causes,
        rollout.state is State.COMPLETE,
    )


class RowPrinter:
    """Gives the header once, and then each row that has changed. Columns only ever widen."""

    def __init__(self, *, namespaces: bool) -> None:
        self._namespaces = namespaces
        self._widths: list[int] = []
        self._printed: dict[tuple[str, str], tuple[str, ...]] = {}

    def lines(self, rollouts: Sequence[tuple[RolloutSummary, str | None]]) -> list[str]:
        """Each rollout comes with the reason why it has left the list, if it has."""
        header, rows = rollout_rows((), namespaces=self._namespaces)[0], []
        state = header.index("STATE")
        for rollout, gone in rollouts:
            # Compare without the clocks, or every second would be a change.
            timeless = replace(
                rollout, created=None, step=rollout.step and replace(rollout.step, ends_at=None)
            )
            _, row, steady = rollout_rows([rollout, timeless], namespaces=self._namespaces)
            key = rollout.namespace, rollout.title
            if gone:
                self._printed.pop(key, None)
                rows.append((*row[:state], gone, *row[state + 1 :]))
            elif self._printed.get(key) != steady:
                self._printed[key] = steady
                rows.append(row)
        if rows and not self._widths:
            rows.insert(0, header)
            self._widths = [len(State.PROGRESSING) if heading == "STATE" else 0 for heading in header]
        cells = [[printable(cell) for cell in row] for row in rows]
        for row_cells in cells:
            self._widths = list(map(max, self._widths, map(len, row_cells)))
        return ["   ".join(map(str.ljust, each, self._widths)).rstrip() for each in cells]
