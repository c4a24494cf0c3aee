"""The kinds of step, and what they share."""

from collections.abc import Callable
from typing import NamedTuple

from tests.simulation.objects import (
    BROKEN_IMAGE,
    FLAKY_IMAGE,
    REVISION,
    annotations,
    controller_uid,
    deleting,
    uid,
)

USER = "kubectl"
OTHER = "someone-else"
# An edit by a ReplicaSet's own creator leaves no evidence, so the two are kept apart.
MAKER = "another-tool"
DEADLINE = 30

IMAGES = (*("v1", "v2", "v3", "v4", BROKEN_IMAGE) * 2, FLAKY_IMAGE)
IMAGE = ("spec", "containers", 0, "image")
FIELDS = {
    "image": (IMAGE, ("patched", "v2")),
    "hostname": (("spec", "hostname"), ("host", None)),
    "grace": (("spec", "terminationGracePeriodSeconds"), (30, 5)),
    "note": (("metadata", "annotations", "note"), ("hello", None)),
}


class Kind(NamedTuple):
    name: str
    group: str
    weight: int
    choices: dict
    take: Callable


STEPS = {}


def step(group, weight, **choices):
    """Registers a kind of step. It returns a false value if it finds nothing to act on."""

    def register(function):
        STEPS[function.__name__] = Kind(function.__name__, group, weight, choices, function)
        return function

    return register


def pick(world, which):
    """A ReplicaSet of the Deployment, counted from the one with the highest revision."""
    owned = [
        rs
        for rs in world.server.replica_sets.values()
        if world.deployment and controller_uid(rs) == uid(world.deployment) and not deleting(rs)
    ]
    owned.sort(key=lambda rs: annotations(rs).get(REVISION, "").zfill(20), reverse=True)
    return owned[which % len(owned)] if owned else None
