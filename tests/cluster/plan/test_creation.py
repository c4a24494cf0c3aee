"""Every answer that the server can give to the create of a ReplicaSet, and every way a name is taken."""

import sys

import pytest

from controller.model.resources import REPLICA_SETS
from tests.support import manifests
from tests.support.objects import HASH_LABEL, Object
from tests.support.proxy import FaultProxy
from tests.support.replica_sets import create_ready, name_of, reread
from tests.support.waiting import eventually, wait_for

pytestmark = pytest.mark.beyond_builtin

CREATE = {"method": "POST", "path": r"/replicasets$", "where": lambda request: request.is_write}


@pytest.fixture
def proxy(sandbox, kind, own_controllers):
    """Stands between the test's controller and the server."""
    with FaultProxy(sandbox.kubeconfig_for("rollwright")) as proxy:
        yield proxy


def creates(proxy):
    """(name, the server's code) of each create for `web`."""
    sent = (request for request in proxy.seen("POST", r"/replicasets$") if request.is_write)
    named = ((request.json()["metadata"]["name"], request.code) for request in sent)
    return [(name, code) for name, code in named if name.startswith("web-")]


def squatter(name, image="other"):
    return manifests.replica_set(name, image, replicas=0, app="other")


@pytest.mark.native_only
def test_one_create_is_enough_although_no_watch_ever_tells_of_it(deploy, own_controllers, proxy):
    deaf = proxy.hold("WATCH", r"/replicasets$", times=None)
    own_controllers.start(kubeconfig=proxy.kubeconfig)
    web = deploy().wait_observed()
    web.scale(3).wait_observed()
    deaf.release()
    web.wait_complete()
    assert creates(proxy) == [(name_of("v1"), 201)]


def test_a_create_whose_reply_is_lost_is_recognised_and_is_no_collision(deploy, own_controllers, proxy):
    deaf = proxy.hold("WATCH", r"/replicasets$", times=None)
    proxy.drop_reply(**CREATE)
    own_controllers.start(kubeconfig=proxy.kubeconfig)
    web = deploy().wait_observed()
    deaf.release()
    web.wait_complete().settle()
    assert creates(proxy) == [(name_of("v1"), 201), (name_of("v1"), 409)]
    assert (web.get().count("collisionCount"), web.revisions(), len(web.pods())) == (0, {"v1": 1}, 2)


@pytest.mark.native_only
def test_a_create_that_lands_after_its_sender_was_killed_is_found_by_the_next(deploy, own_controllers, proxy):
    late = proxy.hold(**CREATE)
    first = own_controllers.start(kubeconfig=proxy.kubeconfig)
    web = deploy()
    late.wait()
    first.kill()
    proxy.before(**CREATE, call=lambda _: (late.release(), wait_for(lambda: late.hits[0].code)))
    own_controllers.start(kubeconfig=proxy.kubeconfig)
    web.wait_complete()
    assert creates(proxy) == [(name_of("v1"), 201), (name_of("v1"), 409)]
    assert (web.get().count("collisionCount"), len(web.replica_sets())) == (0, 1)


@pytest.mark.native_only
def test_an_unknown_outcome_is_retried_under_the_same_name_when_the_server_says(
    deploy, own_controllers, proxy
):
    throttled = proxy.answer(**CREATE, code=429, retry_after=1)
    reset = proxy.drop_request(**CREATE)
    proxy.answer(**CREATE, code=504, forward=True)
    own_controllers.start(kubeconfig=proxy.kubeconfig)
    web = deploy().wait_complete()
    assert creates(proxy) == [(name_of("v1"), code) for code in (None, None, 201, 409)]
    assert reset.hits[0].at - throttled.hits[0].at >= 1
    assert (web.get().count("collisionCount"), web.condition("ReplicaFailure")) == (0, None)


@pytest.mark.native_only
def test_a_name_that_is_free_again_is_used_with_no_collision(
    deploy, own_controllers, proxy, admin, namespace
):
    name = name_of("v1")
    admin.create(REPLICA_SETS, namespace, squatter(name))
    proxy.after(**CREATE, call=lambda _: admin.delete(REPLICA_SETS, namespace, name))
    own_controllers.start(kubeconfig=proxy.kubeconfig)
    web = deploy().wait_complete()
    assert creates(proxy) == [(name, 409), (name, 201)]
    assert web.get().count("collisionCount") == 0


@pytest.mark.native_only
def test_a_match_that_takes_the_name_at_the_last_moment_is_adopted(
    deploy, own_controllers, proxy, admin, namespace
):
    name = name_of("v1")
    proxy.before(**CREATE, call=lambda _: admin.create(REPLICA_SETS, namespace, manifests.replica_set(name)))
    own_controllers.start(kubeconfig=proxy.kubeconfig)
    web = deploy().wait_complete()
    assert creates(proxy) == [(name, 409)]
    assert ([each.name for each in web.replica_sets()], web.get().count("collisionCount")) == ([name], 0)


def test_a_count_is_used_only_once_it_is_stored(deploy, own_controllers, proxy, admin, namespace):
    admin.create(REPLICA_SETS, namespace, squatter(name_of("v1")))
    counting = {"method": "PATCH", "path": "/status$", "where": lambda sent: b"collisionCount" in sent.body}
    proxy.drop_request(**counting)
    proxy.drop_reply(**counting)
    stored = []
    web = deploy()
    proxy.before(**CREATE, skip=1, call=lambda _: stored.append(web.get().count("collisionCount")))
    own_controllers.start(kubeconfig=proxy.kubeconfig)
    web.wait_complete()
    assert creates(proxy) == [(name_of("v1"), 409), (name_of("v1", 1), 201)]
    assert stored == [1] == [web.get().count("collisionCount")]


def test_three_taken_names_in_a_row_are_counted_announced_and_left_alone(deploy, admin, namespace):
    owner = Object(admin.create(REPLICA_SETS, namespace, squatter("owner")))
    reference = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": owner.name, "uid": owner.uid}
    foreigners = [
        squatter(name_of("v1", 0)),
        manifests.replica_set(name_of("v1", 1), "v1", 0, ownerReferences=[{**reference, "controller": True}]),
        manifests.replica_set(name_of("v1", 2), "v1", 0, labels={"app": "other"}),
    ]
    foreigners = [create_ready(admin, namespace, each) for each in foreigners]

    web = deploy().wait_complete().settle()
    assert [each.name for each in web.replica_sets()] == [name_of("v1", 3)]
    assert web.get().count("collisionCount") == 3
    assert [reread(web, each) for each in foreigners] == foreigners
    eventually(lambda: len(web.events("ReplicaSetCollision")), 3)
    for foreigner, event in zip(foreigners, web.events("ReplicaSetCollision"), strict=True):
        assert foreigner.name in event["message"]


@pytest.mark.parametrize("code", [403, 404, 409])
def test_a_refused_create_is_reported_whatever_its_code_and_made_once_allowed(deploy, webhook, code):
    web = deploy().wait_complete()
    webhook.deny("v2 is not signed", when=lambda incoming: incoming.image == "v2", code=code)
    web.update("v2").wait_condition("Progressing", "False", "ReplicaSetCreateError")
    assert "v2 is not signed" in web.get().condition("ReplicaFailure")["message"]
    assert "v2 is not signed" in web.wait_event("ReplicaSetCreateError")["message"]
    assert (web.sizes(), web.get().count("collisionCount")) == ({"v1": 2}, 0)
    webhook.clear()
    assert web.wait_complete().condition("ReplicaFailure") is None


def test_a_collision_at_the_highest_count_is_reported_and_ends_with_another_template(deploy, admin):
    highest = 2**31 - 1
    web = deploy().wait_complete()
    web.patch({"status": {"collisionCount": highest}}, "status")
    admin.create(REPLICA_SETS, web.namespace, squatter(name_of("v2", highest)))
    web.update("v2").wait_condition("ReplicaFailure", "True", "CollisionCountExhausted")
    assert web.sizes() == {"v1": 2}
    assert web.roll("v3").replica_set("v3").name == name_of("v3", highest)


def test_a_name_that_must_be_cut_at_a_dot_stays_valid(deploy):
    web = deploy("a" * 241 + "." + "b" * 11, app="web").wait_complete()
    assert web.replica_set("v1").name.startswith("a" * 241 + "-")
    assert web.wait_event("ScalingReplicaSet")


def test_with_a_six_bit_hash_fifty_templates_get_fifty_replica_sets_and_find_them_again(
    deploy, own_controllers
):
    own_controllers.start(program=(sys.executable, "-m", "tests.support.weak_hash"))
    images = [f"v{number}" for number in range(50)]
    web = deploy(image=images[0], replicas=0, revisionHistoryLimit=50).wait_observed()
    for image in images[1:]:
        web.update(image).wait(lambda found: not found.condition("ReplicaFailure"), "to settle")
    eventually(lambda: [each.image for each in web.replica_sets()], images)
    made, collisions = web.replica_sets(), web.get().count("collisionCount")
    assert len({each.labels[HASH_LABEL] for each in made}) == 50
    assert collisions >= 10

    for image in images:
        web.update(image).wait_observed()
    assert [(each.uid, each.revision) for each in web.replica_sets()] == [
        (each.uid, each.revision + 50) for each in made
    ]
    assert web.get().count("collisionCount") == collisions
