"""`rollwright resume`: lets a paused rollout go on."""

from typing import TYPE_CHECKING

import click

from controller.kube.options import ConnectionOptions
from controller.operations.update import Decision, act, acting_options, patch_of
from controller.views.lookup import LiveDeployment, Reference

if TYPE_CHECKING:
    from controller.kube.client import ApiClient


@click.command("resume")
@acting_options
def command(connection: ConnectionOptions, reference: Reference, dry_run: bool) -> None:
    """End a pause. Changes made to the template meanwhile roll out as one revision."""
    act(connection, reference, _resume, dry_run=dry_run)


async def _resume(_api: "ApiClient", target: LiveDeployment) -> Decision:
    if not target.deployment.paused:
        return Decision("is not paused")
    patch = patch_of(target)
    patch.change(("spec", "paused"), True, None)
    return Decision("resumed", patch)
