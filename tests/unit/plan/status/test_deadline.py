"""The progress deadline. It is 600 s, and passes a second later, since stored times are whole seconds."""

from controller.model.meta import LARGEST_INT32, format_time
from tests.support.snapshots import BUILTIN, START, Scene, Set, both_kinds, table

TIMED_OUT = ("False", "ProgressDeadlineExceeded")


def stuck(kind):
    """At time 0 there are 8 old pods, all available, and 6 new ones, of which one is."""
    web = Scene(kind=kind, replicas=10, surge=4, unavailable=1).roll("v1", "bad").report("bad", 1).settle()
    assert web.sizes() == {"v1": 8, "bad": 6}
    return web


def pods(key, available, **status):
    return lambda web: web.report(key, available, **status)


def spec(image=None, **fields):
    return lambda web: web.update(image, **fields)


def assert_times_out_at(web, due):
    assert web.reconcile(at=due - 1).wake_at == due
    assert web.condition("Progressing") != TIMED_OUT
    done = web.reconcile(at=due)
    assert (web.condition("Progressing"), done.warnings, done.wake_at) == (TIMED_OUT, [TIMED_OUT[1]], None)


# What happens when, and when the deadline then passes.
DEADLINES = {
    "runs from the last progress": ({}, 601),
    "starts again when a new pod becomes available": ({100: pods("bad", 2)}, 701),
    "starts again when a new pod becomes ready": ({100: pods("bad", 1, readyReplicas=2)}, 701),
    "starts again with another template": ({100: spec("bad2")}, 701),
    "starts again on resuming": ({100: spec(paused=True), 5000: spec(paused=False)}, 5601),
    "starts again with progress after it has passed": ({700: spec(), 800: pods("bad", 2)}, 1401),
    "starts again with another template after it has passed": ({700: spec(), 800: spec("bad2")}, 1401),
    "is not put off by a new pod that flaps": ({100: pods("bad", 0), 200: pods("bad", 1)}, 601),
    "is not put off by an old pod that recovers": ({100: pods("v1", 7), 200: pods("v1", 8)}, 601),
    "is not put off by an edit that starts no rollout": ({100: spec(revisionHistoryLimit=3)}, 601),
    "is not put off by more replicas": ({100: spec(replicas=20)}, 601),
    "moves when it is changed": ({100: spec(progressDeadlineSeconds=200)}, 201),
}


@both_kinds
@table("story, due", DEADLINES)
def test_the_deadline(kind, story, due):
    web = stuck(kind)
    for at, change in story.items():
        change(web).reconcile(at)
    assert_times_out_at(web, due)


EXEMPT = {
    "a paused rollout": lambda web: web.update(paused=True),
    "a rollout with no deadline": lambda web: web.update(progressDeadlineSeconds=LARGEST_INT32),
    "a finished rollout that loses its pods": lambda web: web.roll("v2").report("v2", 0),
    "a finished rollout whose further pods never start": lambda web: web.roll("v2").update(replicas=20),
}


@both_kinds
@table("change", EXEMPT)
def test_no_deadline_applies_to(kind, change):
    web = change(stuck(kind))
    assert [web.reconcile(at).wake_at for at in (100, 10_000)] == [None, None]
    assert web.warnings() == []


# What happens after the deadline has passed, and the condition after the very next pass.
AFTERWARDS = {
    "time changes nothing": (lambda web: web, TIMED_OUT),
    "a pause does not hide the failure": (spec(paused=True), TIMED_OUT),
    "more replicas do not hide the failure": (spec(replicas=20), TIMED_OUT),
    "an undo clears the failure in the write that observes it": (spec("v1"), ("True", "ReplicaSetUpdated")),
}


@both_kinds
@table("change, condition", AFTERWARDS)
def test_past_the_deadline(kind, change, condition):
    web = change(stuck(kind).settle(at=601))
    assert web.reconcile(at=700).warnings == []
    assert (web.deployment.observed, web.condition("Progressing")) == (True, condition)


@both_kinds
def test_a_rollout_that_has_timed_out_goes_on_and_can_finish(kind):
    web = Scene(kind=kind).roll("v1").update("slow")
    for at in (0, 601):
        web.reconcile(at)
    assert web.condition("Progressing") == TIMED_OUT
    assert web.settle().condition("Progressing") == ("True", "NewReplicaSetAvailable")


@both_kinds
def test_the_deadline_applies_to_a_template_that_never_ran(kind):
    web = Scene(kind=kind, replicas=0).roll("bad").update(replicas=1).settle(at=1000)
    assert_times_out_at(web, 1601)


@table("available, due", {"goes on": (1, 601), "starts again if a pod came in between": (2, 701)})
def test_the_deadline_of_a_rollout_that_the_built_in_controller_began(available, due):
    condition = {"type": "Progressing", "status": "True", "reason": "ReplicaSetUpdated"}
    condition |= dict.fromkeys(("lastUpdateTime", "lastTransitionTime"), format_time(START))
    status = {"observedGeneration": 1, "readyReplicas": 1, "availableReplicas": 1, "conditions": [condition]}
    web = Scene({"new": Set(3, available, made_by=BUILTIN)}, replicas=3, status=status)
    web.reconcile(at=100)
    assert_times_out_at(web, due)
