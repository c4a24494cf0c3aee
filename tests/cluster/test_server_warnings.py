"""The API server's Warning headers, as commands, the Python API and the controller pass them on."""

import asyncio
import json
from contextlib import closing

import pytest

from controller.api import Client, Refused
from controller.files.writer import to_yaml
from controller.model.resources import NAMESPACES, REPLICA_SETS
from tests.support import manifests
from tests.support.kube import client_for
from tests.support.waiting import PATIENCE, wait_for
from tests.support.webhook import Webhook

pytestmark = pytest.mark.beyond_builtin

VIOLATION = (
    'would violate PodSecurity "restricted:latest": allowPrivilegeEscalation != false (container "app"'
)


@pytest.fixture
async def restricted(admin, namespace, sandbox):
    """The namespace has Pod Security's `warn` label, which the template of every test violates."""
    labels = {"pod-security.kubernetes.io/warn": "restricted"}
    admin.patch(NAMESPACES, None, namespace, {"metadata": {"labels": labels}})
    async with client_for(sandbox.kubeconfig) as api, asyncio.timeout(PATIENCE):
        seen = []
        api.on_warning = seen.append
        while not seen:  # Admission reads the label from a cache.
            await api.create(REPLICA_SETS, namespace, manifests.replica_set("knock"), dry_run=True)


class WarningWebhook(Webhook):
    warnings = ()

    def _review(self, request):
        return super()._review(request) | {"warnings": self.warnings}


@pytest.fixture
def warning_webhook(sandbox, admin, namespace):
    with closing(WarningWebhook(sandbox, admin, namespace)) as server:
        yield server


def test_the_controller_reports_a_warning_in_one_event(deploy, restricted):
    web = deploy().wait_complete().roll("v2")
    web.scale(3).wait_complete()
    web.settle()
    wait_for(lambda: len(web.events("RolloutCompleted")) == 2, "the last event")
    [event] = web.events("ServerWarning")
    assert (event["type"], event["message"][: len(VIOLATION)]) == ("Warning", VIOLATION)


def test_a_rollout_with_no_warning_gets_no_such_event(deploy):
    web = deploy().wait_complete()
    web.wait_event("RolloutCompleted")
    assert web.events("ServerWarning") == []


@pytest.mark.native_only
def test_commands_show_a_warning_once_on_standard_error(deploy, restricted, cli, tmp_path):
    deploy().wait_complete()
    (tmp_path / "web.yaml").write_text(to_yaml(manifests.deployment(image="v2")))
    diff = cli.attempt("diff", "-f", tmp_path / "web.yaml", "-o", "json")
    assert json.loads(diff.stdout)[0]["replacesPods"]
    cli("pull", "web", tmp_path / "pulled")
    pulled = tmp_path / "pulled" / "web.yaml"
    pulled.write_text(pulled.read_text().replace("app:v1", "app:v3"))
    for result in diff, cli.attempt("push", tmp_path / "pulled"), cli.attempt("restart", "web"):
        [line] = result.stderr.splitlines()
        assert line.startswith(f"warning: {VIOLATION}")
        assert (result.returncode, "PodSecurity" in result.stdout) == (0, False)


@pytest.mark.native_only
def test_the_python_api_gives_each_call_its_own_warnings(deploy, restricted, sandbox, namespace, caplog):
    deploy().wait_complete()
    with Client(sandbox.kubeconfig, namespace=namespace) as client:
        for result in client.diff(manifests.deployment(image="v2")), client.restart("web"):
            assert [warning[: len(VIOLATION)] for warning in result.warnings] == [VIOLATION]
        assert client.history("web").warnings == ()
    assert "PodSecurity" not in caplog.text


def test_a_refusal_keeps_its_warnings_as_notes(warning_webhook, sandbox, namespace):
    warning_webhook.warnings = ['say "no", \\ café']
    warning_webhook.deny("closed", kind="Deployment")
    with Client(sandbox.kubeconfig, namespace=namespace) as client, pytest.raises(Refused) as raised:
        client.diff(manifests.deployment())
    assert raised.value.__notes__ == ['warning: say "no", \\ café']


@pytest.mark.parametrize(
    "texts", [[f"w{number}" for number in range(800)], ["語" * 4000]], ids=["many", "long"]
)
async def test_as_many_warnings_as_the_server_sends_do_not_fail_a_write(
    warning_webhook, sandbox, namespace, texts
):
    warning_webhook.warnings, seen = texts, []
    async with client_for(sandbox.kubeconfig) as api:
        api.on_warning = seen.append
        await api.create(REPLICA_SETS, namespace, manifests.replica_set("web"), dry_run=True)
    assert [text[:100] for text in seen] == [text[:100] for text in texts]
