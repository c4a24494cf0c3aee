"""`rollwright pause`: holds a rollout where it is."""

from typing import TYPE_CHECKING

import click

from controller.kube.options import ConnectionOptions
from controller.operations.update import Decision, act, acting_options, patch_of
from controller.views.lookup import LiveDeployment, Reference

if TYPE_CHECKING:
    from controller.kube.client import ApiClient


@click.command("pause")
@acting_options
def command(connection: ConnectionOptions, reference: Reference, dry_run: bool) -> None:
    """Stop replacing pods until `resume`. Scaling goes on."""
    act(connection, reference, _pause, dry_run=dry_run)


async def _pause(_api: "ApiClient", target: LiveDeployment) -> Decision:
    if target.deployment.paused:
        return Decision("is already paused")
    patch = patch_of(target)
    patch.change(("spec", "paused"), target.body["spec"].get("paused"), True)
    return Decision("paused", patch)
