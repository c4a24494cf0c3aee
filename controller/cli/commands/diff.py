"""`rollwright diff`: what applying a file would do to the pods."""

import click

from controller.cli.options import connection_options, filename_option, json_option, with_client
from controller.cli.render.terminal import print_json, warn
from controller.kube.options import ConnectionOptions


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
    A RolloutPolicy in the file counts as applied, and adds each Deployment whose policy it changes. So does
    a ConfigMap, which adds each Deployment that tracks it. Other objects are neither sent nor shown.
    """
    from controller.cli.render.diff import preview_json, preview_lines
    from controller.files.reader import read_file
    from controller.operations.diff.dry_apply import ApplyOptions
    from controller.operations.diff.preview import deployments_in, preview_file

    if not server_side and (field_manager or force_conflicts):
        raise click.UsageError("--field-manager and --force-conflicts need --server-side.")
    options = ApplyOptions(connection.namespace, server_side, field_manager or "kubectl", force_conflicts)
    file = read_file(filename)
    deployments_in(file)  # Bad input is reported even if there is no cluster to connect to.
    previews = with_client(connection, lambda api: preview_file(api, file, options))
    warn(*previews.warnings)
    if as_json and (previews.items or not previews.failures):
        print_json([preview_json(preview) for preview in previews.items])
    elif previews.items:
        click.echo("\n\n".join("\n".join(preview_lines(preview)) for preview in previews.items))
    elif not previews.failures:
        click.echo("No Deployment's policy would change. None tracks a ConfigMap in the file.")
    if previews.failures:
        raise ExceptionGroup("some Deployments cannot be applied", previews.failures)
    if exit_code and any(preview.replaces_pods for preview in previews.items):
        raise click.exceptions.Exit(1)
