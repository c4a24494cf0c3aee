"""`rollwright abort`: returns the pods to the stable revision."""

import click

from controller.kube.options import ConnectionOptions
from controller.model.release import Verb
from controller.operations.promote import order_to
from controller.operations.update import act, acting_options
from controller.views.lookup import Reference


@click.command("abort")
@acting_options
def command(connection: ConnectionOptions, reference: Reference, dry_run: bool) -> None:
    """Return every pod to the stable revision, and leave the spec as it is.

    The Deployment reads as failed until its template changes, or until `retry`.
    """
    act(connection, reference, order_to(Verb.ABORT), dry_run=dry_run)
