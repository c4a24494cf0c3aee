"""`rollwright install`: puts the shipped manifests on a cluster."""

import asyncio
import re

import click

from controller.cli.options import connection_options
from controller.files.shipped import custom_resource_definitions
from controller.files.writer import to_yaml_stream
from controller.kube.options import ConnectionOptions
from controller.operations.install.objects import NAMESPACE, Choices, refuse_other_namespace


def _image(_context: click.Context, _parameter: click.Parameter, image: str | None) -> str | None:
    if image is not None and not re.fullmatch(r"[\w\[][\w.:/@\[\]-]*", image, re.ASCII):
        raise click.BadParameter(f"{image!r} is no image reference: write REPOSITORY:TAG")
    return image


@click.command("install", epilog=f"The controller runs in the namespace {NAMESPACE}.")
@click.option("--image", metavar="IMAGE", callback=_image, help="The image built from the Dockerfile.")
@click.option(
    "--native/--no-native", default=None, help="Also serve apps/v1, while the built-in controller is off."
)
@click.option(
    "--guards/--no-guards", default=None, help="Refuse edits to ReplicaSet templates and collision counts."
)
@click.option("--crds-only", is_flag=True, help="Install only the definition of the custom Deployment kind.")
@click.option("--dry-run", is_flag=True, help="Print the YAML of a first install instead. Needs no cluster.")
@connection_options
def command(
    connection: ConnectionOptions,
    image: str | None,
    native: bool | None,
    guards: bool | None,
    crds_only: bool,
    dry_run: bool,
) -> None:
    """Install or upgrade the custom Deployment kind and the controller.

    It is safe to run again: --image, --native and --guards stay as they were unless given. An object
    that something else installed is reported and left alone.
    """
    choices = Choices(image, native, guards)
    if crds_only and choices != Choices():
        raise click.UsageError("--crds-only cannot be combined with --image, --native or --guards.")
    if not crds_only:
        refuse_other_namespace(connection.namespace)
    if dry_run:
        objects = custom_resource_definitions() if crds_only else choices.objects()
        click.echo(to_yaml_stream(objects), nl=False)
    else:
        asyncio.run(_install(connection, None if crds_only else choices))


async def _install(connection: ConnectionOptions, choices: Choices | None) -> None:
    # Imported here, so that --help and --dry-run need not load the HTTP client.
    from controller.kube.client import connect
    from controller.operations.install.apply import install_all
    from controller.operations.install.upgrade import install_or_upgrade

    async with connect(connection) as client:
        if choices is None:
            await install_all(client, custom_resource_definitions(), click.echo)
        else:
            await install_or_upgrade(client, choices, click.echo, lambda note: click.echo(note, err=True))
