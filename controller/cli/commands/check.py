"""`rollwright check`: whether a Deployment's gates would work."""

from typing import TYPE_CHECKING

import click

from controller.cli.options import connection_options, json_option, name_argument, with_client
from controller.cli.render.terminal import console, print_json, warn
from controller.errors import Failure
from controller.kube.options import ConnectionOptions

if TYPE_CHECKING:
    from controller.views.lookup import Reference


@click.command("check")
@name_argument
@click.option(
    "--endpoints",
    metavar="FILE",
    envvar="ROLLWRIGHT_ENDPOINTS",
    help="The controller's endpoints file; else $ROLLWRIGHT_ENDPOINTS.",
)
@click.option(
    "--prometheus",
    metavar="URL",
    help="Send the queries here instead, as to a port-forward. It gets none of the file's credentials.",
)
@json_option
@connection_options
def command(
    connection: ConnectionOptions,
    reference: "Reference",
    endpoints: str | None,
    prometheus: str | None,
    as_json: bool,
) -> None:
    """Run the queries of a Deployment's gates now, and show what they return.

    They run for the stable revision and, during a release, for the new one. If one returns nothing, it
    names the matcher at fault. It makes no Job, calls no webhook, and stores nothing.

    It exits 1 if a gate could not work, or the policy is malformed.
    """
    from controller.cli.render.check import check_text
    from controller.operations.check.addresses import Addresses
    from controller.operations.check.checker import check_gates

    addresses = Addresses.read(endpoints, prometheus)
    result = with_client(connection, lambda api: check_gates(api, reference, addresses))
    warn(*result.warnings)
    if as_json:
        print_json(result)
    else:
        screen = console()
        screen.print(check_text(result, screen), soft_wrap=True)
    if not result.ok:
        raise Failure(result.message)
