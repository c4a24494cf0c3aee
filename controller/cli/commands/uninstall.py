"""`rollwright uninstall`: removes what `install` made, and never a workload."""

import click

from controller.cli.commands.install import with_installer
from controller.cli.options import connection_options
from controller.kube.options import ConnectionOptions


@click.command("uninstall")
@click.option("--keep-crds", is_flag=True, help="Keep the custom kind and its Deployments, unattended.")
@connection_options
def command(connection: ConnectionOptions, keep_crds: bool) -> None:
    """Remove the controller, the guards and the custom Deployment kind.

    It refuses while custom Deployments exist, since their pods would go with the kind. The namespace,
    and any object that something else installed, is left alone.
    """
    from controller.operations.install.installation import uninstall
    from controller.operations.install.objects import check_namespace

    check_namespace(connection.namespace)
    with_installer(connection, lambda installer: uninstall(installer, keep_crds=keep_crds))
