"""`rollwright history`: what each revision changed, and why."""

from typing import TYPE_CHECKING

import click

from controller.cli.options import connection_options, json_option, name_argument, with_client
from controller.cli.render.terminal import print_json, warn
from controller.kube.options import ConnectionOptions

if TYPE_CHECKING:
    from controller.views.lookup import Reference


@click.command("history")
@name_argument
@click.option("--from", "first", type=click.IntRange(min=1), metavar="N", help="Compare this revision...")
@click.option("--to", "last", type=click.IntRange(min=1), metavar="N", help="...with this; else the latest.")
@json_option
@connection_options
def command(
    connection: ConnectionOptions, reference: "Reference", first: int | None, last: int | None, as_json: bool
) -> None:
    """Show each revision: the template fields that changed, its cause, and what admission added.

    Where configuration is tracked, it shows the keys that changed, and the lines of a pinned ConfigMap.

    With --from, show the whole difference between two revisions' templates as they are stored, which
    includes the work of admission.
    """
    from controller.cli.render.history import comparison_text, history_text
    from controller.views.history import Comparison, History, compare, read_history

    if last and not first:
        raise click.UsageError("--to needs --from.")
    result: History | Comparison
    if first:
        result = with_client(connection, lambda api: compare(api, reference, first, last))
    else:
        result = with_client(connection, lambda api: read_history(api, reference))
    warn(*result.warnings)
    if as_json:
        print_json(result)
    elif isinstance(result, Comparison):
        click.echo(comparison_text(result))
    elif result.revisions:
        click.echo(history_text(result))
    else:
        click.echo(f"{result.title} has no revision yet; `rollwright status` says why.", err=True)
