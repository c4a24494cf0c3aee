"""`rollwright pull`: a live Deployment becomes a manifest that can be edited and pushed."""

from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING

import click

from controller.cli.options import complete_name, connection_options, with_client
from controller.cli.render.conflicts import count_fields, folder_argument, show_conflicts
from controller.cli.render.terminal import printable, warn
from controller.errors import Failure
from controller.files.merging import Versions, merge
from controller.files.working_copy import Origin, WorkingCopy
from controller.kube.options import ConnectionOptions
from controller.views.lookup import Reference, resolve

if TYPE_CHECKING:
    from controller.kube.client import ApiClient


@click.command("pull")
@click.argument("name", shell_complete=complete_name)  # One word, since DIR follows.
@folder_argument
@click.option("--update", is_flag=True, help="Keep local edits, and merge the server's changes into them.")
@connection_options
def command(connection: ConnectionOptions, name: str, folder: Path, update: bool) -> None:
    """Write a Deployment to DIR/NAME.yaml, to edit and then `push`.

    The manifest holds only what a person declares. What `push` needs goes in DIR/.rollwright.
    Local edits are never overwritten.
    """
    reference = Reference.parse(name)
    copy = WorkingCopy(folder, reference.name)
    pulled = copy.read_origin() if lexists(copy.path) and lexists(copy.side_file) else None
    if pulled:
        reference = Reference(reference.kind or pulled.kind, reference.name)
        namespace = connection.namespace or pulled.namespace
        connection = ConnectionOptions(connection.kubeconfig, connection.context, namespace)

    async def fetch(api: "ApiClient") -> Origin:
        return Origin.of(api.server, (await resolve(api, reference)).body)

    live = with_client(connection, fetch)
    if lexists(copy.path):
        outcome = _refresh(copy, pulled, live, update=update)
    else:
        copy.write_manifest(live.base, None)
        outcome = "written"
    # Last: beside a newer base, an older manifest would read as edits that undo others' changes.
    copy.write_origin(live)
    click.echo(printable(f"{copy.path} {outcome}"))


def _refresh(copy: WorkingCopy, pulled: Origin | None, live: Origin, *, update: bool) -> str:
    origin = pulled or live
    draft = copy.read_draft(origin)
    for warning in draft.warnings:
        warn(warning)
    rebased = merge(Versions(origin.original, draft.body, origin.base, live.base))
    merged, edits = rebased
    if edits and not pulled:
        raise Failure(
            f"{copy.path} exists, was not pulled, and differs from the server. "
            "Move it away, pull, and copy it back."
        )
    if origin.uid != live.uid:
        _refuse_another_deployment(copy, origin, live, edited=bool(edits))
    if edits and not update:
        raise Failure(
            f"{copy.path} has local edits to {count_fields(edits)}. "
            "Add --update to keep them, or delete the file to drop them."
        )
    if conflicts := rebased.conflicts:
        show_conflicts(copy.path, conflicts)
        raise Failure(
            f"{copy.path} is left as it was: someone else changed {count_fields(conflicts)} that you edited. "
            "Put the server's value in the file and pull again, or keep yours with `push --force`."
        )
    copy.write_manifest(merged, draft)
    unpushed = merge(Versions(live.base, merged, live.base, live.base)).edits
    outcome = "is up to date" if merged == draft.body else "updated"
    return outcome + (f", with local edits to {count_fields(unpushed)}" if unpushed else "")


def _refuse_another_deployment(copy: WorkingCopy, origin: Origin, live: Origin, *, edited: bool) -> None:
    if (origin.cluster, origin.namespace, origin.kind) != (live.cluster, live.namespace, live.kind):
        raise Failure(
            f"{copy.path} was pulled from another Deployment: {Reference(origin.kind, copy.name)} in "
            f"namespace {origin.namespace!r} at {origin.cluster}. Pull into another folder."
        )
    if edited:
        raise Failure(
            f"{copy.path} has local edits, and its Deployment was deleted and created again. "
            "Move the file away, pull, and make the edits again."
        )
