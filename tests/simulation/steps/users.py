"""What users do to their Deployment."""

import json

import msgspec

from controller.kube.writes import json_patch
from controller.model.deployment import Deployment
from controller.model.policy import ANNOTATIONS
from controller.model.release import Request, Verb
from controller.model.replica_set import ReplicaSet
from controller.model.resources import NATIVE, POLICIES, REPLICA_SETS
from controller.model.rollout_policy import Policies, RolloutPolicy
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.undo import last_that_worked
from controller.plan.policy import commands
from controller.plan.snapshot import Snapshot
from hashing import template_digest
from tests.simulation.objects import (
    HASH,
    LABELS,
    NAME,
    OUR_PREFIX,
    RELEASE,
    REQUEST,
    RESTARTED_AT,
    REVISION,
    ROLLBACK_TO,
    SHARED_PREFIX,
    annotations,
    at,
    deleting,
    pod_template,
    put,
    uid,
)
from tests.simulation.steps.catalogue import DEADLINE, FIELDS, IMAGE, IMAGES, USER, pick, step


def begin(world):
    spec = {
        "replicas": world.setup.replicas,
        "selector": {"matchLabels": LABELS},
        "template": pod_template("v1"),
        "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}},
        "revisionHistoryLimit": world.setup.history_limit,
        "progressDeadlineSeconds": DEADLINE,
    }
    world.server.create(world.server.kind, {"metadata": {"name": NAME}, "spec": spec}, USER)


def declare(world, path, value):
    if world.deployment is None:
        return None
    return world.server.update(world.server.kind, put(world.deployment, path, value), USER)


@step("action", 9, image=IMAGES)
def set_image(world, image):
    return declare(world, ("spec", "template", *IMAGE), image)


@step("action", 3, field=("hostname", "grace", "note"), choice=(0, 1))
def edit_template(world, field, choice):
    path, values = FIELDS[field]
    return declare(world, ("spec", "template", *path), values[choice])


@step("action", 6, replicas=(0, 1, 2, 3, 4, 5, 8))
def scale(world, replicas):
    return declare(world, ("spec", "replicas"), replicas)


@step("action", 1, counts=((3, 5, 8), (8, 4, 2), (2, 6, 2, 6)), every=(0.3, 5))
def autoscale(world, counts, every):
    if counts[1:]:
        world.loop.call_later(every, autoscale, world, counts[1:], every)
    world.oracles.disturbed()
    return scale(world, counts[0])


@step("action", 2, stamp=("noon", "night"))
def restart(world, stamp):
    return declare(world, ("spec", "template", "metadata", "annotations", RESTARTED_AT), stamp)


@step("action", 1)
def pause(world):
    return declare(world, ("spec", "paused"), True)


@step("action", 5)
def resume(world):
    return at(world.deployment, "spec", "paused") and declare(world, ("spec", "paused"), None)


@step("action", 5, which=(1, 1, 2))
def undo(world, which):
    rs = pick(world, which)
    template = rs and put(rs["spec"]["template"], ("metadata", "labels", HASH), None)
    return template and declare(world, ("spec", "template"), template)


@step("action", 1, which=(1, 1, 2))
def kubectl_undo(world, which):
    """It also replaces the Deployment's annotations with the ReplicaSet's."""
    rs = world.server.kind == NATIVE and pick(world, which)
    if not rs:
        return None
    own = {key: text for key, text in annotations(world.deployment).items() if key.startswith(SHARED_PREFIX)}
    copied = {key: text for key, text in annotations(rs).items() if not key.startswith(SHARED_PREFIX)}
    template = put(rs["spec"]["template"], ("metadata", "labels", HASH), None)
    asked = put(world.deployment, ("metadata", "annotations"), own | copied)
    return world.server.update(NATIVE, put(asked, ("spec", "template"), template), USER)


@step("action", 1)
def kubectl_replace(world):
    """The manifest does not have the controller's record."""
    return declare(world, ("metadata", "annotations", RELEASE), None)


@step("action", 1, revision=(0, 0, 1, 2, 99))
def undo_by_annotation(world, revision):
    return declare(world, ("metadata", "annotations", ROLLBACK_TO), str(revision))


@step("action", 3, limits=(None, None, (0, 1), (1, 0), ("25%", "25%"), ("100%", 0), (0, "10%"), (2, "60%")))
def change_strategy(world, limits):
    strategy = {"type": "Recreate"}
    if limits:
        strategy = {
            "type": "RollingUpdate",
            "rollingUpdate": {"maxSurge": limits[0], "maxUnavailable": limits[1]},
        }
    return declare(world, ("spec", "strategy"), strategy)


@step("action", 1, seconds=(None, 2))
def set_min_ready(world, seconds):
    return declare(world, ("spec", "minReadySeconds"), seconds)


@step("action", 1, text=("a", "b", None))
def annotate(world, text):
    return declare(world, ("metadata", "annotations", "team"), text)


@step("action", 2, orphan=(True, True, True, False), after=(0.01, 1))
def delete_and_recreate(world, orphan, after):
    server, old = world.server, world.deployment
    if old is None or deleting(old):
        return None
    kept = {key: value for key, value in annotations(old).items() if key != REVISION}

    def recreate():
        if world.deployment and deleting(world.deployment):
            world.loop.call_later(0.1, recreate)
        elif not world.deployment:  # Else a restore has brought it back.
            server.create(
                server.kind, {"metadata": {"name": NAME, "annotations": kept}, "spec": old["spec"]}, USER
            )

    world.loop.call_later(after, recreate)
    return server.delete(server.kind, NAME, USER, finalizer="orphan" if orphan else None)


_POLICIES = (
    {},
    *({"partition": partition} for partition in (1, 2, 9, "0%", "30%", "50%", "95%", "100%")),
    {"partition": "50%", "autoRollback": True},
    *[{"autoRollback": True}] * 3,
    {"steps": [{"partition": "80%", "hold": "2s"}, {"partition": 1, "hold": "5s"}]},
    {"steps": [{"partition": "60%"}, {"partition": 0, "hold": "1s"}], "autoRollback": True},
    {"steps": [{"partition": "50%", "hold": "1s"}, {"partition": "75%"}, {"partition": 0}]},
    {"steps": [{"weight": 10, "hold": "2s"}, {"weight": 50}, {"weight": 90, "hold": "1s"}]},
    {"steps": [{"weight": 50}, {"weight": 90, "hold": "1s"}], "rollbackWindow": 2},
    {"steps": [{"weight": 10, "hold": "2s"}, {"weight": 50, "hold": "1s"}], "failFast": True},
    {"steps": [{"weight": 80}, {"weight": 100}], "failFast": True, "autoRollback": True},
    {"failFast": True},
    {"failFast": True, "autoRollback": True},
)


@step("policy", 6, policy=_POLICIES)
def set_policy(world, policy):
    if world.deployment is None:
        return None
    notes = {
        key: text for key, text in annotations(world.deployment).items() if not key.startswith(OUR_PREFIX)
    }
    asked = world.deployment
    if world.server.kind == NATIVE:
        for field, value in policy.items():
            notes[ANNOTATIONS[field]] = json.dumps(value).strip('"')
    elif asked["spec"]["strategy"]["type"] == "Recreate" and policy.keys() & {"partition", "steps"}:
        return None  # The definition refuses it.
    else:
        asked = put(asked, ("spec", "rollout"), policy or None)
    return world.server.update(world.server.kind, put(asked, ("metadata", "annotations"), notes), USER)


@step("policy", 1, key=("partition", "partiton", "steps", "auto-rollback"))
def mistype_policy(world, key):
    return declare(world, ("metadata", "annotations", OUR_PREFIX + key), "half")


def read_context(world):
    """As the command line sees it."""
    server, encode = world.server, msgspec.json.encode
    replica_sets = {key: ReplicaSet.decode(encode(rs)) for key, rs in server.replica_sets.items()}
    deployment = Deployment.decode(server.kind, encode(world.deployment))
    policies = Policies([RolloutPolicy.decode(encode(each)) for each in server.objects[POLICIES].values()])
    snapshot = Snapshot(deployment, list(replica_sets.values()), replica_sets, policies=policies)
    return RolloutContext(snapshot, world.loop.wall())


@step("policy", 2)
def undo_by_command(world):
    if not (world.deployment and (chosen := last_that_worked(context := read_context(world)))):
        return None
    template = chosen.template.declared_form()
    request = Request(
        "undo", uid(world.deployment), template_digest(template), context.release.attempt, "ada", True
    )
    asked = put(world.deployment, ("metadata", "annotations", REQUEST), msgspec.json.encode(request).decode())
    return world.server.update(world.server.kind, put(asked, ("spec", "template"), template), USER)


def _command(world, verb):
    if world.deployment is None:
        return None
    server, context = world.server, read_context(world)
    patch = commands.give(context, verb, "ada")
    return not isinstance(patch, str) and server.patch(REPLICA_SETS, patch.name, json_patch(patch), USER)


@step("policy", 3, fully=(False, False, True))
def promote(world, fully):
    return _command(world, Verb.PROMOTE_FULLY if fully else Verb.PROMOTE)


@step("policy", 3)
def abort(world):
    return _command(world, Verb.ABORT)


@step("policy", 3)
def retry(world):
    return _command(world, Verb.RETRY)
