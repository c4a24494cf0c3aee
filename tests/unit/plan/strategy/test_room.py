"""Availability comes before the split, and pods that cannot start give up their room."""

from controller.model import names
from controller.model.release import Verb
from controller.model.resources import NATIVE
from tests.support.canaries import HELD, pods, stable, steer
from tests.support.pods import crashing, healthy, pod, restarted, unpullable, unschedulable
from tests.support.snapshots import both_kinds, table

STUCK = ("True", "StablePodsNotStarting")


@both_kinds
@table(
    ("weight", "expected"),
    {
        "there is room for both": (50, {"v1": 15, "bad": 10}),
        "the new revision gets what is left": (90, {"v1": 15, "bad": 10}),
        "also with no stable pod in the split": (100, {"v1": 15, "bad": 10}),
    },
)
def test_stable_pods_make_up_the_minimum_after_scaling(kind, weight, expected):
    web = stable(kind, 10, steps=[{"weight": weight}]).roll("bad")
    assert pods(web.update(replicas=20).settle()) == expected


def test_new_pods_that_stop_working_give_up_their_room_and_get_it_back():
    web = stable(replicas=10, steps=[{"weight": 80}]).roll("v2").cannot_start("v2").report("v2", 1)
    assert pods(web.settle()) == {"v1": 7, "v2": 6}
    assert pods(web.cannot_start().settle()) == {"v1": 2, "v2": 8}


def test_stable_pods_stay_while_the_new_ones_are_ready_only_between_crashes():
    web = stable(replicas=10, steps=[{"weight": 80}]).roll("v2").cannot_start("v2").report("v2", 1)
    web.settle(at=5).cannot_start().show_pods("v2", restarted(6))
    assert pods(web.settle(at=35)) == {"v1": 7, "v2": 6}
    assert pods(web.settle(at=36)) == {"v1": 2, "v2": 8}


def aborted_with_no_way_back(kind):
    web = stable(kind, 10, steps=[{"partition": "80%"}, {"partition": "20%"}]).roll("v2")
    return steer(steer(web, Verb.PROMOTE).cannot_start("v1"), Verb.ABORT)


@both_kinds
def test_the_next_release_gets_the_room_of_stable_pods_that_cannot_start(kind):
    web = aborted_with_no_way_back(kind)
    assert pods(web) == {"v1": 7, "v2": 6}
    assert pods(web.roll("v3")) == {"v1": 7, "v2": 4, "v3": 2}
    web.show_pods("v1", unpullable()).show_pods("v3", healthy()).settle(at=20)
    assert (web.condition("Progressing"), web.condition("ReplicaFailure")) == (HELD, STUCK)
    assert pods(steer(web, Verb.PROMOTE, Verb.PROMOTE)) == {"v3": 10}


SLOW = pod(ready=True, created=-100, since=-40)


@table(
    ("old", "new", "at", "stands_in"),
    {
        "stable pods cannot be pulled": ([unpullable()], [SLOW], 20, True),
        "they may yet start": ([unpullable()], [healthy(-99)], 19, False),
        "new pods took a minute too": ([pod()], [SLOW], 139, False),
        "but not this long": ([pod()], [SLOW], 140, True),
        "only one node is at fault": ([unpullable(), healthy(1)], [healthy(-99)], 99, False),
        "the cluster is full": ([unschedulable()], [healthy(-99)], 99, False),
        "only stable pods find no node": ([unschedulable()], [healthy(1)], 99, True),
    },
)
def test_new_pods_stand_in_only_when_stable_ones_cannot_start(old, new, at, stands_in):
    web = (
        stable(replicas=10, steps=[{"weight": 10}]).roll("v2").cannot_start("v1").update(replicas=20).settle()
    )
    web.show_pods("v1", *old).show_pods("v2", *new).settle(at=at)
    assert pods(web) == ({"v1": 18, "v2": 6} if stands_in else {"v1": 18, "v2": 2})
    assert pods(web.cannot_start().show_pods("v1").settle()) == {"v1": 18, "v2": 2}


@table(("message", "new"), {"a policy": ("denied", 6), "a quota": ("exceeded quota: pods", 2)})
def test_refused_stable_pods_are_stood_in_for_unless_new_ones_would_be_refused_too(message, new):
    web = (
        stable(replicas=10, steps=[{"weight": 10}]).roll("v2").cannot_start("v1").update(replicas=20).settle()
    )
    web.report(
        "v1", 9, conditions=[{"type": "ReplicaFailure", "status": "True", "message": message}]
    ).reconcile()
    assert pods(web)["v2"] == new


@table(("eighth", "baseline"), {"is slow": (pod(), "v2"), "crashes": (crashing(1), "v1")})
def test_under_fail_fast_seven_pods_that_have_run_are_enough_if_the_eighth(eighth, baseline):
    web = with_seven_of_eight(NATIVE, Verb.PROMOTE, failFast=True).show_pods("v2", *[healthy()] * 7, eighth)
    assert pods(web.settle(at=30).roll("v3")) == {baseline: 6, "v3": 2}


def with_seven_of_eight(kind, verb, **policy):
    web = steer(stable(kind, 8, steps=[{"weight": 25}, {"weight": 100}], **policy).roll("v2"), Verb.PROMOTE)
    web.cannot_start("v2").report("v2", 7)
    return steer(web, verb) if verb else web.settle()


@both_kinds
@table(
    ("verb", "policy", "image", "expected"),
    {
        "it was fully promoted": (Verb.PROMOTE_FULLY, {}, "v3", {"v2": 6, "v3": 2}),
        "it had passed its last step": (Verb.PROMOTE, {}, "v3", {"v2": 6, "v3": 2}),
        "it was still held": (None, {}, "v3", {"v1": 6, "v3": 2}),
        "its pods have not shown that they keep running": (
            Verb.PROMOTE,
            {"failFast": True},
            "v3",
            {"v1": 6, "v3": 2},
        ),
        "a return to the stable revision takes no steps": (Verb.PROMOTE, {}, "v1", {"v1": 8}),
    },
)
def test_the_next_release_is_tried_beside_one_that_had_replaced_every_pod(
    kind, verb, policy, image, expected
):
    web = with_seven_of_eight(kind, verb, **policy).roll(image)
    assert pods(web) == expected
    assert (names.STABLE in web.sets["v2"].labels) is ("v2" in expected)
