"""A new ReplicaSet: its body, its name, collisions and refusals."""

from controller.model import names
from controller.model.meta import LARGEST_INT32
from controller.model.writes import Create
from hashing import HASH_LABEL
from tests.support import manifests
from tests.support.replica_sets import name_of
from tests.support.snapshots import BUILTIN, RECREATE, USER, Scene, Set, both_kinds, table


def squatter(collisions, image="other", **fields):
    fields = fields or {"labels": {"app": "other"}}
    return Set(name=name_of("new", collisions), image=image, made_by=USER, **fields)


@both_kinds
def test_a_new_replica_set_has_one_hash_throughout_and_its_first_size(kind):
    web = Scene(kind=kind, replicas=3, minReadySeconds=5)
    (body,) = (action.write.body for action in web.reconcile().actions if isinstance(action.write, Create))
    metadata, labels = body["metadata"], {"app": "web", HASH_LABEL: name_of("new").removeprefix("web-")}
    assert metadata["name"] == name_of("new")
    assert labels.items() <= metadata["labels"].items()
    assert body["spec"] == {
        "replicas": 3,
        "minReadySeconds": 5,
        "selector": {"matchLabels": labels},
        "template": manifests.template("web", "new") | {"metadata": {"labels": labels}},
    }
    numbers = (names.REVISION, names.DESIRED_REPLICAS, names.MAX_REPLICAS)
    assert [metadata["annotations"][key] for key in numbers] == ["1", "3", "4"]
    owner = {"apiVersion": kind.api_version, "kind": "Deployment", "name": "web", "uid": "web"}
    assert metadata["ownerReferences"] == [owner | {"controller": True, "blockOwnerDeletion": True}]


def test_a_label_of_ours_in_the_template_is_not_taken_for_a_record():
    web = Scene().update(template={"metadata": {"labels": {names.STABLE: "9"}}})
    web.reconcile()
    assert names.STABLE not in web.sets["new"].labels


FOREIGN = {"ownerReferences": [{"kind": "Rollout", "name": "web", "uid": "another", "controller": True}]}
# The ReplicaSets that are there, and the number of collisions.
TAKEN = {
    "is free": ({}, 0),
    "is taken by a stranger": ({"a": squatter(0)}, 1),
    "is taken by an equal template that another controls": ({"a": squatter(0, "new", metadata=FOREIGN)}, 1),
    "is taken by an equal template that is not selected": ({"a": squatter(0, "new")}, 1),
    "is taken three times in a row": ({str(number): squatter(number) for number in range(3)}, 3),
    "is free, but a sibling has its hash label": (
        {name_of("new").removeprefix("web-"): Set(name="legacy", image="old", made_by=BUILTIN)},
        1,
    ),
}


@both_kinds
@table("sets, collisions", TAKEN)
def test_the_name(kind, sets, collisions):
    web = Scene(sets, kind=kind)
    others = {key: rs for key, rs in web.sets.items() if key not in web.owned()}
    web.reconcile()
    assert web.sets["new"].name == name_of("new", collisions)
    assert web.deployment.count("collisionCount") == collisions
    assert web.warnings() == ["ReplicaSetCollision"] * collisions
    assert {key: web.sets[key] for key in others} == others


def test_a_collision_count_that_cannot_be_stored_is_not_used():
    web = Scene({"a": squatter(0)})
    web.refuses = lambda write: ("status", "collisionCount") in getattr(write, "changes", ())
    assert web.reconcile().resizes == []
    assert web.condition("ReplicaFailure") == ("True", "WriteRefused")


def test_a_collision_at_the_highest_count_is_reported_until_the_template_changes():
    web = Scene({"old": Set(2, 2), "a": squatter(LARGEST_INT32)}, status={"collisionCount": LARGEST_INT32})
    assert web.settle().sizes() == {"old": 2}
    assert web.condition("ReplicaFailure") == ("True", "CollisionCountExhausted")
    assert web.roll("v3").sets["v3"].name == name_of("v3", LARGEST_INT32)


HASH_SELECTORS = {
    "that names a hash": {"matchLabels": {HASH_LABEL: "mine"}},
    "that forbids a hash": {"matchExpressions": [{"key": HASH_LABEL, "operator": "DoesNotExist"}]},
}


@table("selector", HASH_SELECTORS)
def test_nothing_is_created_for_a_selector(selector):
    web = Scene().update(
        selector=selector, template={"metadata": {"labels": selector.get("matchLabels", {})}}
    )
    assert (web.settle().sets, web.condition("ReplicaFailure")) == ({}, ("True", "SelectorConflict"))


@both_kinds
@table("spec", {"in a rolling update": {}, "under Recreate": {"strategy": RECREATE}})
def test_a_refused_create_keeps_the_pods_and_is_made_once_it_is_allowed(kind, spec):
    web = Scene({"old": Set(2, 2)}, kind=kind, **spec)
    web.refuses = lambda write: isinstance(write, Create)
    assert web.update(replicas=3).settle().sizes() == {"old": 3}
    assert web.condition("Progressing") == ("False", "ReplicaSetCreateError")
    assert web.condition("ReplicaFailure") == ("True", "ReplicaSetCreateError")
    assert web.warnings() == ["ReplicaSetCreateError"]

    web.refuses = lambda write: False
    assert (web.settle().sizes(), web.condition("ReplicaFailure")) == ({"old": 0, "new": 3}, None)
