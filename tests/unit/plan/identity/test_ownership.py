"""Which ReplicaSets are a Deployment's: adoption, release, namesakes and deletion."""

from controller.model.actions import DryRun, ReadLive, Reason
from controller.model.resources import CUSTOM, NATIVE
from controller.plan.planner import plan
from controller.plan.snapshot import Answers
from tests.support.snapshots import BUILTIN, START, USER, Scene, Set, both_kinds, table

DELETED = {"deletionTimestamp": "2026-01-01T00:00:00Z"}
CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap", "name": "other", "uid": "other"}


def controlled_by(name, kind=NATIVE):
    owner = {"apiVersion": kind.api_version, "kind": kind.kind, "name": name, "uid": "another"}
    return {"ownerReferences": [owner | {"controller": True}]}


def bare(image="new", **fields):
    return Set(2, 2, image=image, made_by=USER, **fields)


# A ReplicaSet that was there first, and the sizes of those that the Deployment then owns.
FOUND = {
    "of the declared template is adopted with its pods": (bare(), {"found": 2}),
    "that the built-in controller named is adopted as it is": (
        Set(2, 2, image="new", made_by=BUILTIN, metadata={"ownerReferences": None}),
        {"found": 2},
    ),
    "of another template is adopted and emptied": (
        Set(2, 2, image="old", metadata={"ownerReferences": None}),
        {"found": 0, "new": 2},
    ),
    "that the selector misses is left alone": (bare(labels={"app": "other"}), {"new": 2}),
    "that another Deployment controls is left alone": (bare(metadata=controlled_by("api")), {"new": 2}),
    "that is being deleted is left alone": (bare(metadata=DELETED), {"new": 2}),
}


@both_kinds
@table("found, sizes", FOUND)
def test_a_replica_set(kind, found, sizes):
    web = Scene({"found": found}, kind=kind).settle()
    assert web.sizes() == sizes
    assert web.events().count("ReplicaSetAdopted") == ("found" in sizes)


# Its owners before, and the uids of its owners afterwards.
OWNERS = {
    "keeps other owners": ([CONFIG_MAP], ["other", "web"]),
    "upgrades a plain reference to the Deployment": ([{"kind": "Deployment", "uid": "web"}], ["web"]),
}


@table("before, after", OWNERS)
def test_adoption(before, after):
    web = Scene({"found": bare(metadata={"ownerReferences": before})}).settle()
    assert [owner["uid"] for owner in web.owned()["found"].owners] == after


# The ReplicaSets, and whether the cache will not do.
LIVE_READS = {
    "comes before the first create": ({}, True),
    "comes before an adoption": ({"new": Set(2, 2), "found": bare("old")}, True),
    "is not needed for a rollout": ({"old": Set(2, 2)}, False),
}


@table("sets, read", LIVE_READS)
def test_a_live_read(sets, read):
    assert (ReadLive in Scene(sets).reconcile().questions) is read


def test_while_an_adoption_is_refused_no_second_set_of_pods_starts():
    web = Scene({"found": bare()})
    web.refuses = lambda write: write.name == "found"
    assert web.reconcile().resizes == []
    assert web.condition("ReplicaFailure") == ("True", "WriteRefused")


@both_kinds
def test_a_relabelled_replica_set_is_released_with_its_pods_and_replaced(kind):
    web = Scene(kind=kind).settle().label("new", {"app": "debugging"}).settle()
    assert (web.sets["new"].owners, web.sets["new"].size, web.sizes()) == ([], 2, {"new#2": 2})
    assert "ReplicaSetReleased" in web.events()


# The kind, the kind of its namesake, whether it is paused, and the failure that it reports.
NAMESAKES = {
    "an earlier Deployment of the name": (NATIVE, NATIVE, False, ("True", "PreviousOwner")),
    "the native Deployment of the name": (CUSTOM, NATIVE, False, ("True", "AwaitingMigration")),
    "the custom Deployment of the name": (NATIVE, CUSTOM, False, ("True", "AwaitingMigration")),
    "the Deployment that a paused one was migrated to": (NATIVE, CUSTOM, True, None),
}


@table("kind, other, paused, failure", NAMESAKES)
def test_no_pod_starts_while_a_replica_set_belongs_to(kind, other, paused, failure):
    web = Scene({"held": bare(metadata=controlled_by("web", other))}, kind=kind, paused=paused).settle()
    assert (list(web.sets), web.sizes(), web.condition("ReplicaFailure")) == (["held"], {}, failure)

    web.edit("held", {"metadata": {"ownerReferences": None}}).settle()
    assert (web.sizes(), web.condition("ReplicaFailure")) == ({"held": 2}, None)


# The finalizer of the current ReplicaSet, what is created meanwhile, and the failure.
LEAVING = {
    "is replaced at once if its pods go with it": ("example.com/hold", [("new#2", 2)], None),
    "is awaited if it leaves its pods behind": ("orphan", [], ("True", "ReplicaSetDeleting")),
}


@table("finalizer, resizes, failure", LEAVING)
def test_a_replica_set_that_is_being_deleted(finalizer, resizes, failure):
    web = Scene({"new": Set(2, 2, metadata=DELETED | {"finalizers": [finalizer]})})
    assert (web.reconcile().resizes, web.condition("ReplicaFailure")) == (resizes, failure)


UNFINISHED = {
    "creates nothing": {"old": Set(2, 2)},
    "scales nothing": {"new": Set(1, 1)},
    "adopts nothing": {"found": bare()},
    "releases nothing": {"new": Set(2, 2, labels={"app": "other"})},
    "prunes nothing": {"old": Set(), "new": Set(2, 2)},
}


@table("sets", UNFINISHED)
def test_a_deployment_that_is_being_deleted(sets):
    web = Scene(sets, revisionHistoryLimit=0)
    web.deployment["metadata"] |= DELETED
    assert [action.reason for action in web.reconcile().actions] == [Reason.STATUS]


# The image that the server would store for the declared template, and the first write.
AMONG_MANY = {
    "the pods come first": ("other", (Reason.CREATE, 1)),
    "one that a dry run shows to be current is adopted first": ("v7", (Reason.ADOPT, 1)),
}


@table("admitted, first", AMONG_MANY)
def test_among_many_empty_orphans(admitted, first):
    web = Scene({f"v{number}": Set(made_by=USER) for number in range(20)})
    orphans = web.snapshot(Answers()).candidates
    answers = Answers(adoptable=frozenset(rs.metadata.uid for rs in orphans))
    assert isinstance(plan(web.snapshot(answers), START), DryRun)
    images = {rs.template.decode()["spec"]["containers"][0]["image"]: rs.template.digest for rs in orphans}
    answers.admitted = images.get(f"app:{admitted}", "none of them")
    actions = plan(web.snapshot(answers), START)
    assert (actions[0].reason, len(actions)) == first
