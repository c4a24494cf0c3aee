"""Weights, edits to the steps in mid-release, and warnings about a policy."""

import json

import pytest

from controller.model import names
from controller.model.release import Verb
from tests.support.canaries import FINISHED, HELD, pods, record_on, stable, steer, with_policy
from tests.support.snapshots import both_kinds, table


def steps(text):
    """`20 50h` is a manual step of weight 20, and one of 50 that is held for an hour."""
    return [
        {"weight": int(word.rstrip("h")), **({"hold": "1h"} if "h" in word else {})} for word in text.split()
    ]


@both_kinds
@table(
    ("weight", "replicas", "surge", "expected"),
    {
        "an even share": (20, 10, 1, {"v1": 8, "v2": 2}),
        "it rounds up": (21, 10, 1, {"v1": 7, "v2": 3}),
        "to at least one pod": (1, 4, 1, {"v1": 3, "v2": 1}),
        "below 100, one stable pod stays": (99, 4, 1, {"v1": 1, "v2": 3}),
        "100 is every pod": (100, 1, 1, {"v2": 1}),
        "0 is none": (0, 1, 1, {"v1": 1}),
        "with one replica, the new pod runs beside it": (10, 1, 1, {"v1": 1, "v2": 1}),
        "but only within maxSurge": (10, 1, 0, {"v1": 1}),
    },
)
def test_a_weight(kind, weight, replicas, surge, expected):
    web = stable(kind, replicas, {"surge": surge, "unavailable": 1}, steps=[{"weight": weight}]).roll("v2")
    assert (pods(web), web.condition("Progressing")) == (expected, HELD)
    assert ("nothing was tried" in web.deployment.condition("Progressing")["message"]) is (
        "v2" not in expected
    )
    assert pods(steer(web, Verb.PROMOTE)) == {"v2": replicas}


def test_a_single_canary_is_kept_through_a_pause_and_scaling():
    web = stable(replicas=1, steps=steps("10")).roll("v2")
    assert pods(web.update(paused=True).settle()) == {"v1": 1, "v2": 1}
    assert pods(web.update(paused=None, replicas=4).settle()) == {"v1": 3, "v2": 1}
    assert pods(web.update(replicas=1).settle()) == {"v1": 1, "v2": 1}


@both_kinds
@table(
    ("before", "after", "holds"),
    {
        "an earlier step is deleted": ("10 50", "50", [5]),
        "and a timed one follows": ("10 50 80h", "50 80h", [5]),
        "a step is put in front": ("10 50", "5 10 50", [5]),
        "the present step is deleted": ("10 50 80", "10 80", [5, 8]),
        "it was the last": ("10 50", "10", [5]),
        "it is given a time": ("10 50", "10 50h", [5]),
        "the whole list is replaced": ("10 50", "90h", [5]),
        "its weight is changed": ("10 50", "10 60", [6]),
        "a step is added after it": ("10 50", "10 50 70", [5, 7]),
        "timed steps before a manual one are deleted": ("10 20h 50 80h", "50 80h", [5]),
        "it is deleted, and another is added": ("10 50 90", "10 90 95h", [5, 9]),
        "a timed step is replaced, with a manual one before it": ("10 30h 50", "10 20 60h", [2]),
        "the time of the present step is edited": ("50 50h 80", "50 50h 70", [7]),
    },
)
def test_no_edit_at_the_second_step_passes_a_manual_hold(kind, before, after, holds):
    web = with_policy(
        steer(stable(kind, 10, steps=steps(before)).roll("v2"), Verb.PROMOTE), steps=steps(after)
    )
    seen = []
    while True:
        for _ in range(3):
            web.settle(at=web.now + 3600)
        if web.condition("Progressing") == FINISHED:
            break
        seen.append(pods(web)["v2"])
        steer(web, Verb.PROMOTE)
    assert seen == holds


@pytest.mark.parametrize("partition", ["10%\n", 10**400, "half"], ids=["a line break", "too large", "a word"])
def test_a_damaged_position_is_written_again(partition):
    web = stable(steps=steps("25 50")).roll("v2")
    damaged = record_on(web, "v2") | {"position": {"index": 0, "of": 2, "step": {"partition": partition}}}
    web.edit("v2", {"metadata": {"annotations": {names.RELEASE: json.dumps(damaged)}}}).settle()
    assert (pods(web), record_on(web, "v2")["position"]["step"]) == ({"v1": 3, "v2": 1}, {"weight": 25})


def test_removing_the_steps_ends_the_canary():
    assert pods(with_policy(stable(steps=steps("25")).roll("v2"), steps=None).settle()) == {"v2": 4}


def partitions(*values):
    return {"steps": [{"partition": value} for value in values]}


@table(
    ("policy", "on_template", "words"),
    {
        "rising partitions": (partitions("10%", "25%", "50%"), {}, "write `weight`"),
        "rising counts": (partitions(1, 2), {}, "the partition rises from step 1 to step 2"),
        "falling weights": ({"steps": steps("10 80 50")}, {}, "the weight falls from step 2 to step 3"),
        "steps on the pod template": ({}, {names.STEPS: "[]"}, "no effect on the pod template"),
        "falling partitions": (partitions("80%", "50%", "50%"), {"sandbox.rollwright.dev/x": "1"}, None),
    },
)
def test_a_likely_mistake_gets_one_warning_in_each_release(policy, on_template, words):
    web = stable(**policy).update("v2", template={"metadata": {"annotations": on_template}})
    web.settle().update(replicas=5).settle()
    events = [event for done in web.passes for action in done.actions for event in action.events]
    warnings = [event for event in events if event.reason == "RolloutPolicyWarning"]
    assert [words in event.message for event in warnings] == [True] * bool(words)
