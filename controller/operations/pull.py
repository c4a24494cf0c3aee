"""Writes a live Deployment to a manifest, or merges the server's changes into one that was pulled."""

from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from controller.errors import Failure
from controller.files.conversion import as_kind
from controller.files.merge import EditConflict, Versions, merge
from controller.files.working_copy import PullState, WorkingCopy
from controller.kube.client import ApiClient, connect
from controller.kube.options import ConnectionOptions
from controller.model.deployment import Key
from controller.model.text import counted
from controller.views.lookup import LiveDeployment, Reference, resolve
from controller.views.moves import find, find_successor, refuse_if_moving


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
        connection = replace(connection, namespace=connection.namespace or pulled.namespace)
    async with connect(connection) as api:
        successor = await _successor(api, pulled, reference) if pulled else None
        kind = reference.kind or (pulled.kind if pulled else None)
        target = successor or await resolve(api, Reference(kind, reference.name))
        await refuse_if_moving(api, target.deployment)
        live = PullState.of(api.server, target.body)
    if copy.has_manifest:
        result = _update_manifest(copy, pulled, live, keep_edits=update, moved=bool(successor))
    else:
        copy.write_manifest(live.base, None)
        result = PullResult(copy.path, "written")
    # Write the side file last. Beside a newer one, an old manifest would read as edits that undo changes.
    copy.write_state(live)
    return result


async def _successor(api: ApiClient, pulled: PullState, reference: Reference) -> LiveDeployment | None:
    """Where the pulled Deployment has moved, unless the user asks for its old kind or looks elsewhere."""
    if reference.kind == pulled.kind or (api.server, api.namespace) != (pulled.cluster, pulled.namespace):
        return None
    key = Key(pulled.kind, pulled.namespace, reference.name)
    return await find_successor(api, key, await find(api, key))


def _update_manifest(
    copy: WorkingCopy, pulled: PullState | None, live: PullState, *, keep_edits: bool, moved: bool
) -> PullResult:
    state = pulled or live
    draft = copy.read_draft(state)
    original, edited, base = (
        as_kind(each, live.kind) if moved else each for each in (state.original, draft.body, state.base)
    )
    merged = merge(Versions(original, edited, base, live.base))
    if merged.edits and not pulled:
        raise Failure(
            f"{copy.path} exists, was not pulled, and differs from the server. "
            "Move it away, pull, and copy it back."
        )
    recreated = state.uid != live.uid and not moved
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
        keep = "then edit it again" if moved else "or keep yours with `push --force`"
        advice = f"Put the server's value in the file and pull again, {keep}."
        raise EditConflict(copy.path, merged.conflicts, f"The file is left as it was. {advice}")
    copy.write_manifest(merged.result, draft)
    unpushed = len(merge(Versions(live.base, merged.result, live.base, live.base)).edits)
    same = merged.result == draft.body
    return PullResult(copy.path, "is up to date" if same else "updated", unpushed, tuple(draft.warnings))
