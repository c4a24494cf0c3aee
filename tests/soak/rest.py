"""Where a Deployment may come to rest once the faults stop: rolled out, or saying why not."""

from tests.soak.config import config_map_of, stamp_of
from tests.soak.observer import looks_rolled_out

_STABLE = "rollwright.dev/stable"


def is_at_rest(family):
    deployment, sets = family.deployment, family.replica_sets.values()
    pods_are_final = all(
        not pod.terminating and pod.ready != is_bad(pod.image) for pod in family.pods.values()
    ) and all(len(family.pods_of(rs)) == rs.size for rs in sets)
    counts_are_true = (deployment.count("replicas"), deployment.count("availableReplicas")) == (
        family.total,
        sum(map(family.available, sets)),
    )
    is_told = deployment.observed and counts_are_true and _verdict_is_true(family)
    return is_told and pods_are_final and _is_pruned(family)


def is_bad(image):
    return image.endswith("bad")


def _is_pruned(family):
    """Only ReplicaSets with pods exceed the history limit, and the last stable one goes last."""
    old = sorted(family.replica_sets.values(), key=lambda rs: rs.revision)[:-1]
    last_stable = max((rs for rs in old if _STABLE in rs.labels), key=_stable_order, default=None)
    old.sort(key=lambda rs: rs is last_stable)
    surplus = len(old) - family.deployment["spec"].get("revisionHistoryLimit", 10)
    return all(rs.size for rs in old[: max(0, surplus)])


def _stable_order(rs):
    mark = rs.labels[_STABLE]
    return int(mark) if mark.isdigit() else 0, rs.revision


def _verdict_is_true(family):
    deployment = family.deployment
    paused = deployment["spec"].get("paused")
    match deployment.condition("Progressing").get("reason"):
        case "NewReplicaSetAvailable":
            is_over = family.runs_only(deployment) and looks_rolled_out(deployment, deployment.size)
            return is_over and _has_its_configuration(family)
        case "DeploymentPaused":
            return paused
        case "RolloutHeld":
            kept = _policy(deployment, "partition", "partition")
            new = sum(rs.size for rs in family.active if rs.image == deployment.image)
            return kept and (family.total, new) == (deployment.size, max(0, deployment.size - int(kept)))
        case "ProgressDeadlineExceeded":
            # The faults alone can make a good template miss its deadline, and so be rolled back.
            rolled_back = _policy(deployment, "autoRollback", "auto-rollback")
            return paused or rolled_back or is_bad(deployment.image)
    return False


def _has_its_configuration(family):
    """Its pods have what the sources hold, and no copy is left over."""
    deployment, sources = family.deployment, family.sources
    if not config_map_of(deployment):
        return True
    data, secret = (sources.data(deployment, deployment.name, kind) for kind in ("ConfigMap", "Secret"))
    used = set(map(config_map_of, family.replica_sets.values()))
    return sources.copies(deployment) <= used and all(
        sources.data(rs, config_map_of(rs)) == data and secret in family.secrets[stamp_of(rs)[1]]
        for rs in family.active
    )


def _policy(deployment, field, annotation):
    as_field = deployment["spec"].get("rollout", {}).get(field)
    return as_field or deployment.annotations.get(f"rollwright.dev/{annotation}")
