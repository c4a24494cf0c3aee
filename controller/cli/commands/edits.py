"""`rollwright pull` and `push`: write a live Deployment to a manifest, and send the edits back."""

from pathlib import Path

import click

from controller.cli.options import complete_name, connection_options, dry_run_option
from controller.kube.options import ConnectionOptions

_folder_argument = click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))


@click.command("pull")
@click.argument("name", shell_complete=complete_name)  # One word, since DIR follows.
@_folder_argument
@click.option("--update", is_flag=True, help="Keep local edits, and merge the server's changes into them.")
@connection_options
def pull_command(connection: ConnectionOptions, name: str, folder: Path, update: bool) -> None:
    """Write a Deployment to DIR/NAME.yaml, to edit and then `push`.

    The manifest holds only what a person declares. What `push` needs goes in DIR/.rollwright.
    Local edits are never overwritten.
    """
    import asyncio

    from controller.cli.render.edits import show_pull, showing_conflicts
    from controller.operations.pull import pull
    from controller.views.lookup import Reference

    with showing_conflicts():
        result = asyncio.run(pull(connection, Reference.parse(name), folder, update=update))
    show_pull(result)


@click.command("push")
@_folder_argument
@click.option("--strict", is_flag=True, help="Try once, and only if nothing at all changed since the pull.")
@click.option("--force", is_flag=True, help="Send the edited fields even if someone else changed them.")
@dry_run_option
@connection_options
def push_command(
    connection: ConnectionOptions, folder: Path, strict: bool, force: bool, dry_run: bool
) -> None:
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
