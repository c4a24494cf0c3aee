"""The `rollwright` command: finds the subcommand, and turns its errors into an exit code."""

import importlib
import os
import signal
import sys
from collections.abc import Iterator
from typing import NoReturn

import click

from controller.cli.render.terminal import one_line
from controller.errors import Failure

# Name -> (module in commands/[:attribute], line for --help). The attribute defaults to `command`. To keep
# --help fast, a module is imported only when its command is named, and imports its operation only to run.
COMMANDS: dict[str, tuple[str, str]] = {
    "run": ("run", "Run the controller."),
    "demo": ("sandbox:demo", "Watch rollouts on a throwaway local cluster."),
    "sandbox": ("sandbox:sandbox", "Run a local cluster, with no Docker."),
    "install": ("install:install_command", "Install or upgrade rollwright on a cluster."),
    "uninstall": ("install:uninstall_command", "Remove rollwright from a cluster."),
    "convert": ("convert", "Change the Deployments in a file to the other kind."),
    "migrate": ("migrate", "Move live Deployments to the other kind, with no restart."),
    "list": ("list", "List Deployments, and where their rollouts stand."),
    "status": ("status", "Show or follow a rollout, and why it is stuck."),
    "history": ("history", "Show what each revision changed."),
    "diff": ("diff", "Show what applying a file would do to the pods."),
    "check": ("check", "Try a Deployment's gates, before a release depends on them."),
    "hash": ("hash", "Print the ReplicaSet name for each Deployment in a file."),
    "set": ("set", "Change the images of containers, with `set image`."),
    "undo": ("update:undo", "Return to an earlier revision."),
    "restart": ("update:restart", "Replace every pod."),
    "pause": ("update:pause", "Hold a rollout where it is."),
    "resume": ("update:resume", "Let a paused rollout go on."),
    "promote": ("update:promote", "End a canary's present step, or all of them."),
    "abort": ("update:abort", "Return every pod to the stable revision."),
    "retry": ("update:retry", "Start an aborted or failed rollout again."),
    "pull": ("edits:pull_command", "Write a Deployment to a file, to edit it."),
    "push": ("edits:push_command", "Send a pulled file's edits, without losing anyone's change."),
}

# What kubectl and Helm call the same things.
_SYNONYMS = {"get": "list", "describe": "status", "rollback": "undo"}

INTERRUPTED = 128 + signal.SIGINT
BROKEN_PIPE = 141  # What a shell reports for a process that SIGPIPE ended.


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name, _, attribute = COMMANDS[cmd_name][0].partition(":")
        module = importlib.import_module(f"controller.cli.commands.{name}")
        command: click.Command = getattr(module, attribute or "command")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in COMMANDS and not name.startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            meant = [_SYNONYMS[name]] if name in _SYNONYMS else get_close_matches(name, COMMANDS, n=1)
            if name == "rollout":
                meant = [word for word in args[1:2] if word in COMMANDS]
            hint = "".join(f" Did you mean {near!r}?" for near in meant)
            ctx.fail(f"No such command {name!r}.{hint}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> NoReturn:
        # Caught here, before click's own handlers, which give Ctrl-C and a closed pipe the code 1.
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except (Failure, KeyboardInterrupt, BrokenPipeError, BaseExceptionGroup) as error:
            ctx.exit(_report(error))
        ctx.exit()


@click.group(
    cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="rollwright", message="rollwright %(version)s")
def rollwright() -> None:
    """A Kubernetes Deployment controller that never restarts a pod without cause."""


def main() -> None:
    rollwright(prog_name="kubectl rollwright" if "kubectl-rollwright" in sys.argv[0] else "rollwright")


def _report(error: BaseException) -> int:
    """Print each cause once, and give the exit code. A bug keeps its traceback."""
    causes = list(_leaves(error))
    failures = [cause for cause in causes if isinstance(cause, Failure)]
    for message in dict.fromkeys(one_line(str(failure)) for failure in failures):
        click.echo(f"error: {message}", err=True)
    if not all(isinstance(cause, Failure | KeyboardInterrupt | BrokenPipeError) for cause in causes):
        raise error
    if any(isinstance(cause, BrokenPipeError) for cause in causes):
        # Python flushes stdout once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if any(isinstance(cause, KeyboardInterrupt) for cause in causes):
        return INTERRUPTED
    return max((failure.exit_code for failure in failures), default=BROKEN_PIPE)


def _leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _leaves(inner)
    else:
        yield error
