"""`rollwright list`: a line for each Deployment, of both kinds."""

import click

from controller.cli import options
from controller.cli.render.terminal import print_json, warn
from controller.kube.options import ConnectionOptions


@click.command("list")
@options.all_namespaces_option
@options.selector_option
@click.option("-w", "--watch", is_flag=True, help="Keep the list up to date, until Ctrl-C.")
@options.json_option
@options.connection_options
def command(
    connection: ConnectionOptions, all_namespaces: bool, labels: str | None, watch: bool, as_json: bool
) -> None:
    """List the Deployments of both kinds, and where each one's rollout stands.

    UPDATED counts the pods of the declared template that are available, and AVAILABLE those of any.
    """
    if watch:
        _watch(connection, all_namespaces, labels, as_json)
        return
    from controller.cli.render.list import rollout_table
    from controller.kube.client import ApiClient
    from controller.views.status import list_rollouts

    async def show(api: ApiClient) -> None:
        rollouts = await list_rollouts(api, all_namespaces=all_namespaces, labels=labels)
        warn(*rollouts.warnings)
        if as_json:
            print_json(rollouts.items)
        elif rollouts.items:
            click.echo(rollout_table(rollouts.items, namespaces=all_namespaces))
        else:
            where = "any namespace" if all_namespaces else f"namespace {api.namespace!r}"
            click.echo(f"No Deployment{' with these labels' if labels else ''} in {where}.", err=True)

    options.with_client(connection, show)


def _watch(connection: ConnectionOptions, all_namespaces: bool, labels: str | None, as_json: bool) -> None:
    from controller.cli.render.watch import watch_output
    from controller.views.live_list import follow_list

    with watch_output(as_json=as_json, namespaces=all_namespaces) as output:
        options.with_client(
            connection,
            lambda api: follow_list(
                api,
                all_namespaces=all_namespaces,
                labels=labels,
                on_list=output.listed,
                on_warning=output.warn_once,
            ),
        )
