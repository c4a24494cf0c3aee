"""Rollback by the legacy annotation, which names a revision, or 0 for the previous one."""

import re

from controller.model import names
from controller.model.actions import Action, Event, Reason
from controller.model.replica_set import ReplicaSet
from controller.model.writes import Patch
from controller.plan.context import RolloutContext
from controller.plan.identity import annotations


def requested(context: RolloutContext) -> int | None:
    text = context.deployment.metadata.annotations.get(names.ROLLBACK_TO, "")
    return int(text) if re.fullmatch(r"[+-]?[0-9]{1,19}", text) else None


def roll_back(context: RolloutContext, revision: int) -> list[Action]:
    """Whatever the outcome, the request is removed in the same write."""
    deployment = context.deployment
    target = _find(context, revision)
    patch = Patch(deployment.resource, deployment.metadata)
    patch.relies_on["metadata", "generation"] = deployment.metadata.generation
    patch.annotate({names.ROLLBACK_TO: None})
    if target is None:
        wanted = f"revision {revision}" if revision else "an earlier revision"
        event = Event("DeploymentRollbackRevisionNotFound", f"Cannot find {wanted}", warning=True)
    elif target is context.current:
        message = f"Revision {target.revision} has the template that is already declared"
        event = Event("DeploymentRollbackTemplateUnchanged", message, warning=True)
    else:
        patch.changes["spec", "template"] = target.template.declared_form()
        dropped = dict.fromkeys(annotations.copyable(deployment.metadata.annotations))
        patch.annotate({**dropped, **annotations.copyable(target.metadata.annotations)})
        event = Event("DeploymentRollback", f"Rolled back to revision {target.revision}")
    return [Action(Reason.ROLL_BACK, patch, f"answer the request to roll back to {revision}", (event,))]


def _find(context: RolloutContext, revision: int) -> ReplicaSet | None:
    if revision == 0:
        return max(context.old, key=lambda rs: rs.revision or 0, default=None)
    return next((rs for rs in context.owned if rs.revision == revision), None)
