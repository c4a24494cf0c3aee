"""The pod counts in a Deployment's status."""

from controller.model.resources import Json
from controller.plan.identity.context import RolloutContext


def count_pods(context: RolloutContext) -> Json:
    deployment, current, owned = context.deployment, context.current, context.owned
    everything = [*owned, *context.deleting]
    available = sum(rs.status.available_replicas for rs in owned)
    counts = {
        "replicas": sum(rs.status.replicas for rs in everything),
        "updatedReplicas": current.status.replicas if current else 0,
        "readyReplicas": sum(rs.status.ready_replicas for rs in owned),
        "availableReplicas": available,
        "unavailableReplicas": max(0, context.total - available),
    }
    # kubectl and Argo CD judge by the counts alone, so these must not look final while a status lags.
    looks_done = available >= counts["updatedReplicas"] == counts["replicas"] >= deployment.replicas > 0
    if looks_done and not context.rolled_out and not _is_only_scaling_down(context):
        counts["updatedReplicas"] = deployment.replicas - 1
    # Only some servers count terminating pods. The sum is left out unless every ReplicaSet has a count.
    terminating = [rs.status.terminating_replicas for rs in everything if rs.status.observed_generation]
    known = [count for count in terminating if count is not None]
    return counts | {"terminatingReplicas": sum(known) if known and known == terminating else None}


def _is_only_scaling_down(context: RolloutContext) -> bool:
    current = context.current
    return (
        current is not None
        and not context.answers.sizes_unconfirmed
        and current.status.replicas > current.size == context.deployment.replicas
        and current.metadata.generation - current.status.observed_generation <= 1
        and all(rs.drained for rs in context.old)
    )
