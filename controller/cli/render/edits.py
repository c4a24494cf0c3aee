"""What `pull` and `push` print: edited fields, and conflicts."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import click

from controller.cli.render.terminal import printable, warn
from controller.files.merge import EditConflict
from controller.model.text import counted
from controller.operations.pull import PullResult
from controller.operations.push import PushResult


def show_pull(result: PullResult) -> None:
    warn(*result.warnings)
    edits = f", with local edits to {counted(result.unpushed, 'field')}" if result.unpushed else ""
    click.echo(printable(f"{result.path} {result.outcome}{edits}"))


def show_push(result: PushResult) -> None:
    warn(*result.warnings)
    reason = "the edits make no difference on the server" if result.edited else "no edits"
    outcome = "pushed" if result.changes else f"unchanged: {reason}"
    click.echo(printable(f"{result.deployment} {outcome}{' (dry run)' if result.dry_run else ''}"))
    for edit in result.changes:
        click.echo(printable(f"  {edit.field}: {_value(edit.values.base)} -> {_value(edit.values.live)}"))


@contextmanager
def showing_conflicts() -> Iterator[None]:
    """Prints the fields of each EditConflict that passes through."""
    try:
        yield
    except* EditConflict as group:
        for conflict in (each for each in group.exceptions if isinstance(each, EditConflict)):
            for edit in conflict.edits:
                lines = (
                    f"conflict in {conflict.path}: {edit.field}",
                    f"  base:    {_value(edit.values.base)}",
                    f"  yours:   {_value(edit.values.edited)}",
                    f"  server:  {_value(edit.values.live)}",
                )
                click.echo("\n".join(map(printable, lines)), err=True)
        raise


def _value(value: object) -> str:
    return "(absent)" if value is None else json.dumps(value, ensure_ascii=False)
