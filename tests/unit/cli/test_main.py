import os
import subprocess
import sys
from importlib.metadata import version
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from controller.cli import main
from controller.cli.options import connection_options
from controller.cli.render import terminal
from controller.errors import BadInput, Failure
from controller.kube.options import ConnectionOptions
from tests.support.cli import rollwright


@pytest.fixture
def run_as_command(monkeypatch):
    def run(function, *arguments):
        monkeypatch.setitem(
            sys.modules,
            "controller.cli.commands.trial",
            SimpleNamespace(command=click.command("trial")(function)),
        )
        monkeypatch.setitem(main.COMMANDS, "trial", ("trial", ""))
        return CliRunner().invoke(main.rollwright, ["trial", *arguments], catch_exceptions=False)

    return run


def raising(error):
    def fail():
        raise error

    return fail


@pytest.mark.parametrize(
    ("error", "code", "stderr"),
    [
        (Failure("refused"), 1, "error: refused\n"),
        (BadInput("two\n  lines \x1b[2J"), 2, "error: two lines \\x1b[2J\n"),
        (KeyboardInterrupt(), 130, ""),
        (
            ExceptionGroup("", [Failure("a"), ExceptionGroup("", [BadInput("b"), Failure("a")])]),
            2,
            "error: a\nerror: b\n",
        ),
    ],
)
def test_an_error_becomes_a_line_and_an_exit_code(run_as_command, error, code, stderr):
    result = run_as_command(raising(error))
    assert (result.exit_code, result.stdout, result.stderr) == (code, "", stderr)


def test_a_bug_is_not_hidden_behind_a_failure(run_as_command):
    with pytest.raises(ExceptionGroup):
        run_as_command(raising(ExceptionGroup("", [Failure("a"), KeyError("bug")])))


def test_connection_flags_arrive_as_one_value(run_as_command):
    seen = []
    run_as_command(connection_options(lambda connection: seen.append(connection)), "-n", "a", "--context=b")
    assert seen == [ConnectionOptions(None, "b", "a")]


def test_a_closed_pipe_ends_a_command_quietly():
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [sys.executable, "-m", "controller", "install", "--crds-only", "--dry-run"]
    result = subprocess.run(command, stdout=write_end, stderr=subprocess.PIPE, timeout=60)
    os.close(write_end)
    assert (result.returncode, result.stderr) == (141, b"")


def loaded_by_help(*commands):
    """The modules that are imported once each of these commands has printed its help."""
    helps = "".join(f"rollwright([{name!r}, '--help'], standalone_mode=False); " for name in commands)
    program = f"import sys; from controller.cli.main import rollwright; {helps}print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()[-1].split())


def test_no_command_loads_the_http_client_before_it_connects():
    loaded = loaded_by_help(*main.COMMANDS)
    assert "controller.cli.commands.run" in loaded
    assert not loaded & {"aiohttp", "kubernetes", "opentelemetry"}


def test_help_for_a_rollout_command_loads_no_operation():
    loaded = loaded_by_help("list", "status", "history", "diff", "undo", "promote", "set")
    assert "controller.cli.commands.update" in loaded
    assert not loaded & {"asyncio", "msgspec", "rich", "yaml"}


def test_help_lists_every_command_and_imports_none():
    command = [sys.executable, "-X", "importtime", "-m", "controller", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"aiohttp", "asyncio", "msgspec", "rich", "yaml"}
    assert all(f"\n  {name} " in result.stdout for name in main.COMMANDS)


def test_every_listed_command_exists():
    for name in main.COMMANDS:
        assert isinstance(main.rollwright.get_command(None, name), click.Command)


def test_the_version_is_the_distributions():
    assert rollwright("--version").stdout == f"rollwright {version('rollwright')}\n"


def test_a_misspelt_command_gets_a_suggestion():
    result = CliRunner().invoke(main.rollwright, ["covert"])
    assert result.exit_code == 2
    assert "Did you mean 'convert'?" in result.stderr


@pytest.mark.parametrize(("typed", "meant"), [("rollback web", "undo"), ("rollout status web", "status")])
def test_another_tools_word_gets_ours_as_a_suggestion(typed, meant):
    assert f"Did you mean {meant!r}?" in CliRunner().invoke(main.rollwright, typed).stderr


def test_control_characters_are_shown_as_text():
    assert terminal.printable("é\x1b]0;x\x07\r\x9b\u202e") == "é\\x1b]0;x\\x07\\r\\x9b\\u202e"


def test_a_pipe_gets_plain_unwrapped_text_with_markup_as_written(capsys, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    text = "[red]a[/b] :smile: " + "word " * 50 + "end"
    terminal.console().print(text, style="green")
    assert capsys.readouterr().out == text + "\n"
