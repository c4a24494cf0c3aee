"""Writing to a terminal or a pipe. Text that came from a user or a cluster stays text."""

import json
import math
import re
import sys
import time
import unicodedata
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from controller.model.text import duration

if TYPE_CHECKING:
    from rich.console import Console

# Controls, invisible formatting (such as a change of direction), surrogates and line separators.
_UNPRINTABLE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_NEVER_WRAP = 10_000


def printable(text: str) -> str:
    """The text, with whatever a terminal would obey spelled out, as in `\\x1b` or `\\n`."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in _UNPRINTABLE else c for c in text)


def one_line(text: str) -> str:
    """A message of several lines as one printable line."""
    return printable(" ".join(line.strip() for line in text.strip().split("\n")))


def console(*, stderr: bool = False) -> "Console":
    """A rich console: colour only on a terminal and without NO_COLOR, no wrapping in a pipe.

    Markup is off, so `[red]` in a name prints as it is. Style with `rich.text.Text`, and pass
    foreign text through `printable`.
    """
    from rich.console import Console

    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr, markup=False, emoji=False, highlight=False, width=_NEVER_WRAP if piped else None
    )


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row, in columns as kubectl prints them."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def age(created: datetime | None) -> str:
    return duration(time.time() - created.timestamp() if created else 0, units=1)


def to_json(value: object) -> Any:
    """The `default` for `json.dumps`. A result gives its fields in camelCase, but no keyword-only one."""
    if isinstance(value, datetime):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(math.ceil(value.timestamp())))
    assert is_dataclass(value)
    names = (field.name for field in fields(value) if not field.kw_only)
    return {re.sub("_(.?)", lambda match: match[1].upper(), name): getattr(value, name) for name in names}


def print_json(value: object) -> None:
    # ASCII only, so that no control character reaches the terminal.
    click.echo(json.dumps(value, indent=2, default=to_json))


def warn(*messages: str) -> None:
    for message in messages:
        click.echo(f"warning: {one_line(message)}", err=True)
