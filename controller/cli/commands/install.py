"""`rollwright install` and `uninstall`: put the shipped manifests on a cluster, and take them off."""

import re
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import click

from controller.cli.options import connection_options, system_namespace_option, with_client
from controller.kube.options import ConnectionOptions

if TYPE_CHECKING:
    from controller.operations.install.installation import InstallResult
    from controller.operations.install.installer import Installer


def _image(_context: click.Context, _parameter: click.Parameter, image: str | None) -> str | None:
    if image is not None and not re.fullmatch(r"[\w\[][\w.:/@\[\]-]*", image, re.ASCII):
        raise click.BadParameter(f"{image!r} is no image reference: write REPOSITORY:TAG")
    return image


@click.command("install", epilog="The controller runs in the namespace rollwright-system.")
@click.option("--image", metavar="IMAGE", callback=_image, help="The image built from the Dockerfile.")
@click.option(
    "--native/--no-native", default=None, help="Also serve apps/v1, while the built-in controller is off."
)
@click.option("--guards/--no-guards", default=None, help="Refuse mistakes that would stop or restart pods.")
@click.option(
    "--job-gates/--no-job-gates", default=None, help="Let the controller create Jobs, for Job gates."
)
@click.option(
    "--services/--no-services", default=None, help="Let the controller keep Services, for traffic.service."
)
@click.option(
    "--routes/--no-routes", default=None, help="Let the controller split routes. It implies --services."
)
@click.option(
    "--track-config/--no-track-config", default=None, help="Let the controller read and copy ConfigMaps."
)
@click.option(
    "--track-secrets/--no-track-secrets",
    default=None,
    help="Let the controller read Secrets. It implies --track-config.",
)
@system_namespace_option
@click.option(
    "--crds-only", is_flag=True, help="Install no controller: only the two kinds, and any --guards."
)
@click.option("--dry-run", is_flag=True, help="Print the YAML of a first install instead. Needs no cluster.")
@connection_options
def install_command(
    connection: ConnectionOptions,
    image: str | None,
    native: bool | None,
    guards: bool | None,
    system_namespace: str | None,
    crds_only: bool,
    dry_run: bool,
    **rights: bool | None,
) -> None:
    """Install or upgrade the controller and its two kinds: the custom Deployment, and RolloutPolicy.

    It is safe to run again: each earlier choice stays as it was, unless it is given anew. An object that
    something else installed is reported and left alone.
    """
    from controller.files.writer import to_yaml_stream
    from controller.operations.install.installation import install
    from controller.operations.install.objects import Choices, check_namespace
    from controller.operations.install.rights import granted

    given = {name.replace("_", "-"): wanted for name, wanted in rights.items() if wanted is not None}
    choices = Choices(image, native, guards, crds_only, system_namespace, given)
    if not crds_only:
        check_namespace(connection.namespace)
        granted(given, {})  # Flags that contradict each other are refused before connecting.
    elif choices != Choices(guards=guards, crds_only=True):
        raise click.UsageError(
            "--crds-only cannot be combined with --image, --native, --job-gates, --services, --routes, "
            "--track-config, --track-secrets or --system-namespace."
        )
    if dry_run:
        click.echo(to_yaml_stream(choices.objects()), nl=False)
    else:
        _with_installer(connection, lambda installer: install(installer, choices))


@click.command("uninstall")
@click.option("--keep-crds", is_flag=True, help="Keep both kinds, with their Deployments and policies.")
@connection_options
def uninstall_command(connection: ConnectionOptions, keep_crds: bool) -> None:
    """Remove the controller, the guards and both kinds.

    It refuses while custom Deployments or RolloutPolicies exist, since they and the pods would go with
    their kind, and while it keeps a Deployment's Services or route. The namespace, and any object that
    something else installed, is left alone.
    """
    from controller.operations.install.installation import uninstall
    from controller.operations.install.objects import check_namespace

    check_namespace(connection.namespace)
    _with_installer(connection, lambda installer: uninstall(installer, keep_crds=keep_crds))


def _with_installer(
    connection: ConnectionOptions, work: Callable[["Installer"], Awaitable["InstallResult"]]
) -> None:
    """Connect, and print each object as it is done and then the warnings."""
    from controller.operations.install.installer import Installer

    result = with_client(
        connection, lambda api: work(Installer(api, lambda done: click.echo(" ".join(done))))
    )
    for warning in result.warnings:
        click.echo(f"note: {warning}", err=True)
