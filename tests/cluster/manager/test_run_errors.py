"""`rollwright run` as a process, given what cannot work."""

import sys

import pytest

from controller.model.resources import EVENTS, NATIVE, REPLICA_SETS
from controller.sandbox.cluster import ALONE
from tests.support import manifests
from tests.support.cli import rollwright
from tests.support.proxy import FaultProxy, write_kubeconfig
from tests.support.rbac import READ, grant, subresource
from tests.support.waiting import wait_for

pytestmark = pytest.mark.beyond_builtin


def last_words(kubeconfig, *flags, code):
    """The one line with which it fails. Whatever else it printed is its log."""
    result = rollwright("run", *(flags or ALONE), "--kubeconfig", kubeconfig)
    errors = [line for line in result.stderr.splitlines() if not line.startswith("{")]
    assert (result.returncode, len(errors)) == (code, 1), result.stderr
    return errors[0]


def as_user(sandbox, folder, user):
    cluster = {"server": sandbox.server, "certificate-authority": str(sandbox.ca_file)}
    return write_kubeconfig(folder / "kubeconfig", cluster, user)


@pytest.mark.parametrize("content", [None, "clusters: [unclosed"], ids=["missing", "broken"])
def test_an_unusable_kubeconfig_is_named(tmp_path, content):
    kubeconfig = tmp_path / "kubeconfig"
    if content:
        kubeconfig.write_text(content)
    assert str(kubeconfig) in last_words(kubeconfig, code=2)


def test_a_failed_exec_plugin_is_quoted(sandbox, tmp_path):
    plugin = {
        "apiVersion": "client.authentication.k8s.io/v1",
        "interactiveMode": "Never",
        "command": sys.executable,
        "args": ["-c", "raise SystemExit('your login has expired')"],
    }
    assert "your login has expired" in last_words(as_user(sandbox, tmp_path, {"exec": plugin}), code=1)


def test_a_rejected_token_is_reported_and_not_shown(sandbox, tmp_path):
    line = last_words(as_user(sandbox, tmp_path, {"token": "not-a-real-token"}), code=1)
    assert "rejects the credentials" in line
    assert "not-a-real-token" not in line


def test_a_missing_permission_is_named_by_verb_and_resource(sandbox, admin, namespace):
    kubeconfig = grant(sandbox, admin, namespace, {NATIVE: READ})
    assert 'cannot list resource "replicasets"' in last_words(kubeconfig, *ALONE, "-n", namespace, code=1)


@pytest.mark.native_only
def test_a_missing_permission_to_write_reaches_the_deployment(deploy, own_controllers, sandbox, admin):
    web = deploy()
    rights = {NATIVE: READ, subresource(NATIVE, "status"): ["patch"], REPLICA_SETS: READ}
    own_controllers.start(kubeconfig=grant(sandbox, admin, web.namespace, rights))
    web.wait_condition("ReplicaFailure", "True", "ReplicaSetCreateError")
    assert 'cannot create resource "replicasets"' in web.get().condition("ReplicaFailure")["message"]


@pytest.mark.native_only
def test_without_the_right_to_write_status_pods_start_and_one_event_says_so(
    deploy, own_controllers, sandbox, admin
):
    web = deploy()
    rights = {NATIVE: READ, REPLICA_SETS: [*READ, "create", "patch"], EVENTS: ["create"]}
    process = own_controllers.start(kubeconfig=grant(sandbox, admin, web.namespace, rights))
    assert 'cannot patch resource "deployments/status"' in web.wait_event("StatusRefused")["message"]
    wait_for(lambda: process.log().count("cannot report the status") >= 3, "more tries")
    assert (web.sizes(), len(web.events("StatusRefused"))) == ({"v1": 2}, 1)


@pytest.mark.native_only
def test_a_server_that_is_down_is_waited_for_at_the_start_and_later(deploy, own_controllers, sandbox):
    web = deploy()
    with FaultProxy(sandbox.kubeconfig_for("rollwright")) as proxy:

        def complains_and_then_rolls(image, since):
            web.update(image)
            wait_for(lambda: '"warning"' in process.log(since), "a line about the server")
            proxy.come_up()
            web.wait_complete()

        proxy.go_down()
        process = own_controllers.start(kubeconfig=proxy.kubeconfig)
        complains_and_then_rolls("v2", since=0)
        logged = process.log_file.stat().st_size
        proxy.go_down()
        complains_and_then_rolls("v3", since=logged)


@pytest.mark.parametrize("kind", ["custom"], indirect=True)
def test_a_template_that_cannot_be_used_gets_a_condition_and_holds_up_no_other(deploy, own_controllers):
    own_controllers.start("--workers=1")
    broken = deploy("broken", template=manifests.template("broken", restartPolcy="Always"))
    deploy().wait_complete()
    broken.wait_condition("ReplicaFailure", "True", "ReplicaSetCreateError")
    assert "restartPolcy" in broken.wait_event("ReplicaSetCreateError")["message"]
