"""Adopting and disowning ReplicaSets, and waiting for those that another Deployment still holds."""

from collections.abc import Iterable

from controller.model import names
from controller.model.actions import Action, Event, Obstacle, Proposals, ReadLive, Reason, Severity
from controller.model.conditions import AWAITING_MIGRATION
from controller.model.deployment import Deployment
from controller.model.migration import ROLE, SOURCE, migrate_command
from controller.model.replica_set import ReplicaSet
from controller.model.resources import Json
from controller.plan.identity import matching
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.patches import actions_for, patch_of

# More empty orphans than this are adopted after the pods have moved.
_MAX_IDLE_BEFORE_PODS = 10


def idle_orphans(context: RolloutContext) -> frozenset[ReplicaSet]:
    """No pod needs to wait for these: of another template, with no pod, revision or label of ours."""
    deployment, admitted = context.deployment, context.admitted
    idle = frozenset(
        rs
        for rs in context.orphans
        if rs.drained
        and not rs.claimed_revision
        and names.OWN_LABELS.isdisjoint(rs.metadata.labels)
        and rs.hash_label != deployment.template.hash(deployment.collision_count)
        and not matching.matches(deployment, rs, admitted)
    )
    return idle if len(idle) > _MAX_IDLE_BEFORE_PODS else frozenset()


def claim(context: RolloutContext, idle: frozenset[ReplicaSet]) -> Proposals:
    deployment = context.deployment
    yield [action for rs in context.unselected for action in _disown(deployment, rs)]
    # Read live before adopting, since this very Deployment may just have been deleted with
    # --cascade=orphan. And before a first create, since the cache may not show every ReplicaSet yet.
    adoptable = context.answers.adoptable
    first_create = adoptable is None and not context.owned and not deployment.paused
    if first_create or any(rs.metadata.uid not in (adoptable or ()) for rs in context.orphans):
        yield ReadLive()
    yield adopt(deployment, (rs for rs in context.orphans if rs not in idle))


def adopt(deployment: Deployment, orphans: Iterable[ReplicaSet]) -> list[Action]:
    return [action for rs in orphans for action in _adopt(deployment, rs)]


def reason_to_wait(context: RolloutContext, idle: frozenset[ReplicaSet]) -> Obstacle | None:
    """Wait for pods that will soon be ours, because a new or larger ReplicaSet would duplicate them."""
    deployment = context.deployment
    if context.namesakes and not context.active:
        return _held_by_namesake(deployment, context.namesakes[-1])
    if context.current:
        return None
    for rs in context.deleting:
        # Once it has gone, one of the same name takes over the pods that it leaves behind.
        if "orphan" in rs.metadata.finalizers and matching.matches(deployment, rs):
            message = f"waiting for ReplicaSet {rs.name} to be deleted, in order to take over its pods"
            return Obstacle("ReplicaSetDeleting", message, Severity.PASSING)
    if orphan := next((rs for rs in context.orphans if rs not in idle), None):
        return Obstacle("AdoptionPending", f"waiting to adopt {orphan.name}", Severity.ROUTINE)
    return None


def _held_by_namesake(deployment: Deployment, rs: ReplicaSet) -> Obstacle:
    held_by = (rs.metadata.controller or {}).get("apiVersion")
    if held_by == deployment.resource.api_version:
        message = f"waiting for ReplicaSet {rs.name}, which an earlier Deployment of this name still controls"
        return Obstacle("PreviousOwner", message, Severity.PASSING)
    way = "to move its pods here without a restart, run"
    if deployment.metadata.labels.get(ROLE) == SOURCE:
        way = "this one has moved there, so delete it or let it be pruned; to move the pods back, run"
    message = (
        f"ReplicaSet {rs.name} belongs to the {held_by} Deployment of the same name; {way}: "
        f"{migrate_command(deployment.key)}"
    )
    # A paused Deployment is what a migration leaves behind, so nobody needs to act.
    return Obstacle(AWAITING_MIGRATION, message, Severity.ROUTINE if deployment.paused else Severity.BLOCKING)


def _adopt(deployment: Deployment, rs: ReplicaSet) -> list[Action]:
    owners = [*_other_owners(deployment, rs), deployment.owner_reference]
    event = Event("ReplicaSetAdopted", f"Adopted ReplicaSet {rs.name}")
    return _set_owners(rs, owners, Reason.ADOPT, f"adopt ReplicaSet {rs.name}", event)


def _disown(deployment: Deployment, rs: ReplicaSet) -> list[Action]:
    event = Event("ReplicaSetReleased", f"Released ReplicaSet {rs.name}, whose labels no longer match")
    return _set_owners(
        rs, _other_owners(deployment, rs), Reason.DISOWN, f"release ReplicaSet {rs.name}", event
    )


def _other_owners(deployment: Deployment, rs: ReplicaSet) -> list[Json]:
    return [owner for owner in rs.metadata.owner_references if owner["uid"] != deployment.metadata.uid]


def _set_owners(
    rs: ReplicaSet, owners: list[Json], reason: Reason, summary: str, event: Event
) -> list[Action]:
    patch = patch_of(rs)
    patch.relies_on["metadata", "labels"] = rs.metadata.labels or None
    patch.relies_on["metadata", "deletionTimestamp"] = None
    patch.change(("metadata", "ownerReferences"), rs.metadata.owner_references or None, owners or None)
    if reason is Reason.DISOWN:
        return [Action(reason, patch, summary, (event,))]
    return actions_for(rs, patch, reason, summary, event)
