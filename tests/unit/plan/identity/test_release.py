"""A release keeps its identity, its step and its stop through all that is not another template."""

import json
from copy import deepcopy

from controller.model import names
from controller.model.release import Verb
from controller.model.resources import CUSTOM, NATIVE
from tests.support.canaries import (
    FAILED,
    FINISHED,
    HELD,
    TWO_STEPS,
    aborted,
    drop_deployments_record,
    give,
    pods,
    record_on,
    record_on_deployment,
    stable,
    steer,
)
from tests.support.snapshots import BUILTIN, USER, Scene, Set, both_kinds, table


def renumber(web, key, revision, manager=USER):
    return web.edit(key, {"metadata": {"annotations": {names.REVISION: revision}}}, manager)


def garble_messages(web):
    for condition in web.deployment.status["conditions"]:
        condition["message"] = condition["message"][::-1]
    return web


def scale_as_builtin(web, **sizes):
    for key, size in sizes.items():
        web.edit(key, {"spec": {"replicas": size}}, BUILTIN)
    return web.run_pods()


def adopt_from_earlier_deployment(web):
    record = record_on(stable().roll("x"), "x") | {"attempt": 9, "started": "2026-01-01T00:00:00Z"}
    return web.add(
        "x", Set(annotations={names.RELEASE: json.dumps(record)}, metadata={"ownerReferences": None})
    )


KEEP_THE_REPLICA_SET = {
    "an empty ReplicaSet with no revision is adopted": lambda web: web.add("x", Set(made_by=USER)),
    "its revision is raised": lambda web: renumber(web, "v2", "40"),
    "its revision is removed": lambda web: renumber(web, "v2", None),
    "an older revision is raised above it": lambda web: renumber(web, "v1", "40"),
    "the Deployment loses its record": drop_deployments_record,
    "the record is lost and a ReplicaSet is adopted": lambda web: drop_deployments_record(web).add(
        "x", Set(made_by=USER)
    ),
    "the ReplicaSet loses its annotation": lambda web: web.edit(
        "v2", {"metadata": {"annotations": {names.RELEASE: None}}}
    ),
    "the status is lost": lambda web: web.deployment.status.clear(),
    "every message is garbled": garble_messages,
    "another template is declared and withdrawn during a pause": lambda web: (
        web.update("v3", paused=True).settle().update("v2", paused=None)
    ),
}


@both_kinds
@table(
    "disturb",
    KEEP_THE_REPLICA_SET
    | {
        "both records are lost": lambda web: drop_deployments_record(web).delete("v2"),
        "a record of this template comes from another cluster": lambda web: web.annotate(
            {names.RELEASE: json.dumps(record_on_deployment(stable().roll("a", "b", "v2")))}
        ),
        "an earlier Deployment's ReplicaSet with more attempts is adopted": adopt_from_earlier_deployment,
        "its ReplicaSet is deleted": lambda web: web.delete("v2"),
        "its ReplicaSet is deleted, and the spec changes": lambda web: web.delete("v2").update(replicas=4),
        "its ReplicaSet is deleted, and messages are garbled": lambda web: garble_messages(web).delete("v2"),
        "its ReplicaSet loses our labels": lambda web: web.label("v2", dict.fromkeys(names.OWN_LABELS)),
        "its ReplicaSet is edited": lambda web: web.edit(
            "v2", {"spec": {"template": {"spec": {"containers": [{"name": "app", "image": "patched"}]}}}}
        ),
        "an orphan with pods of its template is adopted": lambda web: web.add(
            "twin", Set(2, 2, image="v2", made_by=USER)
        ),
    },
)
def test_a_stopped_release_stays_stopped(kind, disturb):
    web = aborted(kind)
    disturb(web)
    assert (pods(web.settle()), web.condition("Progressing")) == ({"v1": 4}, FAILED)
    assert sum(pods(steer(web, Verb.RETRY)).values()) == pods(web)["v1"] + 1 == 4


@both_kinds
@table("disturb", KEEP_THE_REPLICA_SET)
def test_a_release_keeps_its_step(kind, disturb):
    web = steer(stable(kind, steps=TWO_STEPS).roll("v2"), Verb.PROMOTE)
    disturb(web)
    assert (pods(web.settle()), web.condition("Progressing")) == ({"v1": 2, "v2": 2}, HELD)


def test_under_an_older_crd_a_stop_outlasts_its_replica_set_and_a_retry_lifts_it():
    web = steer(stable(CUSTOM).roll("v2", "v1", "bad"), Verb.ABORT)
    for _ in range(2):
        assert pods(drop_deployments_record(web).delete("bad").settle()) == {"v1": 4}
    assert "bad" in pods(steer(drop_deployments_record(web), Verb.RETRY))


def test_a_command_that_is_waiting_outlasts_a_renumbering():
    web = stable(steps=TWO_STEPS).roll("v2")
    give(web, Verb.ABORT)
    assert pods(web.add("x", Set(made_by=USER)).settle()) == {"v1": 4}


@both_kinds
@table(
    "between",
    {
        "the stable template": lambda web: web.roll("v1"),
        "a new template": lambda web: web.roll("v3"),
        "a new template whose ReplicaSet is deleted": lambda web: web.roll("v3").delete("v3"),
        "a new template, and the Deployment loses its record": lambda web: drop_deployments_record(
            web.roll("v3")
        ),
    },
)
def test_a_stopped_template_starts_afresh_after_another(kind, between):
    web = between(aborted(kind)).roll("v2")
    assert (pods(web), web.condition("Progressing")) == ({"v1": 3, "v2": 1}, HELD)


def test_a_record_that_kubectl_undo_brings_back_is_outdated():
    web = aborted()
    stray = web.sets["v2"].annotations[names.RELEASE]
    assert pods(web.roll("v3").annotate({names.RELEASE: stray}).roll("v2")) == {"v1": 3, "v2": 1}


@table(
    ("change", "is_stopped"),
    {
        "it is about this Deployment and template": ({}, True),
        "a later version has added a field": ({"gates": []}, True),
        "it is about another Deployment": ({"deployment": "test/other"}, False),
        "it is about another template": ({"template": "0" * 40}, False),
        "it is of a later format": ({"version": 3}, False),
        "its attempt is no number": ({"attempt": "two"}, False),
        "its time is out of range": ({"started": "0001-01-01T00:00:00+01:00"}, False),
    },
)
def test_a_record_counts_only_for_what_it_names(change, is_stopped):
    record = json.dumps(record_on_deployment(aborted()) | change)
    web = Scene(image="v2", replicas=4).annotate({names.RELEASE: record}).settle()
    assert pods(web) == ({} if is_stopped else {"v2": 4})


@table("text", {"empty": "", "no JSON": "{", "no object": "[]", "too deep": '{"x":' + "[" * 100_000})
def test_a_damaged_record_is_written_again(text):
    web = aborted()
    record = record_on_deployment(web)
    assert record_on_deployment(web.annotate({names.RELEASE: text}).settle()) == record


@both_kinds
def test_a_restored_deployment_waits_for_its_stable_replica_set(kind):
    web = aborted(kind)
    backup = deepcopy(web.sets["v1"].labels)
    web.delete("v1", "v2").deployment["metadata"]["uid"] = "restored"
    if kind is NATIVE:
        web.deployment.status.clear()
    assert (pods(web.settle()), web.condition("ReplicaFailure")) == ({}, ("True", "StableRevisionMissing"))

    web.add("v1", Set(4, 4, revision=1, labels=backup, metadata={"ownerReferences": None})).settle()
    assert (pods(web), web.condition("Progressing"), web.condition("ReplicaFailure")) == (
        {"v1": 4},
        FAILED,
        None,
    )


def test_without_a_stable_replica_set_only_a_retry_starts_a_stopped_release():
    web = aborted().delete("v1").update(replicas=6).settle().delete("v2").settle()
    assert pods(web) == {}
    assert pods(steer(web, Verb.RETRY)) == {"v2": 6}


@table(
    ("scene", "image", "sizes"),
    {
        "an undo": (
            lambda: renumber(
                steer(stable(steps=TWO_STEPS).roll("v2"), Verb.PROMOTE_FULLY), "v1", "3", BUILTIN
            ),
            "v1",
            {"v1": 4, "v2": 0},
        ),
        "the rest of a held canary": (lambda: stable(steps=TWO_STEPS).roll("v2"), "v2", {"v1": 0, "v2": 4}),
        "a release that we had aborted": (aborted, "v2", {"v1": 0, "v2": 4}),
    },
)
def test_what_the_builtin_controller_has_fully_rolled_out_is_stable(scene, image, sizes):
    web = scale_as_builtin(scene().update(image), **sizes)
    assert web.reconcile().resizes == []
    assert (web.settle().sizes(), web.condition("Progressing")) == (sizes, FINISHED)
    assert record_on(web, image)["outcome"]["result"] == "succeeded"
    assert pods(web.roll("v3")) == {image: 3, "v3": 1}


def test_a_scale_to_zero_by_the_builtin_controller_does_not_make_our_next_canary_stable():
    web = scale_as_builtin(stable(steps=[{"partition": 0}]).update(replicas=0), v1=0).settle()
    assert web.update("v2", replicas=4).settle().condition("Progressing") == HELD


def test_a_template_that_the_builtin_controller_has_replaced_starts_afresh():
    web = steer(stable(steps=TWO_STEPS).roll("v2"), Verb.PROMOTE_FULLY)
    scale_as_builtin(web.add("v3", Set(4, 4, made_by=BUILTIN)), v2=0).settle()
    assert pods(web) == {"v3": 3, "v2": 1}


def test_an_earlier_stable_mark_does_not_lift_a_stop():
    web = stable().roll("v2").update("v1")
    web.reconcile()
    assert pods(steer(web, Verb.ABORT).delete("v2").settle()) == {}


def test_an_abort_counts_although_the_stable_replica_set_has_just_been_deleted():
    web = stable(steps=TWO_STEPS).roll("v2")
    give(web, Verb.ABORT)
    assert (pods(web.delete("v1").settle()), web.condition("Progressing")) == ({"v2": 1}, FAILED)


def test_a_paused_deployment_creates_no_replica_set_for_its_stop():
    web = aborted().update(paused=True).delete("v2").settle()
    assert web.sizes() == {"v1": 4}
    assert web.update(paused=None).settle().sizes() == {"v1": 4, "v2": 0}


def test_admission_that_removes_the_annotation_costs_no_step_and_no_stop():
    web = stable(steps=TWO_STEPS)
    web.admit = lambda rs: rs["metadata"]["annotations"].pop(names.RELEASE, None)
    assert pods(steer(web.roll("v2"), Verb.PROMOTE)) == {"v1": 2, "v2": 2}
    assert pods(steer(web, Verb.ABORT).delete("v2").settle()) == {"v1": 4}
    assert pods(steer(web, Verb.RETRY)) == {"v1": 3, "v2": 1}


def test_each_release_that_is_refused_has_its_event():
    web = stable()
    web.refuses = lambda write: hasattr(write, "body")
    assert web.roll("v2", "v3").events().count("ReplicaSetCreateError") == 2


def test_a_step_of_our_own_with_every_pod_new_is_not_stable():
    assert pods(steer(stable(steps=[{"partition": 0}]).roll("v2"), Verb.ABORT)) == {"v1": 4}


@both_kinds
def test_each_revision_keeps_its_outcome(kind):
    web = stable(kind, steps=TWO_STEPS, autoRollback=True).roll("v2").settle(at=10).roll("v3")
    steer(web.settle(at=20), Verb.ABORT).roll("bad").settle(at=621).roll("v4")
    assert {key: record_on(web, key).get("outcome") for key in web.sets} == {
        "v1": {"result": "succeeded", "time": "2027-01-15T08:00:00.000Z", "by": "rollwright"},
        "v2": {"result": "superseded", "time": "2027-01-15T08:00:10.000Z", "by": "rollwright"},
        "v3": {"result": "aborted", "time": "2027-01-15T08:00:20.000Z", "cause": "aborted on request"},
        "bad": {
            "result": "failed",
            "time": "2027-01-15T08:10:21.000Z",
            "by": "rollwright",
            "cause": "no progress within the deadline",
        },
        "v4": None,
    }


@both_kinds
def test_the_stored_form(kind):
    web = steer(stable(kind, steps=TWO_STEPS).roll("v2").settle(at=1.5), Verb.PROMOTE)
    shared = {
        "version": 2,
        "deployment": "test/web",
        "template": web.sets["v2"].labels[names.TEMPLATE_DIGEST],
        "attempt": 2,
        "started": "2027-01-15T08:00:00.000Z",
        "commands": [{"command": "promote", "time": "2027-01-15T08:00:01.500Z"}],
        "position": {"index": 1, "of": 2, "step": {"partition": "50%"}, "holdsBehind": 1},
    }
    progress = {"best": {"ready": 2, "available": 2}, "stepsDone": 1, "heldSince": "2027-01-15T08:00:01.500Z"}
    progress |= {} if kind is NATIVE else {"state": "holding", "step": "2/2"}
    assert (record_on(web, "v2"), record_on_deployment(web)) == (shared, shared | progress)
    assert {key: text for key, text in web.sets["v2"].labels.items() if key in names.RELEASE_LABELS} == {
        "rollwright.dev/rollout-of": "2",
        "rollwright.dev/steps-done": "1",
        "rollwright.dev/held-since": "1800000001500",
    }


def test_the_record_adds_no_write_to_an_ordinary_rollout():
    web = stable()
    web.passes.clear()
    reasons = [action.reason for done in web.roll("v2").passes for action in done.actions]
    assert [reason for reason in reasons if reason not in ("grow", "shrink", "status")] == ["create", "mark"]


@both_kinds
def test_the_deadline_goes_on_when_the_deployment_loses_its_record(kind):
    web = drop_deployments_record(stable(kind).roll("bad").settle(at=300).annotate({names.REVISION: None}))
    assert web.reconcile().wake_at == 601
