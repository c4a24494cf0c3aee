"""Keeping what we write on ReplicaSets up to date: digests, releases and the stable mark."""

from controller.model import config_record, names, release_codec
from controller.model.actions import Action, Event, Proposals, Reason
from controller.model.meta import annotations_fit
from controller.model.policy import NO_POLICY
from controller.model.release import Result
from controller.model.replica_set import ReplicaSet
from controller.model.writes import Patch
from controller.plan.identity import matching, revisions
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.patches import actions_for, patch_of, size_annotations

_FORMERLY_STABLE = {names.STABLE: "formerly"}


def bring_up_to_date(context: RolloutContext, number: int | None) -> Proposals:
    """`number` is the revision to write on the current ReplicaSet, if any."""
    # The mark comes first: once a ReplicaSet has our other labels, it no longer looks inherited.
    if context.stable:
        yield _keep_stable_mark(context, context.stable)
    if context.current:
        yield _record_current(context, context.current, number)


def mark_stable(patch: Patch, context: RolloutContext, rs: ReplicaSet) -> None:
    """The highest count wins, so one write moves the mark, and there are never two or none."""
    highest = max((other.stable_mark for other in _others(context, rs)), default=0)
    if rs.stable_mark <= highest:
        patch.label({names.STABLE: str(highest + 1)})


def completion_event(revision: int | None) -> Event:
    return Event("RolloutCompleted", f"Revision {revision} has rolled out, and is now stable")


def end_superseded(context: RolloutContext) -> list[Action]:
    """Give an outcome to each release that a later one cut short."""
    actions = []
    for rs, release in context.stored.on_replica_sets.items() if context.release_is_recorded else ():
        if 0 < release.attempt < context.release.attempt and release.outcome is None:
            patch, superseded = patch_of(rs), release.ended_as(Result.SUPERSEDED, context.now)
            release_codec.write_replica_set(patch, context.deployment, superseded, rs.claimed_revision)
            actions += actions_for(rs, patch, Reason.NOTE, f"record ReplicaSet {rs.name} as superseded")
    return actions


def _record_current(context: RolloutContext, current: ReplicaSet, number: int | None) -> list[Action]:
    deployment = context.deployment
    patch = patch_of(current)
    patch.rely_on_spec()
    as_created = context.answers.created.get(current.metadata.uid)
    patch.label(matching.digest_labels(deployment, current, as_created))
    if number:
        revisions.set_revision(patch, current, number)
        if number != current.revision and current.size and not deployment.paused:
            # A return to this template grows no other ReplicaSet, even if the replica count changed too.
            patch.annotate(size_annotations(deployment))
    patch.change(
        ("spec", "minReadySeconds"), current.min_ready_seconds or None, deployment.min_ready_seconds or None
    )
    config = config_record.annotation(deployment)
    if config and annotations_fit(current.metadata.annotations | config):
        patch.annotate(config)
    # The step and a waiting command name the revision, so they move with it in the same write.
    revision = number or current.claimed_revision
    release_codec.write_replica_set(patch, deployment, context.release, revision, context.command)
    summary = f"record ReplicaSet {current.name} as revision {number or current.revision}"
    events = [completion_event(number or current.revision)] if _return_has_ended(context, current) else []
    events += context.config.events if context.config else []
    return actions_for(current, patch, Reason.RECORD, summary, *events)


def _return_has_ended(context: RolloutContext, current: ReplicaSet) -> bool:
    """A return to the stable revision needs no new mark, so this write is the first with its outcome."""
    own, release = context.stored.on_replica_sets.get(current), context.release
    is_known = any(
        copy and copy.attempt == release.attempt and copy.outcome for copy in (own, context.reported)
    )
    return release.result is Result.SUCCEEDED and own is not None and not is_known


def _keep_stable_mark(context: RolloutContext, stable: ReplicaSet) -> list[Action]:
    patch = patch_of(stable)
    mark_stable(patch, context, stable)
    actions = actions_for(stable, patch, Reason.MARK, f"mark ReplicaSet {stable.name} as stable")
    if actions or context.deployment.policy == NO_POLICY:
        return actions
    # Under a policy, keep only one mark. An older one would win if the stable ReplicaSet were deleted.
    for rs in _others(context, stable):
        if rs.stable_mark:
            patch = patch_of(rs)
            patch.label(_FORMERLY_STABLE)
            actions += actions_for(rs, patch, Reason.MARK, f"mark ReplicaSet {rs.name} as formerly stable")
    return actions


def _others(context: RolloutContext, stable: ReplicaSet) -> list[ReplicaSet]:
    """Both ReplicaSets of a swap share the mark, since either may be the one that stays."""
    pair = {stable.metadata.uid, stable.metadata.labels.get(names.SWAPS)}
    return [
        rs
        for rs in context.owned
        if rs.metadata.uid not in pair and rs.metadata.labels.get(names.SWAPS) != stable.metadata.uid
    ]
