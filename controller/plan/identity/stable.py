"""The stable revision: the last one that was fully rolled out and available."""

from collections.abc import Sequence

from controller.model.builtin import last_scaled_by_builtin
from controller.model.deployment import Deployment
from controller.model.release import Release
from controller.model.replica_set import ReplicaSet


def find_stable(
    deployment: Deployment, owned: Sequence[ReplicaSet], current: ReplicaSet | None, release: Release
) -> ReplicaSet | None:
    """The one with our mark. If another controller has moved the pods, the one that it left serving."""
    marked = max(owned, key=lambda rs: rs.stable_mark, default=None)
    if marked and not marked.stable_mark:
        marked = None
    if marked and marked.size:
        return marked

    def was_left_serving(rs: ReplicaSet) -> bool:
        # The pods of a stopped release prove nothing, also on a ReplicaSet that we have just adopted.
        is_stopped = release.stopped and (rs is current or rs.template.digest == release.template)
        if rs.made_for is None and not is_stopped:
            return True
        has_enough = rs is not current or rs.available >= deployment.min_available
        # The built-in controller must have both emptied the marked ReplicaSet and filled this one.
        return has_enough and all(map(last_scaled_by_builtin, (marked or rs, rs)))

    serving = [rs for rs in owned if rs.available and was_left_serving(rs)]
    # In the middle of a rollout that is the old ReplicaSet.
    return max(serving, key=lambda rs: (rs is not current, rs.available), default=marked)
