"""The guards that every write to an owned ReplicaSet carries."""

from controller.model import names
from controller.model.actions import Action, Event, Reason
from controller.model.replica_set import ReplicaSet
from controller.model.writes import Delete, Patch
from controller.plan.identity import edits, matching


def patch_of(rs: ReplicaSet) -> Patch:
    """An empty patch, which holds only while the ReplicaSet keeps its controller."""
    patch = Patch(rs.resource, rs.metadata)
    for index, owner in enumerate(rs.metadata.owner_references):
        if owner.get("controller"):
            patch.relies_on["metadata", "ownerReferences", index, "uid"] = owner["uid"]
    return patch


def rely_on_spec(patch: Patch) -> None:
    # The generation, because a size can return to an old value.
    patch.relies_on["metadata", "generation"] = patch.seen.generation


def rely_on_labels(patch: Patch, *keys: str) -> None:
    if labels := patch.seen.labels:
        patch.relies_on |= {("metadata", "labels", key): labels.get(key) for key in sorted(keys)}


def actions_for(rs: ReplicaSet, patch: Patch, reason: Reason, summary: str, *events: Event) -> list[Action]:
    """One action, or none if the patch changes nothing."""
    if not patch.changes:
        return []
    # If our labels were stripped from an edited one, a new note would pass the edit off as original.
    if rs.first_seen is None and not (matching.lost_its_record(rs) and edits.others_wrote_template(rs)):
        # This very write may have admission change the template, so it notes what was there.
        patch.label({names.FIRST_SEEN: rs.template.digest})
        rely_on_spec(patch)
    return [Action(reason, patch, summary, events)]


def deletion(rs: ReplicaSet, reason: Reason, why: str) -> list[Action]:
    """Guarded exactly, since anything that gave it pods again would lose them."""
    if not rs.drained or rs.status.terminating_replicas:
        return []
    return [Action(reason, Delete(rs.resource, rs.metadata), f"delete ReplicaSet {rs.name}: {why}")]
