"""Which revisions have worked: what `undo` goes back to, and what may skip the steps."""

from controller.model import names
from controller.model.release import Outcome, Result
from controller.model.release_codec import Copies
from controller.model.replica_set import ReplicaSet


def failure_of(rs: ReplicaSet, copies: Copies) -> Outcome | None:
    """How its last release went wrong, if it failed or was aborted."""
    verdict = release.verdict if (release := copies.on_replica_sets.get(rs)) else None
    return verdict if verdict and verdict.result in (Result.FAILED, Result.ABORTED) else None


def has_succeeded(rs: ReplicaSet, copies: Copies) -> bool:
    """It has been the stable revision, and has not failed since."""
    return names.STABLE in rs.metadata.labels and not failure_of(rs, copies)


def may_have_succeeded(rs: ReplicaSet, copies: Copies) -> bool:
    """Another controller leaves no record, so its revisions get the benefit of the doubt."""
    return has_succeeded(rs, copies) or rs not in copies.on_replica_sets
