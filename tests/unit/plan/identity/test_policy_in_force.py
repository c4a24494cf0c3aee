"""Which policy a Deployment follows, and that no release goes without it by accident."""

import msgspec
import pytest

from controller.model import conditions, names
from controller.model.actions import Obstacle, ReadPolicies
from controller.model.policy import Policy
from controller.model.release import Verb
from controller.model.resources import CUSTOM
from controller.model.rollout_policy import NO_POLICIES, Policies, RolloutPolicy
from tests.support import manifests
from tests.support.canaries import (
    FINISHED,
    HELD,
    TWO_STEPS,
    context_of,
    drop_deployments_record,
    give,
    pods,
    record_on,
    record_on_deployment,
    request,
    stable,
    steer,
    with_policy,
)
from tests.support.snapshots import RECREATE, Scene, both_kinds, table

FRONT = {"matchLabels": {"tier": "front"}}
UNREADABLE = Obstacle(conditions.POLICIES_UNREADABLE, "forbidden")
FIRST_STEP = {"v1": 3, "v2": 1}


def selected(kind=CUSTOM):
    return stable(kind).relabel(tier="front").add_policy(selector=FRONT, steps=TWO_STEPS)


def failure(web):
    found = web.deployment.condition("ReplicaFailure")
    return (found["reason"], found["message"]) if found else None


@table(
    "selector, is_selected",
    {
        "an empty selector": ({}, True),
        "a selector of nulls": ({"matchLabels": None, "matchExpressions": None}, True),
        "its label": (FRONT, True),
        "another label": ({"matchLabels": {"tier": "back"}}, False),
        "a label of its pods only": ({"matchLabels": {"app": "web"}}, False),
        "an expression": ({"matchExpressions": [{"key": "tier", "operator": "Exists"}]}, True),
    },
)
def test_a_policy_selects_by_the_deployments_labels(selector, is_selected):
    web = Scene().relabel(tier="front").add_policy(selector=selector, steps=TWO_STEPS)
    assert context_of(web).deployment.policy.source == ("standard" if is_selected else None)


@table(
    "rollout, annotations, wins",
    {
        "a field": ({"autoRollback": True}, {}, True),
        "a field that states the default": ({"steps": []}, {}, True),
        "an annotation that states the default": (None, {names.FAIL_FAST: "false"}, True),
        "a misspelt annotation": (None, {f"{names.PREFIX}stpes": "[]"}, True),
        "an empty field": ({}, {}, False),
        "a field of nulls, as a chart renders it": ({"steps": None, "gates": None}, {}, False),
    },
)
def test_its_own_policy_wins_whole(rollout, annotations, wins):
    web = Scene(kind=CUSTOM, rollout=rollout, annotations=annotations).add_policy(steps=TWO_STEPS)
    policy = context_of(web).deployment.policy
    assert (policy.source, len(policy.steps)) == ((None, 0) if wins else ("standard", 2))


@both_kinds
def test_a_release_follows_the_policy_and_both_records_name_it(kind):
    web = selected(kind).roll("v2")
    assert (pods(web), web.condition("Progressing")) == (FIRST_STEP, HELD)
    assert record_on(web, "v2")["policy"] == record_on_deployment(web)["policy"] == "standard"

    steer(web, Verb.PROMOTE, Verb.PROMOTE).delete_policy().settle()
    assert (pods(web), failure(web)) == ({"v2": 4}, None)
    assert pods(web.roll("v3")) == {"v3": 4}


@table(
    "spoil, words",
    {
        "two match": (lambda web: web.add_policy("other"), "(other, standard)"),
        "a misspelt field": (
            lambda web: web.add_policy(steps=TWO_STEPS, gaets=[]),
            "RolloutPolicy standard: spec.gaets is unknown",
        ),
        "a misspelt selector": (
            lambda web: web.add_policy(selector={"matchLabel": {"tier": "front"}}),
            "RolloutPolicy standard: spec.selector.matchLabel is unknown",
        ),
        "a selector of another shape": (
            lambda web: web.add_policy(selector={"matchLabels": []}),
            "RolloutPolicy standard: spec.selector is malformed",
        ),
        "steps under Recreate": (lambda web: web.update(strategy=RECREATE), "RolloutPolicy standard splits"),
    },
)
def test_a_policy_that_cannot_be_followed_is_named_and_holds_the_split(spoil, words):
    at_rest, releasing = spoil(selected()).settle(), spoil(selected().roll("v2")).settle()
    for web in (at_rest, releasing):
        reason, message = failure(web)
        assert (reason, words in message) == (conditions.INVALID_POLICY, True), message
    assert (pods(at_rest.roll("v2")), pods(releasing)) == ({"v1": 4}, FIRST_STEP)


def test_a_malformed_policy_leaves_other_deployments_alone():
    web = stable().add_policy(selector=FRONT, gaets=[]).roll("v2")
    assert (pods(web), failure(web)) == ({"v2": 4}, None)


def unreadable(web):
    web.policies_obstacle = UNREADABLE
    return web


def readable(web):
    web.policies_obstacle = None
    return web


LOSSES = {
    "deleted": (Scene.delete_policy, conditions.POLICY_MISSING),
    "relabelled away": (lambda web: web.relabel(tier=None), conditions.POLICY_MISSING),
    "unreadable": (unreadable, conditions.POLICIES_UNREADABLE),
}


@table("lose, reason", LOSSES)
@table(
    "way_out, expected",
    {
        "restored": (lambda web: readable(web).add_policy(steps=TWO_STEPS), FIRST_STEP),
        "its own": (lambda web: with_policy(web, partition=2), {"v1": 2, "v2": 2}),
        "promote --full": (lambda web: steer(web, Verb.PROMOTE_FULLY), {"v2": 4}),
        "abort": (lambda web: steer(web, Verb.ABORT), {"v1": 4}),
        "undo": (lambda web: request(web, "v1", skip_steps=True), {"v1": 4}),
    },
)
def test_a_release_that_loses_its_policy_is_held_until(lose, reason, way_out, expected):
    web = lose(selected().roll("v2")).settle()
    assert (pods(web), failure(web)[0]) == (FIRST_STEP, reason)
    assert give(web, Verb.PROMOTE) == failure(web)[1]

    way_out(web.settle(at=700).settle(at=1400)).settle()  # The deadline ends no hold, and spoils no way out.
    assert (pods(web), failure(web)) == (expected, None)


def test_another_policy_takes_over_and_is_then_the_one_that_is_missed():
    web = selected().roll("v2").delete_policy().add_policy("other", partition=2).settle()
    assert (pods(web), record_on(web, "v2")["policy"]) == ({"v1": 2, "v2": 2}, "other")
    assert "RolloutPolicy other" in failure(web.delete_policy("other").settle())[1]


@both_kinds
@table(
    "damage",
    {
        "the Deployment's": drop_deployments_record,
        "the ReplicaSet's": lambda web: web.edit("v2", {"metadata": {"annotations": {names.RELEASE: None}}}),
    },
)
def test_one_copy_of_the_record_is_enough(kind, damage):
    assert pods(damage(selected(kind).roll("v2").delete_policy()).settle()) == FIRST_STEP


@table("lose, reason", LOSSES)
def test_a_new_template_is_no_way_out_of_the_hold(lose, reason):
    web = lose(selected().roll("v2")).roll("v3", "v4")
    assert (pods(web), failure(web)[0]) == (FIRST_STEP, reason)
    assert pods(steer(web, Verb.PROMOTE_FULLY)) == {"v4": 4}


def test_a_retry_waits_for_the_policy_too():
    web = steer(selected().roll("v2").delete_policy(), Verb.ABORT, Verb.RETRY)
    assert (pods(web), failure(web)[0]) == ({"v1": 4}, conditions.POLICY_MISSING)


def test_while_policies_cannot_be_read_only_splits_are_held():
    web = unreadable(Scene(image="v1", replicas=4)).settle().update(replicas=6).settle()
    assert (pods(web), web.condition("Progressing"), failure(web)) == ({"v1": 6}, FINISHED, None)

    web.roll("v2").update(replicas=8).settle()
    assert (pods(web), failure(web)[0]) == ({"v1": 8}, conditions.POLICIES_UNREADABLE)
    assert pods(readable(web).settle()) == {"v2": 8}
    assert pods(unreadable(stable(autoRollback=True)).roll("v2")) == {"v2": 4}


def lagging(web):
    """The policy is on the server, and not yet in the cache."""
    web.cached_policies = NO_POLICIES
    return web.add_policy(steps=TWO_STEPS)


@table(
    "begin",
    {
        "a new template": lambda: lagging(stable()).update("v2"),
        "a return": lambda: lagging(stable().roll("v2", "v1")).update("v2"),
        "a resumed return": lambda: lagging(
            stable().roll("v2", "v1").update("v2", paused=True).settle()
        ).update(paused=False),
        "a retry": lambda: steer(
            lagging(with_policy(steer(stable(partition=3).roll("v2"), Verb.ABORT), partition=None)),
            Verb.RETRY,
        ),
        "a read that failed at first": lambda: readable(unreadable(lagging(stable())).roll("v2")),
    },
)
def test_a_policy_that_the_cache_lacks_still_applies(begin):
    web = begin().settle()
    assert (pods(web), failure(web)) == (FIRST_STEP, None)


def test_a_cache_that_may_be_behind_is_not_acted_on():
    web = selected().roll("v2")
    web.cached_policies = Policies(tuple(Scene().add_policy().policies.values()), is_current=False)
    assert pods(web.settle()) == FIRST_STEP


@table(
    "web, reads",
    {
        "a first rollout": (lambda: Scene(), 0),
        "scaling": (lambda: stable().update(replicas=9), 0),
        "a paused template": (lambda: stable().update("v2", paused=True), 0),
        "a release with its own policy": (lambda: stable(autoRollback=True).update("v2"), 0),
        "a release with none": (lambda: stable().update("v2"), 1),
        "a release under a RolloutPolicy": (lambda: selected().update("v2"), 1),
    },
)
def test_the_server_is_asked_once_for_a_release(web, reads):
    scene = web()
    scene.passes.clear()
    assert sum(done.questions.count(ReadPolicies) for done in scene.settle().passes) == reads


def test_a_policy_costs_no_more_writes_than_the_same_one_in_the_deployment():
    def writes(web):
        web.settle().passes.clear()
        return [action.reason for done in web.roll("v2").passes for action in done.actions]

    assert writes(selected()) == writes(stable(CUSTOM, steps=TWO_STEPS))


def test_a_policy_that_is_listed_again_is_not_parsed_again(monkeypatch):
    raw = msgspec.json.encode(manifests.rollout_policy(steps=TWO_STEPS))
    first = RolloutPolicy.decode(raw)
    monkeypatch.setattr(Policy, "read", lambda *_, **__: pytest.fail("parsed again"))
    assert RolloutPolicy.decode(raw).policy == first.policy
