"""`rollwright hash`: the ReplicaSet name for a template, with no cluster."""

import re

import click

from controller.cli.options import filename_option, json_option
from controller.cli.render.terminal import print_json, warn
from controller.files.reader import Manifest, read_file
from controller.model.resources import Json
from hashing import replica_set_name, template_hash

_MAX_INT32 = 2**31 - 1
_DNS_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")


@click.command("hash")
@filename_option
@click.option(
    "--collision-count",
    type=click.IntRange(0, _MAX_INT32),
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
    file = read_file(filename)
    results = [_named(deployment, collision_count) for deployment in file.deployments()]
    for warning in file.warnings:
        warn(warning)
    if as_json:
        print_json(results)
    else:
        click.echo("\n".join(result["replicaSet"] for result in results))


def _named(deployment: Manifest, collision_count: int | None) -> Json:
    name = deployment.require(str, "metadata", "name")
    if not _DNS_NAME.fullmatch(name):
        rule = "up to 253 lower-case letters, digits, - and ., with a letter or digit at each end"
        raise deployment.error(f"metadata.name must be {rule}", "metadata", "name")
    template = deployment.require(dict, "spec", "template")
    count = _stored_count(deployment) if collision_count is None else collision_count
    return {
        "deployment": name,
        "collisionCount": count,
        "hash": template_hash(template, count),
        "replicaSet": replica_set_name(name, template, count),
    }


def _stored_count(deployment: Manifest) -> int:
    path = ("status", "collisionCount")
    count = deployment.get(*path)
    if count is not None and (type(count) is not int or not 0 <= count <= _MAX_INT32):
        raise deployment.error(f"status.collisionCount must be a whole number from 0 to {_MAX_INT32}", *path)
    return count or 0
