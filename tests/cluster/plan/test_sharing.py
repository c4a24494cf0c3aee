"""A ReplicaSet that others also write to."""

import pytest

from controller.model.names import PREFIX, ROLLBACK_TO
from controller.model.resources import REPLICA_SETS
from tests.support import manifests
from tests.support.replica_sets import edit, pod_spec, reread, undisturbed
from tests.support.waiting import eventually, wait_for
from tests.support.webhook import ALWAYS, use_mirror

pytestmark = pytest.mark.beyond_builtin

GRACE = "terminationGracePeriodSeconds"


def in_template(**parts):
    return {"spec": {"template": parts}}


def wait_replaced(web, edited):
    def has_no_pod():  # An empty duplicate is deleted at once.
        return not any(each.size for each in web.replica_sets() if each.uid == edited.uid)

    wait_for(has_no_pod, f"{edited.name} to be emptied")
    return web.wait_complete()


def test_what_others_add_is_kept_and_neither_that_nor_its_removal_restarts_a_pod(deploy):
    web = deploy().wait_complete()
    original = web.replica_set("v1")

    def note(value):
        notes = {"labels": {"cost": value}, "annotations": {"example.com/note": value}}
        edit(web, original, {"metadata": notes, **in_template(metadata=notes, spec={"hostname": value})})

    with undisturbed(web):
        note("mine")
        web.annotate({"team": "blue"}).settle()
        found = reread(web, original)
        assert (found.labels["cost"], found.annotations["example.com/note"]) == ("mine", "mine")
        assert pod_spec(found)["hostname"] == "mine"
        note(None)


def test_a_sidecar_and_a_variable_that_a_tool_adds_restart_nothing(deploy):
    web = deploy().wait_complete()
    containers = [
        {"name": "app", "env": [{"name": "TRACE", "value": "1"}]},
        {"name": "log", "image": "log:1"},
    ]
    with undisturbed(web):
        edit(web, web.replica_set("v1"), in_template(spec={"containers": containers}), how="strategic")


def test_declaring_a_field_that_someone_added_to_the_live_replica_set_rolls(deploy):
    web = deploy().wait_complete()
    edited = edit(web, web.replica_set("v1"), in_template(spec={"hostname": "late"}))
    web.update(template={"spec": {"hostname": "late"}})
    wait_replaced(web, edited).settle()
    assert [pod["spec"].get("hostname") for pod in web.pods()] == ["late", "late"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({GRACE: 7}, f"spec.{GRACE} was changed by tuner"),
        ({"containers": manifests.containers("hotfix")}, "spec.containers[app].image was changed by tuner"),
        ({"hostname": None}, "spec.hostname was removed"),
    ],
    ids=["a default", "the image", "a removal"],
)
def test_an_edit_of_a_declared_field_is_replaced_once_and_named_in_an_event(deploy, change, named):
    web = deploy(template=manifests.template("web", hostname="declared")).wait_complete()
    edited = edit(web, web.replica_set("v1"), in_template(spec=change), manager="tuner")
    assert named in web.wait_event("ReplicaSetEdited")["message"]
    wait_replaced(web, edited)
    assert [(each.revision, each.size) for each in web.replica_sets()] == [(1, 0), (2, 2)]
    assert web.get().count("collisionCount") == 1


@pytest.mark.native_only
def test_an_edit_made_while_the_controller_is_down_is_still_noticed(deploy, own_controllers):
    first = own_controllers.start()
    web = deploy().wait_complete()
    first.kill()
    edit(web, web.replica_set("v1"), in_template(spec={GRACE: 7}), manager="tuner")
    own_controllers.start()
    assert "tuner" in web.wait_event("ReplicaSetEdited")["message"]


@pytest.mark.parametrize(("kind", "history"), [("native", 10), ("custom", 0)], indirect=["kind"])
def test_after_three_replacements_the_pods_are_kept_and_a_condition_says_why(deploy, history):
    web = deploy(revisionHistoryLimit=history).wait_complete()
    for revision in (1, 2, 3, 4):
        web.wait(lambda found, wanted=revision: found.revision == wanted, "to be replaced").wait_complete()
        pods = {pod.uid for pod in web.pods() if not pod.terminating}
        edit(web, web.replica_sets()[-1], in_template(spec={GRACE: 7}), manager="tuner")

    web.wait_condition("ReplicaFailure", "True", "ReplicaSetContested")
    assert f"{GRACE} was changed by tuner" in web.get().condition("ReplicaFailure")["message"]
    web.scale(3).wait_sizes(v1=3)
    assert pods < web.pod_uids()
    assert web.replica_sets()[-1].revision == 4
    assert web.roll("v2").condition("ReplicaFailure") is None


def test_an_edit_is_told_from_what_admission_does_to_the_same_field(deploy, webhook):
    webhook.mutate(use_mirror, ALWAYS)
    web = deploy().wait_complete()
    edited = edit(
        web, web.replica_set("v1"), in_template(spec={"containers": manifests.containers("hotfix")})
    )
    assert wait_replaced(web, edited).sizes() == {"hotfix": 0, "v1": 2}


def test_losing_our_labels_and_all_managed_fields_restarts_nothing(deploy):
    web = deploy().wait_complete()
    original = web.replica_set("v1")
    ours = [key for key in original.labels if key.startswith(PREFIX)]
    with undisturbed(web):
        edit(web, original, {"metadata": {"labels": dict.fromkeys(ours), "managedFields": [{}]}})
    assert reread(web, original).labels == original.labels


def test_a_replica_set_that_is_being_deleted_is_not_counted_on(deploy, admin):
    web = deploy().wait_complete()
    held = edit(web, web.replica_set("v1"), {"metadata": {"finalizers": ["example.com/hold"]}})
    admin.delete(REPLICA_SETS, web.namespace, held.name)
    eventually(lambda: [each.count("availableReplicas") for each in web.replica_sets()], [2, 2])
    web.wait(lambda found: (found.count("replicas"), found.count("availableReplicas")) == (4, 2), "to count")
    edit(web, held, {"metadata": {"finalizers": None}})
    web.wait_sizes(v1=2).wait_complete()


def test_an_annotation_removed_from_the_deployment_does_not_return_with_an_undo(deploy):
    web = deploy(annotations={"team": "blue", "tier": "gold"}).wait_complete()
    web.annotate({"team": None}).roll("v2")
    web.annotate({ROLLBACK_TO: "0"}).wait(lambda found: found.image == "v1", "to roll back")
    assert {"team", "tier"} & web.get().annotations.keys() == {"tier"}


def test_huge_annotations_block_neither_a_scale_nor_a_create(deploy):
    web = deploy(annotations={"first": "x" * 140_000}).wait_complete()
    web.annotate({"first": None, "second": "y" * 140_000}).scale(3).wait_complete()
    eventually(lambda: {"first", "second"} & web.replica_set("v1").annotations.keys(), {"second"})

    # As much as the server allows, but for the revision and the record: too much to copy to a ReplicaSet.
    web.annotate({"second": "z" * (256 * 1024 - 500)}).roll("v2").scale(1).wait_complete()
    assert (web.sizes(), web.condition("ReplicaFailure")) == ({"v1": 0, "v2": 1}, None)


def test_a_deployment_with_no_room_for_its_revision_annotation_still_reports_its_status(deploy):
    web = deploy(annotations={"full": "x" * (256 * 1024 - 4)}).wait_complete()
    assert web.roll("v2").revisions() == {"v1": 1, "v2": 2}
