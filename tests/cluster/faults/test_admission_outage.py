"""While admission cannot decide, a rollout waits and says why. Only a denial, or the deadline, stalls it."""

import json
import subprocess

import pytest

from controller.model.resources import CUSTOM, REPLICA_SETS, Resource
from tests.support import manifests
from tests.support.api import Refused
from tests.support.deployments import Deployment
from tests.support.helm import Helm
from tests.support.kube import named
from tests.support.proxy import FaultProxy
from tests.support.rbac import subresource
from tests.support.waiting import PATIENCE, wait_for

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.parametrize("kind", ["custom"], indirect=True)]

QUOTAS = Resource("", "v1", "resourcequotas", "ResourceQuota")
FAILED_CALL = 'failed calling webhook "policy.example.com"'


def wait_hindered(web, words):
    """Until the status shows these words, which must not stall it."""

    def shows(found):
        return found.observed and words in found.condition("ReplicaFailure").get("message", "")

    web.wait(shows, f"ReplicaFailure to say {words!r}")
    found = web.get()
    assert found.condition("Stalled") == {}
    assert words in found.condition("Reconciling")["message"]


def change_past_the_webhook(web, webhook, **change):
    """The webhook is called for Deployments too, so it goes down only once it has admitted the change."""
    webhook.mutate(lambda _: webhook.go_down(), on=("UPDATE",), kind="Deployment")
    web.update(**change)


@pytest.mark.parametrize(
    "change",
    [{"image": "v2"}, {"image": "v2", "strategy": manifests.RECREATE}, {"replicas": 3}],
    ids=["create", "dry run", "resize"],
)
def test_a_webhook_that_is_down_is_reported_and_waited_out(deploy, webhook, change):
    web = deploy().wait_complete().settle()
    change_past_the_webhook(web, webhook, **change)
    wait_hindered(web, FAILED_CALL)
    wait_for(lambda: any(FAILED_CALL in event["message"] for event in web.events()), "a warning event")

    webhook.clear()

    assert web.wait_complete().get().condition("ReplicaFailure") == {}


def test_a_webhook_that_stays_down_stalls_at_the_deadline(deploy, webhook):
    web = deploy().wait_complete().settle()
    change_past_the_webhook(web, webhook, image="v2", progressDeadlineSeconds=1)
    stalled = web.wait_condition("Stalled", "True", "ProgressDeadlineExceeded").get().condition("Stalled")
    assert FAILED_CALL in stalled["message"]


@pytest.mark.parametrize("code", [403, 500])
def test_a_denial_stalls_at_once_whatever_its_code_and_words(deploy, webhook, code):
    webhook.deny("x is forbidden: status unknown for quota", code=code)
    deploy().wait_condition("Stalled", "True", "ReplicaSetCreateError")


def test_a_quota_stalls_only_once_it_is_counted_and_exceeded(deploy, admin, namespace, policies):
    def is_in_force():
        try:
            admin.create(REPLICA_SETS, namespace, manifests.replica_set("knock"), dryRun="All")
        except Refused:
            return True
        return False

    no_count = policies.deny("wait", resource=subresource(QUOTAS, "status"), when="has(object.status.used)")
    limit = {"hard": {"count/replicasets.apps": "1"}}
    admin.create(QUOTAS, namespace, named("few", spec=limit))
    admin.request(
        "PATCH", QUOTAS.path(namespace, "few", "status"), {"status": limit}, "application/merge-patch+json"
    )
    wait_for(is_in_force, "the server to see the quota")
    web = deploy()
    wait_hindered(web, "status unknown for quota")

    policies.remove(no_count)

    web.wait_complete().update("v2").wait_condition("Stalled", "True", "ReplicaSetCreateError")


def test_a_write_that_times_out_on_a_dying_webhook_does_not_stall(deploy, own_controllers, sandbox, webhook):
    with FaultProxy(sandbox.kubeconfig_for("rollwright")) as link:
        own_controllers.start(kubeconfig=link.kubeconfig)
        web = deploy().wait_complete().settle()
        link.answer("PATCH", "/replicasets", code=504)
        change_past_the_webhook(web, webhook, replicas=3)
        wait_hindered(web, FAILED_CALL)
        assert web.condition("ReplicaFailure") == ("True", "RequestRefused")
        webhook.clear()
        web.wait_complete()


@pytest.mark.usefixtures("shared_controller")
def test_helm_4_waits_out_a_webhook_that_is_down_and_gives_up_at_a_denial(
    kind, sandbox, admin, namespace, webhook, tmp_path
):
    helm, web = Helm(4, sandbox, tmp_path), Deployment(admin, CUSTOM, namespace, "web")

    def upgrade(image, *flags):
        arguments = helm.upgrade_to(json.dumps(manifests.deployment(image=image, kind=kind)), namespace)
        command = [helm.program, *arguments, f"--timeout={PATIENCE}s", *flags]
        return subprocess.Popen(command, env=helm.environment, stderr=subprocess.PIPE, text=True)

    def outcome(process):
        said = process.communicate()[1]
        return process.returncode, said

    assert outcome(upgrade("v1"))[0] == 0
    web.wait_complete().settle()

    webhook.mutate(lambda _: webhook.go_down(), on=("UPDATE",), kind="Deployment")
    with upgrade("v2", "--wait") as waiting:
        wait_hindered(web, FAILED_CALL)
        with pytest.raises(subprocess.TimeoutExpired):  # The outage. Helm gives up on Stalled within 2 s.
            waiting.wait(6)
        webhook.clear()
        code, said = outcome(waiting)
    assert code == 0, said
    assert web.sizes() == {"v1": 0, "v2": 2}

    webhook.deny("not this image")
    code, said = outcome(upgrade("v3", "--wait"))
    assert (code, "Failed" in said, "deadline exceeded" in said) == (1, True, False), said
