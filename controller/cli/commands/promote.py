"""`rollwright promote`: ends a canary's step."""

import click

from controller.kube.options import ConnectionOptions
from controller.model.release import Verb
from controller.operations.promote import order_to
from controller.operations.update import act, acting_options
from controller.views.lookup import Reference


@click.command("promote")
@click.option("--full", is_flag=True, help="Skip the remaining steps, or the partition, for this revision.")
@acting_options
def command(connection: ConnectionOptions, reference: Reference, dry_run: bool, full: bool) -> None:
    """End the present step of a canary, whether or not its time is up."""
    act(connection, reference, order_to(Verb.PROMOTE_FULLY if full else Verb.PROMOTE), dry_run=dry_run)
