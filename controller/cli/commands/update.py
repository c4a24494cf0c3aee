"""The commands that make one write to a rollout: undo, restart, pause, resume, promote, abort and retry."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import click

from controller.cli.options import ForOne, connection_options, dry_run_option, targets_argument, with_client
from controller.cli.render.terminal import printable, warn
from controller.kube.options import ConnectionOptions

if TYPE_CHECKING:
    from controller.kube.client import ApiClient
    from controller.operations.update import UpdateResult
    from controller.views.targets import Targets


_revision_option = click.option(
    "--revision",
    cls=ForOne,
    type=click.IntRange(min=1),
    metavar="N",
    help="Refuse unless this is the revision being released, in case someone has deployed another.",
)


def _update_options(function: Callable[..., None]) -> Callable[..., None]:
    """Passes `connection`, `targets` and `dry_run`."""
    return targets_argument(dry_run_option(connection_options(function)))


def run_update(
    operation: Callable[..., Awaitable["UpdateResult"]],
    *,
    connection: ConnectionOptions,
    targets: "Targets",
    **arguments: Any,
) -> None:
    from controller.operations.batch import for_targets
    from controller.views.targets import warnings_of

    def show(result: "UpdateResult") -> None:
        warn(*(result.warnings if targets.only else warnings_of([result])))
        click.echo(printable(result.message))

    async def work(api: "ApiClient") -> None:
        if targets.only:
            show(await operation(api, targets.only, **arguments))
        else:
            await for_targets(api, targets, lambda each: operation(api, each, **arguments), show, warn)

    with_client(connection, work)


def _send_command(verb: str, **arguments: Any) -> None:
    from controller.model.release import Verb
    from controller.operations.promote import send_command

    run_update(send_command, verb=Verb(verb), **arguments)


@click.command()
@click.option(
    "--to-revision",
    "revision",
    cls=ForOne,
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="The revision to return to, also if a rollback has renumbered it; else the last that succeeded.",
)
@click.option("--with-steps", is_flag=True, help="Go back through the rollout policy's steps or partition.")
@_update_options
def undo(**arguments: Any) -> None:
    """Return to the last revision that succeeded, and skip the steps.

    It restores the template and its change cause. All else stays as it is now: the rollout policy,
    replicas, the strategy, and other annotations. A revision that failed, or never finished, always
    takes the steps.
    """
    from controller.operations.undo import undo

    run_update(undo, **arguments)


@click.command()
@_update_options
def restart(**arguments: Any) -> None:
    """Replace every pod, as a new revision. At rest, that skips the steps.

    It refuses while the declared template is that of an aborted or rolled-back release.
    """
    from controller.operations.restart import restart

    run_update(restart, **arguments)


@click.command()
@_update_options
def pause(**arguments: Any) -> None:
    """Stop replacing pods until `resume`. Scaling goes on."""
    from controller.operations.pause import set_paused

    run_update(set_paused, paused=True, **arguments)


@click.command()
@_update_options
def resume(**arguments: Any) -> None:
    """End a pause. Changes made to the template meanwhile roll out as one revision."""
    from controller.operations.pause import set_paused

    run_update(set_paused, paused=False, **arguments)


@click.command()
@click.option("--full", is_flag=True, help="Skip the remaining steps, or the partition, for this revision.")
@_revision_option
@_update_options
def promote(full: bool, **arguments: Any) -> None:
    """End the present step of a canary, whether or not its time is up.

    It overrides the step's undecided gates, and names them. Metric gates go on watching, unless --full is
    given. Promoting a revision that is fully out does nothing, and is no error.
    """
    _send_command("promote-fully" if full else "promote", **arguments)


@click.command()
@click.option("--reason", metavar="TEXT", help="Why, for `status`, `history` and the event.")
@_revision_option
@_update_options
def abort(**arguments: Any) -> None:
    """Return every pod to the stable revision, and leave the spec as it is.

    The Deployment reads as failed until its template changes, or until `retry`.
    """
    _send_command("abort", **arguments)


@click.command()
@_revision_option
@_update_options
def retry(**arguments: Any) -> None:
    """Start an aborted or failed rollout again, from its first step and with a new deadline."""
    _send_command("retry", **arguments)
