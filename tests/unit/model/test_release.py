"""Reading what format 1 stored, and the bounds of a record."""

from hypothesis import given, seed
from hypothesis import strategies as st

from controller.model import names
from controller.model.pod import Cause
from controller.model.release import LONGEST_CAUSE, Best, Outcome, Result
from controller.model.timestamp import Timestamp
from controller.plan.identity.creation import name_for
from tests.support.canaries import aborted, context_of
from tests.support.snapshots import START, Scene, Set, table

BEGUN = "begun 2027-01-15T08:00:00Z"
STOPPED = ", at best 0 ready and 0 available: {}, so pods return to revision 1; change the template"
ABORTED, ROLLED_BACK = STOPPED.format("aborted on request"), STOPPED.format("no progress within the deadline")
STABLE = Set(4, 4, labels={names.STABLE: "1"})


def scene(sets, message, observed=True):
    web = Scene({"old": STABLE, **sets}, replicas=4).annotate({names.REVISION: "2"})
    name = name_for(web.snapshot().deployment, web.snapshot().deployment.template)
    conditions = [{"type": "Progressing", "message": message.replace("NAME", name)}]
    web.deployment["status"] = {"observedGeneration": 2 if observed else 1, "conditions": conditions}
    return web


def test_the_message_gives_the_start_the_retries_and_the_best_counts():
    message = (
        f"Revision 2 (NAME), retry 3, {BEGUN}, at best 2 ready and 1 available, 5 of earlier canaries left: x"
    )
    release = context_of(scene({"new": Set(2, 1)}, message)).stored.on_deployment
    assert (release.started, release.retries, release.best) == (START, 3, Best(2, 1, 5))


@table(
    ("name", "rest", "observed", "result"),
    {
        "an abort": ("NAME", ABORTED, True, Result.ABORTED),
        "a rollback": ("NAME", ROLLED_BACK, True, Result.FAILED),
        "a missed deadline is no stop": ("NAME", ": no progress within the deadline; waiting", True, None),
        "the spec has changed, but not the template": ("NAME", ABORTED, False, Result.ABORTED),
        "the template has changed": ("web-zzzzzzzzzz", ABORTED, False, None),
        "the built-in controller's name does not tell": ("web-5d8f7b9c46", ABORTED, False, Result.ABORTED),
    },
)
def test_a_stop_whose_replica_set_is_gone_is_read_from_the_message(name, rest, observed, result):
    assert context_of(scene({}, f"Revision 2 ({name}), {BEGUN}{rest}", observed)).release.result is result


@table(
    ("labels", "later", "expected"),
    {
        "a step": ({names.STEPS_DONE: "1", names.HELD_SINCE: "1500"}, {}, (1, 1.5, None)),
        "an abort": ({names.ABORTED: "on-request"}, {}, (0, None, Result.ABORTED)),
        "a rollback": ({names.ABORTED: "at-deadline"}, {}, (0, None, Result.FAILED)),
        "of another revision": ({names.ABORTED: "on-request", names.ROLLOUT_OF: "1"}, {}, (0, None, None)),
        "another template came since": ({names.ABORTED: "on-request"}, {"later": Set()}, (0, None, None)),
    },
)
def test_the_labels_alone(labels, later, expected):
    release = context_of(scene({"new": Set(labels={names.ROLLOUT_OF: "2"} | labels), **later}, "")).release
    assert (release.steps_done, release.held_since, release.result) == expected


def test_a_retry_by_a_format_1_controller_lifts_our_stop():
    web = scene({"new": Set(labels={names.ROLLOUT_OF: "2", names.ABORTED: "on-request"})}, "").settle()
    assert context_of(web).stopped
    assert not context_of(web.label("new", {names.ABORTED: None, names.RETRIES: "1"})).stopped


def test_a_stop_that_a_format_1_controller_has_copied_and_then_lifted_stays_lifted():
    web = aborted()
    web.edit("v2", {"metadata": {"annotations": {names.RELEASE: web.deployment.annotations[names.RELEASE]}}})
    web.label("v2", {names.ABORTED: None}).deployment.condition("Progressing")["message"] = (
        f"Revision 4 ({web.sets['v2'].name}), {BEGUN}, at best 0 ready and 0 available: waiting"
    )
    assert not context_of(web).stopped


def test_a_deployment_that_is_being_deleted_comes_to_rest():
    web = scene({}, f"Revision 2 (NAME), {BEGUN}: rolled out").delete("old")
    web.deployment["metadata"]["deletionTimestamp"] = "2027-01-15T08:00:00Z"
    web.reconcile()
    assert web.reconcile().actions == []


def test_a_start_that_is_out_of_range_is_left_out():
    web = scene({}, f"Revision 2 (NAME), begun 9999-12-31T23:59:59-05:00{ABORTED}")
    assert web.settle().sizes() == {"old": 4, "new": 0}


@given(st.floats(0, 4e9))
@seed(0)
def test_a_time_reads_back_as_it_was_written(seconds):
    time = Timestamp(seconds)
    assert Timestamp.parse(str(time)) == Timestamp(round(time * 1000) / 1000) == time
    assert -1e-5 <= seconds - time < 1e-3


def test_a_long_cause_is_cut_between_characters():
    cause = Outcome.failed(0, Cause("", "x" + "é" * LONGEST_CAUSE), fail_fast=False).cause
    assert cause == "x" + "é" * (LONGEST_CAUSE // 2 - 1)
