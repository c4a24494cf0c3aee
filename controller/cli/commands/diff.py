"""`rollwright diff`: what applying a file would do to the pods."""

from typing import TYPE_CHECKING

import click

from controller.cli.options import connection_options, filename_option, json_option, with_client
from controller.cli.render.terminal import print_json, warn
from controller.errors import Failure
from controller.kube.options import ConnectionOptions

if TYPE_CHECKING:
    from controller.kube.client import ApiClient


@click.command("diff")
@filename_option
@click.option("--exit-code", is_flag=True, help="Exit 1 if pods would be replaced.")
@click.option("--server-side", is_flag=True, help="As `kubectl apply --server-side` would apply it.")
@click.option("--field-manager", metavar="NAME", help="With --server-side: who applies; else kubectl.")
@click.option("--force-conflicts", is_flag=True, help="With --server-side: take fields from other managers.")
@json_option
@connection_options
def command(
    connection: ConnectionOptions,
    filename: str,
    exit_code: bool,
    server_side: bool,
    field_manager: str | None,
    force_conflicts: bool,
    as_json: bool,
) -> None:
    """Show what `kubectl apply -f FILE` would do to each Deployment's pods. Stores nothing.

    It tells whether pods would be replaced and because of which fields, which ReplicaSet would get them,
    and the sizes step by step. The server's dry runs and the controller's own planner give the answer.
    Other objects in the file are neither sent nor shown.
    """
    # Not at the top: --help need not load the HTTP client and the planner.
    from controller.cli.render.diff import forecast_json, forecast_lines
    from controller.files.reader import read_file
    from controller.kube.errors import Unanswered, Unauthorized
    from controller.operations.diff.dry_apply import Method
    from controller.operations.diff.preview import Forecast, foresee

    if not server_side and (field_manager or force_conflicts):
        raise click.UsageError("--field-manager and --force-conflicts need --server-side.")
    method = Method(server_side, field_manager or "kubectl", force_conflicts)
    file = read_file(filename)
    manifests = file.deployments()
    for warning in file.warnings:
        warn(warning)
    forecasts: list[Forecast] = []
    failures: list[Failure] = []

    async def foresee_all(api: "ApiClient") -> None:
        for manifest in manifests:
            try:
                forecasts.append(await foresee(api, manifest, method, connection.namespace))
            except Failure as failure:
                failures.append(failure)
                if isinstance(failure, Unanswered | Unauthorized):
                    return

    with_client(connection, foresee_all)
    keys = [forecast.deployment.key for forecast in forecasts]
    for key in {key: None for key in keys if keys.count(key) > 1}:
        warn(f"{key} is in the file more than once; each is compared with what the cluster has now")
    if forecasts and as_json:
        print_json([forecast_json(forecast) for forecast in forecasts])
    elif forecasts:
        click.echo("\n\n".join("\n".join(forecast_lines(forecast)) for forecast in forecasts))
    if failures:
        raise ExceptionGroup("some Deployments cannot be applied", failures)
    if exit_code and any(forecast.replaces_pods for forecast in forecasts):
        raise click.exceptions.Exit(1)
