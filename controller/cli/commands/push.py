"""`rollwright push`: sends the edits made to pulled manifests."""

from pathlib import Path

import click

from controller.cli.commands.pull import folder_argument
from controller.cli.options import connection_options, dry_run_option
from controller.kube.options import ConnectionOptions


@click.command("push")
@folder_argument
@click.option("--strict", is_flag=True, help="Try once, and only if nothing at all changed since the pull.")
@click.option("--force", is_flag=True, help="Send the edited fields even if someone else changed them.")
@dry_run_option
@connection_options
def command(connection: ConnectionOptions, folder: Path, strict: bool, force: bool, dry_run: bool) -> None:
    """Send the edits made to each Deployment that was pulled into DIR.

    Only edited fields are sent, each on condition that the server still has the value that was pulled.
    If one conflicts, it is named and nothing is written to that Deployment.
    """
    import asyncio

    from controller.cli.render.edits import show_push, showing_conflicts
    from controller.operations.push import Pusher

    if strict and force:
        raise click.UsageError("--strict and --force exclude each other")
    with showing_conflicts():
        asyncio.run(Pusher(connection, show_push, strict=strict, force=force, dry_run=dry_run).push(folder))
