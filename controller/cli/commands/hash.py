"""`rollwright hash`: the ReplicaSet name for a template, with no cluster."""

import click

from controller.cli.options import filename_option, json_option
from controller.cli.render.terminal import print_json, warn


@click.command("hash")
@filename_option
@click.option(
    "--collision-count",
    type=click.IntRange(0, 2**31 - 1),
    metavar="N",
    help="By default the file's status.collisionCount, or else 0.",
)
@json_option
def command(filename: str, collision_count: int | None, as_json: bool) -> None:
    """Print the ReplicaSet name for each Deployment in a file. Needs no cluster.

    The hash is of the template as given. The usual defaults do not change it, but whatever else the
    cluster adds to the template does, such as a webhook's field or a newer server's default. To be
    sure of a live Deployment's name, hash what the server holds:

    \b
        kubectl get deploy web -o yaml | rollwright hash -f -
    """
    from controller.files.reader import read_file
    from controller.operations.hash import hash_deployments

    file = read_file(filename)
    results = hash_deployments(file, collision_count)
    warn(*file.warnings, *(warning for result in results for warning in result.warnings))
    if as_json:
        print_json(results)
    else:
        click.echo("\n".join(result.replica_set for result in results))
