"""Finding the current ReplicaSet when admission stores something other than what was sent."""

import secrets

import pytest

from controller.model.names import ROLLBACK_TO
from tests.support import manifests
from tests.support.manifests import RECREATE
from tests.support.replica_sets import create_ready, pod_spec, undisturbed
from tests.support.webhook import ALWAYS, UPDATE, strip_our_labels, use_mirror

pytestmark = pytest.mark.beyond_builtin


def add_fields(incoming):
    metadata = incoming["spec"]["template"]["metadata"]
    metadata["labels"]["team"] = "blue"
    metadata.setdefault("annotations", {})["example.com/injected"] = "true"
    spread = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "ScheduleAnyway"}
    pod_spec(incoming)["topologySpreadConstraints"] = [spread]


def add_sidecar(incoming):
    containers = pod_spec(incoming)["containers"]
    containers[1:] = [{"name": "mesh", "image": "mesh:1"}]


def remove_hostname(incoming):
    pod_spec(incoming).pop("hostname", None)


def stamp(incoming):
    incoming["spec"]["template"]["metadata"].setdefault("annotations", {})["stamp"] = secrets.token_hex(4)


def do_it_all(incoming):
    for change in (add_fields, add_sidecar, use_mirror, remove_hostname, stamp):
        change(incoming)


def with_hostname():
    return manifests.template("web", hostname="declared")


def assert_one_each(web, *images):
    assert [each.image for each in web.replica_sets()] == list(images)
    assert (web.get().count("collisionCount"), web.condition("ReplicaFailure")) == (0, None)


@pytest.mark.parametrize("policy", [add_fields, use_mirror, remove_hostname, stamp])
def test_a_policy_on_create_costs_no_replica_set_and_no_collision(deploy, webhook, policy):
    webhook.mutate(policy)
    web = deploy(template=with_hostname()).wait_complete()
    assert web.roll("v2", "v1").settle().revisions() == {"v2": 2, "v1": 3}
    assert_one_each(web, "v2", "v1")


@pytest.mark.parametrize("strategy", [manifests.rolling(1, 0), RECREATE], ids=["rolling", "recreate"])
def test_a_policy_that_differs_on_every_write_comes_to_rest(deploy, webhook, strategy):
    webhook.mutate(do_it_all, ALWAYS)
    web = deploy(template=with_hostname(), strategy=strategy).wait_complete()
    web.roll("v2", "v1").scale(3).wait_complete().settle()
    assert_one_each(web, "v2", "v1")


@pytest.mark.parametrize("policy", [add_fields, use_mirror, remove_hostname, stamp])
def test_a_policy_that_comes_later_lets_the_existing_replica_set_be_scaled(deploy, webhook, policy):
    web = deploy(template=with_hostname()).wait_complete()
    pods = web.pod_uids()
    webhook.mutate(policy, ALWAYS)
    web.scale(3).wait_complete().settle()
    assert_one_each(web, "v1")
    assert pods < web.pod_uids()


def test_a_policy_that_changes_and_goes_across_restarts_replaces_no_pod(deploy, webhook, own_controllers):
    webhook.mutate(do_it_all)
    controller = own_controllers.start()
    web = deploy(template=with_hostname()).wait_complete()
    pods = web.pod_uids()
    for replicas, policy in ((3, stamp), (4, None)):
        controller.kill()
        webhook.clear()
        if policy:
            webhook.mutate(policy, ALWAYS)
        controller = own_controllers.start()
        web.scale(replicas).wait_complete()
    assert_one_each(web.settle(), "v1")
    assert pods < web.pod_uids()


def test_a_field_that_the_user_removes_still_rolls(deploy, webhook):
    webhook.mutate(add_fields, ALWAYS)
    web = deploy(template=with_hostname()).wait_complete()
    web.update(template={"spec": {"hostname": None}}).wait_complete()
    assert [(pod_spec(each).get("hostname"), each.size) for each in web.replica_sets()] == [
        ("declared", 0),
        (None, 2),
    ]


def test_an_edit_that_admission_cancels_out_restarts_nothing(deploy, webhook):
    webhook.mutate(remove_hostname)
    web = deploy(template=with_hostname()).wait_complete()
    with undisturbed(web):
        web.update(template={"spec": {"hostname": "another"}}).wait_complete()


def test_declaring_what_admission_added_at_the_start_restarts_nothing(deploy, webhook):
    webhook.mutate(use_mirror)
    web = deploy().wait_complete()
    with undisturbed(web):
        web.update(template={"spec": pod_spec(web.replica_set("v1"))}).wait_complete()


def test_declaring_what_admission_added_after_the_pods_started_rolls(deploy, webhook):
    web = deploy().wait_complete()
    webhook.mutate(use_mirror, ALWAYS)
    web.scale(3).wait_complete()
    web.update(template={"spec": pod_spec(web.replica_set("v1"))}).wait_complete().settle()
    assert {pod["spec"]["containers"][0]["image"] for pod in web.pods()} == {"mirror.example.com/app:v1"}


def test_a_rollback_to_a_stored_template_reuses_its_replica_set(deploy, webhook):
    webhook.mutate(do_it_all)
    web = deploy().wait_complete().roll("v2")
    web.annotate({ROLLBACK_TO: "1"}).wait(lambda found: found.image == "v1", "to roll back").wait_complete()
    assert_one_each(web.settle(), "v2", "v1")


@pytest.mark.parametrize("paused", [False, True], ids=["running", "paused"])
def test_a_replica_set_that_another_made_under_the_policy_is_found_by_a_dry_run(
    deploy, webhook, admin, namespace, paused
):
    webhook.mutate(add_sidecar)
    create_ready(admin, namespace, manifests.replica_set("legacy"))
    web = deploy(paused=paused).wait_complete()
    webhook.clear()
    with undisturbed(web):
        web.update(paused=False).wait_complete()
    assert [each.name for each in web.replica_sets()] == ["legacy"]


def test_adopting_under_a_policy_on_update_replaces_no_pod(deploy, webhook, admin, namespace):
    create_ready(admin, namespace, manifests.replica_set("legacy"))
    webhook.mutate(do_it_all, ALWAYS)
    assert [each.name for each in deploy().wait_complete().settle().replica_sets()] == ["legacy"]


def test_while_the_dry_run_fails_no_pod_is_stopped(deploy, webhook, admin, namespace):
    webhook.mutate(add_sidecar)
    create_ready(admin, namespace, manifests.replica_set("legacy"))
    webhook.deny("no creates today", on=("CREATE",))
    web = deploy(strategy=RECREATE).wait_condition("ReplicaFailure", "True", "ReplicaSetCreateError")
    assert web.sizes() == {"v1": 2}
    with undisturbed(web):
        webhook.clear()
        webhook.mutate(add_sidecar)
        web.wait_complete()


@pytest.mark.native_only
def test_a_policy_that_strips_our_labels_gets_one_replica_set_for_each_template(deploy, webhook):
    webhook.mutate(strip_our_labels, ALWAYS)
    webhook.mutate(stamp, ALWAYS)
    web = deploy().wait_complete().roll("v2").scale(3).wait_complete().settle()
    assert web.sizes() == {"v1": 0, "v2": 3}
    assert (len(web.replica_sets()), web.get().count("collisionCount")) == (2, 0)
    assert "undone" in web.get().condition("ReplicaFailure")["message"]


@pytest.mark.parametrize("field", ["labels", "ownerReferences"])
def test_a_policy_that_takes_each_replica_set_away_is_reported_and_gets_only_a_few(deploy, webhook, field):
    def take_away(incoming):
        incoming["metadata"][field] = {"app": "other"} if field == "labels" else []

    webhook.mutate(take_away, ALWAYS)
    web = deploy(replicas=1)
    web.wait(lambda found: found.condition("ReplicaFailure"), "to report it").settle()
    assert 1 <= len(web.pods()) <= 4


@pytest.mark.native_only
def test_a_policy_that_renames_each_replica_set_and_takes_it_away_gets_only_a_few(deploy, webhook):
    def take_away(incoming):
        incoming["metadata"].update(name=f"renamed-{secrets.token_hex(4)}", labels={"app": "other"})

    webhook.mutate(take_away)
    web = deploy(replicas=1).wait_condition("ReplicaFailure", "True", "ReplicaSetContested").settle()
    assert len(web.pods()) == 4


@pytest.mark.parametrize("strategy", [manifests.rolling(1, 0), RECREATE], ids=["create", "dry run"])
@pytest.mark.native_only
def test_a_policy_that_renames_to_a_taken_name_is_reported(deploy, webhook, strategy):
    webhook.mutate(lambda incoming: incoming["metadata"].update(name="fixed"))
    web = deploy(strategy=strategy).wait_complete()
    web.update("v2").wait_condition("ReplicaFailure", "True", "ReplicaSetCreateError")
    assert '"fixed" already exists' in web.get().condition("ReplicaFailure")["message"]


def test_a_policy_that_strips_annotations_neither_stalls_a_rollout_nor_runs_revisions_up(deploy, webhook):
    webhook.mutate(lambda incoming: incoming["metadata"].update(annotations={}), ALWAYS)
    web = deploy().wait_complete().roll("v2").settle()
    assert (web.sizes(), web.get().revision) == ({"v1": 0, "v2": 2}, 2)


@pytest.mark.native_only
def test_a_policy_that_caps_the_size_is_reported(deploy, webhook):
    webhook.mutate(lambda incoming: incoming["spec"].update(replicas=min(incoming.size, 2)), ALWAYS)
    web = deploy(replicas=3).wait_condition("ReplicaFailure", "True", "WriteRefused").settle()
    assert "admission" in web.get().condition("ReplicaFailure")["message"]
    assert web.sizes() == {"v1": 2}


def test_a_denied_update_of_the_old_replica_set_reaches_a_condition_and_an_event(deploy, webhook):
    web = deploy().wait_complete()
    webhook.deny("v1 is frozen", UPDATE, when=lambda incoming: incoming.image == "v1")
    web.update("v2").wait_condition("ReplicaFailure", "True", "WriteRefused")
    assert "v1 is frozen" in web.get().condition("ReplicaFailure")["message"]
    assert "v1 is frozen" in web.wait_event("WriteRefused")["message"]
    webhook.clear()
    assert web.wait_complete().condition("ReplicaFailure") is None
