"""The commands, on a custom Deployment that is stored with the nulls that charts render."""

import json
from itertools import product

import pytest

from controller.files.reader import read_file
from controller.model.names import RESTARTED_AT
from controller.model.resources import CUSTOM
from controller.sandbox.binaries import find_binaries
from hashing import differences, replica_set_name, same_meaning
from tests.support import manifests
from tests.support.commands import InProcess
from tests.support.deployments import Deployment
from tests.support.waiting import PATIENCE

WAIT = ("--timeout", PATIENCE)

pytestmark = pytest.mark.beyond_builtin


def rendered(image="v1", **pod):
    (container,) = manifests.containers(image)
    container |= dict.fromkeys(("env", "ports", "volumeMounts", "command", "imagePullPolicy"))
    container |= {"args": ["a", None], "resources": {"limits": None, "requests": {"cpu": None}}}
    pod = {
        **dict.fromkeys(("volumes", "initContainers", "affinity", "securityContext")),
        "containers": [container],
        "nodeSelector": {"pool": None, "zone": "a"},
        "imagePullSecrets": [None],
        **pod,
    }
    manifest = manifests.deployment(
        kind=CUSTOM,
        replicas=2,
        selector={"matchLabels": {"app": "web"}, "matchExpressions": None},
        template={"metadata": {"labels": {"app": "web", "tier": None}, "annotations": None}, "spec": pod},
        strategy={"type": None, "rollingUpdate": None},
        **dict.fromkeys(("paused", "minReadySeconds", "rollout")),
    )
    return manifest | {"metadata": {"name": "web", "labels": None, "annotations": None}}


@pytest.fixture
def cli(sandbox, namespace):
    return InProcess(sandbox.kubeconfig, namespace)


@pytest.fixture
def apply(admin, namespace, _custom_kind):
    def applied(manifest):
        admin.patch(CUSTOM, namespace, "web", manifest, how="apply", fieldManager="helm", force="true")
        return Deployment(admin, CUSTOM, namespace, "web")

    return applied


@pytest.fixture
def web(apply, shared_controller):
    web = apply(rendered()).wait_complete()
    assert web.get()["spec"]["template"]["spec"]["imagePullSecrets"] == [None]
    return web


def written(tmp_path, manifest):
    path = tmp_path / "web.json"
    path.write_text(json.dumps(manifest))
    return path


def changed(cli):
    """The fields that the latest revision changed, once it is out."""
    cli("status", "web", *WAIT)
    latest = json.loads(cli("history", "web", "-ojson"))["revisions"][-1]
    assert latest["admission"] == []
    return [change["field"] for change in latest["changes"]]


def test_the_views_see_no_change_in_a_null(web, cli, tmp_path):
    assert "complete" in cli("list")
    assert "Change" not in cli("status", "web")
    assert changed(cli) == []
    path = written(tmp_path, rendered())
    (told,) = json.loads(cli("diff", "-f", path, "--server-side", "--field-manager=helm", "-ojson"))
    assert [told[key] for key in ("templateChanges", "otherChanges", "admission", "steps")] == [[]] * 4


def test_a_change_of_the_template_changes_no_more_than_it_says(web, apply, cli):
    image, stamp = "spec.containers[app].image", 'metadata.annotations["kubectl.kubernetes.io/restartedAt"]'
    cli("set", "image", "web", "*=app:v2")
    assert changed(cli) == [image]
    cli("restart", "web")
    assert changed(cli) == [stamp]
    assert cli("undo", "web") == f"rwd/web rolled back to revision 1: {stamp}, {image}\n"
    assert changed(cli) == [stamp, image]
    assert len(web.replica_sets()) == 3


def test_a_canary_is_steered(web, apply, cli):
    manifest = rendered("v2")
    manifest["spec"]["rollout"] = {
        "steps": [{"weight": 50, "hold": None, "partition": None}],
        "partition": None,
    }
    apply(manifest)
    assert "holding" in cli("status", "web", "--until=hold", *WAIT)
    for command in ("pause", "resume", "abort", "retry"):
        assert cli(command, "web").startswith(f"rwd/web {command[:4]}")
    cli("promote", "web", "--full")
    assert changed(cli) == ["spec.containers[app].image"]


def test_a_template_whose_metadata_is_null_can_be_restarted(apply, cli):
    manifest = rendered()
    manifest["spec"]["selector"] = {"matchExpressions": [{"key": "other", "operator": "DoesNotExist"}]}
    manifest["spec"]["template"]["metadata"] = None
    web = apply(manifest)
    cli("restart", "web")
    assert list(web.get()["spec"]["template"]["metadata"]["annotations"]) == [RESTARTED_AT]


def pod(manifest):
    return manifest["spec"]["template"]["spec"]


def add_container(manifest):
    pod(manifest)["containers"].append({"name": "side", "image": "side:v1"})


def change_and_add_container(manifest):
    pod(manifest)["containers"][0]["resources"]["requests"]["memory"] = "1Mi"
    add_container(manifest)


EDITS = {
    "remove a key that is null": lambda m: pod(m)["nodeSelector"].pop("pool"),
    "set a key that is null": lambda m: pod(m)["nodeSelector"].update(pool="a"),
    "remove the key beside it": lambda m: pod(m)["nodeSelector"].pop("zone"),
    "remove the whole map": lambda m: pod(m).pop("nodeSelector"),
    "fill a map that is null": lambda m: m["spec"]["template"]["metadata"].update(annotations={"a": "b"}),
    "fill a list that is null": lambda m: pod(m)["containers"][0].update(env=[{"name": "A", "value": "b"}]),
    "change a list with a null": lambda m: pod(m)["containers"][0]["args"].append("c"),
    "add a container": add_container,
    "change a container and add one": change_and_add_container,
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_the_pulled_file_means_what_is_stored_before_and_after_a_push(apply, cli, tmp_path, edit):
    web = apply(rendered())
    cli("pull", "web", tmp_path)
    path = tmp_path / "web.yaml"
    manifest = read_file(path).manifests[0].body
    assert same_meaning(manifest["spec"]["template"], web.get()["spec"]["template"])

    edit(manifest)
    path.write_text(json.dumps(manifest))
    assert "pushed" in cli("push", tmp_path)

    assert not differences(manifest["spec"]["template"], web.get()["spec"]["template"])
    assert "up to date" in cli("pull", "web", tmp_path)


SELECTORS = [None, {"zone": "a"}, {"zone": "a", "pool": None}, {"zone": "a", "pool": "b"}]


def test_diff_foresees_what_a_client_side_apply_does_to_a_null(apply, cli, kubectl, tmp_path):
    def check(selector):
        path = written(tmp_path, rendered(nodeSelector=selector))
        (told,) = json.loads(cli("diff", "-f", path, "-ojson"))
        stored = json.loads(kubectl("apply", "-f", path, "--dry-run=server", "-ojson"))
        assert told["replicaSet"]["name"] == replica_set_name("web", stored["spec"]["template"], 0)

    if find_binaries().version() >= (1, 31):  # An older kubectl keeps the nulls of what it creates.
        check(SELECTORS[2])
    for last, live in product((None, SELECTORS[2]), SELECTORS[2:]):
        manifest = rendered(nodeSelector=live)
        if last:
            text = json.dumps(rendered(nodeSelector=last))
            manifest["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": text}
        apply(manifest)
        for selector in SELECTORS[:3]:
            check(selector)
