"""`failFast`: what fails a release, what does not, and the probation before it is stable."""

from controller.model import names
from controller.model.actions import Obstacle, ReadPods
from controller.model.release import Verb
from tests.support.canaries import FAILED, FINISHED, give, pods, record_on, stable, steer, with_policy
from tests.support.pods import (
    at,
    crashing,
    evicted,
    healthy,
    pod,
    restarted,
    running,
    unmounted,
    unpullable,
    unschedulable,
    waiting,
)
from tests.support.snapshots import RECREATE, Scene, both_kinds, table

NO_SECRET = pod(waiting("CreateContainerConfigError", 'secret "app" not found'))
SET_UP = "PodReadyToStartContainers"


def with_condition(body, type_):
    body["status"]["conditions"].append({"type": type_, "status": "True", "lastTransitionTime": at(90)})
    return body


def releasing(kind=None, image="bad", **policy):
    return stable(*filter(None, [kind]), **{"failFast": True, "autoRollback": True} | policy).roll(image)


@both_kinds
@table(
    ("new", "old", "seconds", "reason"),
    {
        "a second restart": ([crashing()], [], 1, "CrashLoopBackOff"),
        "also while it is ready between two crashes": ([restarted(10, 2)], [], 11, "CrashLoopBackOff"),
        "one restart": ([crashing(1)], [], 99, None),
        "two restarts that are hours apart": ([crashing(after=3600)], [], 99, None),
        "two restarts, and then it ran": ([restarted(10, 2)], [], 41, None),
        "an image that is not there": ([unpullable()], [], 20, "ImagePullBackOff"),
        "but not within the grace": ([unpullable()], [], 19, None),
        "nor if another node has pulled it": ([unpullable(), pod(running())], [], 99, None),
        "nor for the pod that replaces an evicted one": ([healthy(), unpullable(50)], [], 99, None),
        "nor if its init containers have only just ended": (
            [with_condition(unpullable(), "Initialized")],
            [],
            99,
            None,
        ),
        "a volume that came while the image is pulled": (
            [with_condition(unmounted(), SET_UP)],
            [],
            200,
            None,
        ),
        "a Secret that is not there": ([NO_SECRET], [], 20, "CreateContainerConfigError"),
        "a ConfigMap volume that is not there": ([unmounted()], [], 20, "FailedMount"),
        "a disk that is slow": ([unmounted("timed out waiting for the condition")], [], 99, None),
        "a pod that is only unready": ([pod(running())], [], 99, None),
        "an unschedulable pod": ([unschedulable()], [], 99, None),
        "an evicted pod": ([evicted()], [], 99, None),
        "stable pods crash too": ([crashing()], [crashing(1)], 99, None),
        "stable pods cannot be pulled either": ([unpullable()], [unpullable()], 99, None),
        "stable pods have another trouble": ([crashing()], [unpullable()], 99, "CrashLoopBackOff"),
    },
)
def test_what_fails_a_release(kind, new, old, seconds, reason):
    web = releasing(kind).show_pods("bad", *new).show_pods("v1", *old).settle(at=seconds)
    assert record_on(web, "bad").get("outcome", {}).get("reason") == reason
    assert pods(web) == ({"v1": 4} if reason else {"v1": 3, "bad": 2})
    assert web.warnings() == ["RolledBackAutomatically"] * bool(reason)


@both_kinds
def test_pods_that_had_replaced_all_others_and_then_crash_are_rolled_back(kind):
    web = releasing(kind, "v2")
    assert pods(web) == {"v2": 4}
    web.show_pods("v2", *[restarted(14, 2)] * 4).settle(at=15)
    assert (pods(web), web.condition("Progressing")) == ({"v1": 4}, FAILED)


@table(
    ("disturb", "stable_at"),
    {
        "it lasts 30 s": (lambda web: web, 30),
        "a restart begins it again": (lambda web: web.show_pods("v2", restarted(20)), 50),
        "a pod that replaces an evicted one does not": (lambda web: web.show_pods("v2", healthy(20)), 30),
        "nor does an autoscaler": (lambda web: web.update(replicas=6), 30),
        "a short deadline waits for it": (lambda web: web.update(progressDeadlineSeconds=5), 30),
    },
)
def test_the_probation(disturb, stable_at):
    web = disturb(releasing(image="v2")).settle(at=21).settle(at=stable_at - 1)
    assert names.STABLE not in web.sets["v2"].labels
    assert web.settle(at=stable_at).condition("Progressing") == FINISHED
    assert web.events().count("RolloutCompleted") == 2  # v1 and v2


def test_a_revision_that_has_succeeded_before_needs_no_probation():
    assert releasing(image="v2").settle(at=30).roll("v1").condition("Progressing") == FINISHED


def test_a_first_rollout_that_is_still_on_probation_is_what_the_next_release_returns_to():
    web = with_policy(Scene(image="v1", replicas=4), failFast=True, autoRollback=True).settle()
    web.show_pods("v1", *[healthy()] * 4).roll("bad").show_pods("bad", crashing())
    assert pods(web.settle(at=5)) == {"v1": 4}


def test_it_can_be_aborted_during_the_probation():
    assert pods(steer(releasing(image="v2"), Verb.ABORT)) == {"v1": 4}


def test_without_the_right_to_read_pods_nothing_becomes_stable_and_scaling_goes_on():
    web, refused = releasing(image="v2").update(replicas=5), Obstacle("RequestRefused", "forbidden")
    for seconds in (1, 60):
        web.run_pods().reconcile(at=seconds, pods_obstacle=refused)
    assert (pods(web), names.STABLE in web.sets["v2"].labels) == ({"v2": 5}, False)
    assert web.condition("ReplicaFailure") == ("True", "RequestRefused")


def failed_in_place(kind=None):
    return releasing(kind, autoRollback=False).show_pods("bad", crashing()).settle()


@both_kinds
def test_without_auto_rollback_it_fails_and_its_pods_stay_even_if_they_get_ready(kind):
    web = failed_in_place(kind).show_pods("bad").report("bad", 2).settle(at=700)
    assert (pods(web), web.condition("Progressing")) == ({"v1": 3, "bad": 2}, FAILED)
    assert web.warnings() == ["RolloutFailed"]


@table(
    ("act", "expected"),
    {
        "scaling up adds only stable pods": (lambda web: web.update(replicas=8), {"v1": 6, "bad": 2}),
        "scaling down keeps stable pods": (lambda web: web.update(replicas=2), {"v1": 2, "bad": 1}),
        "an abort returns the pods": (lambda web: steer(web, Verb.ABORT), {"v1": 4}),
        "so does autoRollback": (lambda web: with_policy(web, autoRollback=True), {"v1": 4}),
        "removing failFast changes nothing": (
            lambda web: with_policy(web, failFast=None),
            {"v1": 3, "bad": 2},
        ),
    },
)
def test_after_it_has_failed_in_place(act, expected):
    web = act(failed_in_place()).settle()
    assert (pods(web), record_on(web, "bad")["outcome"]["reason"]) == (expected, "CrashLoopBackOff")


@table(
    ("backing_off", "failing_again", "again_at"),
    {"a crash loop": (crashing(), crashing(3, when=110), 110), "an image": (unpullable(), unpullable(), 420)},
)
def test_a_retry_waits_for_pods_that_are_still_backing_off(backing_off, failing_again, again_at):
    web = releasing(autoRollback=False).show_pods("bad", backing_off).settle(at=100)
    assert "has failed" in give(web, Verb.PROMOTE)
    assert steer(web, Verb.RETRY).settle(at=again_at - 1).condition("Progressing")[0] == "True"
    assert web.show_pods("bad", failing_again).settle(at=again_at).condition("Progressing") == FAILED


@table(
    "scene",
    {
        "a first rollout": lambda: with_policy(Scene(image="bad", replicas=4), failFast=True).settle(),
        "Recreate": lambda: stable(spec={"strategy": RECREATE}, failFast=True).roll("bad"),
    },
)
def test_with_no_other_pods_to_keep_it_fails_and_may_yet_succeed(scene):
    web = scene().show_pods("bad", NO_SECRET).settle(at=20)
    assert (web.condition("Progressing"), web.warnings()) == (FAILED, ["RolloutFailed"])
    web.show_pods("bad").report("bad", 4).settle(at=100)
    assert web.settle(at=130).condition("Progressing") == FINISHED


@table(
    ("scene", "again_in"),
    {
        "while pods start": (releasing, 3),
        "during the probation": (lambda: releasing(image="v2"), 3),
        "at a hold": (lambda: releasing(image="v2", steps=[{"weight": 25}]), 15),
        "not at rest": (lambda: releasing(image="v2").settle(at=30), None),
        "not after a rollback": (lambda: releasing().show_pods("bad", crashing()).settle(), None),
        "not without failFast": (lambda: releasing(image="v2", failFast=False, steps=[{"weight": 25}]), None),
    },
)
def test_pods_are_read_only_while_such_a_release_is_under_way(scene, again_in):
    done = (web := scene()).reconcile()
    assert (done.questions, done.wake_at) == (([ReadPods], web.now + again_in) if again_in else ([], None))
