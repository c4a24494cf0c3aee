"""How a rollout looks: a headline, a bar, the steps, the causes, and the tree."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from controller.cli.render.changes import change_line
from controller.cli.render.terminal import one_line
from controller.cli.render.tree import Tree
from controller.plan.policy.partition import pods_kept
from controller.views.declared import origin_of
from controller.views.pods import Cause
from controller.views.rollout import Standing, State
from controller.views.summary import sentence
from controller.views.text import duration
from hashing import differences

_COLOURS = {
    State.PENDING: "yellow",
    State.PROGRESSING: "cyan",
    State.HOLDING: "yellow",
    State.PAUSED: "yellow",
    State.COMPLETE: "green",
    State.FAILED: "red",
    State.DELETING: "red",
}
# Each glyph, and what stands for it in a pipe or a terminal without Unicode.
_PLAIN = {"█": "#", "▒": "+", "▓": "=", "░": ".", "✓": "x", "▸": ">", "·": "-", "●": "*", "○": "o", "✗": "!"}
_PLAIN |= {"├": "|", "└": "`", "│": "|", "─": "-"}
_LABEL_WIDTH = 8
_MOST_CHANGES = 3
_MOST_STEPS = 5
_LONGEST_CAUSE = 600


class Picture:
    def __init__(self, standing: Standing, causes: Sequence[Cause], screen: Console) -> None:
        self._standing = standing
        self._causes = causes
        self._screen = screen
        fancy = screen.is_terminal and not screen.options.ascii_only
        self._glyphs = str.maketrans({} if fancy else _PLAIN)

    def draw(self, height: int | None = None) -> Text:
        """Given a height, it leaves out as many pods as it must."""
        lines = [*self._headline().wrap(self._screen, self._screen.width), Text()]
        for label, texts in (
            ("Status", [Text(one_line(self._status()))]),
            ("Why", list(self._why())),
            ("Change", list(self._changes())),
            ("Pods", [self._bar()]),
            ("Steps", list(self._steps())),
        ):
            lines += self._section(label, texts)
        room = None if height is None else height - len(lines) - 1
        if tree := Tree(self._standing, self._glyphs, self._screen.width).lines(room):
            lines += [Text(), *tree]
        return Text("\n").join(lines)

    def _section(self, label: str, texts: list[Text]) -> Iterator[Text]:
        for text in texts:
            for line in text.wrap(self._screen, max(20, self._screen.width - _LABEL_WIDTH)):
                line.rstrip()
                yield Text.assemble((label.ljust(_LABEL_WIDTH), "dim"), line)
                label = ""

    def _headline(self) -> Text:
        standing = self._standing
        revision = f", revision {standing.revision}" if standing.revision else ""
        return Text.assemble(
            (standing.title, "bold"),
            (f" in {standing.deployment.metadata.namespace}{revision}  ", "dim"),
            (standing.state.capitalize(), f"bold {_COLOURS[standing.state]}"),
        )

    def _status(self) -> str:
        standing = self._standing
        text = sentence(standing)
        if standing.awaits == "time" and standing.context.split:
            # The step's own line has the clock.
            text = text.rpartition(" until ")[0]
        elif standing.state is State.FAILED:
            text += "; change the template, or run `rollwright retry`"
        elif standing.deadline_at is not None:
            text += f"; deadline in {duration(standing.deadline_at - standing.now)}"
        return text[0].upper() + text[1:]

    def _why(self) -> Iterator[Text]:
        for cause in self._causes:
            message = one_line(cause.message)
            cut = self._screen.is_terminal and len(message) > _LONGEST_CAUSE
            message = f"{message[:_LONGEST_CAUSE]}..." if cut else message
            yield Text.assemble((one_line(cause.reason), "bold red"), f": {message}")

    def _changes(self) -> Iterator[Text]:
        context, deployment = self._standing.context, self._standing.deployment
        serving = [rs for rs in context.old if rs.size]
        before = context.split.stable if context.split else max(serving, key=lambda rs: rs.size, default=None)
        if before is None:
            return
        changes = differences(origin_of(deployment, before).declared, deployment.template.decode())
        yield from (Text(change_line(change)) for change in changes[:_MOST_CHANGES])
        if len(changes) > _MOST_CHANGES:
            yield Text(f"and {len(changes) - _MOST_CHANGES} more; see `rollwright history`", "dim")

    def _bar(self) -> Text:
        standing = self._standing
        current, desired = standing.context.current, standing.deployment.replicas
        starting = current.size - current.available if current else 0
        old = standing.available - standing.updated
        parts = [
            (standing.updated, "█", "green", f"{standing.updated}/{desired} updated"),
            (starting, "▒", "red" if self._causes else "yellow", f"{starting} unavailable"),
            (old, "▓", "blue", f"{old} old"),
        ]
        width = max(10, min(60 if self._screen.is_terminal else 30, self._screen.width - 50))
        whole = max(desired, sum(count for count, *_ in parts), 1)
        bar, counted = Text(), 0
        for count, glyph, colour, _ in parts:
            counted += count
            cells = max(bool(count), round(width * counted / whole) - len(bar))
            bar.append(glyph.translate(self._glyphs) * cells, colour)
        bar.append("░".translate(self._glyphs) * (width - len(bar)), "dim")
        legend = [Text(words, colour) for count, glyph, colour, words in parts if count or glyph == "█"]
        return Text.assemble(bar, "  ", Text(", ").join(legend))

    def _steps(self) -> Iterator[Text]:
        standing = self._standing
        steps, replicas = standing.deployment.policy.steps, standing.deployment.replicas
        if (present := standing.step_number) is None:
            return
        first = max(1, min(present - 1, len(steps) - _MOST_STEPS + 1))
        shown = list(enumerate(steps, 1))[first - 1 :][:_MOST_STEPS]
        for number, step in shown:
            new = str(replicas - pods_kept(step.partition, replicas)).rjust(len(str(replicas)))
            hold = f"for {step.hold}" if step.hold else "until promoted"
            mark, style = (
                ("✓", "dim") if number < present else ("·", "") if number > present else ("▸", "bold")
            )
            line = Text(f"{mark.translate(self._glyphs)} {number}/{len(steps)}  {new} new, {hold}", style)
            yield Text.assemble(line, (self._clock() if number == present else "", "bold yellow"))

    def _clock(self) -> str:
        context, now = self._standing.context, self._standing.now
        if context.hold_ends_at is not None:
            return f"  {duration(context.hold_ends_at - now + 0.999)} left"
        if context.record.held_since is not None:
            return f"  held for {duration(now - context.record.held_since)}"
        return "  not reached"
