"""Which release the declared template is in: one that goes on, or a new one."""

from collections.abc import Container

from msgspec.structs import replace

from controller.model.deployment import Deployment
from controller.model.release import Release, Result
from controller.model.release_codec import Copies
from controller.model.replica_set import ReplicaSet
from controller.model.timestamp import Timestamp


def find_release(deployment: Deployment, current: ReplicaSet | None, copies: Copies, now: float) -> Release:
    """The latest release goes on if it is of the declared template. Revision numbers play no part."""
    declared, on_deployment = deployment.template.digest, copies.on_deployment
    on_current = copies.on_replica_sets.get(current) if current else None
    templates = (declared, _former_template(copies, current))
    candidates = _candidates(copies, on_current, templates)
    latest = max((copy.attempt for copy in candidates), default=0)
    of_latest = [copy for copy in candidates if copy.attempt == latest and copy.template in templates]

    # Either copy alone keeps a release stopped. Any other release ends with its ReplicaSet.
    release = max(of_latest, key=lambda copy: (copy.stopped, copy.outcome is not None), default=None)
    if release is None or release.result is Result.SUPERSEDED or not (current or release.stopped):
        release = Release(declared, max(latest + 1, on_deployment.attempt if on_deployment else 0))
        of_latest = []
    if on_deployment and is_same_release(on_deployment, release):
        of_latest.append(on_deployment)
    started = next((copy.started for copy in of_latest if copy.started is not None), Timestamp(now))
    # The step counts only on the ReplicaSet whose pods went through it.
    release = release.at_step_of(on_current if on_current and on_current.attempt == release.attempt else None)
    unstamped = digest if (digest := deployment.base.unstamped_digest) != declared else None
    policy = next((copy.policy for copy in of_latest if copy.policy), None)
    return replace(
        release.without_counts(), template=declared, unstamped=unstamped, started=started, policy=policy
    )


def _former_template(copies: Copies, current: ReplicaSet | None) -> str | None:
    """Admission or a new default can make one ReplicaSet stand for two templates in turn.

    Its release then goes on, unless the former template has since had a later one elsewhere.
    """
    if current is None or (own := copies.on_replica_sets.get(current)) is None:
        return None
    everywhere = (copies.on_deployment, *copies.on_replica_sets.values())
    later = (copy for copy in everywhere if copy and copy.attempt > own.attempt)
    return None if any(copy.template == current.made_for for copy in later) else current.made_for


def _candidates(
    copies: Copies, on_current: Release | None, templates: Container[str | None]
) -> list[Release]:
    """The copies that can be of the latest release, the current ReplicaSet's first."""
    on_deployment = copies.on_deployment
    # A template that never got a ReplicaSet supersedes nothing.
    if on_deployment and not on_deployment.begun:
        on_deployment = None
    # A retry is written to the ReplicaSet first. A copy that claims one anyway came from another cluster.
    if on_deployment and on_current and on_current.stopped and on_deployment.template == on_current.template:
        on_deployment = on_deployment if on_deployment.attempt <= on_current.attempt else None
    found = [
        copy
        for copy in (on_current, on_deployment, *copies.on_replica_sets.values())
        if copy and copy.attempt
    ]
    # An adopted ReplicaSet may bring the higher attempt of an earlier Deployment. That lifts no stop.
    stops = [copy.started or 0 for copy in found if copy.stopped and copy.template in templates]
    since = max(stops, default=0)
    return [copy for copy in found if copy.template in templates or (copy.started or since) >= since]


def is_same_release(copy: Release, release: Release) -> bool:
    """Templates that wait for a ReplicaSet share one attempt number, until one of them gets it."""
    return copy.attempt == release.attempt and (copy.begun or copy.template == release.template)
