"""The cause and the author stay in a release's record, and each ending has one event."""

from controller.model import names
from controller.model.release import Verb
from controller.model.resources import CUSTOM
from tests.support.canaries import TWO_STEPS, aborted, give, record_on, record_on_deployment, stable, steer
from tests.support.pods import crashing, evicted, pod, running
from tests.support.snapshots import both_kinds, table

QUOTA = {"type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "message": "exceeded quota"}
CRASH = "2 pods of revision 2: container app: exited with code 3 (Error)"
ENDINGS = {"RolloutCompleted", "RolloutAborted", "RolledBackAutomatically", "ProgressDeadlineExceeded"}
UNREADY = pod(running(), events=[("Unhealthy", "Readiness probe failed: 503")])


def messages(web, reason):
    events = (event for done in web.passes for action in done.actions for event in action.events)
    return [event.message for event in events if event.reason == reason]


@both_kinds
@table(
    ("trouble", "reason", "words"),
    {
        "a crash loop": (lambda web: web.show_pods("bad", *[crashing()] * 2), "CrashLoopBackOff", CRASH),
        "a quota": (lambda web: web.report("bad", 0, conditions=[QUOTA]), "FailedCreate", "exceeded quota"),
        "evictions": (lambda web: web.show_pods("bad", evicted(), UNREADY, UNREADY), "Evicted", "EmptyDir"),
        "a readiness probe": (lambda web: web.show_pods("bad", UNREADY), "PodsNotReady", "failed: 503"),
    },
)
def test_the_cause_of_a_rollback_outlives_the_pods(kind, trouble, reason, words):
    web = trouble(stable(kind, autoRollback=True).roll("bad"))
    web.reconcile(at=601)
    web.show_pods("bad").settle()
    assert words in web.deployment.condition("Progressing")["message"]
    assert words in messages(web, "RolledBackAutomatically")[0]
    outcome = record_on(web.roll("v3"), "bad")["outcome"]
    assert (outcome["result"], outcome["reason"], words in outcome["cause"]) == ("failed", reason, True)


def test_a_missed_deadline_is_remembered_unless_the_release_recovers():
    web = stable().roll("bad").show_pods("bad", *[crashing()] * 2).settle(at=601)
    assert CRASH in messages(web, "ProgressDeadlineExceeded")[0]
    assert "failure" not in record_on(web.report("bad", 1).settle(), "bad")
    assert record_on(web.settle(at=1300).roll("v3"), "bad")["failure"]["cause"] == CRASH


def test_blocked_scaling_is_not_held_against_the_stable_revision():
    web = stable().update(replicas=5)
    web.refuses = lambda write: ("spec", "replicas") in getattr(write, "changes", ())
    assert web.settle().settle(at=601).condition("Progressing")[0] == "False"
    assert "failure" not in record_on(web, "v1")


@both_kinds
@table(
    ("reason", "cause"),
    {"with a reason": ("p99 doubled", f"p99 doubled; CrashLoopBackOff: {CRASH}"), "with none": (None, CRASH)},
)
def test_an_abort_keeps_its_author_and_why(kind, reason, cause):
    web = stable(kind).roll("bad").show_pods("bad", *[crashing()] * 2)
    give(web, Verb.ABORT, "ada", reason)
    outcome = record_on(web.settle(), "bad")["outcome"]
    assert (outcome["by"], outcome["cause"]) == ("ada", cause)
    assert messages(web, "RolloutAborted")[0].endswith(cause)
    assert names.COMMAND_NOTE not in web.sets["bad"].annotations


def test_each_command_keeps_its_author():
    web = aborted()
    for verb, by in ((Verb.RETRY, "ada"), (Verb.PROMOTE, "bo"), (Verb.PROMOTE_FULLY, None)):
        give(web, verb, by)
        web.settle()
    given = [(each["command"], each.get("by")) for each in record_on(web, "v2")["commands"]]
    assert given == [("retry", "ada"), ("promote", "bo"), ("promote --full", None)]
    assert messages(web, "RolloutPromoted")[0].endswith("(by bo)")


@both_kinds
@table(
    ("story", "endings"),
    {
        "it finishes": (lambda web: web.roll("v2"), ["RolloutCompleted"]),
        "scaling is no release": (lambda web: web.update(replicas=9), []),
        "it is aborted": (lambda web: steer(web.roll("bad"), Verb.ABORT), ["RolloutAborted"]),
        "it is rolled back": (lambda web: web.roll("bad").settle(at=601), ["RolledBackAutomatically"]),
        "a return to the stable revision": (lambda web: web.roll("bad", "v1"), ["RolloutCompleted"]),
    },
)
def test_a_release_ends_with_one_event(kind, story, endings):
    web = stable(kind, autoRollback=True)
    web.passes.clear()
    story(web).settle().update(minReadySeconds=1).settle()
    assert [reason for reason in web.events() if reason in ENDINGS] == endings


@table(
    ("story", "columns"),
    {
        "at rest": (lambda web: web, ("complete", "-")),
        "scaling up": (lambda web: web.cannot_start("v1").update(replicas=9), ("progressing", "-")),
        "pods are lost": (lambda web: web.cannot_start("v1").report("v1", 0), ("degraded", "-")),
        "pods start": (lambda web: web.roll("bad"), ("progressing", "1/2")),
        "held": (lambda web: steer(web.roll("v2"), Verb.PROMOTE), ("holding", "2/2")),
        "aborted": (lambda web: steer(web.roll("v2"), Verb.ABORT), ("failed", "-")),
    },
)
def test_the_columns_of_kubectl_get(story, columns):
    record = record_on_deployment(story(stable(CUSTOM, steps=TWO_STEPS)).settle())
    assert (record["state"], record["step"]) == columns
