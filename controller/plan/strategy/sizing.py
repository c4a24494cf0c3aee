"""From sizes to writes, and when a ReplicaSet's status is fit to size by."""

from collections.abc import Mapping

from controller.model import names
from controller.model.actions import Action, Event, Reason
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.writes import Patch
from controller.plan.context import RolloutContext
from controller.plan.patches import actions_for, patch_of, rely_on_spec

Sizes = Mapping[ReplicaSet, int]


def counts_are_current(context: RolloutContext) -> bool:
    """False while some status may still count available pods that an earlier write gave up."""
    return all(not rs.available or (rs.observed and not _may_hide_a_failure(rs)) for rs in context.owned)


def _may_hide_a_failure(rs: ReplicaSet) -> bool:
    """It still counts pods that are going. If one fails after those were chosen, it is one that stays."""
    return rs.status.replicas > max(rs.size, rs.status.available_replicas)


def may_grow(rs: ReplicaSet) -> bool:
    """A status that lags a shrink is capped by the size. Growing would lift that cap."""
    return rs.status.available_replicas <= rs.size


def was_rescaled(deployment: Deployment, rs: ReplicaSet) -> bool:
    return bool(rs.size) and rs.sized_for not in (None, deployment.replicas)


def size_annotations(deployment: Deployment) -> dict[str, str]:
    return {
        names.DESIRED_REPLICAS: str(deployment.replicas),
        names.MAX_REPLICAS: str(deployment.replicas + deployment.max_surge),
    }


def note_sizes(patch: Patch, deployment: Deployment) -> None:
    patch.annotate(size_annotations(deployment))


def scaling_event(name: str, before: int, after: int) -> Event:
    direction = "up" if after > before else "down"
    return Event("ScalingReplicaSet", f"Scaled {direction} replica set {name} from {before} to {after}")


def resize(deployment: Deployment, sizes: Sizes) -> list[Action]:
    actions = []
    for rs, size in sizes.items():
        if size == rs.size:
            continue
        patch = patch_of(rs)
        rely_on_spec(patch)
        patch.change(("spec", "replicas"), rs.size, size)
        note_sizes(patch, deployment)
        # Each event is a write, so the steps in between go without.
        milestone = not size or not rs.size or was_rescaled(deployment, rs)
        actions += actions_for(
            rs,
            patch,
            Reason.GROW if size > rs.size else Reason.SHRINK,
            f"scale ReplicaSet {rs.name} from {rs.size} to {size}",
            *([scaling_event(rs.name, rs.size, size)] if milestone else []),
        )
    return actions


def settle(context: RolloutContext) -> list[Action]:
    """Note the replica count on ReplicaSets whose size already suits it."""
    deployment, actions = context.deployment, []
    for rs in context.active:
        if rs.sized_for != deployment.replicas:
            patch = patch_of(rs)
            note_sizes(patch, deployment)
            actions += actions_for(rs, patch, Reason.NOTE, f"note the replica count on ReplicaSet {rs.name}")
    return actions
