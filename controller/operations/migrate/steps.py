"""The writes that are left of a migration, in an order that is safe to stop anywhere.

Both Deployments are paused while ReplicaSets change hands, so neither creates one. But a paused
Deployment that has only empty ReplicaSets scales one up, and with two owners one of them must be
in that state. Rollwright waits while a namesake holds the others, and the built-in does not. So
the apps/v1 side keeps the ReplicaSet with the pods for as long as it has any: that one is the last
to leave it, and the first to arrive.
"""

from dataclasses import dataclass
from enum import Enum, auto

from controller.model.replica_set import ReplicaSet
from controller.model.resources import NATIVE
from controller.operations.migrate import marks
from controller.operations.migrate.copying import paused_copy
from controller.operations.migrate.move import Autoscaler, Move
from controller.views.lookup import Reference


class Verb(Enum):
    COPY = auto()
    HOLD_TWIN = auto()
    CALL = auto()
    PAUSE = auto()
    HAND_OVER = auto()
    RESUME = auto()
    RETARGET = auto()
    DELETE = auto()


@dataclass(frozen=True, slots=True)
class Step:
    verb: Verb
    summary: str
    replica_set: ReplicaSet | None = None
    autoscaler: Autoscaler | None = None


def remaining_steps(move: Move, *, called: bool = False) -> list[Step]:
    """`called`: whether this run has asked the target's controller for a sign of life."""
    source, target = move.source, Reference(move.to, move.source.deployment.name)
    steps = [] if move.crossed else _prepare_target(move, target)
    if not move.crossed and not called:
        summary = f"carry over the collision count, and wait for a controller to answer for {target}"
        steps.append(Step(Verb.CALL, summary))
    if not marks.role(source.deployment):
        steps.append(Step(Verb.PAUSE, f"pause {source}"))
    for rs in sorted(move.staying, key=lambda rs: (rs is move.serving) != (move.to == NATIVE)):
        summary = f"hand over ReplicaSet {rs.name} (revision {rs.revision or 'unknown'}, size {rs.size})"
        steps.append(Step(Verb.HAND_OVER, summary, replica_set=rs))
    if not move.crossed or move.target_role:
        steps.append(Step(Verb.RESUME, f"put {target} in charge"))
    for autoscaler in move.autoscalers:
        summary = f"point {autoscaler.resource.kind} {autoscaler.body['metadata']['name']} at {target}"
        steps.append(Step(Verb.RETARGET, summary, autoscaler=autoscaler))
    if not move.tool and not source.deployment.metadata.deleting:
        steps.append(Step(Verb.DELETE, f"delete {source}"))
    return steps


def needs_copy(move: Move) -> bool:
    """A copy is kept up to date until the pods cross, or it would roll them back."""
    if move.target is None or move.has_twin:
        return move.target is None
    wanted: str = paused_copy(move.source, move.to)["metadata"]["labels"][marks.COPY_OF]
    return move.target.deployment.metadata.labels.get(marks.COPY_OF) != wanted


def _prepare_target(move: Move, target: Reference) -> list[Step]:
    replicas = move.source.deployment.replicas
    if needs_copy(move):
        verb = "overwrite" if move.target else "create"
        return [Step(Verb.COPY, f"{verb} {target} as a paused copy, with replicas: {replicas}")]
    if (
        move.target
        and move.has_twin
        and (not move.target_role or move.target.deployment.replicas != replicas)
    ):
        return [Step(Verb.HOLD_TWIN, f"pause the existing {target}, and set replicas: {replicas}")]
    return []
