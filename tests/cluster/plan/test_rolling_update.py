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
        (3, 0, 1, 3, 2),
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


def test_a_newer_template_overtakes_an_unfinished_rollout_within_the_bounds(deploy):
    web = deploy(replicas=8).wait_complete()
    with web.record() as seen:
        web.update("bad").wait_sizes(v1=6, bad=4)
        web.roll("v3")
    assert seen.max_size <= 10
    assert seen.min_ready >= 6
    assert web.sizes() == {"v1": 0, "bad": 0, "v3": 8}
    assert web.revisions() == {"v1": 1, "bad": 2, "v3": 3}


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


def test_pausing_holds_a_rollout_where_it_is(deploy):
    web = deploy(replicas=4, strategy=rolling(1, 0)).wait_complete()
    web.update("bad").wait_sizes(v1=4, bad=1)
    web.update(paused=True).wait_observed()
    web.heal(*web.pods("bad"))
    web.wait(lambda found: found.count("availableReplicas") == 5, "to count the healed pod")
    assert web.settle().sizes() == {"v1": 4, "bad": 1}
    web.update(paused=False).wait_sizes(v1=3, bad=2)
