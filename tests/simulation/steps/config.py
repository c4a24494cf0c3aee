"""What happens to ConfigMaps, Secrets and their copies, and to the policy that tracks them."""

from base64 import b64encode

import msgspec

from controller.model import config_record
from controller.model.config_objects import ABSENT, ConfigObjects, Content, Copy
from controller.model.release import Request
from controller.model.resources import CONFIG_MAPS, NATIVE, POLICIES, SECRETS
from controller.plan.config.undo import choose_config, template_to_declare, tracked_with
from controller.plan.identity.undo import last_that_worked
from controller.views.config import tracks_config_maps, with_config
from hashing import template_digest
from tests.simulation.objects import (
    BROKEN_DATA,
    COPY_FOR,
    PASSWORD,
    REQUEST,
    labels,
    name,
    put,
    uid,
)
from tests.simulation.steps import faults, users
from tests.simulation.steps.catalogue import IMAGES, OTHER, USER, step

_VOLUMES = [
    {"name": "config", "configMap": {"name": "app"}},
    {"name": "secret", "secret": {"secretName": "db"}},
    {"name": "extra", "configMap": {"name": "extra", "optional": True}},
]
_DATA = (*"aabbcd", BROKEN_DATA)
_PIN = {"configMaps": "pin", "secrets": "restart"}
_TRACKING = (
    *[_PIN] * 4,
    *[{"configMaps": "restart", "secrets": "restart"}] * 2,
    {"configMaps": "pin"},
    _PIN | {"ignore": ["configmap/app"]},
    None,
    None,
)
_POLICIES = (
    {},
    {"autoRollback": True},
    {"failFast": True},
    {"partition": "50%"},
    *[{"steps": [{"weight": 50}]}] * 2,
    {"steps": [{"weight": 10, "hold": "2s"}, {"weight": 50, "hold": "5s"}], "autoRollback": True},
    {"steps": [{"weight": 50}, {"weight": 90, "hold": "1s"}], "rollbackWindow": 2},
)


def begin(world):
    """In one scenario of four, nothing is tracked at first."""
    set_data(world, "app", "a")
    rotate(world, 1)
    use_extra(world, world.rng.random() < 0.5)
    if world.server.kind == NATIVE:
        body = {"metadata": {"name": "shared"}, "spec": {"selector": {}}}
        world.server.create(POLICIES, body, USER)
    track(world, world.rng.choice((_PIN, _PIN, _TRACKING[4], None)))
    set_steps(world, world.rng.choice(_POLICIES))


def _apply(world, resource, object_name, data):
    """As `kubectl apply` and a GitOps tool leave it."""
    metadata = {"name": object_name, "labels": {"gitops": "yes"}, "annotations": {"applied": str(data)}}
    if old := world.server.objects[resource].get(object_name):
        return world.server.update(resource, {"metadata": old["metadata"] | metadata, "data": data}, USER)
    return world.server.create(resource, {"metadata": metadata, "data": data}, USER)


@step("config", 0, of=("app", "app", "app", "extra"), data=_DATA)
def set_data(world, of, data):
    return _apply(world, CONFIG_MAPS, of, {"mode": data})


@step("config", 0, data=_DATA, image=IMAGES, image_first=(False, True), gap=(0, 0.3, 1.5))
def set_data_and_image(world, data, image, image_first, gap):
    changes = [lambda: set_data(world, "app", data), lambda: users.set_image(world, image)]
    world.loop.call_later(gap, changes[not image_first])
    return changes[image_first]()


@step("config", 0, number=(1, 2, 3))
def rotate(world, number):
    return _apply(world, SECRETS, "db", {"password": b64encode(PASSWORD + b"%d" % number).decode()})


@step("config", 0, of=("app", "app", "extra", "db"), back_after=(0.1, 3, 10, 10, None))
def delete_source(world, of, back_after):
    resource = SECRETS if of == "db" else CONFIG_MAPS
    stored = world.server.objects[resource].get(of)
    if stored and back_after:
        world.loop.call_later(back_after, _apply, world, resource, of, stored["data"])
    return stored and world.server.delete(resource, of, USER)


@step("config", 0, used=(False, True))
def use_extra(world, used):
    return users.declare(world, ("spec", "template", "spec", "volumes"), _VOLUMES[: 2 + used])


def _edit_policy(world, edit):
    """On apps/v1, only a RolloutPolicy can have `config`."""
    if world.server.kind == NATIVE:
        shared = world.server.objects[POLICIES]["shared"]
        return world.server.update(POLICIES, shared | {"spec": edit(shared["spec"])}, USER)
    return users.declare(
        world, ("spec", "rollout"), edit(world.deployment["spec"].get("rollout", {})) or None
    )


@step("config", 0, config=_TRACKING)
def track(world, config):
    return _edit_policy(world, lambda policy: put(policy, ("config",), config))


@step("config", 0, policy=_POLICIES)
def set_steps(world, policy):
    users.change_strategy(world, ("25%", "25%"))
    return _edit_policy(
        world, lambda old: {key: old[key] for key in old.keys() & {"selector", "config"}} | policy
    )


@step("config", 0, policy=_POLICIES[:3])
def use_recreate(world, policy):
    set_steps(world, policy)
    return users.change_strategy(world, None)


def _copies(world):
    return [each for each in world.server.objects[CONFIG_MAPS].values() if COPY_FOR in labels(each)]


@step("config", 0, which=(0, 1, 2))
def delete_copy(world, which):
    copies = _copies(world)
    return copies and world.server.delete(CONFIG_MAPS, name(copies[-1 - which % len(copies)]), OTHER)


@step("config", 0, labelled=(False, True))
def take_name_of_copy(world, labelled):
    """Just before the controller's next create of a copy arrives."""

    def ambush(body):
        if name(body) not in world.server.objects[CONFIG_MAPS]:
            metadata = put(body["metadata"], ("ownerReferences",), None) if labelled else {"name": name(body)}
            world.server.create(CONFIG_MAPS, {"metadata": metadata, "data": {"mode": "theirs"}}, OTHER)
            world.tally["config", "take name of copy"] += 1

    world.ambushes[CONFIG_MAPS] = ambush


def _read_config(world):
    stored = {key: msgspec.json.encode(obj) for key, obj in world.server.objects[CONFIG_MAPS].items()}
    sources = {
        f"configmap/{key}": Content.of_config_map(stored[key]) if key in stored else ABSENT
        for key in ("app", "extra")
    }
    return ConfigObjects(sources, {}, [Copy.decode(stored[name(each)]) for each in _copies(world)])


@step("config", 0)
def undo_with_config(world):
    """As the command does: the template has no stamp, and the request has the data."""
    context, found = users.read_context(world), _read_config(world)
    context = with_config(context, found) if tracks_config_maps(context) else context
    if not (chosen := last_that_worked(context)):
        return None
    restored = template_to_declare(context, chosen)
    tracked = tracked_with(context, restored) if any(map(config_record.exists, context.owned)) else {}
    template, config = restored.decode(), choose_config(context, chosen, tracked, found).entries
    declared, attempt = template_digest(template), context.release.attempt
    request = Request("undo", uid(world.deployment), declared, attempt, "ada", True, config)
    asked = put(world.deployment, ("metadata", "annotations", REQUEST), msgspec.json.encode(request).decode())
    return world.server.update(world.server.kind, put(asked, ("spec", "template"), template), USER)


@step("config", 0, fault=("crash", "lost reply", "late write"), skip=(0, 0, 1), seconds=(0.05, 0.5, 4, 10))
def strike_copy(world, fault, skip, seconds):
    world.armed.append(faults.Armed(fault, "configmaps", skip, seconds))
    return True


@step("config", 0, of=("configmaps", "configmaps", "secrets"), seconds=(0.3, 3, 10), breaks=(False, True))
def hinder_config_watch(world, of, seconds, breaks):
    if stream := world.process and world.process.streams[SECRETS if of == "secrets" else CONFIG_MAPS]:
        stream.stalled_until = world.loop.time() + seconds
        world.expect_change_in(seconds)
        if breaks:
            stream.breaks()
    return stream
