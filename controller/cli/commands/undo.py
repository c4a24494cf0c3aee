"""`rollwright undo`: declares an earlier revision's template again."""

from functools import partial
from typing import TYPE_CHECKING

import click

from controller.errors import Failure
from controller.kube.options import ConnectionOptions
from controller.model import names
from controller.model.replica_set import ReplicaSet
from controller.operations.update import TEMPLATE, Decision, act, acting_options, patch_of, refuse_if_paused
from controller.plan.identity.matching import matches
from controller.views.lookup import LiveDeployment, Reference, replica_sets
from hashing import differences, show_path

if TYPE_CHECKING:
    from controller.kube.client import ApiClient

_MOST_FIELDS_NAMED = 5


@click.command("undo")
@click.option(
    "--to-revision",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="The revision to return to, also if a rollback has renumbered it; else the previous one.",
)
@acting_options
def command(connection: ConnectionOptions, reference: Reference, dry_run: bool, to_revision: int) -> None:
    """Return to an earlier revision's template and change cause.

    All else stays as it is now: the rollout policy, replicas, the strategy, and other annotations.
    """
    act(connection, reference, partial(_undo, revision=to_revision), dry_run=dry_run)


async def _undo(api: "ApiClient", target: LiveDeployment, revision: int) -> Decision:
    refuse_if_paused(target)
    deployment = target.deployment
    owned = await replica_sets(api, deployment)
    chosen = find_revision(target, owned, revision) if revision else _previous(target, owned)
    title = f"revision {revision or chosen.revision}" if chosen.revision else f"ReplicaSet {chosen.name}"
    if revision and revision != chosen.revision:
        title += f" (renumbered {chosen.revision})"
    if matches(deployment, chosen):
        return Decision(f"already has the template of {title}")

    template = chosen.template.declared_form()
    patch = patch_of(target)
    patch.changes[TEMPLATE] = template
    patch.relies_on["spec", "paused"] = target.body["spec"].get("paused")
    # Or the controller would copy the cause of the undone revision over that of the chosen one.
    patch.annotate({names.CHANGE_CAUSE: chosen.metadata.annotations.get(names.CHANGE_CAUSE)})
    fields = [show_path(each.path) for each in differences(deployment.template.decode(), template)]
    if len(fields) > _MOST_FIELDS_NAMED:
        fields[_MOST_FIELDS_NAMED:] = [f"and {len(fields) - _MOST_FIELDS_NAMED} more"]
    return Decision(f"rolled back to {title}: {', '.join(fields)}", patch)


def _previous(target: LiveDeployment, owned: list[ReplicaSet]) -> ReplicaSet:
    # Not simply the second highest: the declared template may have no ReplicaSet yet.
    for rs in reversed(owned):
        if not matches(target.deployment, rs):
            return rs
    raise Failure(f"{target} has no earlier revision to return to")


def find_revision(target: LiveDeployment, owned: list[ReplicaSet], revision: int) -> ReplicaSet:
    holders = [rs for rs in owned if rs.revision == revision] or [
        rs
        for rs in owned
        if str(revision) in rs.metadata.annotations.get(names.REVISION_HISTORY, "").split(",")
    ]
    if not holders:
        kept = ", ".join(dict.fromkeys(str(rs.revision) for rs in owned if rs.revision)) or "none"
        raise Failure(f"{target} has no revision {revision}. The revisions that it keeps: {kept}.")
    return holders[-1]
