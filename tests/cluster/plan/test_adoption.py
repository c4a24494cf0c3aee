"""ReplicaSets that were there first: adopting them, swapping them, and finding them after a restore."""

import pytest

from controller.model.resources import PODS, REPLICA_SETS
from tests.support import manifests
from tests.support.deployments import Deployment
from tests.support.objects import HASH_LABEL, Object
from tests.support.proxy import FaultProxy
from tests.support.replica_sets import create_ready, name_of, undisturbed
from tests.support.waiting import eventually, wait_for
from tests.support.webhook import strip_our_labels

pytestmark = pytest.mark.beyond_builtin


@pytest.fixture
def bare(admin, namespace):
    return lambda *args, **kwargs: create_ready(admin, namespace, manifests.replica_set(*args, **kwargs))


@pytest.fixture
def web(admin, kind, namespace):
    """A handle on the Deployment that the test has yet to create."""
    return Deployment(admin, kind, namespace, "web")


def names(web):
    return [each.name for each in web.replica_sets()]


def wait_swapped(web, *images):
    def with_own_selector():
        return [(rs.image, HASH_LABEL in rs["spec"]["selector"]["matchLabels"]) for rs in web.replica_sets()]

    eventually(with_own_selector, [(image, True) for image in images])


def test_once_the_bare_one_is_swapped_an_orphaning_delete_of_its_sibling_replaces_no_pod(deploy, bare, admin):
    bare("legacy")
    web = deploy().wait_complete().roll("v2")
    wait_swapped(web, "v1", "v2")
    assert names(web) == [name_of("v1"), name_of("v2")]
    deleted = web.settle().replica_set("v2")
    with web.record() as seen:
        admin.delete(REPLICA_SETS, web.namespace, deleted.name, propagationPolicy="Orphan")
        wait_for(lambda: web.replica_set("v2").uid != deleted.uid, "a new ReplicaSet")
        web.wait_complete().settle()
    assert seen.pods_started == seen.pods_stopped == []


@pytest.mark.parametrize("then", ["nothing", "undo"])
def test_a_crash_in_the_middle_of_a_swap_loses_no_revision(deploy, bare, sandbox, own_controllers, then):
    bare("legacy")
    with FaultProxy(sandbox.kubeconfig_for("rollwright")) as proxy:
        deleting = proxy.drop_request("DELETE", "/replicasets/legacy$", times=None)
        first = own_controllers.start(kubeconfig=proxy.kubeconfig)
        web = deploy(image="v2")
        deleting.wait()
        first.kill()
    assert [(each.image, each.revision) for each in web.replica_sets()] == [("v1", 1), ("v1", 1), ("v2", 2)]

    if then == "undo":
        web.update("v1")
    own_controllers.start()
    expected = [("v2", 2, 0), ("v1", 3, 2)] if then == "undo" else [("v1", 1, 0), ("v2", 2, 2)]
    eventually(lambda: [(each.image, each.revision, each.size) for each in web.replica_sets()], expected)
    assert web.wait_complete().get().count("collisionCount") == 0


def test_a_swap_under_a_mutating_policy_happens_once_and_the_stand_in_is_found_again(deploy, bare, webhook):
    bare("legacy")
    webhook.mutate(lambda incoming: incoming["spec"]["template"]["metadata"]["labels"].update(team="blue"))
    web = deploy().wait_complete().roll("v2")
    wait_swapped(web, "v1", "v2")
    stand_in = web.settle().replica_set("v1")
    assert web.roll("v1").replica_set("v1").uid == stand_in.uid


def strip_hash_label(incoming):
    spec = incoming["spec"]
    for labels in (incoming.labels, spec["selector"]["matchLabels"], spec["template"]["metadata"]["labels"]):
        labels.pop(HASH_LABEL, None)


@pytest.mark.parametrize("policy", [strip_hash_label, strip_our_labels])
def test_a_policy_that_spoils_every_stand_in_does_not_get_them_without_end(deploy, bare, webhook, policy):
    bare("legacy")
    webhook.mutate(policy)
    web = deploy().wait_complete()
    with web.record() as seen:
        web.roll("v2").settle()
    assert [each.image for each in seen.replica_sets_created] == ["v2", "v1"]


def test_two_deployments_that_both_select_a_bare_replica_set_do_not_fight(deploy, bare, audit):
    pods = bare("legacy")
    one, two = deploy("one", app="web"), deploy("two", app="web")
    one.wait_complete(), two.wait_complete()
    one.settle(), two.settle()
    assert sorted(name == pods.name for name in names(one) + names(two)) == [False, True]
    audit.reset()
    for each in (one, two):
        each.patch({"metadata": {"labels": {"poked": "yes"}}})
    one.settle()
    assert (audit.writes(), len(one.pods())) == ([], 4)


def collided_once(deploy, admin, namespace):
    admin.create(REPLICA_SETS, namespace, manifests.replica_set(name_of("v1"), "other", 0, app="other"))
    web = deploy().wait_complete().roll("v2")
    assert web.get().count("collisionCount") == 1
    return web.settle()


def test_an_orphaning_delete_that_loses_the_collision_count_restarts_nothing(deploy, admin, namespace):
    web = collided_once(deploy, admin, namespace)
    with undisturbed(web):
        web.delete("Orphan")
        deploy(image="v2").wait_complete()
    assert web.revisions() == {"v1": 1, "v2": 2}


def test_a_restore_from_a_backup_without_status_restarts_nothing(deploy, admin, namespace, kind):
    web = collided_once(deploy, admin, namespace)
    backup = {PODS: web.pods(), REPLICA_SETS: web.replica_sets(), kind: [web.get()]}
    web.delete("Foreground")
    eventually(web.pods, [])

    def restore(resource):
        for saved in backup[resource]:
            metadata = {"name": saved.name, "labels": saved.labels, "annotations": saved.annotations}
            body = {"metadata": metadata, "spec": saved["spec"]}
            yield Object(admin.create(resource, namespace, body, fieldManager="restore")).uid

    pods, replica_sets, _ = (set(restore(resource)) for resource in backup)
    web.wait_complete().settle()
    assert (web.pod_uids(), {each.uid for each in web.replica_sets()}) == (pods, replica_sets)
    assert web.revisions() == {"v1": 1, "v2": 2}
