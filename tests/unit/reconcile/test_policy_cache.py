"""Which Deployments a change of a RolloutPolicy wakes, and when the cached ones may be relied on."""

import msgspec

from controller.model import names
from controller.model.deployment import Deployment
from controller.model.resources import NATIVE
from controller.model.rollout_policy import RolloutPolicy
from controller.plan.snapshot import Answers
from controller.reconcile.state import ClusterState
from tests.support import manifests


def stored(body, version=1, **metadata):
    given = {"namespace": "shop", "uid": body["metadata"]["name"], "resourceVersion": str(version)}
    return msgspec.json.encode(body | {"metadata": body["metadata"] | given | metadata})


def deployment(name, tier, **metadata):
    return Deployment.decode(NATIVE, stored(manifests.deployment(name), labels={"tier": tier}, **metadata))


def policy(version, tier):
    body = manifests.rollout_policy(selector={"matchLabels": {"tier": tier}}, partition=1)
    return RolloutPolicy.decode(stored(body, version))


def test_a_change_wakes_those_that_it_selected_or_selects_and_no_other():
    state, woken = ClusterState(lambda: 0.0), []
    everything = [
        *(deployment(tier, tier) for tier in ("front", "back", "data")),
        deployment("own", "front", annotations={names.PARTITION: "1"}),
        deployment("elsewhere", "front", namespace="other"),
    ]
    state.deployments[NATIVE].feed(None).replace(everything, "1")
    state.queue.add = lambda key, *_: woken.append(key.name)
    feed = state.policies.feed(None)

    def wakes(change, *arguments):
        woken.clear()
        change(*arguments)
        return woken

    assert wakes(feed.upsert, policy(2, "front")) == ["front"]
    assert wakes(feed.upsert, policy(3, "back")) == ["front", "back"]
    assert wakes(feed.replace, [policy(4, "back")], "4") == []
    assert wakes(feed.remove, policy(5, "back")) == ["back"]


def test_policies_are_not_current_before_a_list_after_a_break_or_behind_the_last_leader():
    state, web = ClusterState(lambda: 0.0), deployment("web", "front")
    feed = state.policies.feed(None)

    def is_current():
        return state.snapshot(web, Answers()).policies.is_current

    def list_them():
        feed.begin_list()
        feed.replace([], "1")

    assert is_current(), "their kind is not installed"
    state.policies_are_served = True
    for spoil in (lambda: None, state.distrust, lambda: feed.require(2)):
        spoil()
        assert not is_current()
        list_them()
        assert is_current()
