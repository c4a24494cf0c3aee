"""`rollwright history`: what each revision changed, and why."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import click

from controller.cli.commands.undo import find_revision
from controller.cli.options import connection_options, json_option, name_argument, with_client
from controller.cli.render.changes import change_line, changes_json
from controller.cli.render.terminal import print_json, printable
from controller.kube.options import ConnectionOptions
from controller.model import names
from controller.model.meta import whole_number
from controller.model.replica_set import ReplicaSet
from controller.model.resources import Json
from controller.plan.context import RolloutContext
from controller.views.declared import Origin, origin_of
from controller.views.lookup import LiveDeployment, Reference, replica_sets, resolve
from controller.views.rollout import context_of, images
from controller.views.summary import identity
from controller.views.text import age, counted, revision_name
from hashing import Difference, differences

if TYPE_CHECKING:
    from controller.kube.client import ApiClient

_MOST_LINES = 12


class Entry(NamedTuple):
    rs: ReplicaSet
    origin: Origin
    previous: ReplicaSet | None
    changes: list[Difference]  # of the declared template, since the previous one that is kept

    @property
    def cause(self) -> str | None:
        return self.rs.metadata.annotations.get(names.CHANGE_CAUSE)

    @property
    def former_numbers(self) -> list[int]:
        listed = self.rs.metadata.annotations.get(names.REVISION_HISTORY, "").split(",")
        return [number for text in listed if (number := whole_number(text))]


@click.command("history")
@name_argument
@click.option("--from", "first", type=click.IntRange(min=1), metavar="N", help="Compare this revision...")
@click.option(
    "--to", "second", type=click.IntRange(min=1), metavar="N", help="...with this; else the latest."
)
@json_option
@connection_options
def command(
    connection: ConnectionOptions, reference: Reference, first: int | None, second: int | None, as_json: bool
) -> None:
    """Show each revision: the template fields that changed, its cause, and what admission added.

    With --from, show the whole difference between two revisions' templates as they are stored, which
    includes the work of admission.
    """
    if second and not first:
        raise click.UsageError("--to needs --from.")

    async def read(api: "ApiClient") -> tuple[LiveDeployment, list[ReplicaSet]]:
        target = await resolve(api, reference)
        return target, await replica_sets(api, target.deployment)

    target, owned = with_client(connection, read)
    if first:
        before = find_revision(target, owned, first)
        _compare(target, before, find_revision(target, owned, second) if second else owned[-1], as_json)
        return
    context, entries = context_of(target.deployment, owned), list(_entries(target, owned))
    if as_json:
        print_json(identity(target.deployment) | {"revisions": [_json(context, entry) for entry in entries]})
    elif not entries:
        click.echo(f"{target} has no revision yet; `rollwright status {target}` says why.", err=True)
    else:
        click.echo("\n\n".join("\n".join(_lines(context, entry)) for entry in entries))
        if context.current is None:
            click.echo("\nThe declared template has no revision yet.")


def _compare(target: LiveDeployment, before: ReplicaSet, after: ReplicaSet, as_json: bool) -> None:
    changes = differences(before.template.decode(), after.template.decode())
    if as_json:
        revisions = {"from": before.revision, "to": after.revision}
        print_json(identity(target.deployment) | revisions | {"changes": changes_json(changes)})
        return
    verdict = counted(len(changes), "difference")
    click.echo(f"From {revision_name(before)} to {revision_name(after)} of {target}: {verdict}")
    for change in changes:
        click.echo(f"  {change_line(change, whole=True)}")


def _entries(target: LiveDeployment, owned: list[ReplicaSet]) -> Iterator[Entry]:
    last: Entry | None = None
    for rs in owned:
        origin = origin_of(target.deployment, rs)
        changes = _changes(last, rs, origin) if last else []
        yield (last := Entry(rs, origin, last.rs if last else None, changes))


def _changes(last: Entry, rs: ReplicaSet, origin: Origin) -> list[Difference]:
    declared = differences(last.origin.declared, origin.declared)
    if last.origin.exact and origin.exact:
        return declared
    # A value that admission rewrote on both sides would pass for a change where only one original is known.
    stored = {change.path for change in differences(last.rs.template.decode(), rs.template.decode())}
    return [change for change in declared if change.path in stored]


def _lines(context: RolloutContext, entry: Entry) -> Iterator[str]:
    rs = entry.rs
    notes = [
        role for role, holder in (("current", context.current), ("stable", context.stable)) if rs is holder
    ]
    notes += [counted(rs.size, "pod")] if rs.size else []
    notes += [f"formerly {', '.join(map(str, entry.former_numbers))}"] if entry.former_numbers else []
    notes += [f"created {age(rs.metadata.creation_timestamp, time.time())} ago"]
    yield f"Revision {rs.revision or '?'}  {rs.name}  ({'; '.join(notes)})"
    if entry.cause:
        yield printable(f"  Cause: {entry.cause}")
    if entry.previous is None:
        yield printable(f"  The oldest that is kept. Images: {', '.join(images(rs))}")
    elif entry.changes:
        yield f"  Changed since {revision_name(entry.previous)}:"
        yield from _some(entry.changes)
    else:
        yield f"  No declared field is known to differ from {revision_name(entry.previous)}."
    if entry.origin.admitted:
        yield "  By admission:"
        yield from _some(entry.origin.admitted)
    if not entry.origin.exact:
        yield "  Admission or an edit also changed declared values, which are not kept."


def _some(changes: list[Difference]) -> Iterator[str]:
    yield from (f"    {change_line(change)}" for change in changes[:_MOST_LINES])
    if len(changes) > _MOST_LINES:
        yield f"    and {len(changes) - _MOST_LINES} more, which --from or -o json shows"


def _json(context: RolloutContext, entry: Entry) -> Json:
    rs = entry.rs
    return {
        "revision": rs.revision,
        "formerRevisions": entry.former_numbers,
        "replicaSet": rs.name,
        "current": rs is context.current,
        "stable": rs is context.stable,
        "desired": rs.size,
        "created": rs.metadata.creation_timestamp,
        "images": images(rs),
        "cause": entry.cause,
        "comparedWith": entry.previous.revision if entry.previous else None,
        "changes": changes_json(entry.changes),
        "admission": changes_json(entry.origin.admitted),
        "admissionIsComplete": entry.origin.exact,
    }
