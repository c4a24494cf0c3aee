"""`rollwright demo`: rollouts on a sandbox, shown as they happen."""

import asyncio
from collections.abc import Sequence
from typing import Any

import click

from controller.cli.commands.sandbox import cluster_options, started
from controller.cli.render.demo import Screen
from controller.cli.render.terminal import console
from controller.errors import Failure
from controller.kube.client import connect
from controller.kube.options import ConnectionOptions
from controller.operations.demo.scenes import SCENES, Scene
from controller.operations.demo.stage import Stage
from controller.sandbox.cluster import ALONE, Sandbox
from controller.sandbox.processes import Process


@click.command("demo")
@cluster_options
def command(**options: Any) -> None:
    """Show a first rollout, an update, a name collision, a rollback, a canary and an automatic rollback.

    It all happens on a throwaway local cluster (see `rollwright sandbox`), never on yours.
    """
    with started(**options) as cluster:
        asyncio.run(play(cluster, cluster.start_rollwright(*ALONE)))


async def play(
    cluster: Sandbox, controller: Process, namespace: str = "default", scenes: Sequence[Scene] = SCENES
) -> None:
    screen = Screen(console())
    major, minor = cluster.version
    screen.introduce(
        f"A real Kubernetes {major}.{minor} control plane; rollwright is its only Deployment controller.",
        "Pods are simulated. Every name and number below is read from the API server.",
    )
    async with connect(ConnectionOptions(str(cluster.kubeconfig))) as api:
        stage = Stage(cluster, controller, api, namespace, screen)
        for number, scene in enumerate(scenes, start=1):
            screen.begin_scene(f"{number}/{len(scenes)}", scene.title)
            try:
                screen.conclude(await scene.play(stage))
            except Failure as failure:
                raise Failure(f'the scene "{scene.title}" went wrong: {failure}') from failure
    screen.say("\nTo try your own manifests on such a cluster: rollwright sandbox")
