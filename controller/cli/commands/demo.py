"""`rollwright demo`: rollouts on a sandbox, shown as they happen."""

from typing import Any

import click

from controller.cli.commands.sandbox import cluster_options, started
from controller.cli.render.terminal import console


@click.command("demo")
@cluster_options
def command(**options: Any) -> None:
    """Show a first rollout, an update, a name collision, a rollback, a canary and an automatic rollback.

    It all happens on a throwaway local cluster (see `rollwright sandbox`), never on yours.
    """
    import asyncio

    from controller.cli.render.demo import Screen
    from controller.operations.demo.scenes import play

    screen = Screen(console())
    with started(**options) as cluster:
        cluster.start_deployment_controller("rollwright")
        screen.introduce(*cluster.version)
        asyncio.run(play(cluster, screen))
        screen.say("\nTo try your own manifests on such a cluster: rollwright sandbox")
