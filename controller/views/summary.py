"""A rollout's standing as a sentence, and as the JSON that docs/guides/inspect.md promises."""

import math
from collections.abc import Sequence

from controller.model.deployment import Deployment
from controller.model.meta import format_time
from controller.model.replica_set import ReplicaSet
from controller.model.resources import Json
from controller.plan.policy import progress
from controller.views.pods import Cause, PodView
from controller.views.rollout import Standing, State, images
from controller.views.text import revision_name


def sentence(standing: Standing) -> str:
    """What is happening. It holds no running clock, so it changes only when the rollout does."""
    context, deployment = standing.context, standing.deployment
    match standing.state:
        case State.DELETING:
            return "it is being deleted"
        case State.PENDING if context.order:
            return f"waiting for a controller to carry out the order to {context.order.verb}"
        case State.PENDING:
            return f"waiting for a controller to see generation {deployment.metadata.generation}"
        case State.COMPLETE:
            pods = "every pod is up to date and available" if deployment.replicas else "scaled to zero"
            return pods + ("; paused, so a new template would wait" if deployment.paused else "")
        case State.FAILED if context.aborted:
            return progress.describe_abort(context, context.record.aborted)
        case State.FAILED:
            return "no progress within the deadline"
        case State.PAUSED:
            return "no pod is replaced until `rollwright resume`"
        case State.HOLDING:
            return progress.describe_hold(context)
        case State.PROGRESSING:
            return _under_way(standing)


def _under_way(standing: Standing) -> str:
    context, deployment = standing.context, standing.deployment
    current, split = context.current, context.split
    if deployment.recreates and not (current and current.size) and standing.pods:
        return "waiting for the old pods to end"
    if current is None:
        return "its template has no ReplicaSet yet"
    if split and (split.step or split.kept):
        step = f" for step {standing.step_number} of {len(deployment.policy.steps)}" if split.step else ""
        return f"moving to {split.new} new of {deployment.replicas} pods{step}"
    if current.available < deployment.replicas:
        return f"waiting for pods of {revision_name(current)} to become available"
    if any(rs.size or rs.status.replicas for rs in context.owned if rs is not current):
        return "waiting for the old pods to end"
    if max(current.size, current.status.replicas) > deployment.replicas:
        return "waiting for the surplus pods to end"
    return "waiting for the controller to report it complete"


def identity(deployment: Deployment) -> Json:
    return {
        "apiVersion": deployment.resource.api_version,
        "namespace": deployment.metadata.namespace,
        "name": deployment.name,
    }


def summary_json(standing: Standing, causes: Sequence[Cause]) -> Json:
    deployment = standing.deployment
    return identity(deployment) | {
        "generation": deployment.metadata.generation,
        "revision": standing.revision,
        "state": str(standing.state),
        "message": sentence(standing),
        "awaits": standing.awaits,
        "paused": deployment.paused,
        "aborted": standing.context.aborted,
        "replicas": {
            "desired": deployment.replicas,
            "available": standing.available,
            "updatedAvailable": standing.updated,
        },
        "step": _step_json(standing),
        "deadline": _time(standing.deadline_at),
        "causes": [cause._asdict() for cause in causes],
    }


def status_json(standing: Standing, causes: Sequence[Cause]) -> Json:
    replica_sets = [_replica_set_json(standing, rs) for rs in standing.replica_sets]
    return summary_json(standing, causes) | {"replicaSets": replica_sets}


def _step_json(standing: Standing) -> Json | None:
    context = standing.context
    if context.split is None or context.split.step is None:
        return None
    return {
        "number": standing.step_number,
        "of": len(standing.deployment.policy.steps),
        "newPods": context.split.new,
        "heldSince": _time(context.record.held_since),
        "endsAt": _time(context.hold_ends_at),
    }


def _replica_set_json(standing: Standing, rs: ReplicaSet) -> Json:
    return {
        "name": rs.name,
        "revision": rs.revision,
        "current": rs is standing.context.current,
        "stable": rs is standing.context.stable,
        "images": images(rs),
        "desired": rs.size,
        "available": rs.available,
        "created": rs.metadata.creation_timestamp,
        "pods": [_pod_json(pod) for pod in standing.pods_of(rs)],
    }


def _pod_json(pod: PodView) -> Json:
    return {
        "name": pod.metadata.name,
        "status": pod.word,
        "ready": pod.ready,
        "restarts": pod.restarts,
        "node": pod.spec.node_name,
        "created": pod.metadata.creation_timestamp,
    }


def _time(seconds: float | None) -> str | None:
    return None if seconds is None else format_time(math.ceil(seconds))
