"""Writing to a terminal or a pipe. Text that came from a user or a cluster stays text."""

import json
import sys
import unicodedata
from typing import TYPE_CHECKING

import click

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


def print_json(value: object) -> None:
    # ASCII only, so that no control character reaches the terminal.
    click.echo(json.dumps(value, indent=2))


def warn(message: str) -> None:
    click.echo(f"warning: {one_line(message)}", err=True)
