"""A user who cannot read RolloutPolicies is told what one who can is told, from the record."""

from operator import attrgetter

import pytest

from controller.model import conditions
from controller.model.actions import Obstacle
from controller.model.release import Verb
from controller.plan.policy import commands
from controller.views import rollout
from controller.views.rollout import RolloutView, context_of
from tests.support.canaries import TWO_STEPS, stable, steer
from tests.support.gates import job
from tests.support.snapshots import START, table

TIMED = [{"weight": 25, "hold": "1m"}, {"weight": 100}]
told = attrgetter("state", "message", "awaits", "step.number", "step.of", "step.ends_at", "causes")
told_without_step = attrgetter("state", "message", "awaits", "step", "causes")


def releasing(**policy):
    return stable().add_policy(**policy).roll("v2")


def both_views(web, monkeypatch):
    """What a user who may read policies sees, and what one who may not sees."""
    monkeypatch.setattr(rollout.time, "time", lambda: START + web.now)
    snapshot = web.snapshot()
    return [
        RolloutView(snapshot.deployment, snapshot.candidates, [], policies=listed).summary()
        for listed in ([*web.policies.values()], None)
    ]


@table(
    "web, awaits",
    {
        "a manual step": (lambda: steer(releasing(steps=TWO_STEPS), Verb.PROMOTE), "promotion"),
        "a timed step": (lambda: releasing(steps=TIMED), "time"),
        "a last step with every pod new": (lambda: releasing(steps=TIMED).settle(at=61), "promotion"),
        "a gate": (lambda: releasing(steps=TIMED, gates=[job()]).settle(at=61), "gates"),
    },
)
def test_at_a_step(web, awaits, monkeypatch):
    seen, hidden = both_views(web(), monkeypatch)
    assert (told(hidden), hidden.awaits, hidden.policy) == (told(seen), awaits, "standard")
    assert (len(seen.warnings), len(hidden.warnings)) == (0, 1)


@table(
    "web",
    {
        "no policy": lambda: stable().roll("v2"),
        "a partition": lambda: releasing(partition="50%"),
        "a finished release": lambda: steer(releasing(steps=TWO_STEPS), Verb.PROMOTE_FULLY),
        "an abort": lambda: steer(releasing(steps=TWO_STEPS), Verb.ABORT),
        "a deleted policy": lambda: releasing(steps=TWO_STEPS).delete_policy().settle(),
        "two policies": lambda: releasing(steps=TWO_STEPS).add_policy("other").settle(),
    },
)
def test_with_no_step(web, monkeypatch):
    seen, hidden = both_views(web(), monkeypatch)
    assert told_without_step(hidden) == told_without_step(seen)


@pytest.mark.parametrize("listed", [(), None], ids=["the user can read", "the user cannot"])
def test_a_release_that_the_controller_holds_for_want_of_policies_can_be_promoted_fully(listed):
    web = stable()
    web.policies_obstacle = Obstacle(conditions.POLICIES_UNREADABLE, "forbidden")
    snapshot = web.roll("v2").snapshot()
    context = context_of(snapshot.deployment, snapshot.candidates, listed)
    assert commands.give(context, Verb.PROMOTE) == "forbidden"
    assert commands.give(context, Verb.PROMOTE_FULLY).changes
