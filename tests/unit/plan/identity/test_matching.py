"""Which ReplicaSet stands for the declared template, under admission and under others' edits."""

import secrets
from dataclasses import replace

from controller.model import names
from controller.model.actions import DryRun
from controller.model.resources import CUSTOM, NATIVE
from tests.support import manifests
from tests.support.replica_sets import pod_spec
from tests.support.snapshots import BUILTIN, RECREATE, USER, Scene, Set, both_kinds, table

TOLERATION = {"key": "spot", "operator": "Exists"}
REPLACED = {"v1": 0, "v1#2": 2}
KEPT = {"v1": 2}


def in_pod(**fields):
    return {"spec": {"template": {"spec": fields}}}


def app(**fields):
    return {"containers": [{"name": "app", "image": "app:v1", **fields}]}


def memory(amount):
    return app(resources={"limits": {"memory": amount}})


def running(kind=NATIVE, admit=None, **fields):
    web = Scene(kind=kind, template=manifests.template("web", **fields))
    web.admit = admit or web.admit
    return web.settle()


def add_sidecar(rs):
    pod_spec(rs)["containers"][1:] = [{"name": "mesh", "image": "mesh:1"}]


def use_mirror(rs):
    pod_spec(rs)["containers"][0]["image"] = f"mirror.example.com/app:{rs.image}"


def remove_hostname(rs):
    pod_spec(rs).pop("hostname", None)


def stamp(rs):
    rs["spec"]["template"]["metadata"]["annotations"] = {"stamp": secrets.token_hex(8)}


POLICIES = {
    "adds a sidecar": add_sidecar,
    "rewrites the image": use_mirror,
    "removes a field": remove_hostname,
    "differs on every write": stamp,
}

# The pod spec before, the change to it, and the sizes afterwards.
DECLARED = {
    "a quantity spelled otherwise is no rollout": (memory("1Gi"), memory("1073741824"), KEPT),
    "a default spelled out is no rollout": ({}, {"restartPolicy": "Always"}, KEPT),
    "an empty list is no rollout": ({}, {"volumes": []}, KEPT),
    "another quantity is a rollout": (memory("1Gi"), memory("1G"), REPLACED),
    "an added field is a rollout": ({}, {"hostname": "a"}, REPLACED),
    "a removed field is a rollout": ({"hostname": "a"}, {"hostname": None}, REPLACED),
    "a field unknown to rollwright is a rollout": ({}, {"fromTheFuture": True}, REPLACED),
    "an explicit user 0 is a rollout": ({}, {"securityContext": {"runAsUser": 0}}, REPLACED),
}


@both_kinds
@table("before, change, sizes", DECLARED)
def test_a_change_of_the_declared_template(kind, before, change, sizes):
    assert running(kind, **before).update(template={"spec": change}).settle().sizes() == sizes


# Two ReplicaSets of the declared template, and what is left of them.
EQUALS = {
    "the one with more pods wins, though it is older": (Set(2, 2), Set(1, 1), "a"),
    "the one with more pods wins, though it is younger": (Set(1, 1), Set(2, 2), "b"),
    "of two with as many pods the higher revision wins": (Set(1, 1, revision=5), Set(1, 1, revision=4), "a"),
    "an empty duplicate is deleted": (Set(0, 0), Set(2, 2), "b"),
}


@table("a, b, winner", EQUALS)
def test_of_several_matches(a, b, winner):
    sets = {"a": replace(a, image="new"), "b": replace(b, image="new")}
    assert Scene(sets).settle().sizes() == {winner: 2}


# What another manager writes to the live ReplicaSet, and whether it is replaced.
EDITS = {
    "an added field is left alone": ({"subdomain": "extra"}, False),
    "an added variable is left alone": (app(args=["serve"], env=[{"name": "A", "value": "1"}]), False),
    "an added container is left alone": (
        {"containers": [*app(args=["serve"])["containers"], {"name": "log", "image": "log:1"}]},
        False,
    ),
    "an added toleration is left alone": ({"tolerations": [TOLERATION, {"operator": "Exists"}]}, False),
    "an added argument is an edit": (app(args=["serve", "--debug"]), True),
    "a changed image is an edit": (app(args=["serve"], image="other:v1"), True),
    "a changed field is an edit": ({"hostname": "other"}, True),
    "a changed default is an edit": ({"terminationGracePeriodSeconds": 7}, True),
    "a removed field is an edit": ({"hostname": None}, True),
}


@both_kinds
@table("change, replaced", EDITS)
def test_a_write_to_the_current_replica_set(kind, change, replaced):
    web = running(kind, hostname="declared", tolerations=[TOLERATION], **app(args=["serve"]))
    web.edit("v1", in_pod(**change)).settle()
    assert web.sizes() == (REPLACED if replaced else KEPT)
    assert web.warnings() == ["ReplicaSetCollision", "ReplicaSetEdited"] * replaced


def test_an_edit_is_reported_with_its_field_and_manager_and_without_its_value():
    web = running(hostname="declared").edit("v1", in_pod(hostname="s3cret"), manager="tuner")
    events = [event for action in web.reconcile().actions for event in action.events]
    (said,) = (event.message for event in events if event.reason == "ReplicaSetEdited")
    assert ("spec.hostname" in said, "tuner" in said, "s3cret" in said) == (True, True, False)


def test_declaring_a_field_that_someone_added_rolls_since_the_pods_lack_it():
    web = running().edit("v1", in_pod(hostname="late")).settle()
    assert web.update(template={"spec": {"hostname": "late"}}).settle().sizes() == {"v1#2": 2}


@table("limit", {"with history": 10, "with each one pruned": 0})
def test_after_three_replacements_the_pods_stay_until_the_template_changes(limit):
    web = running(hostname="declared").update(revisionHistoryLimit=limit)
    for _ in range(4):
        assert web.condition("ReplicaFailure") is None
        current = max(web.sizes(), key=web.sizes().get)
        web.edit(current, in_pod(hostname="other")).settle()
    assert web.condition("ReplicaFailure") == ("True", "ReplicaSetContested")
    assert web.update(replicas=3).settle().sizes()[current] == 3
    assert web.deployment.revision == 4
    assert web.roll("v2").condition("ReplicaFailure") is None


def test_resizes_by_others_are_no_replacements():
    web = running()
    for _ in range(5):
        web.edit("v1", {"spec": {"replicas": 5}}).settle()
    assert (web.sizes(), web.warnings()) == (KEPT, [])


def test_labels_of_ours_that_someone_removes_are_put_back():
    web = running()
    ours = {key: value for key, value in web.sets["v1"].labels.items() if key.startswith(names.PREFIX)}
    web.label("v1", dict.fromkeys(ours)).settle()
    assert web.sizes() == KEPT
    assert ours.items() <= web.sets["v1"].labels.items()


@both_kinds
@table("policy", POLICIES)
def test_each_template_gets_one_replica_set_under_a_policy_that(kind, policy):
    web = running(kind, policy, hostname="declared").roll("v2", "v1").update(replicas=3).settle()
    assert (web.sizes(), web.revisions(), web.warnings()) == ({"v1": 3, "v2": 0}, {"v1": 3, "v2": 2}, [])


@table("policy", POLICIES)
def test_no_pod_is_replaced_by_the_coming_and_going_of_a_policy_that(policy):
    web = running(hostname="declared")
    for replicas, admit in ((3, policy), (4, web.admit)):
        web.admit = admit
        assert web.update(replicas=replicas).settle().sizes() == {"v1": replicas}


# The policy, a change to the declared pod spec, and the sizes afterwards.
UNDER_ADMISSION = {
    "removing a declared field rolls": (add_sidecar, {"hostname": None}, REPLACED),
    "a change that admission cancels out restarts nothing": (remove_hostname, {"hostname": "b"}, KEPT),
    "declaring what admission has always added restarts nothing": (
        use_mirror,
        app(image="mirror.example.com/app:v1"),
        KEPT,
    ),
}


@both_kinds
@table("policy, change, sizes", UNDER_ADMISSION)
def test_under_admission(kind, policy, change, sizes):
    web = running(kind, policy, hostname="a")
    assert web.update(template={"spec": change}).settle().sizes() == sizes


def test_declaring_what_admission_added_after_the_pods_started_rolls():
    web = running()
    web.admit = use_mirror
    web.update(replicas=3).settle().update(template={"spec": pod_spec(web.sets["v1"])})
    assert web.settle().sizes() == {"v1#2": 3}


MADE_BY_OTHERS = {
    "a user": (USER, 2),
    "the built-in controller": (BUILTIN, 2),
    "the built-in controller, with no pod available yet": (BUILTIN, 0),
}


@table("made_by, available", MADE_BY_OTHERS)
def test_a_dry_run_finds_what_was_made_under_admission_by(made_by, available):
    web = Scene()
    web.admit = add_sidecar
    web.add("legacy", Set(2, available, image="new", made_by=made_by))
    assert web.settle().sizes() == {"legacy": 2}


OURS = {"old": Set(2, 2)}
# The Deployment, its ReplicaSets, and whether the server is asked before the create.
DRY_RUNS = {
    "is not made for the first ReplicaSet": ({"kind": CUSTOM}, {}, False),
    "is not made when a template matches": ({"kind": CUSTOM}, {"new": Set(2, 2)}, False),
    "is not made when every record is true": ({}, OURS, False),
    "is made on the custom kind": ({"kind": CUSTOM}, OURS, True),
    "is made when a ReplicaSet has no record": ({}, {"old": Set(2, 2, made_by=BUILTIN)}, True),
    "is made before Recreate stops a pod": ({"strategy": RECREATE}, OURS, True),
}


@table("spec, sets, asked", DRY_RUNS)
def test_a_dry_run(spec, sets, asked):
    assert (DryRun in Scene(sets, **spec).reconcile().questions) is asked


@table("replicas, size", {"nothing shrinks": (1, 2), "the pods still follow a higher count": (3, 3)})
def test_while_the_dry_run_is_refused(replicas, size):
    web = Scene({"old": Set(2, 2, (2, 3))}, kind=CUSTOM, replicas=replicas)
    web.refuses = lambda write: getattr(write, "dry_run", False)
    assert web.settle().sizes() == {"old": size}
    assert web.condition("ReplicaFailure") == ("True", "ReplicaSetCreateError")


def with_null_pool(web):
    web.deployment["spec"]["template"]["spec"]["nodeSelector"] = {"pool": None}
    return web.update()


def test_a_null_in_a_map_is_a_value_that_rolls_out_when_it_comes_and_when_it_goes():
    web = with_null_pool(running(CUSTOM)).settle()
    assert web.sizes() == REPLACED
    assert web.update(**in_pod(nodeSelector=None)["spec"]).settle().sizes() == {"v1": 2, "v1#2": 0}


def test_an_upgrade_restarts_no_pod_for_a_null_that_format_1_ignored():
    web = with_null_pool(running(CUSTOM))
    del web.deployment["status"]["rollout"]
    assert web.settle().sizes() == KEPT
    assert "rollout" in web.deployment["status"]
    assert web.update(replicas=3).settle().sizes() == {"v1": 3}
