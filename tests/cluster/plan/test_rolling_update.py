"""A first rollout, and rolling updates."""

import pytest

from tests.support.api import Refused
from tests.support.manifests import rolling
from tests.support.objects import HASH_LABEL, PREFIX


def test_a_new_deployment_gets_one_replica_set_with_one_hash_throughout(deploy):
    web = deploy(replicas=3).wait_complete()
    (replica_set,) = web.replica_sets()
    hash_ = replica_set.labels[HASH_LABEL]
    labels = {"app": "web", HASH_LABEL: hash_}

    assert replica_set.name == f"web-{hash_}"
    assert replica_set["spec"]["selector"] == {"matchLabels": labels}
    assert replica_set["spec"]["template"]["metadata"]["labels"] == labels
    assert [pod.labels for pod in web.pods()] == [labels] * 3
    assert replica_set.revision == web.get().revision == 1
    assert replica_set.owners == [
        {
            "apiVersion": web.kind.api_version,
            "kind": "Deployment",
            "name": "web",
            "uid": web.get().uid,
            "controller": True,
            "blockOwnerDeletion": True,
        }
    ]
    assert replica_set.annotations[PREFIX + "desired-replicas"] == "3"
    assert replica_set.annotations[PREFIX + "max-replicas"] == "4"


@pytest.mark.parametrize(
    ("replicas", "surge", "unavailable", "most", "fewest"),
    [
        (20, "25%", "25%", 25, 15),
        (3, 1, 0, 4, 3),
        (3, 0, 1, 3, 2),
        (3, 0, "10%", 3, 2),
        (5, "10%", "10%", 6, 5),
    ],
)
def test_an_update_stays_within_its_bounds(deploy, replicas, surge, unavailable, most, fewest):
    web = deploy(replicas=replicas, strategy=rolling(surge, unavailable), ready_after="0-0.1").wait_complete()
    with web.record() as seen:
        web.roll("v2")
    assert seen.max_size <= most
    assert seen.min_ready >= fewest
    assert len(seen.pods_started) == len(seen.pods_stopped) == replicas
    assert web.sizes() == {"v1": 0, "v2": replicas}
    assert web.revisions() == {"v1": 1, "v2": 2}


def test_an_update_that_never_gets_ready_stops_at_its_bounds(deploy):
    web = deploy(replicas=10, strategy=rolling(3, 2)).wait_complete()
    web.update("bad").wait_sizes(v1=8, bad=5).settle()
    assert web.sizes() == {"v1": 8, "bad": 5}

    web.heal(*web.pods("bad")[:2])
    web.wait_sizes(v1=6, bad=7)


def test_a_newer_template_overtakes_an_unfinished_rollout_within_the_bounds(deploy):
    web = deploy(replicas=8).wait_complete()
    with web.record() as seen:
        web.update("bad").wait_sizes(v1=6, bad=4)
        web.roll("v3")
    assert seen.max_size <= 10
    assert seen.min_ready >= 6
    assert web.sizes() == {"v1": 0, "bad": 0, "v3": 8}
    assert web.revisions() == {"v1": 1, "bad": 2, "v3": 3}


def test_a_rollover_takes_broken_pods_before_working_ones(deploy):
    web = deploy(replicas=4, strategy=rolling(2, 0)).wait_complete()
    working = web.pod_uids()
    web.update("missing").wait_sizes(v1=4, missing=2)
    web.update("crash").wait_sizes(v1=4, missing=0, crash=2)
    assert {pod.uid for pod in web.pods("v1")} == working


def test_a_first_rollout_that_never_got_ready_can_be_replaced(deploy):
    web = deploy(image="bad", replicas=3, strategy=rolling(1, 0)).wait_sizes(bad=3)
    assert web.roll("v2").sizes() == {"bad": 0, "v2": 3}


def test_a_template_that_only_respells_a_quantity_is_no_rollout(deploy):
    def with_memory(amount):
        container = {"name": "app", "image": "app:v1", "resources": {"limits": {"memory": amount}}}
        return {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container]}}

    web = deploy(template=with_memory("1Gi")).wait_complete()
    pods = web.pod_uids()
    web.update(template=with_memory("1073741824")).settle()
    assert len(web.replica_sets()) == 1
    assert web.pod_uids() == pods


def test_the_selector_cannot_be_changed(deploy):
    web = deploy(replicas=0)
    labels = {"app": "web", "tier": "front"}
    with pytest.raises(Refused, match="immutable"):
        web.update(selector={"matchLabels": labels}, template={"metadata": {"labels": labels}})


def test_a_paused_deployment_gets_no_replica_set_until_it_is_resumed(deploy):
    web = deploy(paused=True).wait_condition("Progressing", "Unknown", "DeploymentPaused").settle()
    assert web.replica_sets() == []
    assert web.update(paused=False).wait_complete().sizes() == {"v1": 2}


def test_a_template_edit_waits_while_paused(deploy):
    web = deploy().wait_complete()
    web.update(paused=True).wait_observed()
    assert web.update("v2").settle().sizes() == {"v1": 2}
    assert web.update(paused=False).wait_complete().sizes() == {"v1": 0, "v2": 2}


def test_pausing_holds_a_rollout_where_it_is(deploy):
    web = deploy(replicas=4, strategy=rolling(1, 0)).wait_complete()
    web.update("bad").wait_sizes(v1=4, bad=1)
    web.update(paused=True).wait_observed()
    web.heal(*web.pods("bad"))
    web.wait(lambda found: found.count("availableReplicas") == 5, "to count the healed pod")
    assert web.settle().sizes() == {"v1": 4, "bad": 1}
    web.update(paused=False).wait_sizes(v1=3, bad=2)
