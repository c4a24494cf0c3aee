"""`rollwright restart`: replaces every pod, by the Deployment's own strategy."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from controller.kube.options import ConnectionOptions
from controller.operations.update import TEMPLATE, Decision, act, acting_options, patch_of, refuse_if_paused
from controller.views.lookup import LiveDeployment, Reference

if TYPE_CHECKING:
    from controller.kube.client import ApiClient

RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"


@click.command("restart")
@acting_options
def command(connection: ConnectionOptions, reference: Reference, dry_run: bool) -> None:
    """Replace every pod, as a new revision that follows the strategy and the rollout policy."""
    act(connection, reference, _restart, dry_run=dry_run)


async def _restart(_api: "ApiClient", target: LiveDeployment) -> Decision:
    refuse_if_paused(target)
    # With milliseconds, or a second restart within a second would change nothing.
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    metadata = target.deployment.template.decode().get("metadata", {})
    metadata["annotations"] = {**metadata.get("annotations", {}), RESTARTED_AT: now}
    patch = patch_of(target)
    patch.changes[*TEMPLATE, "metadata"] = metadata
    patch.relies_on["spec", "paused"] = target.body["spec"].get("paused")
    return Decision("restarted", patch)
