"""undo, restart, pause and resume, as processes."""

import pytest

from controller.model import names
from controller.model.resources import NATIVE
from tests.support import manifests
from tests.support.commands import Commands

pytestmark = pytest.mark.beyond_builtin


@pytest.fixture
def proxied(proxy, namespace):
    return Commands(proxy.kubeconfig, namespace)


def generation(web):
    return web.get()["metadata"]["generation"]


def test_undo_returns_to_the_old_replica_set_and_finds_a_replaced_number(deploy, cli):
    web = deploy(replicas=1, annotations={names.CHANGE_CAUSE: "a && b"}).wait_complete()
    first = web.replica_set("v1").uid
    web.patch(
        {
            "metadata": {"annotations": {names.CHANGE_CAUSE: "<second>"}},
            "spec": {"template": manifests.template("web", "v2")},
        }
    )
    web.wait_complete()

    assert "rolled back to revision 1: spec.containers[app].image" in cli("undo", "web")
    web.wait_sizes(v1=1, v2=0).wait_complete()
    assert (web.replica_set("v1").uid, web.revisions()) == (first, {"v1": 3, "v2": 2})
    assert web.get().annotations[names.CHANGE_CAUSE] == "a && b"

    web.roll("v3")
    assert "revision 1 (renumbered 3)" in cli("undo", "web", "--to-revision=1")
    web.wait_sizes(v1=1, v2=0, v3=0).wait_complete()
    assert "already has the template" in cli("undo", "web", "--to-revision=3")
    assert "no revision 9. The revisions that it keeps: 2, 4, 5." in cli.fails(
        1, "undo", "web", "--to-revision=9"
    )


def test_undo_keeps_the_policy_the_size_and_others_annotations(deploy, kind, cli):
    web = deploy(replicas=1).wait_complete().roll("v2")
    if kind == NATIVE:
        web.annotate({"rollwright.dev/auto-rollback": "true"})
    else:
        web.update(rollout={"autoRollback": True})
    before = web.scale(2).annotate({"team": "a"}).wait_complete().get()

    cli("undo", "web")

    after = web.get()
    assert after.image == "v1"
    assert after["spec"].get("rollout") or after.annotations.get("rollwright.dev/auto-rollback")
    assert after["spec"] | {"template": None} == before["spec"] | {"template": None}
    ours = dict.fromkeys((names.REVISION, names.RELEASE, names.REQUEST))
    assert after.annotations | ours == before.annotations | ours


def test_undo_of_a_template_that_has_no_replica_set_yet_returns_to_the_running_one(
    deploy, own_controllers, cli
):
    controller = own_controllers.start()
    web = deploy(replicas=1).wait_complete().roll("v2")
    controller.kill()
    web.update("v3")
    cli("undo", "web")
    assert web.get().image == "v2"


def test_each_restart_replaces_every_pod(deploy, cli):
    web = deploy().wait_complete()
    for revision in (2, 3):
        pods = web.pod_uids()
        assert cli("restart", "web").endswith("/web restarted\n")
        web.wait_complete()
        assert [rs.revision for rs in web.replica_sets() if rs.size] == [revision]
        assert not pods & {pod.uid for pod in web.pods() if not pod.terminating}


def test_a_pause_holds_a_change_back_until_resume(deploy, cli):
    web = deploy(replicas=1).wait_complete()
    assert cli("pause", "web").endswith("/web paused\n")
    web.update("v2").wait_condition("Progressing", "Unknown", "DeploymentPaused")
    assert web.sizes() == {"v1": 1}
    assert cli("resume", "web").endswith("/web resumed\n")
    web.wait_sizes(v1=0, v2=1)


@pytest.mark.native_only
def test_what_cannot_or_need_not_be_done_writes_nothing(deploy, cli):
    web = deploy(replicas=0).wait_complete()
    assert "no earlier revision" in cli.fails(1, "undo", "web")
    assert "is not paused" in cli("resume", "web")
    before = generation(web.update(paused=True))
    assert "already paused" in cli("pause", "web")
    for command in ("undo", "restart"):
        assert "rollwright resume" in cli.fails(1, command, "web")
    assert generation(web) == before


@pytest.mark.parametrize(
    ("command", "kind"),
    [("undo", "native"), ("restart", "custom"), ("pause", "native"), ("resume", "custom")],
    indirect=["kind"],
)
def test_a_dry_run_stores_nothing_and_a_changed_template_is_refused(deploy, proxy, proxied, command):
    web = deploy(replicas=0).wait_complete().roll("v2").update(paused=command == "resume").wait_observed()
    spec = web.get()["spec"]
    assert proxied(command, "web", "--dry-run").endswith("(dry run)\n")
    assert [request.code for request in proxy.requests if request.method == "PATCH"] == [200]
    assert web.get()["spec"] == spec

    theirs = []
    proxy.before("PATCH", call=lambda _: theirs.append(web.update("v3").get()["spec"]))
    assert "changed while this command ran. Nothing was written" in proxied.fails(1, command, "web")
    assert [web.get()["spec"]] == theirs


def test_scaling_and_text_that_the_server_escapes_do_not_fail_the_guard(
    deploy, own_controllers, proxy, proxied
):
    template = manifests.template("web")
    template["spec"]["containers"][0]["args"] = ["a && b <c> é \u2028 \u2029 \b \f \x01 \x7f \\u0026 😀"]
    web = deploy(template=template)
    proxy.before("PATCH", call=lambda _: web.scale(5))
    proxied("restart", "web")
    assert [request.code for request in proxy.requests if request.method == "PATCH"] == [200]
    assert web.get().size == 5


@pytest.mark.native_only
def test_a_lost_reply_neither_repeats_an_undo_nor_reports_a_failure(deploy, proxy, proxied):
    web = deploy(replicas=0).wait_complete().roll("v2")
    proxy.drop_reply("PATCH")
    assert "rolled back to revision 1" in proxied("undo", "web")
    assert web.get().image == "v1"


@pytest.mark.native_only
def test_a_deployment_that_was_recreated_meanwhile_is_left_alone(deploy, own_controllers, proxy, proxied):
    web = deploy()
    proxy.before("PATCH", call=lambda _: (web.delete(), deploy()))
    assert "deleted and created again" in proxied.fails(1, "pause", "web")
    assert generation(web) == 1
