"""Writes docs/reference/commands.md from the commands' own help: `make reference`."""

import inspect
from pathlib import Path

import click

from controller.cli.main import COMMANDS, rollwright
from controller.cli.options import connection_options

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "commands.md"

_INTRODUCTION = """\
# Commands

`make reference` writes this page from each command's `--help`. Every command also runs as
`kubectl rollwright COMMAND`. A Deployment's `NAME` is `web`, `deploy/web` (apps/v1) or `rwd/web` (the custom
kind). The exit code is 0 when done, 1 when failed or refused, and 2 for bad usage or input.
"""


def page():
    root = click.Context(rollwright, info_name="rollwright")
    shared = _flags(click.Context(click.command("any")(connection_options(lambda connection: None))))
    index = [(f"[`{name}`](#{name})", summary) for name, (_, summary) in COMMANDS.items()]
    parts = [_INTRODUCTION.rstrip(), _table(("Command", "What it does"), index)]
    parts += ["## Connection flags", _table(("Flag", "Meaning"), shared)]
    for name in COMMANDS:
        context = click.Context(rollwright.get_command(root, name), parent=root, info_name=name)
        usage = " ".join([context.command_path, *context.command.collect_usage_pieces(context)])
        parts += [f"## {name}", f"```\n{usage}\n```", *_paragraphs(context.command.help)]
        flags = _flags(context)
        connects = set(shared) <= set(flags)
        if own := [flag for flag in flags if not (connects and flag in shared)]:
            parts.append(_table(("Flag", "Meaning"), own))
        if connects:
            parts.append("It takes the [connection flags](#connection-flags).")
    return "\n\n".join(parts) + "\n"


def _paragraphs(text):
    for paragraph in inspect.cleandoc(text).split("\n\n"):
        # click leaves a paragraph that begins with \b as it is written.
        verbatim = paragraph.startswith("\b\n")
        yield f"```\n{paragraph[2:]}\n```" if verbatim else _escaped(paragraph)


def _flags(context):
    options = (each for each in context.command.params if isinstance(each, click.Option))
    records = filter(None, (option.get_help_record(context) for option in options))
    return [(f"`{flag}`", _escaped(" ".join(meaning.split()))) for flag, meaning in records]


def _escaped(text):
    """Outside code spans, Markdown would swallow a `<placeholder>`."""
    spans = text.split("`")
    return "`".join(span if index % 2 else span.replace("<", "\\<") for index, span in enumerate(spans))


def _table(header, rows):
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in (header, ("---", "---"), *rows))
    return "\n".join(f"| {line} |" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
