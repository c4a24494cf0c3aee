"""`rollwright push`: sends the edits made to pulled manifests."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from controller.cli.options import connection_options, dry_run_option, with_client
from controller.cli.render.conflicts import folder_argument
from controller.errors import BadInput, Failure
from controller.files.working_copy import WorkingCopy
from controller.kube.options import ConnectionOptions

if TYPE_CHECKING:
    from controller.kube.client import ApiClient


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
    from controller.operations.push import Pusher  # Not at the top: --help need not load the HTTP client.

    if strict and force:
        raise click.UsageError("--strict and --force exclude each other")
    copies = WorkingCopy.all_in(folder)
    if not copies:
        raise BadInput(f"{folder}: nothing was pulled here. Begin with `rollwright pull NAME DIR`.")

    async def push_all(api: "ApiClient") -> None:
        pusher = Pusher(api, connection.namespace, strict=strict, force=force, dry_run=dry_run)
        failures = []
        for copy in copies:
            try:
                await pusher.push(copy)
            except Failure as failure:
                failures.append(failure)
        if failures:
            raise ExceptionGroup("some Deployments were not pushed", failures)

    with_client(connection, push_all)
