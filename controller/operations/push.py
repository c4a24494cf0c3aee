"""Sends the edits of pulled manifests: merges them into the live object, and stores it under guards."""

import asyncio
import random
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from controller.errors import BadInput, Failure
from controller.files.editor import same
from controller.files.merge import EditConflict, FieldEdit, Versions, add_changes, advance_base, merge
from controller.files.working_copy import PullState, WorkingCopy, clean
from controller.kube.client import ApiClient, connect
from controller.kube.errors import ApiError
from controller.kube.options import ConnectionOptions
from controller.model.deployment import Key
from controller.model.nulls import with_zeros
from controller.model.resources import Json
from controller.model.writes import Guard, Patch, stored_at
from controller.operations.batch import try_each
from controller.operations.patcher import Patcher
from controller.views.lookup import LiveDeployment, Reference
from controller.views.moves import find, find_successor

# Each lost race is another writer's win, so this many can push into one list at once.
_MAX_ATTEMPTS = 100
_MAX_PAUSE_SECONDS = 0.1


class PushResult(NamedTuple):
    deployment: Reference
    edited: bool
    changes: tuple[FieldEdit, ...]  # those that the server stored: from `values.base` to `values.live`
    dry_run: bool
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Pusher:
    connection: ConnectionOptions
    report: Callable[[PushResult], None]
    strict: bool = False
    force: bool = False
    dry_run: bool = False

    async def push(self, folder: Path) -> None:
        if not (copies := WorkingCopy.all_in(folder)):
            raise BadInput(f"{folder}: nothing was pulled here. Begin with `rollwright pull NAME DIR`.")
        async with connect(self.connection) as api:
            await try_each(copies, lambda copy: self._push_one(api, copy))

    async def _push_one(self, api: ApiClient, copy: WorkingCopy) -> None:
        state = copy.read_state()
        draft = copy.read_draft(state)
        if self.connection.namespace not in (None, state.namespace):
            raise BadInput(f"{copy.path} was pulled from namespace {state.namespace!r}; leave out -n")
        # Compare addresses, not uids: a cluster restored from another's etcd has the same uids.
        if api.server != state.cluster:
            raise Failure(
                f"{copy.path} was pulled from another cluster: {state.cluster}, not {api.server}. "
                "Choose it with --context. If only its address has changed, run `pull --update`."
            )
        try:
            before, after = await self._store(api, copy, state, draft.body)
        except ApiError as error:
            raise Failure(f"{copy.path}: {error}") from None
        if not self.dry_run and not same(state.original, draft.body):
            copy.write_state(_state_after_push(state, draft.body, after))
        # Judge by the server's reply, since removing a default or respelling a quantity changes nothing.
        edits = merge(Versions(state.original, draft.body, base=clean(before), live=clean(after))).edits
        changes = tuple(edit for edit in edits if not same(edit.values.base, edit.values.live))
        deployment = Reference(state.kind, copy.name)
        self.report(PushResult(deployment, bool(edits), changes, self.dry_run, tuple(draft.warnings)))

    async def _store(
        self, api: ApiClient, copy: WorkingCopy, state: PullState, edited: Json
    ) -> tuple[Json, Json]:
        """The live object before and after."""
        patcher = Patcher(api, dry_run=self.dry_run, attempts=1 if self.strict else 4)
        for _ in range(_MAX_ATTEMPTS):
            live = await _read(api, copy, state)
            if same(state.original, edited):
                return live.body, live.body
            metadata = live.deployment.metadata
            if self.strict and metadata.resource_version != state.resource_version:
                raise Failure(
                    f"{live} has changed since the pull: its resourceVersion is "
                    f"{metadata.resource_version}, not {state.resource_version}. Nothing was written. "
                    "Run `pull --update`, or leave out --strict."
                )
            conflicts = merge(Versions(state.original, edited, state.base, clean(live.body))).conflicts
            if conflicts and not self.force:
                advice = f"{patcher.what_was_written} Put the server's value in the file, or add --force."
                raise EditConflict(copy.path, conflicts, advice)
            # Merge into the whole object, so that the patch keeps what a manifest leaves out.
            whole = with_zeros(live.body)
            merged = merge(Versions(state.original, edited, state.base, whole)).result
            patch = Patch(state.kind, metadata, Guard.EXACT if self.strict else Guard.FROM)
            add_changes(patch, whole, merged)
            patch.relies_on = {path: stored_at(live.body, path) for path in patch.relies_on}
            if not patch.changes:
                return live.body, live.body
            if reply := await patcher.send(patch):
                return live.body, reply
            await asyncio.sleep(random.uniform(0, _MAX_PAUSE_SECONDS))
        raise Failure(f"{copy.path}: the Deployment keeps changing. {patcher.what_was_written} Try again.")


async def _read(api: ApiClient, copy: WorkingCopy, state: PullState) -> LiveDeployment:
    key = Key(state.kind, state.namespace, copy.name)
    live = await find(api, key)
    subject = f"{copy.path}: {Reference.to(key)} in namespace {state.namespace!r}"
    if successor := await find_successor(api, key, live):
        pull = shlex.join(["rollwright", "pull", copy.name, str(copy.folder), "--update"])
        raise Failure(f"{subject} has moved to {successor}. `{pull}` carries your edits over; then push.")
    if live is None or live.deployment.metadata.deleting:
        raise Failure(f"{subject} was deleted. `kubectl create -f` makes a new one from the file.")
    if live.deployment.metadata.uid != state.uid:
        raise Failure(
            f"{subject} was deleted and created again. Move the file away, pull, and edit it again."
        )
    return live


def _state_after_push(state: PullState, edited: Json, stored: Json) -> PullState:
    base = advance_base(Versions(state.original, edited, state.base, clean(stored)))
    # For --strict, a version counts as pulled only if it holds no change that the user has not seen.
    version = stored["metadata"]["resourceVersion"] if same(base, clean(stored)) else state.resource_version
    return msgspec.structs.replace(state, original=edited, base=base, resource_version=version)
