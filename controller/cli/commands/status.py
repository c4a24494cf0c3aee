"""`rollwright status`: what a rollout is doing, and why."""

import math
import re

import click

from controller.cli.options import connection_options, json_option, name_argument, with_client
from controller.kube.options import ConnectionOptions
from controller.model.duration import parse_duration
from controller.views.lookup import Reference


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
    reference: Reference,
    watch: bool,
    until: str | None,
    timeout: float | None,
    system_namespace: str,
    as_json: bool,
) -> None:
    """Show a rollout: its revisions and pods, its step, and the cause if it is stuck.

    With --watch it exits 0 once the rollout is complete, and 1 if it fails, is aborted, is deleted or
    outlasts --timeout. It waits through holds and pauses, unless --until says otherwise. --until and
    --timeout imply --watch.
    """
    # Not at the top: --help need not load the HTTP client and rich.
    from controller.views.status import show_once
    from controller.views.wait import Goal, follow

    if watch or until or timeout:
        goal = Goal(until or "complete", timeout or math.inf)
        with_client(connection, lambda api: follow(api, reference, goal, system_namespace, as_json=as_json))
    else:
        with_client(connection, lambda api: show_once(api, reference, system_namespace, as_json=as_json))
