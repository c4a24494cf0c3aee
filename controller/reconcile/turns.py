"""When the release of a Deployment that tracks configuration may begin."""

from collections.abc import Iterable
from typing import NamedTuple

from controller.model.deployment import Key

# An image and its configuration arrive in two requests, and should make one release.
SETTLE = 2.0
_LONGEST_SETTLE = 10.0  # Something that keeps changing holds up a release for no longer.
# Between the releases that one object's change starts. Other objects have lines of their own.
SPACING = 0.25


class _Turn(NamedTuple):
    template: str
    first_asked: float
    at: float


class Turns:
    def __init__(self) -> None:
        self._turns: dict[Key, _Turn] = {}
        self._line_ends: dict[tuple[str, str], float] = {}  # by namespace and object

    def wait(self, key: Key, template: str, objects: Iterable[str], now: float) -> float:
        """Seconds until this effective template's turn. `objects` are those whose change has caused it."""
        turn = self._turns.get(key)
        if turn is None or (turn.template != template and now > turn.at + SETTLE):
            turn = _Turn(template, now, self._join_lines(key, objects, now))
        elif turn.template != template:
            settled = min(now + SETTLE, turn.first_asked + _LONGEST_SETTLE)
            turn = _Turn(template, turn.first_asked, max(settled, turn.at) if objects else settled)
        self._turns[key] = turn
        return max(0.0, turn.at - now)

    def forget(self, key: Key) -> None:
        self._turns.pop(key, None)

    def _join_lines(self, key: Key, objects: Iterable[str], now: float) -> float:
        self._line_ends = {line: end for line, end in self._line_ends.items() if end > now}
        lines = [(key.namespace, name) for name in objects]
        at = max(
            [now + SETTLE, *(self._line_ends[line] + SPACING for line in lines if line in self._line_ends)]
        )
        self._line_ends |= dict.fromkeys(lines, at)
        return at
