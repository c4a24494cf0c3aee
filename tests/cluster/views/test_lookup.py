"""How a name on the command line finds its Deployment."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from controller.errors import BadInput, Failure
from controller.kube.client import connect
from controller.kube.options import ConnectionOptions
from controller.model.resources import CUSTOM, NATIVE, Resource
from controller.views.lookup import Reference, resolve, select
from tests.support import manifests
from tests.support.commands import Commands
from tests.support.kube import named
from tests.support.proxy import FaultProxy
from tests.support.sandbox import GUESTS
from tests.support.waiting import wait_for

RBAC = "rbac.authorization.k8s.io"
ROLES = Resource(RBAC, "v1", "roles", "Role")
ROLE_BINDINGS = Resource(RBAC, "v1", "rolebindings", "RoleBinding")


@pytest.fixture(autouse=True)
def _deployments(admin, namespace, _custom_kind):
    for kind, name in ((NATIVE, "web"), (CUSTOM, "worker"), (NATIVE, "both"), (CUSTOM, "both")):
        manifest = manifests.deployment(name, kind=kind)
        manifest["metadata"]["labels"] = {"in": namespace, "name": name}
        admin.create(kind, namespace, manifest)


@pytest.fixture
async def api(sandbox, namespace):
    async with connect(ConnectionOptions(str(sandbox.kubeconfig), namespace=namespace)) as client:
        yield client


async def test_kubectls_spellings_name_the_deployment_that_kubectl_gets(api, kubectl):
    for spelling in (
        *("deploy/both", "Deployment/both", "deployments.apps/both", "deployment.v1.apps/both"),
        *(
            "rwd/both",
            "rwd both",
            "deployment.rollwright.dev/both",
            "deployments.v1alpha1.rollwright.dev both",
        ),
    ):
        target = await resolve(api, Reference.parse(*spelling.split()))
        assert target.deployment.metadata.uid == kubectl(
            "get", *spelling.split(), "-o=jsonpath={.metadata.uid}"
        )


@pytest.mark.parametrize("words", [[""], ["deploy/"], ["pod/web"], ["web", "api"], ["deploy/a/b"], ["/web"]])
def test_what_is_not_one_deployment_is_bad_input(words):
    with pytest.raises(BadInput, match="NAME, deploy/NAME or rwd/NAME"):
        Reference.parse(*words)


def test_an_unknown_name_lists_the_near_ones_and_an_ambiguous_one_asks(sandbox, namespace):
    cli = Commands(sandbox.kubeconfig, namespace)
    assert "Did you mean rwd/worker?" in cli.fails(1, "pause", "wroker")
    assert "Which one: deploy/both or rwd/both?" in cli.fails(2, "pause", "both")
    assert cli("pause", "rwd", "both") == "rwd/both paused\n"
    assert "'\\x1b[2J[red]?%'" in cli.fails(1, "pause", "\x1b[2J[red]?%")


async def test_a_namesake_that_is_being_deleted_is_passed_over(api, kubectl):
    kubectl("patch", "rwd/both", "--type=merge", "-p", '{"metadata": {"finalizers": ["example.com/hold"]}}')
    kubectl("delete", "rwd/both", "--wait=false")
    try:
        assert str(await resolve(api, Reference.parse("both"))) == "deploy/both"
        assert str(await resolve(api, Reference.parse("rwd/both"))) == "rwd/both"
    finally:
        kubectl("patch", "rwd/both", "--type=merge", "-p", '{"metadata": {"finalizers": null}}')


async def test_a_name_of_the_other_kind_is_suggested(api):
    with pytest.raises(Failure, match=r"Did you mean rwd/worker\?"):
        await resolve(api, Reference.parse("deploy/worker"))


async def test_listing_covers_both_kinds_by_label_and_across_namespaces(api, namespace):
    assert [str(each) for each in (await select(api))[0]] == [
        "deploy/both",
        "rwd/both",
        "deploy/web",
        "rwd/worker",
    ]
    api.namespace = "default"
    labels = f"in={namespace},name=worker"
    assert (await select(api, labels=labels))[0] == []
    assert [str(each) for each in (await select(api, all_namespaces=True, labels=labels))[0]] == [
        "rwd/worker"
    ]
    with pytest.raises(BadInput, match="not a label selector"):
        await select(api, labels="a in (")


async def test_without_the_custom_kind_native_deployments_are_found(sandbox, namespace, capsys):
    with FaultProxy(sandbox.kubeconfig) as proxy:
        proxy.answer("GET", "rollwright.dev", code=404, times=None)
        async with connect(ConnectionOptions(str(proxy.kubeconfig), namespace=namespace)) as api:
            assert str(await resolve(api, Reference.parse("both"))) == "deploy/both"
            assert [str(each) for each in (await select(api))[0]] == ["deploy/both", "deploy/web"]
            with pytest.raises(Failure, match="install --crds-only"):
                await resolve(api, Reference.parse("rwd/both"))
    assert capsys.readouterr().err == ""


def test_rights_to_one_kind_are_enough(sandbox, admin, namespace):
    guest = GUESTS[0]
    cli = Commands(sandbox.kubeconfig_for(guest), namespace)
    assert "is forbidden" in cli.fails(1, "pause", "worker")
    rule = {"apiGroups": [CUSTOM.group], "resources": ["deployments"], "verbs": ["get", "patch"]}
    admin.create(ROLES, namespace, named("custom", rules=[rule]))
    role = {"apiGroup": RBAC, "kind": "Role", "name": "custom"}
    subjects = [{"kind": "User", "name": guest}]
    admin.create(ROLE_BINDINGS, namespace, named("custom", roleRef=role, subjects=subjects))
    assert wait_for(lambda: cli("pause", "both")) == "rwd/both paused\n"
    assert "One kind could not be searched" in cli.fails(1, "pause", "web")


def test_kubectl_runs_the_plugin_and_completes_its_names(sandbox, namespace, tmp_path):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    for name, entry_point in project["scripts"].items():
        module, function = entry_point.split(":")
        (tmp_path / name).write_text(f"#!{sys.executable}\nimport {module}\n{module}.{function}()\n")
        (tmp_path / name).chmod(0o755)

    def kubectl(*words, kubeconfig=sandbox.kubeconfig):
        env = os.environ | {"PATH": str(tmp_path), "KUBECONFIG": str(kubeconfig), "HOME": str(tmp_path)}
        return subprocess.run([sandbox.kubectl, *words], env=env, capture_output=True, text=True).stdout

    pause = ("rollwright", "pause", "-n", namespace)
    assert kubectl(*pause, "web") == "deploy/web paused\n"
    assert kubectl("__complete", *pause, "w").split() == ["web", "worker", ":4"]
    assert kubectl("__complete", *pause, "rwd/").split() == ["rwd/both", "rwd/worker", ":4"]
    assert kubectl("__complete", *pause, "w", kubeconfig=tmp_path / "missing").split() == [":0"]
