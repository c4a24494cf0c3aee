"""Pushing one manifest: merge its edits into the live object, and store the result under guards."""

import asyncio
import random
from dataclasses import dataclass

import click
import msgspec

from controller.cli.render.conflicts import count_fields, show_conflicts, show_value
from controller.cli.render.terminal import printable, warn
from controller.errors import BadInput, Failure
from controller.files.editor import same
from controller.files.merging import Versions, advance_base, describe_in, merge
from controller.files.working_copy import Origin, WorkingCopy, clean
from controller.kube.client import ApiClient
from controller.kube.errors import ApiError
from controller.kube.retry import retrying
from controller.model.resources import Json
from controller.model.writes import Guard, Patch
from controller.operations.sender import Sender
from controller.views.lookup import LiveDeployment, Reference

# Each lost race is another writer's win, so this many can push into one list at once.
_MOST_TRIES = 100
_LONGEST_PAUSE = 0.1


@dataclass(frozen=True)
class Pusher:
    api: ApiClient
    namespace: str | None  # only if -n was given
    strict: bool
    force: bool
    dry_run: bool

    async def push(self, copy: WorkingCopy) -> None:
        origin = copy.read_origin()
        draft = copy.read_draft(origin)
        for warning in draft.warnings:
            warn(warning)
        self._check_destination(copy, origin)
        try:
            before, after = await self._store(copy, origin, draft.body)
        except ApiError as error:
            raise Failure(f"{copy.path}: {error}") from None

        if not self.dry_run and not same(origin.original, draft.body):
            copy.write_origin(_advanced(origin, draft.body, after))
        for line in self._report(copy, origin, draft.body, clean(before), clean(after)):
            click.echo(printable(line))

    def _check_destination(self, copy: WorkingCopy, origin: Origin) -> None:
        if self.namespace not in (None, origin.namespace):
            raise BadInput(f"{copy.path} was pulled from namespace {origin.namespace!r}; leave out -n")
        # The uid would not do: a cluster restored from another's etcd has the same ones.
        if self.api.server != origin.cluster:
            raise Failure(
                f"{copy.path} was pulled from another cluster: {origin.cluster}, not {self.api.server}. "
                "Choose it with --context. If only its address has changed, run `pull --update`."
            )

    async def _store(self, copy: WorkingCopy, origin: Origin, edited: Json) -> tuple[Json, Json]:
        """The live object before and after."""
        sender = Sender(self.api, dry_run=self.dry_run, attempts=1 if self.strict else 4)
        for _ in range(_MOST_TRIES):
            target = await self._read(copy, origin)
            if same(origin.original, edited):
                return target.body, target.body
            metadata = target.deployment.metadata
            if self.strict and metadata.resource_version != origin.resource_version:
                raise Failure(
                    f"{target} has changed since the pull: its resourceVersion is "
                    f"{metadata.resource_version}, not {origin.resource_version}. Nothing was written. "
                    "Run `pull --update`, or leave out --strict."
                )
            conflicts = merge(Versions(origin.original, edited, origin.base, clean(target.body))).conflicts
            if not self.force and conflicts:
                show_conflicts(copy.path, conflicts)
                raise Failure(
                    f"{copy.path}: someone else changed {count_fields(conflicts)} that you edited. "
                    f"{sender.what_was_written} Put the server's value in the file, or add --force."
                )
            # Into the whole object, so that what a manifest leaves out is no part of the difference.
            merged = merge(Versions(origin.original, edited, origin.base, target.body)).result
            patch = Patch(origin.kind, metadata, Guard.EXACT if self.strict else Guard.FROM)
            describe_in(patch, target.body, merged)
            if not patch.changes:
                return target.body, target.body
            if reply := await sender.send(patch):
                return target.body, reply
            await asyncio.sleep(random.uniform(0, _LONGEST_PAUSE))
        raise Failure(f"{copy.path}: the Deployment keeps changing. {sender.what_was_written} Try again.")

    async def _read(self, copy: WorkingCopy, origin: Origin) -> LiveDeployment:
        body = await retrying(lambda: self.api.find(origin.kind, origin.namespace, copy.name), attempts=3)
        subject = f"{copy.path}: {Reference(origin.kind, copy.name)} in namespace {origin.namespace!r}"
        if body is None or body["metadata"].get("deletionTimestamp"):
            raise Failure(f"{subject} was deleted. `kubectl create -f` makes a new one from the file.")
        if body["metadata"]["uid"] != origin.uid:
            raise Failure(
                f"{subject} was deleted and created again. "
                "Move the file away, pull, and make the edits again."
            )
        return LiveDeployment.of(origin.kind, body)

    def _report(
        self, copy: WorkingCopy, origin: Origin, edited: Json, before: Json, after: Json
    ) -> list[str]:
        # From the server's reply, since removing a default, or respelling a quantity, changes nothing.
        edits = merge(Versions(origin.original, edited, base=before, live=after)).edits
        lines = [
            f"  {edit.field}: {show_value(edit.values.base)} -> {show_value(edit.values.live)}"
            for edit in edits
            if not same(edit.values.base, edit.values.live)
        ]
        if lines:
            outcome = "pushed"
        else:
            outcome = (
                "unchanged: the edits make no difference on the server" if edits else "unchanged: no edits"
            )
        subject = Reference(origin.kind, copy.name)
        return [f"{subject} {outcome}{' (dry run)' if self.dry_run else ''}", *lines]


def _advanced(origin: Origin, edited: Json, stored: Json) -> Origin:
    base = advance_base(Versions(origin.original, edited, origin.base, clean(stored)))
    # For --strict, a version counts as pulled only if it holds no change that the user has not seen.
    version = stored["metadata"]["resourceVersion"] if same(base, clean(stored)) else origin.resource_version
    return msgspec.structs.replace(origin, original=edited, base=base, resource_version=version)
