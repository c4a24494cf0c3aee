"""Which ReplicaSets are a Deployment's: adoption, release, collisions and deletion."""

import pytest

from controller.model.resources import REPLICA_SETS
from tests.support import manifests
from tests.support.deployments import Deployment
from tests.support.objects import Object
from tests.support.policies import CONFIG_MAPS
from tests.support.replica_sets import edit, reread
from tests.support.waiting import eventually, wait_for


@pytest.fixture
def bare(admin, kind, namespace):
    """Creates a bare ReplicaSet, and returns the uids of its pods once they are ready."""

    def create(*args, **kwargs):
        size = Object(admin.create(REPLICA_SETS, namespace, manifests.replica_set(*args, **kwargs))).size
        web = Deployment(admin, kind, namespace, "web")
        eventually(lambda: [pod.ready for pod in web.pods()], [True] * size)
        return web.pod_uids()

    return create


def test_a_bare_replica_set_of_the_same_template_is_adopted_with_its_pods(deploy, bare):
    pods = bare("legacy")
    web = deploy().wait_complete()
    assert [each.name for each in web.replica_sets()] == ["legacy"]
    assert web.pod_uids() == pods


def test_adoption_keeps_other_owners(deploy, admin):
    web = deploy().wait_complete()
    other = Object(admin.create(CONFIG_MAPS, web.namespace, {"metadata": {"name": "other"}}))
    reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": other.name, "uid": other.uid}
    original = web.replica_set("v1")
    edit(web, original, {"metadata": {"ownerReferences": [reference]}})

    wait_for(lambda: reread(web, original).controller_uid, "adoption")
    owners = reread(web, original).owners
    assert sorted(owners, key=lambda owner: owner["kind"]) == [reference, *original.owners]


def test_a_relabelled_replica_set_is_released_and_replaced_and_later_adopted_again(deploy):
    web = deploy().wait_complete()
    original = web.replica_set("v1")
    edit(web, original, {"metadata": {"labels": {"app": "debugging"}}})

    web.wait(lambda found: found.count("collisionCount") == 1, "to count a collision").wait_sizes(v1=2)
    released = reread(web, original)
    assert (released.owners, released.size) == ([], 2)
    assert web.replica_set("v1").name != original.name

    edit(web, original, {"metadata": {"labels": {"app": "web"}}})
    wait_for(lambda: reread(web, original).controller_uid == web.get().uid, "adoption")
    web.wait_sizes(v1=2).wait_complete()


def test_editing_the_live_template_is_one_collision_and_a_new_revision(deploy):
    web = deploy().wait_complete()
    edited = edit(
        web, web.replica_set("v1"), {"spec": {"template": {"spec": {"terminationGracePeriodSeconds": 7}}}}
    )

    web.wait(lambda found: found.revision == 2, "to reach revision 2").wait_complete().settle()
    assert web.get().count("collisionCount") == 1
    assert [(each.uid == edited.uid, each.size) for each in web.replica_sets()] == [(True, 0), (False, 2)]


def test_deployments_with_one_selector_keep_apart(deploy):
    one = deploy("one", "v1", app="web").wait_complete()
    two = deploy("two", "v2", app="web").wait_complete()
    one.scale(3).wait_complete()
    two.scale(1).wait_complete().settle()
    assert (one.sizes(), two.sizes()) == ({"v1": 3}, {"v2": 1})


@pytest.mark.parametrize("propagation", ["Background", "Foreground"])
def test_deletion_leaves_nothing_behind(deploy, admin, propagation):
    web = deploy().wait_complete().roll("v2")
    with web.record() as seen:
        web.delete(propagation)
        eventually(lambda: admin.list(REPLICA_SETS, web.namespace), [])
        eventually(web.pods, [])
    assert seen.replica_sets_created == seen.pods_started == []


def test_an_orphaning_delete_and_a_new_deployment_restart_nothing(deploy, admin):
    web = deploy().wait_complete().roll("v2")
    with web.record() as seen:
        web.delete("Orphan")
        assert [Object(each).owners for each in admin.list(REPLICA_SETS, web.namespace)] == [[], []]
        web = deploy(image="v2").wait_complete().settle()
    assert seen.replica_sets_created == seen.pods_started == seen.pods_stopped == []
    assert web.revisions() == {"v1": 1, "v2": 2}


def test_a_deleted_current_replica_set_is_made_again(deploy, admin):
    web = deploy().wait_complete()
    original = web.replica_set("v1")
    admin.delete(REPLICA_SETS, web.namespace, original.name)
    web.wait_sizes(v1=2).wait_complete()
    assert web.replica_set("v1").name == original.name
    assert web.replica_set("v1").uid != original.uid
