"""`rollwright pull`: a live Deployment becomes a manifest that can be edited and pushed."""

from pathlib import Path

import click

from controller.cli.options import complete_name, connection_options
from controller.cli.render.terminal import printable, warn
from controller.kube.options import ConnectionOptions

folder_argument = click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))


@click.command("pull")
@click.argument("name", shell_complete=complete_name)  # One word, since DIR follows.
@folder_argument
@click.option("--update", is_flag=True, help="Keep local edits, and merge the server's changes into them.")
@connection_options
def command(connection: ConnectionOptions, name: str, folder: Path, update: bool) -> None:
    """Write a Deployment to DIR/NAME.yaml, to edit and then `push`.

    The manifest holds only what a person declares. What `push` needs goes in DIR/.rollwright.
    Local edits are never overwritten.
    """
    import asyncio

    from controller.cli.render.edits import showing_conflicts
    from controller.operations.pull import pull
    from controller.views.lookup import Reference
    from controller.views.text import counted

    with showing_conflicts():
        result = asyncio.run(pull(connection, Reference.parse(name), folder, update=update))
    warn(*result.warnings)
    edits = (
        f", with local edits to {counted(result.unpushed_fields, 'field')}" if result.unpushed_fields else ""
    )
    click.echo(printable(f"{result.path} {result.outcome}{edits}"))
