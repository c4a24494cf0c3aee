"""Which release the declared template is in: one that goes on, or a new one."""

from msgspec.structs import replace

from controller.model.deployment import Deployment
from controller.model.release import Release, Result, Timestamp
from controller.model.release_codec import Copies
from controller.model.replica_set import ReplicaSet


def find_release(deployment: Deployment, current: ReplicaSet | None, copies: Copies, now: float) -> Release:
    """The latest release goes on if it is of the declared template. Revision numbers play no part."""
    declared, reported = deployment.template.digest, copies.on_deployment
    own = copies.on_replica_sets.get(current) if current else None
    # A template that never got a ReplicaSet supersedes nothing.
    begun = (own, reported if reported and reported.begun else None, *copies.on_replica_sets.values())
    latest = max((copy.attempt for copy in begun if copy), default=0)
    # Admission or a new default can make one ReplicaSet stand for two templates in turn.
    templates = (declared, current.made_for if current else None)
    ours = [copy for copy in begun if copy and 0 < copy.attempt == latest and copy.template in templates]

    # Either copy alone keeps a release stopped. Any other release ends with its ReplicaSet.
    release = max(ours, key=lambda copy: (copy.stopped, copy.outcome is not None), default=None)
    if release is None or release.result is Result.SUPERSEDED or not (current or release.stopped):
        release, ours = Release(declared, max(latest + 1, reported.attempt if reported else 0)), []
    if reported and is_same_release(reported, release):
        ours.append(reported)
    started = next((copy.started for copy in ours if copy.started is not None), Timestamp(now))
    # The step counts only on the ReplicaSet whose pods went through it.
    release = release.at_step_of(own if own and own.attempt == release.attempt else None)
    return replace(release, template=declared, started=started, best=None)


def is_same_release(reported: Release, release: Release) -> bool:
    """Templates that wait for a ReplicaSet share one attempt number, until one of them gets it."""
    return reported.attempt == release.attempt and (reported.begun or reported.template == release.template)
