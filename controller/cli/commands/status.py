"""`rollwright status`: what a rollout is doing, and why."""

import math
import re
from typing import TYPE_CHECKING

import click

from controller.cli.options import connection_options, json_option, name_argument, with_client
from controller.cli.render.terminal import console, print_json, warn
from controller.kube.options import ConnectionOptions
from controller.model.duration import parse_duration

if TYPE_CHECKING:
    from controller.views.lookup import Reference
    from controller.views.wait import Until


def _seconds(_context: click.Context, _parameter: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return parse_duration(text if re.search("[a-z]", text) else f"{text}s", most_parts=None) or math.inf
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a duration such as 90s, 10m or 1h30m") from None


@click.command("status")
@name_argument
@click.option("-w", "--watch", is_flag=True, help="Follow the rollout to its end.")
@click.option(
    "--until",
    type=click.Choice(["complete", "hold", "manual-hold"]),
    help="With hold, also end at any hold or pause; with manual-hold, at one that only a person ends.",
)
@click.option(
    "--timeout",
    metavar="DURATION",
    callback=_seconds,
    help="Give up after this long, such as 10m; 0 is never.",
)
@click.option(
    "--system-namespace",
    default="kube-system",
    show_default=True,
    metavar="NAME",
    help="Where the controller keeps its Lease.",
)
@json_option
@connection_options
def command(
    connection: ConnectionOptions,
    reference: "Reference",
    watch: bool,
    until: "Until | None",
    timeout: float | None,
    system_namespace: str,
    as_json: bool,
) -> None:
    """Show a rollout: its revisions and pods, its step, and the cause if it is stuck.

    With --watch it exits 0 once the rollout is complete, and 1 if it fails, is aborted, is deleted or
    outlasts --timeout. It waits through holds and pauses, unless --until says otherwise. --until and
    --timeout imply --watch.
    """
    from controller.cli.render.status import StatusScreen
    from controller.cli.render.watch import watch_output
    from controller.views.status import read_status
    from controller.views.wait import wait

    if watch or until or timeout:
        goal, seconds = until or "complete", timeout or math.inf
        with watch_output(as_json=as_json) as show:
            with_client(connection, lambda api: wait(api, reference, goal, seconds, system_namespace, show))
        return
    status = with_client(connection, lambda api: read_status(api, reference, system_namespace))
    warn(*status.warnings)
    if as_json:
        print_json(status)
    else:
        screen = console()
        screen.print(StatusScreen(status, screen).draw())
