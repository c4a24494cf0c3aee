"""How a release begins: at the first step, past the steps, or stopped like the one before it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from controller.model import config_record, release_codec
from controller.model.config_template import without_stamp
from controller.model.deployment import Deployment
from controller.model.release import Command, Release, Request, Verb
from controller.model.release_codec import Copies
from controller.model.replica_set import ReplicaSet
from controller.plan.identity.successes import has_succeeded


def begin(
    deployment: Deployment,
    release: Release,
    owned: Sequence[ReplicaSet],
    stable: ReplicaSet | None,
    copies: Copies,
) -> Release:
    """This is worked out in every pass, until the release is stored with its ReplicaSet."""
    restarted = _before_the_restart(deployment, release, stable, copies)
    if restarted and restarted.outcome and restarted.stopped:
        # The stamp makes a ReplicaSet with no pods, so none can stay.
        return release.ended(replace(restarted.outcome, pods_stay=False))
    if stable is None or not deployment.policy.splits:
        return release
    request = _request_for(deployment, release)
    if request and request.skip_steps is not None:
        return replace(release, fully_promoted=request.skip_steps)
    if restarted and restarted.template != release.template:
        return replace(release, fully_promoted=restarted.fully_promoted)
    return replace(release, fully_promoted=_is_known_to_work(deployment, owned, stable, copies))


def with_request(deployment: Deployment, release: Release) -> Release:
    """With the command that declared its template, if it was one of ours."""
    request = _request_for(deployment, release)
    if request is None or release.commands:
        return release
    return release.after(request.command, request.by, release.started or 0)


def stop_of_template(deployment: Deployment, copies: Copies) -> Release | None:
    """The latest release, if it is stopped and of the declared template, with whatever configuration."""
    begun = copies.begun
    last = max((copy.attempt for copy in begun), default=0)
    stops = (copy for copy in begun if copy.attempt == last and copy.stopped)
    return next((copy for copy in stops if _has_the_same_template(deployment, copy)), None)


def is_declared_but_for_a_stamp(deployment: Deployment, rs: ReplicaSet, copies: Copies) -> bool:
    """Whether it has the declared template and the same ConfigMaps, if restart stamps are left out."""
    release = copies.on_replica_sets.get(rs)
    digests = {name: entry.digest for name, entry in config_record.read(deployment, rs).items()}
    if not _has_the_same_data(deployment, digests, release):
        return False
    if release and _has_the_same_template(deployment, release):
        return True
    is_unedited = rs.first_seen in (None, rs.template.digest)
    return is_unedited and deployment.base.unstamped_digest == without_stamp(rs.template).unstamped_digest


def _has_the_same_template(deployment: Deployment, release: Release) -> bool:
    return deployment.base.unstamped_digest == (release.unstamped or release.template)


def _has_the_same_data(deployment: Deployment, digests: Mapping[str, str], release: Release | None) -> bool:
    """Pinned or not, the data decides. If that is not known, assume what keeps the steps and the stop."""
    return all(
        digests[name] == digest if name in digests else release and release.stopped
        for name, digest in deployment.config_maps.items()
    )


def _request_for(deployment: Deployment, release: Release) -> Request | None:
    request = release_codec.read_request(deployment)
    entries = deployment.effective.entries if deployment.effective else {}
    return request if request and request.is_about(release, deployment.declared.digest, entries) else None


def _before_the_restart(
    deployment: Deployment, release: Release, stable: ReplicaSet | None, copies: Copies
) -> Release | None:
    """The unfinished release before this one, if no more than a restart stamp lies between them."""
    everywhere = copies.begun
    last = max((copy.attempt for copy in everywhere if copy.attempt < release.attempt), default=0)
    by_template, found = defaultdict(list), []
    for rs, own in copies.on_replica_sets.items():
        by_template[own.template].append(rs)
    # Ask its ReplicaSets too. A copy that was read from a message says nothing of stamps.
    latest = [copy for copy in everywhere if 0 < copy.attempt == last]
    its = {copy.template: by_template[copy.template] for copy in latest}
    is_declared = {
        template: any(is_declared_but_for_a_stamp(deployment, rs, copies) for rs in replica_sets)
        for template, replica_sets in its.items()
    }
    aborts = {template: _waiting_abort(replica_sets) for template, replica_sets in its.items()}
    for copy in latest:
        is_the_same = _has_the_same_template(deployment, copy)
        if deployment.config_maps:  # While it has a ReplicaSet, that knows its data.
            is_the_same &= not its[copy.template] and _has_the_same_data(
                deployment, dict(copy.config_maps), copy
            )
        if is_the_same or is_declared[copy.template]:
            if stable and copy.template == (stable.made_for or stable.template.digest):
                return None
            abort = aborts[copy.template]
            found.append(copy.ended(abort.as_abort(release.started or 0)) if abort else copy)
    return max(found, key=lambda copy: copy.stopped, default=None)


def _waiting_abort(replica_sets: Sequence[ReplicaSet]) -> Command | None:
    """An abort counts although no controller has carried it out yet."""
    commands = filter(None, map(release_codec.read_command, replica_sets))
    return next((command for command in commands if command.verb is Verb.ABORT), None)


def _is_known_to_work(
    deployment: Deployment, owned: Sequence[ReplicaSet], stable: ReplicaSet, copies: Copies
) -> bool:
    """True for a restart of the stable revision, and for a return within `rollbackWindow`."""
    latest_first = sorted(owned, key=lambda rs: rs.claimed_revision, reverse=True)
    last_use = next((rs for rs in latest_first if is_declared_but_for_a_stamp(deployment, rs, copies)), None)
    if last_use is None or not (last_use is stable or has_succeeded(last_use, copies)):
        return False
    # A restart takes no place in the window. The first place is the stable revision's own.
    worked = (stable, *(rs for rs in latest_first if has_succeeded(rs, copies)))
    window = [*dict.fromkeys(rs.template.unstamped_digest for rs in worked)]
    return last_use.template.unstamped_digest in window[: 1 + deployment.policy.rollback_window]
