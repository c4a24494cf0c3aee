"""undo, history, diff and status, where configuration is part of the revision."""

import json

import pytest

from controller.model.resources import CONFIG_MAPS, POLICIES, REPLICA_SETS, SECRETS
from tests.support import manifests
from tests.support.commands import InProcess
from tests.support.config_store import PIN
from tests.support.deployments import Deployment
from tests.support.rbac import GUEST, READ, grant

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.usefixtures("_custom_kind")]


@pytest.fixture
def run(sandbox, namespace):
    return InProcess(sandbox.kubeconfig, namespace)


@pytest.fixture
def web(admin, kind, namespace, own_controllers, kubectl, file):
    """It has rolled out with `mode: a`, and a change takes one step, until it is promoted."""
    own_controllers.start("--track-config")
    admin.create(SECRETS, namespace, {"metadata": {"name": "db"}, "stringData": {"password": "one"}})
    policy = manifests.rollout_policy(config=PIN, steps=[{"partition": 1}])
    kubectl("apply", "-f", file(policy, app("a"), declared(kind)))
    return Deployment(admin, kind, namespace, "web").wait_complete()


def app(mode):
    data = {"app.ini": f"[app]\nmode = {mode}\n"}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "app"}, "data": data}


def declared(kind, image="v1"):
    template = manifests.template("web", image, volumes=manifests.config_volumes())
    return manifests.deployment(kind=kind, template=template)


def wait(run, until="complete"):
    """The last status."""
    lines = run("status", "web", "--watch", f"--until={until}", "--timeout=60s", "-o", "json")
    return json.loads(lines.splitlines()[-1])


def serving(run):
    (name,) = (each["name"] for each in wait(run)["replicaSets"] if each["desired"])
    return name


def test_a_change_is_previewed_waited_for_shown_and_undone(web, run, kubectl, file):
    first, template = serving(run), web.get()["spec"]["template"]
    assert "no pod would be replaced" in run("diff", "-f", file(app("a")), "--exit-code")
    assert "lower-case" in run.fails(2, "diff", "-f", file(app("a") | {"metadata": {"name": "App"}}))
    shown = run.attempt("diff", "-f", path := file(app("b")), "--exit-code")
    assert (shown.returncode, shown.stderr) == (1, "")
    assert "+mode = b" in shown.stdout
    assert "canary step 1 of 1" in shown.stdout
    assert not any(each in shown.stdout for each in ("Template", "admission"))

    kubectl("apply", "-f", path)
    held = wait(run, "hold")
    second = held["replicaSets"][0]["name"]
    assert (held["state"], f"ReplicaSet {second} is created" in shown.stdout) == ("holding", True)
    assert "Change  ~ configmap/app (key app.ini)\nPods" in run("status", "web")
    run("abort", "web")
    assert "rolled back to revision 1: configmap/app (key app.ini)" in run("undo", "web")
    assert serving(run) == first

    assert "going back to revision 2" in run("undo", "web", "--to-revision=2")
    assert wait(run, "hold")["state"] == "holding"
    run("promote", "web")
    assert serving(run) == second
    for expected in (first, second):
        run("undo", "web")
        assert serving(run) == expected
    assert web.get()["spec"]["template"] == template

    history = run("history", "web")
    assert "+mode = b" in history
    assert not any(each in history for each in ("state.rollwright", "volumes", "admission"))
    assert "admin ran undo" in history
    compared = json.loads(run("history", "web", "--from=3", "-o", "json"))
    key = {"key": "app.ini", "change": "changed", "lines": ["@@ -2 +2 @@", "-mode = a", "+mode = b"]}
    assert compared["changes"] == []
    assert compared["configChanges"] == [{"object": "configmap/app", "keys": [key]}]


def test_with_no_right_to_config_maps_and_never_a_secret(
    sandbox, admin, audit, kind, namespace, web, run, kubectl, file
):
    rights = {kind: [*READ, "patch"], REPLICA_SETS: READ, POLICIES: READ}
    guest = InProcess(grant(sandbox, admin, namespace, rights), namespace)
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"k": "two"}}
    shown = guest.attempt("diff", "-f", file(secret, declared(kind, "v2")))
    assert "tracks secret/db, which is not read" in shown.stderr
    assert "you may not read configmap/app" in shown.stderr
    guest("set", "image", "web", "app=app:v2")
    held = wait(guest, "hold")
    assert f"ReplicaSet {held['replicaSets'][0]['name']} is created" in shown.stdout
    assert [(each["command"], each["by"]) for each in held["commands"]] == [("set image", GUEST)]
    run("promote", "web")
    wait(guest)

    admin.patch(SECRETS, namespace, "db", {"stringData": {"password": "two"}})
    web.wait(lambda _: len(web.replica_sets()) == 3, "to restart").wait_complete()
    assert "a Secret is never copied" in guest.fails(1, "undo", "web", "--to-revision=2")
    kubectl("apply", "-f", file(app("b")))
    wait(run, "hold")
    history = guest("history", "web")
    assert "~ secret/db, key password\n\n" in history
    assert history.endswith("~ configmap/app, key app.ini\n")

    undone = guest.attempt("undo", "web", "--to-revision=1")
    assert "configmap/app (key app.ini), spec.containers[app].image" in undone.stdout
    assert "cannot return secret/db" in undone.stderr
    wait(guest)
    guest("restart", "web")
    assert [each["command"] for each in wait(guest)["commands"]] == ["restart"]
    copy = web.replica_sets()[-1]["spec"]["template"]["spec"]["volumes"][0]["configMap"]["name"]
    assert admin.get(CONFIG_MAPS, namespace, copy)["data"] == app("a")["data"]
    assert not [each.uri for each in audit.requests(GUEST) if "secrets" in each.uri]
