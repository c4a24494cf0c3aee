"""A stopped release stays stopped, and what fully serves is stable, whatever else happens to the objects."""

import json
from contextlib import contextmanager

import pytest

from controller.model.resources import CRDS, CUSTOM, NATIVE, REPLICA_SETS
from tests.support import manifests
from tests.support.deployments import Deployment
from tests.support.replica_sets import undisturbed
from tests.support.rollouts import set_policy, wait_failed, wait_held
from tests.support.waiting import eventually, wait_for

pytestmark = pytest.mark.beyond_builtin

custom_only = pytest.mark.parametrize("kind", ["custom"], indirect=True)


def status(cli, web):
    return json.loads(cli("status", web.name, "-o", "json"))


def stable_images(cli, web):
    return [rs["images"] for rs in status(cli, web)["replicaSets"] if rs["stable"]]


def begin_bad_rollout(deploy):
    return deploy(replicas=4).wait_complete().update("bad").wait_sizes(v1=3, bad=2)


def abort(cli, web):
    cli("abort", web.name)
    return wait_failed(web, v1=4, bad=0).settle()


@contextmanager
def stays_aborted(cli, web, replicas=4):
    """No pod of the template `bad` starts, and in the end the stable revision has every pod."""
    with web.record() as seen:
        yield
        web.settle()
    assert [pod.name for pod in seen.pods_started if pod.image == "bad"] == []
    assert {image: size for image, size in web.sizes().items() if size} == {"v1": replicas}
    assert web.condition("Progressing") == ("False", "ProgressDeadlineExceeded")
    assert status(cli, web)["aborted"]


# Clean-ups, adoptions and kubectl


def test_an_abort_outlives_the_adoption_of_a_replica_set_with_no_revision(deploy, cli, admin):
    web = abort(cli, begin_bad_rollout(deploy))
    with stays_aborted(cli, web):
        admin.create(REPLICA_SETS, web.namespace, manifests.replica_set("stray", "v0", replicas=0))
        wait_for(lambda: web.revisions().get("v0"), "it to be adopted and numbered")
    cli("retry", web.name)
    web.wait_sizes(v0=0, v1=3, bad=2)


@pytest.mark.native_only
def test_the_abort_of_a_rollout_that_the_built_in_began_outlives_its_replica_set(
    deploy, own_controllers, cli, admin
):
    builtin = own_controllers.start_builtin(tuned=True)
    web = begin_bad_rollout(deploy)
    builtin.kill()
    ours = own_controllers.start()
    abort(cli, web.settle())
    ours.kill()
    with stays_aborted(cli, web, replicas=5):
        admin.delete(REPLICA_SETS, web.namespace, web.replica_set("bad").name)
        web.scale(5)
        own_controllers.start()


def test_an_abort_outlives_kubectl_replace_and_then_its_replica_set(
    deploy, own_controllers, cli, kubectl, admin
):
    ours = own_controllers.start()
    web = abort(cli, begin_bad_rollout(deploy))
    with stays_aborted(cli, web, replicas=5):
        kubectl("replace", "-f", "-", stdin=json.dumps(manifests.deployment("web", "bad", 5, kind=web.kind)))
    ours.kill()
    with stays_aborted(cli, web, replicas=5):
        admin.delete(REPLICA_SETS, web.namespace, web.replica_set("bad").name)
        own_controllers.start()


@pytest.mark.native_only
@pytest.mark.parametrize(
    "again",
    [("set", "image", "deploy/web", "app=app:bad"), ("rollout", "undo", "deploy/web")],
    ids=["set-image", "undo"],
)
def test_after_kubectl_undo_the_aborted_template_starts_afresh(deploy, cli, kubectl, again):
    """Each undo copies the annotations of a ReplicaSet on to the Deployment."""
    web = abort(cli, begin_bad_rollout(deploy))
    with undisturbed(web):
        kubectl("rollout", "undo", "deploy/web")
        web.wait_complete().wait_condition("Progressing", "True", "NewReplicaSetAvailable")
    kubectl(*again)
    assert web.wait_sizes(v1=3, bad=2).settle().condition("Progressing")[0] == "True"
    assert not status(cli, web)["aborted"]


@custom_only
def test_after_an_undo_the_aborted_template_starts_afresh(deploy, cli):
    web = abort(cli, begin_bad_rollout(deploy))
    cli("undo", web.name)
    web.wait_complete().update("bad")
    assert web.wait_sizes(v1=3, bad=2).settle().condition("Progressing")[0] == "True"
    assert not status(cli, web)["aborted"]


def test_a_copy_of_an_aborted_deployment_under_another_name_rolls_out(deploy, cli, kubectl, admin):
    web = set_policy(deploy(replicas=4).wait_complete(), partition=3)
    cli("abort", wait_held(web.update("v2"), v1=3, v2=1).name)
    body = wait_failed(web, v1=4, v2=0).settle().get()
    body["metadata"] = {"name": "copy", "annotations": body.annotations}
    kubectl("create", "-f", "-", stdin=json.dumps(body))

    copy = Deployment(admin, web.kind, web.namespace, "copy", app="web")
    copy.wait_sizes(v2=4).wait_condition("Progressing", "True", "NewReplicaSetAvailable")
    assert (status(cli, copy)["state"], copy.condition("ReplicaFailure")) == ("complete", None)
    assert web.settle().sizes() == {"v1": 4, "v2": 0}


# What the built-in controller did while it was in charge


@pytest.fixture(params=["undone", "canary-finished"])
def left_by_builtin(request, deploy, own_controllers, cli, kubectl):
    """It has steps, and the built-in controller, which still runs, has put every pod on one revision."""
    ours = own_controllers.start()
    web = deploy(replicas=5, annotations={"rollwright.dev/steps": "[{partition: 80%}]"}).wait_complete()
    wait_held(web.update("v2"), v1=4, v2=1)
    if request.param == "undone":
        cli("promote", web.name)
        web.wait_sizes(v1=0, v2=5).settle()
    ours.kill()
    builtin = own_controllers.start_builtin(tuned=True)
    if request.param == "undone":
        kubectl("rollout", "undo", "deploy/web")
        web.wait_sizes(v1=5, v2=0)
    else:
        web.wait_sizes(v1=0, v2=5)
    assert "rollwright.dev/steps" in web.wait_complete().get().annotations
    return web, builtin


@pytest.mark.native_only
@pytest.mark.usefixtures("_custom_kind")
def test_what_the_built_in_rolled_out_fully_is_stable_after_a_takeover(left_by_builtin, own_controllers, cli):
    web, builtin = left_by_builtin
    builtin.kill()
    with undisturbed(web):
        own_controllers.start()
    assert status(cli, web)["state"] == "complete"
    assert stable_images(cli, web) == [[f"app:{web.get().image}"]]
    assert_migrates(cli, web)


@pytest.mark.native_only
@pytest.mark.usefixtures("_custom_kind")
def test_what_the_built_in_rolled_out_fully_can_be_migrated(left_by_builtin, own_controllers, cli):
    web, _ = left_by_builtin
    own_controllers.run("--no-leader-elect", "-n", web.namespace)
    assert_migrates(cli, web)


def assert_migrates(cli, web):
    """No pod restarts, and the next canary is tried beside the revision that was serving."""
    pods, sizes, serving = web.pod_uids(), web.sizes(), web.get().image
    cli("migrate", web.name, "--yes")
    moved = Deployment(web.api, CUSTOM, web.namespace, web.name).settle()
    assert (moved.pod_uids(), moved.sizes()) == (pods, sizes)
    wait_held(moved.update("v3"), **sizes | {serving: 4, "v3": 1})


# Restoring a backup


@pytest.fixture
def backup(deploy, own_controllers, cli):
    """An aborted Deployment that is gone: a handle, its object, and its ReplicaSets. No controller runs."""
    ours = own_controllers.start()
    web = abort(cli, begin_bad_rollout(deploy))
    saved = web.get(), {rs.image: rs for rs in web.replica_sets()}
    ours.kill()
    web.delete("Foreground")
    eventually(web.pods, [])
    return web, *saved


def restore(web, resource, saved, *, with_status=False):
    """As Velero does: a new uid, no owner, and then the managers and perhaps the status as they were."""
    metadata = {"name": saved.name, "labels": saved.labels, "annotations": saved.annotations}
    where = (resource, web.namespace)
    web.api.create(*where, {"metadata": metadata, "spec": saved["spec"]}, fieldManager="velero")
    if with_status:
        web.api.patch(*where, saved.name, {"status": saved.status}, "status", fieldManager="velero")
    web.api.patch(*where, saved.name, {"metadata": {"managedFields": saved["metadata"]["managedFields"]}})


@pytest.mark.parametrize("order", [("v1", "bad"), ("bad", "v1")], ids=["stable-next", "stable-last"])
def test_an_abort_outlives_a_restore_with_the_deployment_first(backup, own_controllers, cli, order):
    web, deployment, replica_sets = backup
    with stays_aborted(cli, web):
        restore(web, web.kind, deployment, with_status=web.kind != NATIVE)
        own_controllers.start()
        for image in order:
            if "v1" not in web.settle().sizes():
                assert web.pods() == []
                assert web.condition("ReplicaFailure") == ("True", "StableRevisionMissing")
            restore_unless_present(web, replica_sets[image])
    assert web.condition("ReplicaFailure") is None
    cli("retry", web.name)
    web.wait_sizes(v1=3, bad=2)


def restore_unless_present(web, replica_set):
    """Velero skips an object whose name is taken, as by one that the controller has made again."""
    if not web.api.find(REPLICA_SETS, web.namespace, replica_set.name):
        restore(web, REPLICA_SETS, replica_set)


def test_an_abort_outlives_a_restore_with_the_replica_sets_first_and_no_status(backup, own_controllers, cli):
    web, deployment, replica_sets = backup
    own_controllers.start()
    with stays_aborted(cli, web):
        for replica_set in replica_sets.values():
            restore(web, REPLICA_SETS, replica_set)
        restore(web, web.kind, deployment)
    assert web.condition("ReplicaFailure") is None


# A policy from a later version


@pytest.fixture
def _later_crd(admin, kind, namespace, own_controllers):
    """The schema gains `laterField`, in `spec.rollout` and in each step, for the length of the test."""
    original = admin.get(CRDS, None, str(CUSTOM))
    rollout = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/rollout/properties"
    parents = (rollout, f"{rollout}/steps/items/properties")
    widen = [{"op": "add", "path": f"{each}/laterField", "value": {"type": "string"}} for each in parents]
    # With its managers, or the next `install` would find the schema taken by someone else.
    put_back = [
        {"op": "replace", "path": "/spec", "value": original["spec"]},
        {"op": "replace", "path": "/metadata/managedFields", "value": original["metadata"]["managedFields"]},
    ]

    def is_kept():
        manifest = manifests.deployment("dry-run", kind=kind, rollout={"laterField": "on"})
        return "laterField" in admin.create(kind, namespace, manifest, dryRun="All")["spec"]["rollout"]

    admin.patch(CRDS, None, str(CUSTOM), widen)
    try:
        eventually(is_kept, True)
        yield
    finally:
        admin.patch(CRDS, None, str(CUSTOM), put_back)
        eventually(is_kept, False)


@custom_only
@pytest.mark.usefixtures("_later_crd")
@pytest.mark.parametrize(
    "later",
    [{"laterField": "on"}, {"steps": [{"partition": 0, "hold": "0s", "laterField": "on"}]}],
    ids=["in-the-policy", "in-a-step"],
)
def test_a_field_of_the_policy_that_is_not_known_holds_the_split(deploy, own_controllers, later):
    own_controllers.start()
    at_rest = deploy("at-rest", replicas=4).wait_complete()
    held = deploy("held", replicas=4, rollout={"partition": 3}).wait_complete()
    wait_held(held.update("v2"), v1=3, v2=1)

    for web in (at_rest, held):
        pods = web.pod_uids()
        web.update("v2", rollout={"partition": None, **later}).settle()
        assert web.pod_uids() == pods, web.name
        assert web.condition("ReplicaFailure") == ("True", "InvalidRolloutPolicy")
        assert web.update(rollout=None).wait_complete().sizes() == {"v1": 0, "v2": 4}
        assert web.condition("ReplicaFailure") is None
