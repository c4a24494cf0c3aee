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
`kubectl rollwright COMMAND`. See also the [exit codes](output.md#exit-codes).

A Deployment's `NAME` is `deploy/web` (apps/v1), `rwd/web` (the custom kind), or `web` if only one kind has
that name. kubectl's longer spellings work too, and so does `deploy web`, except in `pull` and `migrate`.
A kind that is not installed, or that you may not read, is passed over. A command with `[NAME]...` takes
[several names or `-l`](../guides/change.md#act-on-a-whole-application).

For completion in bash, run `eval "$(_ROLLWRIGHT_COMPLETE=bash_source rollwright)"`; in zsh, the same with
`zsh_source`; in fish, `_ROLLWRIGHT_COMPLETE=fish_source rollwright | source`. kubectl's own completion
finds `kubectl_complete-rollwright` on the `PATH`.
"""


def page():
    root = click.Context(rollwright, info_name="rollwright")
    shared = _flags(click.Context(click.command("any")(connection_options(lambda connection: None))))
    index, sections = [], []
    for name, summary, context in _commands(root):
        usage = " ".join([context.command_path, *context.command.collect_usage_pieces(context)])
        first, *rest = _paragraphs(context.command.help)
        sections += [f"## {name}", f"`{usage}`: {first}", *rest]
        flags = _flags(context)
        connects = set(shared) <= set(flags)
        if own := [flag for flag in flags if not (connects and flag in shared)]:
            sections.append(_table(("Flag", "Meaning"), own))
        index.append((f"[`{name}`](#{name.replace(' ', '-')})", summary, "yes" if connects else ""))
    parts = [
        _INTRODUCTION.rstrip(),
        _table(("Command", "What it does", "Takes the connection flags"), index),
        _table(("Connection flag", "Meaning"), shared),
        *sections,
    ]
    return "\n\n".join(parts) + "\n"


def _commands(root):
    for name, (_, summary) in COMMANDS.items():
        context = click.Context(rollwright.get_command(root, name), parent=root, info_name=name)
        if not isinstance(context.command, click.Group):
            yield name, summary, context
            continue
        for word, command in context.command.commands.items():
            inner = click.Context(command, parent=context, info_name=word)
            yield f"{name} {word}", command.get_short_help_str(100), inner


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
    rule = ["---"] * len(header)
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in (header, rule, *rows))
    return "\n".join(f"| {line} |" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
