"""Changes of configuration as lines of text."""

from collections.abc import Iterable, Iterator

from controller.cli.render.terminal import printable
from controller.model.text import counted
from controller.views.results import ConfigChange, KeyChange

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}
_MAX_KEYS, _MAX_LINES, _LONGEST_LINE = 12, 10, 160


def config_lines(changes: Iterable[ConfigChange], rest_in: str | None = None) -> Iterator[str]:
    """`rest_in` names the flags that show everything. Without it, nothing is cut."""
    for change in changes:
        if not change.keys:
            yield f"~ {change.object}: its keys were not recorded"
            continue
        shown = change.keys[:_MAX_KEYS] if rest_in else change.keys
        for key in shown:
            yield printable(f"{_SIGNS[key.change]} {change.object}, key {key.key}")
            yield from (f"    {line}" for line in _lines(key, rest_in))
        if more := len(change.keys) - len(shown):
            yield f"and {counted(more, 'more key')} of {change.object}, which {rest_in} shows"


def _lines(key: KeyChange, rest_in: str | None) -> Iterator[str]:
    lines = key.lines or ()
    for line in map(printable, lines[:_MAX_LINES] if rest_in else lines):
        yield f"{line[:_LONGEST_LINE]}..." if rest_in and len(line) > _LONGEST_LINE else line
    if rest_in and len(lines) > _MAX_LINES:
        yield f"and {counted(len(lines) - _MAX_LINES, 'more line')}, which {rest_in} shows"
