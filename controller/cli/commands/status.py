"""`rollwright status`: what a rollout is doing, and why."""

import math
import re
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

import click

from controller.cli.options import (
    ForOne,
    connection_options,
    json_option,
    system_namespace_option,
    targets_argument,
    with_client,
)
from controller.cli.render.terminal import console, print_json, warn
from controller.errors import Failure
from controller.kube.options import ConnectionOptions
from controller.model.duration import parse_duration

if TYPE_CHECKING:
    from controller.kube.client import ApiClient
    from controller.views.results import RolloutStatus
    from controller.views.targets import Targets
    from controller.views.wait import Until


def _seconds(_context: click.Context, _parameter: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return parse_duration(text if re.search("[a-z]", text) else f"{text}s", most_parts=None) or math.inf
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a duration such as 90s, 10m or 1h30m") from None


@click.command("status")
@targets_argument
@click.option("-w", "--watch", is_flag=True, help="Follow the rollout to its end.")
@click.option(
    "--until",
    type=click.Choice(["complete", "hold", "manual-hold"]),
    help="With hold, also end at any hold or pause; with manual-hold, at one that only a person ends, "
    "once its gates have passed.",
)
@click.option(
    "--timeout",
    metavar="DURATION",
    callback=_seconds,
    help="Give up after this long, such as 10m; 0 is never.",
)
@click.option(
    "--print-revision",
    cls=ForOne,
    is_flag=True,
    help="Print only the revision, for `promote --revision`. All else goes to standard error.",
)
@system_namespace_option
@json_option
@connection_options
def command(
    connection: ConnectionOptions,
    targets: "Targets",
    watch: bool,
    until: "Until | None",
    timeout: float | None,
    print_revision: bool,
    system_namespace: str | None,
    as_json: bool,
) -> None:
    """Show a rollout: its revisions and pods, its step, its gates, and the cause if it is stuck.

    With --watch it exits 0 once the rollout is complete, and 1 if it fails, is aborted, is deleted or
    outlasts --timeout. It waits through holds and pauses, unless --until says otherwise. --until and
    --timeout imply --watch.

    With several names or -l it waits for them all, under one timeout, and exits 1 if any of them failed.
    """
    with redirect_stdout(sys.stderr if print_revision else sys.stdout):
        if watch or until or timeout:
            last = _watch(
                connection, targets, until or "complete", timeout or math.inf, system_namespace, as_json
            )
        else:
            last = _show(connection, targets, system_namespace, as_json)
    if print_revision and last:
        if last.revision is None:
            raise Failure(f"the template of {last.title} has no revision yet: {last.message}")
        click.echo(last.revision)


def _watch(
    connection: ConnectionOptions,
    targets: "Targets",
    until: "Until",
    seconds: float,
    system_namespace: str | None,
    as_json: bool,
) -> "RolloutStatus | None":
    from controller.cli.render.watch import watch_output
    from controller.views.wait import wait, wait_for_all

    terms = until, seconds, system_namespace
    with watch_output(as_json=as_json) as output:
        if only := targets.only:
            return with_client(connection, lambda api: wait(api, only, *terms, output.status))
        with_client(
            connection, lambda api: wait_for_all(api, targets, *terms, output.statuses, output.warn_once)
        )
    return None


def _show(
    connection: ConnectionOptions, targets: "Targets", system_namespace: str | None, as_json: bool
) -> "RolloutStatus | None":
    from controller.cli.render.status import StatusScreen
    from controller.operations.batch import for_targets
    from controller.views.status import read_status
    from controller.views.targets import warnings_of

    statuses: list[RolloutStatus] = []

    async def read(api: "ApiClient") -> None:
        if targets.only:
            statuses.append(await read_status(api, targets.only, system_namespace))
        else:
            await for_targets(
                api, targets, lambda each: read_status(api, each, system_namespace), statuses.append, warn
            )

    try:
        with_client(connection, read)
    finally:  # Show those that were read, whatever became of the others.
        if statuses:
            warn(*(statuses[0].warnings if targets.only else warnings_of(statuses)))
            if as_json:
                print_json(statuses[0] if targets.only else statuses)
            else:
                screen = console()
                screen.print(*(StatusScreen(status, screen).draw() for status in statuses), sep="\n\n")
    return statuses[0] if targets.only else None
