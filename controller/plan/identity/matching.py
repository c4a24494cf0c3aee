"""Which ReplicaSet stands for the declared template. See docs/internals/matching.md."""

from collections.abc import Sequence

from controller.model import names, release_codec
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.plan.identity import edits


def find_current(
    deployment: Deployment, owned: Sequence[ReplicaSet], admitted: str | None
) -> ReplicaSet | None:
    """Of several matches, the one whose choice moves the fewest pods."""
    found = [rs for rs in owned if matches(deployment, rs, admitted)]
    if release_codec.was_last_reported_by_format_1(deployment) and not any(rs.size for rs in found):
        # An upgrade restarts no pod, so keep that controller's choice. It is then labelled anew.
        found += [rs for rs in owned if _matched_in_format_1(deployment, rs)]
    return max(found, key=lambda rs: (rs.size, rs.status.replicas, rs.revision or 0), default=None)


def matches(deployment: Deployment, rs: ReplicaSet, admitted: str | None = None) -> bool:
    """`admitted` is the digest of the declared template after a dry run, if one was made."""
    if _was_made_for(deployment, rs, admitted):
        return rs.template.digest == admitted or not edits.find(deployment.template, rs)
    return rs.template.digest in (deployment.template.digest, admitted) and not _pods_predate_template(rs)


def stands_for(deployment: Deployment, rs: ReplicaSet) -> bool:
    """It matches, or it was made for the declared template and is being replaced after an edit."""
    return rs.made_for == deployment.template.digest or matches(deployment, rs)


def dry_run_could_differ(deployment: Deployment, owned: Sequence[ReplicaSet]) -> bool:
    """Whether "nothing matches" may be the work of admission or defaulting, and not of the user."""
    return not deployment.template_is_validated or any(rs.made_for != rs.template.digest for rs in owned)


def digest_labels(
    deployment: Deployment, current: ReplicaSet, as_created: str | None
) -> dict[str, str | None]:
    """The labels that let the current ReplicaSet be found again, whatever happens to its template."""
    stored, first_seen = current.template.digest, current.first_seen
    newly_chosen = current.made_for != deployment.template.digest
    # At generation 1 the template is still as the create stored it. Later it is read anew only
    # for a newly chosen ReplicaSet, since admission may change it again with each of our writes.
    if (
        first_seen is None
        or current.metadata.generation == 1
        or (newly_chosen and not _pods_predate_template(current))
    ):
        first_seen = stored
    elif as_created:  # Someone changed its spec even before the create's reply came.
        first_seen = as_created
    # Note a change that no manager made. Later it would look like a default that a newer server added.
    altered = first_seen != stored and not edits.others_wrote_template(current)
    labels = {
        names.TEMPLATE_DIGEST: deployment.template.digest,
        names.FIRST_SEEN: first_seen,
        names.ALTERED: "true" if altered else None,
    }
    if newly_chosen and current.made_for:
        labels[names.LACKS] = "true" if edits.lacks_a_field(deployment.template, current) else None
    return labels


def lost_its_digest_label(rs: ReplicaSet) -> bool:
    """Every create of ours carries the label, so admission or a person must have removed it."""
    return rs.made_for is None and edits.creator(rs) in (names.MANAGER, None)


def _was_made_for(deployment: Deployment, rs: ReplicaSet, admitted: str | None) -> bool:
    declared = deployment.template
    if declared.digest in (rs.made_for, rs.first_seen) or (admitted and admitted == rs.first_seen):
        return True
    # The one use of the hash as evidence. Otherwise a policy that strips our labels and changes
    # the template would get a new ReplicaSet on every pass.
    return (
        rs.made_for is None
        and rs.hash_label == declared.hash(deployment.collision_count)
        and lost_its_digest_label(rs)
    )


def _matched_in_format_1(deployment: Deployment, rs: ReplicaSet) -> bool:
    return rs.made_for == deployment.template.format_1_digest != deployment.template.digest


def _pods_predate_template(rs: ReplicaSet) -> bool:
    """Changing a ReplicaSet's template changes no running pod."""
    if rs.first_seen in (None, rs.template.digest) or rs.drained:
        return False
    return names.ALTERED in rs.metadata.labels or edits.others_wrote_template(rs)
