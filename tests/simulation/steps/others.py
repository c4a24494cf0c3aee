"""What other people and programs do to ReplicaSets."""

from controller.model.resources import REPLICA_SETS
from tests.simulation.admission import MUTATIONS, REFUSABLE
from tests.simulation.objects import (
    HASH,
    OUR_PREFIX,
    REVISION,
    labels,
    name,
    pod_template,
    put,
)
from tests.simulation.steps.catalogue import FIELDS, IMAGE, IMAGES, MAKER, OTHER, pick, step

_WHICH = (0, 0, 0, 1, 1, 2, 3)
_FOREIGN = [
    {"apiVersion": "example.com/v1", "kind": "Other", "name": "x", "uid": "foreign", "controller": True}
]


def _alter(world, which, path, value):
    rs = pick(world, which)
    return rs and world.server.update(REPLICA_SETS, put(rs, path, value), OTHER)


def _make(world, rs_name, template, replicas, **metadata):
    if rs_name in world.server.replica_sets:
        return None
    pod_labels = template["metadata"]["labels"]
    selector = {"matchLabels": {key: value for key, value in pod_labels.items() if key in ("app", HASH)}}
    body = {
        "metadata": {"name": rs_name, "labels": pod_labels, **metadata},
        "spec": {"replicas": replicas, "selector": selector, "template": template},
    }
    return world.server.create(REPLICA_SETS, body, MAKER)


@step("edit", 2, image=IMAGES, replicas=(0, 1, 3), hashed=(False, True), foreign=(False, False, True))
def add_replica_set(world, image, replicas, hashed, foreign):
    number, template = world.server.version, pod_template(image)
    if hashed:
        template = put(template, ("metadata", "labels", HASH), f"other{number}")
    return _make(world, f"bare-{number}", template, replicas, ownerReferences=_FOREIGN if foreign else None)


@step("edit", 3, squatter=("foreign", "unselected", "different", "twin", "fleeting"))
def take_next_name(world, squatter):
    """Just before the controller's next create arrives."""

    def ambush(body):
        template = body["spec"]["template"]
        if squatter == "different":
            template = put(template, IMAGE, "squatter")
        metadata = {"ownerReferences": _FOREIGN} if squatter in ("foreign", "fleeting") else {}
        if squatter == "unselected":
            metadata["labels"] = {"app": "another"}
        if _make(world, name(body), template, 0, **metadata):
            world.tally["edit", "take next name"] += 1
            if squatter == "fleeting":
                world.loop.call_soon(world.server.delete, REPLICA_SETS, name(body), OTHER)

    world.ambushes[REPLICA_SETS] = ambush


@step("edit", 3, which=_WHICH, field=tuple(FIELDS), choice=(0, 1))
def tamper_with_template(world, which, field, choice):
    path, values = FIELDS[field]
    return _alter(world, which, ("spec", "template", *path), values[choice])


@step("edit", 1, which=_WHICH, replicas=(0, 1, 5))
def resize_replica_set(world, which, replicas):
    return _alter(world, which, ("spec", "replicas"), replicas)


@step("edit", 1, which=_WHICH, where=("labels", "annotations"))
def decorate_replica_set(world, which, where):
    return _alter(world, which, ("metadata", where, "theirs"), str(world.server.version))


@step("edit", 1, which=_WHICH, label=("another", None))
def relabel_replica_set(world, which, label):
    return _alter(world, which, ("metadata", "labels", "app"), label)


@step("edit", 1, which=_WHICH)
def strip_labels(world, which):
    if world.setup.hash_values:
        return None  # The hash is then the only evidence left, and it needs all its bits.
    rs = pick(world, which)
    kept = rs and {key: value for key, value in labels(rs).items() if not key.startswith(OUR_PREFIX)}
    return rs and _alter(world, which, ("metadata", "labels"), kept)


@step("edit", 1, which=_WHICH)
def hand_to_another_owner(world, which):
    return _alter(world, which, ("metadata", "ownerReferences"), _FOREIGN)


@step("edit", 2, which=_WHICH, text=(None, "test", "-1", "1", "2", "40", str(2**63 - 1)))
def garble_revision(world, which, text):
    return _alter(world, which, ("metadata", "annotations", REVISION), text)


@step("edit", 1, which=_WHICH, foreground=(False, True))
def delete_replica_set(world, which, foreground):
    rs, finalizer = pick(world, which), "foregroundDeletion" if foreground else None
    return rs and world.server.delete(REPLICA_SETS, name(rs), OTHER, finalizer=finalizer)


@step("edit", 1)
def add_condition(world):
    if world.deployment is None:
        return None
    conditions = [c for c in world.deployment["status"].get("conditions") or () if c["type"] != "Theirs"]
    conditions.append({"type": "Theirs", "status": "True", "message": str(world.server.version)})
    asked = put(world.deployment, ("status", "conditions"), conditions)
    return world.server.update_status(world.server.kind, asked, OTHER)


@step("edit", 3, mutation=(*MUTATIONS, None, None), on_update=(False, True))
def change_admission(world, mutation, on_update):
    admission = world.server.admission
    admission.configure({**admission.mutations, mutation: on_update} if mutation else {})
    return True


@step("edit", 2, verb=REFUSABLE, seconds=(0.5, 3, 10, 10, 40, None))
def refuse(world, verb, seconds):
    refused = world.server.admission.refused
    refused.add(verb)
    if seconds:
        world.loop.call_later(seconds, refused.discard, verb)
        world.expect_change_in(seconds)
    elif world.process:
        # Admission cannot be watched. Without this pass, the restart at rest would be the first to report it.
        world.process.state.wake_all(world.server.kind)
    return True
