"""Copies of the Deployment's annotations on its ReplicaSets, which `kubectl rollout undo` copies back."""

from collections.abc import Mapping

from controller.model import names
from controller.model.actions import Action, Reason
from controller.model.meta import ANNOTATIONS_LIMIT, annotation_size
from controller.model.replica_set import ReplicaSet
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.patches import actions_for, patch_of

_BUDGET = ANNOTATIONS_LIMIT - 8192  # The rest is kept free for revisions, sizes and the release.


def copyable(annotations: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in annotations.items() if key not in names.NOT_COPIED}


def that_fit(copies: Mapping[str, str], beside: Mapping[str, str]) -> dict[str, str]:
    """As many as there is room for, the smallest first."""
    room = _BUDGET - sum(annotation_size(*each) for each in beside.items())
    fitting = {}
    for key, value in sorted(copies.items(), key=lambda each: annotation_size(*each)):
        room -= annotation_size(key, value)
        if room >= 0:
            fitting[key] = value
    return fitting


def sync(context: RolloutContext) -> list[Action]:
    """These are separate writes, so that a refusal never holds up scaling."""
    wanted = copyable(context.deployment.metadata.annotations)
    return [action for rs in context.owned for action in _sync_one(wanted, rs, rs is context.current)]


def _sync_one(wanted: Mapping[str, str], rs: ReplicaSet, is_current: bool) -> list[Action]:
    present = rs.metadata.annotations
    # Remove it from old ReplicaSets too, or an undo would bring it back. Their change cause stays.
    removed = {
        key
        for key in present.keys() - names.NOT_COPIED
        if key not in wanted and (is_current or key != names.CHANGE_CAUSE) and key in rs.own_annotations
    }
    changed = {key: value for key, value in wanted.items() if present.get(key) != value} if is_current else {}
    if not removed and not changed:
        return []
    staying = {key: value for key, value in present.items() if key not in removed and key not in changed}
    copies = that_fit(changed, beside=staying)
    # Remove an outdated copy even if there is no room for its new value.
    removed |= {key for key in changed.keys() - copies.keys() if key in rs.own_annotations}
    patch = patch_of(rs)
    patch.annotate({**dict.fromkeys(sorted(removed)), **copies})
    return actions_for(rs, patch, Reason.ANNOTATE, f"copy annotations to ReplicaSet {rs.name}")
