"""What `pull` and `push` share: their folder argument, and how they show edits and conflicts."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from controller.cli.render.terminal import printable
from controller.files.merging import Edit

folder_argument = click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))


def show_value(value: Any) -> str:
    return "(absent)" if value is None else json.dumps(value, ensure_ascii=False)


def show_conflicts(path: Path, conflicts: Sequence[Edit]) -> None:
    for edit in conflicts:
        lines = (
            f"conflict in {path}: {edit.field}",
            f"  base:    {show_value(edit.values.base)}",
            f"  yours:   {show_value(edit.values.edited)}",
            f"  server:  {show_value(edit.values.live)}",
        )
        click.echo("\n".join(map(printable, lines)), err=True)


def count_fields(edits: Sequence[Edit]) -> str:
    return "1 field" if len(edits) == 1 else f"{len(edits)} fields"
