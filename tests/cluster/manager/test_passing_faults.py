"""Once an instance has started, the election and the probe outlast any fault that can pass."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

import pytest

from controller.errors import Failure
from controller.kube import credentials
from controller.kube.context import Cluster, KubeContext, User
from controller.manager import builtin, election
from controller.manager.builtin import BuiltinDetector
from controller.model.builtin import PROBE
from controller.model.resources import NATIVE
from tests.support import manifests
from tests.support.candidates import Candidates
from tests.support.kube import client_for, until
from tests.support.proxy import write_kubeconfig
from tests.support.waiting import wait_for

pytestmark = pytest.mark.beyond_builtin

# A 200 that holds no object stands for a proxy's own page.
FAULTS = [401, 403, 404, 502, 200, "certificate", "plugin"]


class Link:
    """A kubeconfig for the proxy, with a credential plugin that prints a file."""

    def __init__(self, proxy, folder, wrong_authority):
        self._proxy = proxy
        self._authority, self._issued = folder / "ca.crt", folder / "issued"
        self._wrong = {"certificate": (self._authority, wrong_authority), "plugin": (self._issued, "")}
        self._authority.write_text(proxy.ca_file.read_text())
        [user] = json.loads(proxy.kubeconfig.read_text())["users"]
        version = {"apiVersion": "client.authentication.k8s.io/v1"}
        status = {**user["user"], "expirationTimestamp": "2020-01-01T00:00:00Z"}
        self._issued.write_text(json.dumps({**version, "status": status}))
        plugin = {**version, "interactiveMode": "Never", "command": "cat", "args": [str(self._issued)]}
        cluster = {"server": proxy.server, "certificate-authority": str(self._authority)}
        self.kubeconfig = write_kubeconfig(folder / "kubeconfig", cluster, {"exec": plugin})

    @contextmanager
    def broken(self, fault, method="*"):
        if fault in self._wrong:
            file, wrong = self._wrong[fault]
            right = file.read_text()
            file.write_text(wrong)
            yield
            file.write_text(right)
        else:
            rule = self._proxy.answer(method, code=fault, times=None)
            yield
            rule.cancel()


@pytest.fixture
def link(proxy, sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(credentials, "COOL_DOWN", 0)
    monkeypatch.setattr(builtin, "_LOOK_EVERY", 0.05)
    monkeypatch.setattr(election, "_RETRY_EVERY", 0.05)
    return Link(proxy, tmp_path, sandbox.ca_file.read_text())


async def outlasts(task, condition):
    await until(lambda: task.done() or condition())
    assert not task.done(), task.exception()


@asynccontextmanager
async def probing(api, namespace, *, starting):
    detector = BuiltinDetector(api, namespace, silence=0.1, declared_off=False, on_off=lambda: None)
    task = asyncio.create_task(detector.run(starting=starting))
    try:
        yield detector, task
    finally:
        task.cancel()
        await asyncio.wait([task])


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_standby_whose_claim_fails_leads_later(link, sandbox, namespace, caplog, fault):
    async with AsyncExitStack() as stack:
        candidates = Candidates(stack, link, namespace)
        await candidates.enter("leader", kubeconfig=sandbox.kubeconfig)
        await until(lambda: candidates.leading)
        standby, _ = await candidates.enter("standby")
        await standby.has_tried.wait()

        with link.broken(fault, "PATCH"):
            await candidates.stop("leader")
            await outlasts(candidates.tasks["standby"], lambda: "cannot use Lease" in caplog.text)
        await outlasts(candidates.tasks["standby"], lambda: candidates.leading)


async def test_a_refusal_from_a_server_that_was_down_at_the_start_may_pass(link, proxy, namespace):
    proxy.drop_request("GET", times=2)
    proxy.answer("GET", code=403)
    async with AsyncExitStack() as stack:
        candidates = Candidates(stack, link, namespace)
        await candidates.enter("only")
        await outlasts(candidates.tasks["only"], lambda: candidates.leading)


@pytest.mark.parametrize("fault", FAULTS)
async def test_the_probe_outlasts_a_fault_when_a_term_begins_and_later(link, admin, namespace, caplog, fault):
    async with (
        client_for(link.kubeconfig) as api,
        probing(api, namespace, starting=False) as (detector, task),
    ):
        with link.broken(fault):
            await outlasts(task, lambda: caplog.text)
        await outlasts(task, lambda: detector.is_off)

        caplog.clear()
        with link.broken(fault, "POST"):
            admin.delete(NATIVE, namespace, PROBE)
            await outlasts(task, lambda: "cannot probe" in caplog.text)
        await outlasts(task, lambda: admin.find(NATIVE, namespace, PROBE))


async def test_a_deployment_that_later_takes_the_name_of_the_probe_is_waited_out(
    link, admin, namespace, caplog
):
    admin.create(NATIVE, namespace, manifests.deployment(PROBE, kind=NATIVE))
    async with (
        client_for(link.kubeconfig) as api,
        probing(api, namespace, starting=False) as (detector, task),
    ):
        await outlasts(task, lambda: "is not rollwright's probe" in caplog.text)
        admin.delete(NATIVE, namespace, PROBE)
        await outlasts(task, lambda: detector.is_off)


def test_a_standby_that_may_not_probe_when_it_first_leads_keeps_running(own_controllers, proxy, namespace):
    flags = ("--native", "--builtin-silence=1", "-n", namespace, "--system-namespace", namespace)
    leader = own_controllers.run(*flags, "--builtin-is-off")
    wait_for(lambda: "leading" in leader.log())
    refusal = proxy.answer("POST", "/deployments$", code=403, times=None)
    standby = own_controllers.run(*flags, kubeconfig=proxy.kubeconfig)
    wait_for(lambda: "standing by" in standby.log())

    leader.stop()
    standby.wait_until(lambda: refusal.fired > 1, timeout=60)
    refusal.cancel()
    standby.wait_until(lambda: "the built-in Deployment controller is off" in standby.log(), timeout=60)


async def test_any_error_in_renewing_credentials_is_a_failure_that_quotes_nothing_and_passes(monkeypatch):
    monkeypatch.setattr(credentials, "COOL_DOWN", 0)
    tokens = {}
    context = KubeContext(Cluster(), User(), "", lambda: tokens["secret"])
    source = credentials.Credentials(context, secure=True)
    with pytest.raises(Failure, match=r"cannot load the credentials \(KeyError\)") as caught:
        await source.current()
    assert "secret" not in str(caught.value)

    tokens["secret"] = "Bearer token"
    assert (await source.current()).headers == (("Authorization", "Bearer token"),)
