"""Returning to an earlier revision, for `rollwright undo` and for the legacy rollback annotation."""

import re
from collections.abc import Iterable, Sequence

from controller.model import names
from controller.model.actions import Action, Event, Reason
from controller.model.meta import whole_number
from controller.model.replica_set import ReplicaSet
from controller.model.writes import Patch
from controller.plan.identity import annotations, matching
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.new_release import is_declared_but_for_a_stamp
from controller.plan.identity.successes import failure_of, may_have_succeeded


def choose_revision(
    context: RolloutContext, among: Sequence[ReplicaSet], revision: int, *, renumbered: bool = False
) -> ReplicaSet | None:
    """0 is the previous revision. With `renumbered`, a number from before a rollback is found too."""
    if revision == 0:  # Not simply the second highest: the declared template may have no ReplicaSet yet.
        found = [rs for rs in among if not is_declared(context, rs)]
    else:
        found = [rs for rs in among if rs.revision == revision]
        found = found or [rs for rs in among if renumbered and revision in former_revisions(rs)]
    return max(found, key=lambda rs: (rs.revision or 0, rs.age_order), default=None)


def last_that_worked(context: RolloutContext) -> ReplicaSet | None:
    """The last revision that succeeded or, if none is kept, the last that has not failed.

    Undoing a finished restart would change nothing, so another template comes before that.
    """
    copies = context.stored

    def rank(rs: ReplicaSet) -> tuple[bool, bool, bool, int, tuple[str, str]]:
        differs = not is_declared_but_for_a_stamp(context.deployment, rs, copies)
        return rs is context.stable, may_have_succeeded(rs, copies), differs, rs.revision or 0, rs.age_order

    candidates = (rs for rs in context.owned if not is_declared(context, rs) and not failure_of(rs, copies))
    return max(candidates, key=rank, default=None)


def is_declared(context: RolloutContext, rs: ReplicaSet) -> bool:
    return rs is context.current or matching.matches(context.deployment, rs)


def former_revisions(rs: ReplicaSet) -> tuple[int, ...]:
    listed = rs.metadata.annotations.get(names.REVISION_HISTORY, "").split(",")
    return tuple(filter(None, map(whole_number, listed)))


def restore(patch: Patch, target: ReplicaSet, annotation_keys: Iterable[str]) -> None:
    """Make a Deployment's patch declare the target's template, and set or remove these annotations."""
    patch.changes["spec", "template"] = target.template.declared_form()
    patch.annotate({key: target.metadata.annotations.get(key) for key in annotation_keys})


def requested(context: RolloutContext) -> int | None:
    """The revision that the rollback annotation asks for."""
    text = context.deployment.metadata.annotations.get(names.ROLLBACK_TO, "")
    return int(text) if re.fullmatch(r"[+-]?[0-9]{1,19}", text) else None


def answer_annotation(context: RolloutContext, revision: int) -> list[Action]:
    """Answer the annotation as the built-in controller does, and remove it in the same write."""
    deployment = context.deployment
    target = choose_revision(context, context.owned, revision)
    patch = Patch(deployment.resource, deployment.metadata)
    patch.relies_on["metadata", "generation"] = deployment.metadata.generation
    patch.annotate({names.ROLLBACK_TO: None})
    if target is None:
        wanted = f"revision {revision}" if revision else "an earlier revision"
        event = Event("DeploymentRollbackRevisionNotFound", f"Cannot find {wanted}", warning=True)
    elif is_declared(context, target):
        message = f"Revision {target.revision} has the template that is already declared"
        event = Event("DeploymentRollbackTemplateUnchanged", message, warning=True)
    else:
        either = deployment.metadata.annotations | target.metadata.annotations
        restore(patch, target, annotations.copyable(either))
        event = Event("DeploymentRollback", f"Rolled back to revision {target.revision}")
    return [Action(Reason.ROLL_BACK, patch, f"answer the request to roll back to {revision}", (event,))]
