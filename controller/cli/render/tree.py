"""The tree of revisions, their ReplicaSets and their pods, fitted to the screen."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from controller.cli.render.terminal import printable
from controller.model.replica_set import ReplicaSet
from controller.views.pods import PodView
from controller.views.rollout import Standing, images
from controller.views.text import age, counted

_Row = tuple[Text, Text, Text, Text]  # name, status, age, and what there is room for
_GAP = 2


class Tree:
    def __init__(self, standing: Standing, glyphs: dict[int, str], width: int) -> None:
        self._standing = standing
        self._glyphs = glyphs
        self._width = width

    def lines(self, room: int | None) -> list[Text]:
        standing, context = self._standing, self._standing.context
        pods = {rs: standing.pods_of(rs) for rs in standing.replica_sets}
        shown = {
            rs: each
            for rs, each in pods.items()
            if each or rs.size or rs in (context.current, context.stable)
        }
        idle = len(pods) - len(shown)
        if room is not None:
            room -= 2 * len(shown) + bool(idle)
        shares = _shares([len(each) for each in shown.values()], room)
        rows = {rs: list(self._rows(rs, shown[rs], most)) for rs, most in zip(shown, shares, strict=True)}
        widths = [
            max((row[n].cell_len for each in rows.values() for row in each), default=0) for n in range(3)
        ]
        # Names give way first: what tells them apart is at their end.
        widths[0] = max(16, min(widths[0], self._width - widths[1] - widths[2] - 2 * _GAP))
        lines = []
        for rs, each in rows.items():
            lines += [self._revision(rs), *(self._joined(row, widths) for row in each)]
        if idle:
            lines.append(
                Text(f"{counted(idle, 'earlier revision')} with no pods; see `rollwright history`", "dim")
            )
        return lines

    def _revision(self, rs: ReplicaSet) -> Text:
        context = self._standing.context
        role, colour = "old", "blue"
        if rs is context.current:
            is_canary = context.split and (context.split.kept or context.split.step)
            role, colour = (
                ("aborted", "red") if context.aborted else ("canary" if is_canary else "current", "green")
            )
        elif rs is context.stable:
            role = "stable"
        title = Text.assemble((f"Revision {rs.revision or '?'}", "bold"), "  ", (role, colour), "  ")
        return title + Text(_end_of(printable(", ".join(images(rs))), self._width - title.cell_len))

    def _rows(self, rs: ReplicaSet, pods: list[PodView], most: int) -> Iterator[_Row]:
        now = self._standing.now
        yield (
            Text.assemble(self._drawn("└─ ", "dim"), rs.name),
            Text(f"{rs.available}/{rs.size} available"),
            Text(age(rs.metadata.creation_timestamp, now), "dim"),
            Text(),
        )
        hidden: list[PodView] = []
        if len(pods) > most:
            by_interest = sorted(pods, key=lambda pod: (not pod.trouble, pod.finished, pod.ready))
            pods, hidden = by_interest[: most - 1], by_interest[most - 1 :]
        for pod in pods:
            glyph, colour = _look(pod)
            branch = self._drawn("   └─ " if pod is pods[-1] and not hidden else "   ├─ ", "dim")
            extras = [counted(pod.restarts, "restart")] if pod.restarts else []
            yield (
                Text.assemble(branch, pod.metadata.name),
                Text.assemble(self._drawn(glyph, colour), " ", (printable(pod.word), colour)),
                Text(age(pod.metadata.creation_timestamp, now), "dim"),
                Text("  ".join([*extras, printable(pod.spec.node_name or "")]).strip(), "dim"),
            )
        if hidden:
            words = Counter(printable(pod.word) for pod in hidden)
            tally = ", ".join(f"{count} {word}" for word, count in words.items())
            yield (
                Text.assemble(self._drawn("   └─ ", "dim"), (f"and {tally}" if pods else tally, "dim")),
                Text(),
                Text(),
                Text(),
            )

    def _joined(self, row: _Row, widths: list[int]) -> Text:
        name, *others = row
        if (excess := name.cell_len - widths[0]) > 0 and others[0]:
            branch = name.plain.index(" ", 3 if name.plain[0] == " " else 0) + 1
            name = name[:branch] + Text("...") + name[branch + excess + 3 :]
        line = Text()
        for cell, width in zip((name, *others), (*widths, 0), strict=True):
            line += cell + Text(" " * (width - cell.cell_len + _GAP))
        line.rstrip()
        line.truncate(self._width, overflow="crop")
        return line

    def _drawn(self, glyphs: str, style: str) -> tuple[str, str]:
        return glyphs.translate(self._glyphs), style


def _shares(wanted: list[int], room: int | None) -> list[int]:
    """Lines for each ReplicaSet's pods: one at least, and the rest dealt out in turn."""
    if room is None:
        return wanted
    shares = [min(1, count) for count in wanted]
    while sum(shares) < min(room, sum(wanted)):
        shares[min(range(len(shares)), key=lambda n: (shares[n] == wanted[n], shares[n]))] += 1
    return shares


def _look(pod: PodView) -> tuple[str, str]:
    if pod.ready:
        return "●", "green"
    if pod.trouble:
        return "✗", "red"
    return ("·", "dim") if pod.metadata.deleting or pod.finished else ("○", "yellow")


def _end_of(text: str, width: int) -> str:
    """An image's tag says more than its registry."""
    return text if len(text) <= width else f"...{text[-max(1, width - 3) :]}"
