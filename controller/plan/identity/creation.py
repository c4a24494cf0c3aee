"""Making a ReplicaSet: its name, its body, collisions, and the limit on replacements."""

from collections.abc import Mapping
from itertools import count

import msgspec

from controller.model import config_record, names, release_codec
from controller.model.actions import Action, DryRun, Event, Obstacle, Reason
from controller.model.deployment import Deployment
from controller.model.meta import LARGEST_INT32
from controller.model.replica_set import ReplicaSet
from controller.model.resources import REPLICA_SETS
from controller.model.template import Template
from controller.model.writes import Create, Patch
from controller.plan.identity import annotations, edits, matching, revisions
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.patches import scaling_event, size_annotations
from hashing import HASH_LABEL, name_with_hash

MAX_REPLACEMENTS = 3


def name_for(deployment: Deployment, template: Template) -> str:
    return name_with_hash(deployment.name, template.hash(deployment.collision_count))


def needs_dry_run(context: RolloutContext) -> bool:
    """Whether to ask the server before acting on "no ReplicaSet matches"."""
    deployment = context.deployment
    return bool(context.owned) and (
        matching.dry_run_could_differ(deployment, context.owned)
        # After an undo, a ReplicaSet that was made for this template is labelled with the admitted one.
        or not _recent_hashes(deployment).isdisjoint(
            rs.hash_label for rs in (*context.owned, *context.deleting)
        )
        # A refusal must come while the old pods still run.
        or (deployment.recreates and not deployment.paused)
    )


def dry_run(context: RolloutContext) -> DryRun:
    write = _create_declared(context, size=0)
    # The real name if it is free, since admission may use it.
    hash_ = context.deployment.template.hash(context.deployment.collision_count)
    candidates = (name_with_hash(context.deployment.name, f"{hash_}{suffix or ''}") for suffix in count())
    write.body["metadata"]["name"] = next(
        name
        for name in candidates
        if name not in context.snapshot.by_name and name not in context.answers.taken_names
    )
    return DryRun(
        Create(write.resource, write.namespace, write.body, dry_run=True), context.deployment.template.digest
    )


def reason_not_to_create(context: RolloutContext) -> Obstacle | None:
    deployment = context.deployment
    hash_ = deployment.template.hash(deployment.collision_count)
    if not deployment.selector.matches(deployment.template.labels | {HASH_LABEL: hash_}):
        return Obstacle(
            "SelectorConflict",
            f"the selector would not match a new ReplicaSet, whose {HASH_LABEL} label is set by the "
            "controller; create the Deployment again with a selector that leaves this label out",
        )
    if _replacements(context) > MAX_REPLACEMENTS:
        cause = _describe_edits(context) or "its labels or its owner no longer match"
        return Obstacle(
            "ReplicaSetContested",
            f"stopped after replacing this template's ReplicaSet {MAX_REPLACEMENTS} times, because "
            f"something keeps changing it: {cause}; stop that and restart the rollout, or declare the change",
        )
    if deployment.collision_count >= LARGEST_INT32 and _collides(context, deployment.template):
        return _out_of_names(name_for(deployment, deployment.template))
    return None


def create_current(context: RolloutContext, size: int) -> list[Action] | Obstacle:
    deployment = context.deployment
    if _collides(context, deployment.template):
        return count_collision(context, name_for(deployment, deployment.template))
    write = _create_declared(context, size)
    events = [
        *(context.config.events if context.config else ()),
        *[scaling_event(write.name, 0, size)] * bool(size),
    ]
    if cause := _describe_edits(context):
        events.append(Event("ReplicaSetEdited", f"Replacing with {write.name}: {cause}", warning=True))
    return [Action(Reason.CREATE, write, f"create ReplicaSet {write.name} with size {size}", tuple(events))]


def create_swap(context: RolloutContext, original: ReplicaSet) -> list[Action] | Obstacle:
    """An empty ReplicaSet with the template and revision of `original`, and a selector of its own."""
    template = original.template
    if _collides(context, template):
        return count_collision(context, name_for(context.deployment, template))
    # The copy keeps no trace of an edit, so it must not claim the template from before the edit.
    was_edited = original.first_seen != template.digest and edits.others_wrote_template(original)
    made_for = None if was_edited and original is not context.current else original.made_for
    labels = {
        **original.metadata.labels,
        names.TEMPLATE_DIGEST: made_for or template.digest,
        names.FIRST_SEEN: template.digest,
        names.SWAPS: original.metadata.uid,
    }
    kept = {key: value for key, value in original.metadata.annotations.items() if key != names.LAST_APPLIED}
    write = _create(context.deployment, template, 0, labels, kept)
    if not context.deployment.selector.matches(template.labels):
        # It was adopted for its own labels. Its pods match only the selector that it came with.
        selector = original.selector.with_label(HASH_LABEL, write.body["metadata"]["labels"][HASH_LABEL])
        write.body["spec"]["selector"] = msgspec.to_builtins(selector)
    return [Action(Reason.SWAP, write, f"create ReplicaSet {write.name} to stand in for {original.name}")]


def count_collision(
    context: RolloutContext, name: str, holder: str = "another ReplicaSet"
) -> list[Action] | Obstacle:
    """Only store the new count. The next plan reads it back, so a crash cannot change the name."""
    deployment = context.deployment
    next_count = deployment.collision_count + 1
    if next_count > LARGEST_INT32:
        return _out_of_names(name)
    patch = Patch(deployment.resource, deployment.metadata, subresource="status")
    patch.change(("status", "collisionCount"), deployment.status.get("collisionCount"), next_count)
    message = f"The name or hash of {name} is taken by {holder}; collision count is now {next_count}"
    event = Event("ReplicaSetCollision", message, warning=True)
    return [Action(Reason.COLLISION, patch, f"count collision {next_count}: {name} is taken", (event,))]


def _collides(context: RolloutContext, template: Template) -> bool:
    taken = name_for(context.deployment, template) in context.answers.taken_names
    return taken or _sibling_with_hash(context, template) is not None


def _sibling_with_hash(context: RolloutContext, template: Template) -> ReplicaSet | None:
    """Two ReplicaSets with one hash would select each other's pods, whatever their names."""
    hash_ = template.hash(context.deployment.collision_count)
    return next((rs for rs in (*context.owned, *context.deleting) if rs.hash_label == hash_), None)


def _recent_hashes(deployment: Deployment) -> set[str]:
    """The declared template's hash under the present collision count, and under the last few."""
    latest = deployment.collision_count
    return {deployment.template.hash(n) for n in range(max(0, latest - MAX_REPLACEMENTS), latest + 1)}


def _out_of_names(name: str) -> Obstacle:
    return Obstacle(
        "CollisionCountExhausted",
        f"{name} is taken, and status.collisionCount can rise no further; change the template, or "
        "delete the Deployment with --cascade=orphan and create it again",
    )


def _replacements(context: RolloutContext) -> int:
    """How many ReplicaSets were made for the declared template, only to be edited or relabelled."""
    deployment, declared = context.deployment, context.deployment.template
    predecessors = {rs for rs in context.owned if rs.made_for == declared.digest}
    # Released ones are found by the names that they were given or, if admission renames, by hash.
    hashes = _recent_hashes(deployment)
    named = (context.snapshot.by_name.get(name_with_hash(deployment.name, hash_)) for hash_ in hashes)
    for rs in (*named, *(rs for rs in context.snapshot.candidates if rs.hash_label in hashes)):
        if (
            rs
            and not rs.metadata.deleting
            and (rs.made_for == declared.digest or matching.lost_its_digest_label(rs))
        ):
            predecessors.add(rs)
    # The label covers predecessors that were pruned. Counting covers those whose label was stripped.
    return max([len(predecessors), *(rs.counter(names.REPLACEMENT) + 1 for rs in predecessors)])


def _describe_edits(context: RolloutContext) -> str | None:
    declared = context.deployment.template
    made_for_it = [rs for rs in context.owned if declared.digest in (rs.made_for, rs.first_seen)]
    for rs in sorted(made_for_it, key=lambda rs: rs.revision or 0, reverse=True):
        if found := edits.find(declared, rs):
            return f"on ReplicaSet {rs.name}, {', '.join(map(str, found[:3]))}"
    return None


def _create_declared(context: RolloutContext, size: int) -> Create:
    deployment, declared = context.deployment, context.deployment.template
    revision = revisions.highest(context) + 1
    labels, record = release_codec.for_create(deployment, context.release, revision)
    labels |= {
        names.TEMPLATE_DIGEST: declared.digest,
        # The best guess. If admission proves it wrong, the next plan corrects it.
        names.FIRST_SEEN: context.admitted or declared.digest,
        names.ISSUED_REVISION: str(revision),
    }
    if replacements := _replacements(context):
        labels[names.REPLACEMENT] = str(replacements)
    config = config_record.annotation(deployment)
    copies = annotations.that_fit(annotations.copyable(deployment.metadata.annotations), beside=config)
    own = {names.REVISION: str(revision), **record, **config, **size_annotations(deployment)}
    return _create(deployment, declared, size, labels, copies | own)


def _create(
    deployment: Deployment,
    template: Template,
    size: int,
    labels: Mapping[str, str],
    annotations_: Mapping[str, str],
) -> Create:
    hash_ = template.hash(deployment.collision_count)
    pod_labels = template.labels | {HASH_LABEL: hash_}
    body = template.decode()
    body["metadata"] = (body.get("metadata") or {}) | {"labels": pod_labels}
    inherited = {key: value for key, value in pod_labels.items() if key not in names.OWN_LABELS}
    replica_set = {
        "apiVersion": REPLICA_SETS.api_version,
        "kind": REPLICA_SETS.kind,
        "metadata": {
            "name": name_with_hash(deployment.name, hash_),
            "namespace": deployment.metadata.namespace,
            "labels": {**inherited, **labels, HASH_LABEL: hash_},
            "annotations": dict(annotations_),
            "ownerReferences": [deployment.owner_reference],
        },
        "spec": {
            "replicas": size,
            "minReadySeconds": deployment.min_ready_seconds,
            "selector": msgspec.to_builtins(deployment.selector.with_label(HASH_LABEL, hash_)),
            "template": body,
        },
    }
    return Create(REPLICA_SETS, deployment.metadata.namespace, replica_set)
