"""Writes a live Deployment to a manifest, or merges the server's changes into one that was pulled."""

from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from controller.errors import Failure
from controller.files.merge import EditConflict, Versions, merge
from controller.files.working_copy import PullState, WorkingCopy
from controller.kube.client import connect
from controller.kube.options import ConnectionOptions
from controller.model.text import counted
from controller.views.lookup import Reference, resolve


class PullResult(NamedTuple):
    path: Path
    outcome: Literal["written", "updated", "is up to date"]
    unpushed: int = 0  # how many fields have local edits
    warnings: tuple[str, ...] = ()


async def pull(
    connection: ConnectionOptions, reference: Reference, folder: Path, *, update: bool
) -> PullResult:
    """A manifest that was pulled before supplies the kind and the namespace, unless they are given."""
    copy = WorkingCopy(folder, reference.name)
    pulled = copy.find_state()
    if pulled:
        reference = Reference(reference.kind or pulled.kind, reference.name)
        connection = replace(connection, namespace=connection.namespace or pulled.namespace)
    async with connect(connection) as api:
        live = PullState.of(api.server, (await resolve(api, reference)).body)
    if copy.has_manifest:
        result = _update_manifest(copy, pulled, live, keep_edits=update)
    else:
        copy.write_manifest(live.base, None)
        result = PullResult(copy.path, "written")
    # Write the side file last. Beside a newer one, an old manifest would read as edits that undo changes.
    copy.write_state(live)
    return result


def _update_manifest(
    copy: WorkingCopy, pulled: PullState | None, live: PullState, keep_edits: bool
) -> PullResult:
    state = pulled or live
    draft = copy.read_draft(state)
    merged = merge(Versions(state.original, draft.body, state.base, live.base))
    if merged.edits and not pulled:
        raise Failure(
            f"{copy.path} exists, was not pulled, and differs from the server. "
            "Move it away, pull, and copy it back."
        )
    recreated = state.uid != live.uid
    pulled_from = state.cluster, state.namespace, state.kind
    if recreated and pulled_from != (live.cluster, live.namespace, live.kind):
        raise Failure(
            f"{copy.path} was pulled from another Deployment: {Reference(state.kind, copy.name)} in "
            f"namespace {state.namespace!r} at {state.cluster}. Pull into another folder."
        )
    if merged.edits and recreated:
        raise Failure(
            f"{copy.path} has local edits, and its Deployment was deleted and created again. "
            "Move the file away, pull, and make the edits again."
        )
    if merged.edits and not keep_edits:
        raise Failure(
            f"{copy.path} has local edits to {counted(len(merged.edits), 'field')}. "
            "Add --update to keep them, or delete the file to drop them."
        )
    if merged.conflicts:
        advice = "Put the server's value in the file and pull again, or keep yours with `push --force`."
        raise EditConflict(copy.path, merged.conflicts, f"The file is left as it was. {advice}")
    copy.write_manifest(merged.result, draft)
    unpushed = len(merge(Versions(live.base, merged.result, live.base, live.base)).edits)
    same = merged.result == draft.body
    return PullResult(copy.path, "is up to date" if same else "updated", unpushed, tuple(draft.warnings))
