"""`diff`: what it predicts is what kubectl and the controller then do."""

import json
from copy import deepcopy
from itertools import pairwise

import pytest

from controller.model import names
from controller.model.resources import NATIVE, REPLICA_SETS
from hashing import differences, replica_set_name, show_path
from tests.support import manifests
from tests.support.commands import Commands
from tests.support.deployments import Deployment
from tests.support.manifests import RECREATE, rolling
from tests.support.rbac import GUEST, READ, grant
from tests.support.replica_sets import pod_spec

pytestmark = pytest.mark.beyond_builtin


@pytest.fixture
def run(sandbox, namespace):
    return Commands(sandbox.kubeconfig, namespace)


@pytest.fixture
def web(admin, kind, namespace, shared_controller):
    return Deployment(admin, kind, namespace, "web")


def preview(run, path, *flags):
    (only,) = json.loads(run("diff", "-f", path, "-o", "json", *flags))
    return only


def predicted(told):
    return [
        (step["replicaSet"], step["from"], step["to"]) for step in told["steps"] if step["type"] == "scale"
    ]


def happened(seen):
    sizes = [{rs.name: rs.size for rs in moment.replica_sets} for moment in seen.moments]
    return [
        (name, before.get(name, 0), size)
        for before, after in pairwise(sizes)
        for name, size in after.items()
        if before.get(name, 0) != size
    ]


def test_the_name_after_a_collision_and_the_canary_steps_come_true(
    sandbox, admin, audit, kind, namespace, kubectl, web, file
):
    rights = dict.fromkeys((kind, REPLICA_SETS), ("get", "list", "create", "patch"))
    run = Commands(grant(sandbox, admin, namespace, rights), namespace)
    steps = {names.STEPS: "[{partition: 2, hold: 100ms}, {partition: 1}]"}
    declared = {"replicas": 3, "kind": kind, "strategy": rolling(1, 0), "annotations": steps}
    first = preview(run, path := file(manifests.deployment(**declared)))
    kubectl("apply", "-f", path)
    assert (first["new"], first["replacesPods"]) == (True, False)
    assert predicted(first) == [(web.wait_complete().replica_set("v1").name, 0, 3)]

    manifest = manifests.deployment(image="v2", **declared)
    taken = replica_set_name("web", manifest["spec"]["template"], 0)
    admin.create(REPLICA_SETS, namespace, manifests.replica_set(taken, replicas=0, app="other"))
    told = preview(run, file(manifest))
    assert audit.writes(GUEST) == []
    assert any(request.is_dry_run for request in audit.requests(GUEST))

    with web.record() as seen:
        kubectl("apply", "-f", path)
        web.wait_sizes(v1=1, v2=2).wait_condition("Progressing", "Unknown", "RolloutHeld")
        assert "under way would go on" in run("diff", "-f", path, "--exit-code")
        run("promote", "web")
        web.wait_complete()
    assert told["replicaSet"] == {"name": web.replica_set("v2").name, "revision": 2, "use": "created"}
    assert (told["collisions"], told["replacesPods"], told["outcome"]) == (1, True, "complete")
    assert predicted(told) == happened(seen)
    assert [(at, step["awaits"]) for at, step in enumerate(told["steps"]) if step["type"] == "hold"] == [
        (2, "time"),
        (5, "promotion"),
    ]


@pytest.mark.native_only
def test_a_return_under_recreate_reuses_the_old_replica_set(deploy, kind, kubectl, run, file):
    web = deploy(strategy=RECREATE).wait_complete().roll("v2")
    path = file(manifests.deployment(kind=kind, replicas=3, strategy={"type": "Recreate"}))
    told, result = preview(run, path), run.attempt("diff", "-f", path, "--exit-code")
    assert (result.returncode, result.stderr) == (1, "")
    assert "~ spec.containers[app].image: app:v2 -> app:v1" in result.stdout
    assert "~ spec.replicas: 2 -> 3" in result.stdout
    with web.record() as seen:
        kubectl("apply", "-f", path)
        web.wait_complete()
    assert told["replicaSet"] == {"name": web.replica_set("v1").name, "revision": 3, "use": "reused"}
    assert predicted(told) == happened(seen)


SERVER_SIDE = ("--server-side", "--field-manager=gitops")


@pytest.mark.parametrize(
    ("earlier", "later"),
    [((), ()), (SERVER_SIDE, SERVER_SIDE), ((), ("--server-side",))],
    ids=["client-side", "server-side", "from-one-to-the-other"],
)
def test_it_removes_and_keeps_the_fields_that_kubectl_does(kind, kubectl, run, web, file, earlier, later):
    manifest = manifests.deployment(kind=kind, minReadySeconds=0)
    pod = manifest["spec"]["template"]["spec"]
    pod |= {"hostname": "dropped", "volumes": [{"name": "data", "emptyDir": {}}]}
    pod["containers"][0] |= {
        "env": [{"name": name, "value": "1"} for name in "ABC"],
        "ports": [{"containerPort": 53, "protocol": protocol} for protocol in ("TCP", "UDP")],
    }
    kubectl("apply", *earlier, "-f", file(manifest))
    theirs = {"op": "add", "path": "/spec/template/spec/containers/0/env/1", "value": {"name": "THEIRS"}}
    web.patch([theirs, {"op": "add", "path": "/spec/template/spec/subdomain", "value": "theirs"}])
    before = web.wait_complete().get()["spec"]

    manifest = deepcopy(manifest)
    pod = manifest["spec"]["template"]["spec"]
    del manifest["spec"]["replicas"], pod["hostname"]
    if earlier == later:  # Else kubectl is refused: its first request leaves the volume with two sources.
        pod["volumes"] = [{"name": "data", "configMap": {"name": "settings"}}]
    pod["containers"][0]["env"] = [{"name": "C", "value": "2"}, {"name": "A", "value": "1"}]
    result = run.attempt("diff", "-f", path := file(manifest), "-o", "json", *later)
    assert result.returncode == 0, result.stderr
    (told,) = json.loads(result.stdout)
    kubectl("apply", *later, "-f", path)

    after = web.wait_complete().get()["spec"]
    changed = [show_path(change.path) for change in differences(before["template"], after["template"])]
    assert [change["field"] for change in told["templateChanges"]] == changed
    assert "spec.hostname" in changed
    assert told["replicaSet"]["name"] == web.replica_sets()[-1].name
    assert after["replicas"] == 1
    assert "would go from 2 replicas to 1" in result.stderr


@pytest.mark.parametrize("kind", ["custom"], indirect=True)
def test_admission_is_asked_and_a_spelt_out_default_replaces_nothing(
    deploy, kind, policies, webhook, run, file
):
    webhook.mutate(lambda incoming: pod_spec(incoming).update(priorityClassName="high"))
    policies.deny("not that one", when="object.spec.template.spec.containers[0].image == 'app:banned'")
    for name in ("same", "changed", "banned"):
        deploy(name, replicas=0).wait_complete()
    same = manifests.deployment("same", kind=kind)
    same["spec"]["template"]["spec"]["dnsPolicy"] = "ClusterFirst"
    others = [manifests.deployment(name, name, kind=kind) for name in ("changed", "banned")]

    same, changed, banned = json.loads(run("diff", "-f", file(same, *others), "-o", "json"))
    assert (same["replicaSet"]["use"], same["templateChanges"], same["replacesPods"]) == ("kept", [], False)
    assert [(each["field"], each["after"]) for each in changed["admission"]] == [
        ("spec.priorityClassName", "high")
    ]
    assert (banned["outcome"], banned["replicaSet"]) == ("blocked", None)
    assert "not that one" in banned["causes"][0]["message"]


@pytest.mark.native_only
def test_a_pause_and_a_partition_end_the_preview(deploy, run, file):
    for name in ("paused", "split"):
        deploy(name).wait_complete()
    path = file(
        manifests.deployment("paused", "v2", paused=True),
        manifests.deployment("split", "v2", annotations={names.PARTITION: "1"}),
    )
    paused, split = json.loads(run("diff", "-f", path, "-o", "json"))
    assert (paused["outcome"], paused["replacesPods"], paused["steps"]) == ("paused", False, [])
    assert (split["outcome"], split["replacesPods"]) == ("holding", True)
    assert split["steps"][-1]["awaits"] == "partition"


@pytest.mark.usefixtures("_custom_kind")
def test_one_bad_document_stops_no_other_and_a_secret_goes_nowhere(sandbox, admin, namespace, audit, file):
    rights = {NATIVE: [*READ, "create", "patch"], REPLICA_SETS: READ}
    guest = Commands(grant(sandbox, admin, namespace, rights), namespace)
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"k": "hunter2"}}
    elsewhere = manifests.deployment("elsewhere")
    elsewhere["metadata"]["namespace"] = "another"
    path = file(secret, manifests.deployment("misspelt", replicsa=3), elsewhere, manifests.deployment("good"))

    result = guest.attempt("diff", "-f", path)
    assert result.returncode == 2
    assert "deploy/good" in result.stdout
    assert f"{path}:3: the server would refuse it" in result.stderr
    assert 'unknown field "spec.replicsa"' in result.stderr
    assert f"{path}:5: its namespace is 'another'" in result.stderr
    assert "you may not create ReplicaSets" in result.stderr
    assert "hunter2" not in result.stdout + result.stderr
    touched = {request.resource for request in audit.requests(GUEST)}
    assert touched == {"deployments", "replicasets", "rolloutpolicies"}
    assert "you cannot read RolloutPolicies" in result.stderr
