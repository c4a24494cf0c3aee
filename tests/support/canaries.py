"""Canaries in memory, for the planner's tables."""

import json

import msgspec

from controller.model import names
from controller.model.policy import ANNOTATIONS
from controller.model.release import Request, Verb
from controller.model.resources import NATIVE
from controller.plan.identity.context import RolloutContext
from controller.plan.policy import commands
from hashing import template_digest
from tests.support.snapshots import START, Scene

TWO_STEPS = [{"partition": "75%"}, {"partition": "50%"}]
HELD = ("Unknown", "RolloutHeld")
FAILED = ("False", "ProgressDeadlineExceeded")
FINISHED = ("True", "NewReplicaSetAvailable")


def stable(kind=NATIVE, replicas=4, spec=None, **policy):
    """`v1` is rolled out, and the policy is in place."""
    return with_policy(Scene(image="v1", kind=kind, replicas=replicas, **spec or {}).settle(), **policy)


def with_policy(scene, **policy):
    if scene.kind is not NATIVE:
        return scene.update(rollout=policy)
    as_text = {
        key: value if isinstance(value, str | None) else json.dumps(value) for key, value in policy.items()
    }
    return scene.annotate({ANNOTATIONS[key]: text for key, text in as_text.items()})


def aborted(kind=NATIVE):
    """`v2` was aborted at its first step, and all four pods are back on `v1`."""
    return steer(stable(kind, steps=TWO_STEPS).roll("v2"), Verb.ABORT)


def context_of(scene):
    return RolloutContext(scene.snapshot(), START + scene.now)


def give(scene, verb, *author_and_reason):
    """Leave a command as the command line does. Returns the refusal, if there is one."""
    patch = commands.give(context_of(scene), verb, *author_and_reason)
    if isinstance(patch, str):
        return patch
    key = next(key for key, rs in scene.sets.items() if rs.name == patch.name)
    for (_, where, name), value in patch.changes.items():
        scene.edit(key, {"metadata": {where: {name: value}}})
    return None


def request(scene, image, *, skip_steps):
    """Declare an image as `rollwright undo` does."""
    attempt = context_of(scene).release.attempt
    digest = template_digest(scene.update(image).deployment["spec"]["template"])
    note = Request("undo", scene.deployment.uid, digest, attempt, "ada", skip_steps)
    return scene.annotate({names.REQUEST: msgspec.json.encode(note).decode()})


def steer(scene, *verbs):
    for verb in verbs:
        assert give(scene, verb) is None
        scene.settle()
    return scene


def pods(scene):
    return {key: size for key, size in scene.sizes().items() if size}


def record_on_deployment(scene):
    stored = scene.deployment.status.get("rollout")
    return stored or json.loads(scene.deployment.annotations[names.RELEASE])


def record_on(scene, key):
    return json.loads(scene.sets[key].annotations[names.RELEASE])


def drop_deployments_record(scene):
    scene.deployment.status.pop("rollout", None)
    return scene.annotate({names.RELEASE: None})
