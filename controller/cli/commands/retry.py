"""`rollwright retry`: starts a failed rollout again."""

import click

from controller.kube.options import ConnectionOptions
from controller.model.release import Verb
from controller.operations.promote import order_to
from controller.operations.update import act, acting_options
from controller.views.lookup import Reference


@click.command("retry")
@acting_options
def command(connection: ConnectionOptions, reference: Reference, dry_run: bool) -> None:
    """Start an aborted or failed rollout again, from its first step and with a new deadline."""
    act(connection, reference, order_to(Verb.RETRY), dry_run=dry_run)
