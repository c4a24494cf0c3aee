"""Copies of the Deployment's annotations on its ReplicaSets, which `kubectl rollout undo` copies back."""

from collections.abc import Mapping

from controller.model import names
from controller.model.actions import Action, Reason
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.plan.context import RolloutContext
from controller.plan.patches import actions_for, patch_of

_SERVERS_LIMIT = 256 * 1024  # for all annotations of an object together
_BUDGET = _SERVERS_LIMIT - 4096  # The rest is kept free for revisions and sizes.


def copyable(annotations: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in annotations.items() if key not in names.NOT_COPIED}


def that_fit(copies: Mapping[str, str], beside: Mapping[str, str]) -> dict[str, str]:
    """As many as there is room for, the smallest first."""
    room = _BUDGET - sum(map(_size, beside.items()))
    fitting = {}
    for key, value in sorted(copies.items(), key=_size):
        room -= _size((key, value))
        if room >= 0:
            fitting[key] = value
    return fitting


def within_limit(annotations: Mapping[str, str]) -> bool:
    return sum(map(_size, annotations.items())) <= _SERVERS_LIMIT


def sync(context: RolloutContext) -> list[Action]:
    """In writes of their own, so that a refusal never holds up a scale."""
    return [
        action for rs in context.owned for action in _sync_one(context.deployment, rs, rs is context.current)
    ]


def _sync_one(deployment: Deployment, rs: ReplicaSet, is_current: bool) -> list[Action]:
    wanted, present = copyable(deployment.metadata.annotations), rs.metadata.annotations
    # Old ReplicaSets follow removals too, or an undo would bring the annotation back.
    # Their change cause is history, and stays.
    removed = {
        key
        for key in copyable(present).keys() - wanted.keys()
        if (is_current or key != names.CHANGE_CAUSE) and key in rs.own_annotations
    }
    changed = {key: value for key, value in wanted.items() if present.get(key) != value} if is_current else {}
    if not removed and not changed:
        return []
    staying = {key: value for key, value in present.items() if key not in removed and key not in changed}
    copies = that_fit(changed, beside=staying)
    # An outdated copy goes, also if there is no room for its new value.
    removed |= {key for key in changed.keys() - copies.keys() if key in rs.own_annotations}
    patch = patch_of(rs)
    patch.annotate({**dict.fromkeys(sorted(removed)), **copies})
    return actions_for(rs, patch, Reason.ANNOTATE, f"copy annotations to ReplicaSet {rs.name}")


def _size(annotation: tuple[str, str]) -> int:
    key, value = annotation
    return len(key) + len(value.encode())
