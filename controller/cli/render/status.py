"""How a rollout looks: a headline, a bar, the steps, the gates, the causes, and the tree."""

import time
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console
from rich.text import Text

from controller.cli.render.changes import change_line
from controller.cli.render.gates import GatePicture
from controller.cli.render.history import command_line
from controller.cli.render.terminal import one_line, printable
from controller.cli.render.traffic import traffic_line
from controller.cli.render.tree import RevisionTree
from controller.model.text import counted, duration, listed
from controller.views.config_changes import in_brief
from controller.views.results import RolloutStatus, RolloutSummary, StepStatus

_COLOURS = {"progressing": "cyan", "complete": "green", "failed": "red", "degraded": "red", "deleting": "red"}
# Each glyph, and its replacement in a pipe or a terminal without Unicode.
_PLAIN = {"█": "#", "▒": "+", "▓": "=", "░": ".", "✓": "x", "▸": ">", "·": "-", "●": "*", "○": "o", "✗": "!"}
_PLAIN |= {"├": "|", "└": "`", "│": "|", "─": "-"}
_PLAIN |= {"▁": "_", "▂": ".", "▃": ":", "▄": "-", "▅": "=", "▆": "+", "▇": "*"}
_LABEL_WIDTH = 8
_MAX_CHANGES = 3
_MAX_STEPS = 5
_LONGEST_CAUSE = 600


def state_colour(rollout: RolloutSummary) -> str:
    return _COLOURS.get(rollout.state_name, "yellow")


class StatusScreen:
    def __init__(self, status: RolloutStatus, screen: Console) -> None:
        self._status = status
        self._screen = screen
        fancy = screen.is_terminal and not screen.options.ascii_only
        self._glyphs = str.maketrans({} if fancy else _PLAIN)

    def draw(self, height: int | None = None) -> Text:
        """Given a height, it leaves out as many pods as it must."""
        lines = [*self._headline().wrap(self._screen, self._screen.width), Text()]
        lines += self._section("Status", [Text(one_line(self._message()))])
        lines += self._section("Why", self._why())
        lines += self._section("By", (Text(command_line(each)) for each in self._status.commands))
        lines += self._section("Change", self._changes())
        if self._status.replica_sets or not self._status.move:
            lines += self._section("Pods", [self._bar()])
        if self._status.traffic:
            lines += self._section("Traffic", [Text(one_line(traffic_line(self._status.traffic)))])
        if self._status.policy:
            lines += self._section("Policy", [Text(f"RolloutPolicy {one_line(self._status.policy)}")])
        lines += self._section("Steps", self._steps())
        for gate in self._status.gates:
            picture = GatePicture(gate, self._status, self._glyphs)
            lines += self._section("Gates" if gate is self._status.gates[0] else "", [picture.heading()])
            lines += self._section("", picture.details(), _LABEL_WIDTH + 2)
        room = None if height is None else height - len(lines) - 1
        if tree := RevisionTree(self._status, self._glyphs, self._screen.width).lines(room):
            lines += [Text(), *tree]
        return Text("\n").join(lines)

    def _section(self, label: str, texts: Iterable[Text], indent: int = _LABEL_WIDTH) -> Iterator[Text]:
        for text in texts:
            for line in text.wrap(self._screen, max(20, self._screen.width - indent)):
                line.rstrip()
                yield Text.assemble((label.ljust(indent), "dim"), line)
                label = ""

    def _headline(self) -> Text:
        status = self._status
        revision = f", revision {status.revision}" if status.revision else ""
        return Text.assemble(
            (status.title, "bold"),
            (f" in {status.namespace}{revision}  ", "dim"),
            (status.state_name.capitalize(), f"bold {state_colour(status)}"),
        )

    def _message(self) -> str:
        status, step, text = self._status, self._status.step, self._status.message
        if status.move:
            return text[0].upper() + text[1:]
        awaited = [gate.name for gate in status.gates if gate.awaited]
        # Leave out the end time, and the gates' troubles. They have lines of their own.
        if step and (status.awaits in ("time", "gates") or (status.awaits == "promotion" and awaited)):
            text = self._position(step)
            text += "" if status.awaits == "time" else self._wait_for(awaited)
        elif status.ways_on:
            text += f"; {status.ways_on}"
        elif status.deadline:
            text += f"; deadline in {duration(status.deadline.timestamp() - time.time())}"
        return text[0].upper() + text[1:]

    def _position(self, step: StepStatus) -> str:
        pods = counted(step.new_pods, "new pod")
        if self._status.blue_green:
            return f"in preview, with {pods}" if step.number == 1 else "switched, and the old pods are kept"
        share = "" if step.weight is None else f"{step.weight}% of the requests on "
        return f"at step {step.number} of {step.of}, with {share}{pods}"

    def _wait_for(self, awaited: Sequence[str]) -> str:
        gates = listed("gate", awaited)
        if self._status.awaits == "promotion":
            return f", until `rollwright promote`, which would now override the undecided {gates}"
        ways = "`rollwright promote` goes on regardless, and `rollwright abort` goes back"
        return f"; the hold is over, and it waits for {gates}. {ways}"

    def _why(self) -> Iterator[Text]:
        for cause in self._status.causes:
            message = one_line(cause.message)
            cut = self._screen.is_terminal and len(message) > _LONGEST_CAUSE
            message = f"{message[:_LONGEST_CAUSE]}..." if cut else message
            yield Text.assemble((one_line(cause.reason), "bold red"), f": {message}")

    def _changes(self) -> Iterator[Text]:
        changes = [printable(f"~ {in_brief(each)}") for each in self._status.config_changes]
        changes += map(change_line, self._status.changes)
        yield from map(Text, changes[:_MAX_CHANGES])
        if len(changes) > _MAX_CHANGES:
            yield Text(f"and {len(changes) - _MAX_CHANGES} more; see `rollwright history`", "dim")

    def _bar(self) -> Text:
        replicas = self._status.replicas
        desired, updated = replicas.desired, replicas.updated_available
        starting = sum(rs.desired - rs.available for rs in self._status.replica_sets if rs.current)
        old = replicas.available - updated
        parts = [
            (updated, "█", "green", f"{updated}/{desired} updated"),
            (starting, "▒", "red" if self._status.causes else "yellow", f"{starting} unavailable"),
            (old, "▓", "blue", f"{old} old"),
        ]
        width = max(10, min(60 if self._screen.is_terminal else 30, self._screen.width - 50))
        whole = max(desired, sum(count for count, *_ in parts), 1)
        bar, drawn = Text(), 0
        for count, glyph, colour, _ in parts:
            drawn += count
            cells = max(bool(count), round(width * drawn / whole) - len(bar))
            bar.append(glyph.translate(self._glyphs) * cells, colour)
        bar.append("░".translate(self._glyphs) * (width - len(bar)), "dim")
        legend = [Text(words, colour) for count, glyph, colour, words in parts if count or glyph == "█"]
        return Text.assemble(bar, "  ", Text(", ").join(legend))

    def _steps(self) -> Iterator[Text]:
        if (step := self._status.step) is None:
            return
        first = max(1, min(step.number - 1, step.of - _MAX_STEPS + 1))
        for number, (new_pods, hold, weight) in list(enumerate(step.all_steps, 1))[first - 1 :][:_MAX_STEPS]:
            new = str(new_pods).rjust(len(str(self._status.replicas.desired)))
            until = f"for {hold}" if hold else "until promoted"
            here = number == step.number
            mark, style = ("▸", "bold") if here else ("✓", "dim") if number < step.number else ("·", "")
            share = "" if weight is None else f"{weight:3}% of requests, "
            words = f"{number}/{step.of}  {share}{new} new, {until}"
            if self._status.blue_green:
                words = (
                    f"preview  {new_pods} new, {until}" if number == 1 else f"switch   old pods kept {until}"
                )
            line = Text(f"{mark.translate(self._glyphs)} {words}", style)
            yield Text.assemble(line, (_clock(step, self._status.awaits) if here else "", "bold yellow"))


def _clock(step: StepStatus, awaits: str | None) -> str:
    if awaits == "gates":
        return "  waiting for gates"
    if step.ends_at:
        return f"  {duration(step.ends_at.timestamp() - time.time() + 0.999)} left"
    if step.held_since:
        return f"  held for {duration(time.time() - step.held_since.timestamp())}"
    return "  not reached"
