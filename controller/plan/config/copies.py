"""The copies of pinned ConfigMaps: made before the ReplicaSet that uses them, and deleted after it."""

import msgspec

from controller.model import config_record, names
from controller.model.actions import Action, Proposals, ReadConfig, ReadPods, Reason
from controller.model.config_objects import Copy, Data
from controller.model.config_policy import CONFIG_MAP, Tracking
from controller.model.config_template import Entries, stamp_in, used_objects
from controller.model.deployment import Deployment
from controller.model.resources import CONFIG_MAPS, Json
from controller.model.traffic import label_value
from controller.model.writes import Create, Delete, Guard, Patch
from controller.plan.identity import creation
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.wanted_config import copy_name


def provide(context: RolloutContext, entries: Entries) -> Proposals:
    """Create each copy that is missing, if its source still has that content."""
    config, found, deployment = context.config, context.answers.config, context.deployment
    if not (config and found) or found.copies is None:
        return
    for name, entry in entries.items():
        source = found.sources.get(name)
        if entry.copy:
            is_missing = not found.has_copy(name, entry)
        else:  # Pods that are not pinned yet get a copy too, for `history` and `undo`.
            is_missing = config.tracked.get(name) is Tracking.PIN and not found.copy_of(name, entry.digest)
        if not (is_missing and source and source.digest == entry.digest):
            continue
        if source.data is None or not context.answers.config_is_live:
            yield ReadConfig(tuple(config.tracked), live=True)
            return
        next_name = copy_name(deployment, name, entry.digest)
        if (copy := entry.copy or next_name) not in context.answers.taken_names:
            yield [_create(deployment, copy, name, source.data)]
        elif copy == next_name and (config.change or not entry.copy):
            yield creation.count_collision(context, copy, "another ConfigMap")


def keep(context: RolloutContext) -> Proposals:
    """Make what the current and the stable revision lack, own every copy, and delete the unused ones."""
    config, found, deployment = context.config, context.answers.config, context.deployment
    if not (config and found):
        return
    for rs in dict.fromkeys(filter(None, (context.current, context.stable))):
        yield from provide(context, config_record.read(deployment, rs))
    if not found.copies:
        return
    needed = _needed(context, list(found.copies))
    # One that another Deployment of this name owns may be meant for a ReplicaSet that it has yet to make.
    theirs = [each for each in found.copies if not _is_owner(deployment, each)]
    yield [
        _adopt(deployment, each)
        for each in theirs
        if each.name in needed or not each.metadata.owner_references
    ]
    unused = [each for each in found.copies if each.name not in needed and _is_owner(deployment, each)]
    if not unused:
        return
    if context.answers.pods is None and not context.answers.pods_obstacle:
        yield ReadPods()
    if (pods := context.answers.pods) is not None:  # A pod may outlive its ReplicaSet.
        in_use = {
            each.copy for pod in pods if pod.live for each in stamp_in(pod.metadata.annotations).values()
        }
        yield [_delete(each) for each in unused if each.name not in in_use]


def _needed(context: RolloutContext, copies: list[Copy]) -> set[str]:
    """By any ReplicaSet that is or may become ours, or by the Deployment itself."""
    config, deployment, replica_sets = context.config, context.deployment, context.snapshot.candidates
    assert config
    coming = config.change.entries if config.change else {}
    records = (config.entries, coming, *(config_record.read(deployment, rs) for rs in replica_sets))
    contents = {(name, entry.digest) for record in records for name, entry in record.items()}
    templates = (deployment.declared, *(rs.template for rs in replica_sets))
    named = {name for template in templates for name in used_objects(template)}
    return {
        each.name
        for each in copies
        if (each.of, each.content.digest) in contents or f"{CONFIG_MAP}/{each.name}" in named
    }


def _create(deployment: Deployment, name: str, of: str, data: Data) -> Action:
    # It has none of the source's labels or annotations, by which a GitOps tool would claim and prune it.
    metadata = {
        "name": name,
        "namespace": deployment.metadata.namespace,
        "labels": {names.COPY_FOR: label_value(deployment.name)},
        "annotations": {names.COPY_SOURCE: of},
        "ownerReferences": [_owner_reference(deployment)],
    }
    kind = {"apiVersion": CONFIG_MAPS.api_version, "kind": CONFIG_MAPS.kind}
    body = {**kind, "metadata": metadata, "immutable": True, **msgspec.to_builtins(data)}
    return Action(
        Reason.COPY, Create(CONFIG_MAPS, deployment.metadata.namespace, body), f"copy {of} to {name}"
    )


def _adopt(deployment: Deployment, copy: Copy) -> Action:
    return Action(Reason.COPY, with_owner(copy, deployment), f"adopt ConfigMap {copy.name}")


def with_owner(copy: Copy, deployment: Deployment) -> Patch:
    owners, patch = copy.metadata.owner_references, Patch(CONFIG_MAPS, copy.metadata, Guard.EXACT)
    patch.change(("metadata", "ownerReferences"), owners or None, [*owners, _owner_reference(deployment)])
    return patch


def _delete(copy: Copy) -> Action:
    return Action(
        Reason.COPY, Delete(CONFIG_MAPS, copy.metadata), f"delete ConfigMap {copy.name}: no longer used"
    )


def _owner_reference(deployment: Deployment) -> Json:
    """Not as its controller: during a move, the Deployments of both kinds own it."""
    return {key: deployment.owner_reference[key] for key in ("apiVersion", "kind", "name", "uid")}


def _is_owner(deployment: Deployment, copy: Copy) -> bool:
    return any(owner["uid"] == deployment.metadata.uid for owner in copy.metadata.owner_references)
