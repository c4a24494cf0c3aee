"""What can happen in a scenario: users' actions, others' edits, and faults."""

from tests.simulation.steps import config, faults, gates, others, traffic, users
from tests.simulation.steps.catalogue import MAKER, OTHER, STEPS

__all__ = ["MAKER", "OTHER", "STEPS", "config", "faults", "gates", "others", "take", "traffic", "users"]


def take(world, step_):
    kind = STEPS[step_.name]
    if kind.take(world, **step_.arguments):
        world.tally[kind.group, kind.name.replace("_", " ")] += 1
