"""The Python API, as a pipeline uses it."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import kubernetes
import pytest
from kubernetes import client as models

from controller import api
from controller.api import Client, FieldChange, State
from controller.model import names
from controller.model.resources import NATIVE, REPLICA_SETS
from tests.support import manifests
from tests.support.rbac import grant
from tests.support.waiting import PATIENCE, wait_for

pytestmark = pytest.mark.beyond_builtin

V1_TO_V2 = (FieldChange("spec.containers[app].image", "app:v1", "app:v2", reordered=False),)


@pytest.fixture
def client(sandbox, namespace):
    with Client(sandbox.kubeconfig, namespace=namespace) as connected:
        yield connected


def test_a_rollout_is_awaited_listed_compared_and_undone(deploy, client, kind, capsys):
    web = deploy().wait_complete().update("v2")
    status = client.wait("web", timeout=PATIENCE)
    assert (status.state, status.revision, status.api_version) == (State.COMPLETE, 2, kind.api_version)
    assert status.replicas.updated_available == 2
    assert [rs.images for rs in status.replica_sets] == [("app:v2",), ("app:v1",)]
    assert [(each.name, each.state) for each in client.list().items] == [("web", "complete")]
    assert client.list(selector="no=match").items == ()
    assert [each.changes for each in client.history("web").revisions] == [(), V1_TO_V2]
    assert client.compare("web", 1).changes == V1_TO_V2

    assert client.undo("web", dry_run=True).changed
    assert web.get().image == "v2"
    client.undo("web", to_revision=1)
    assert client.wait("web", timeout=PATIENCE).replica_sets[0].images == ("app:v1",)
    with pytest.raises(api.NotFound, match="no revision 9"):
        client.undo("web", to_revision=9)

    assert [client.pause("web").changed for _ in range(2)] == [True, False]
    with pytest.raises(api.Refused, match="is paused"):
        client.restart("web")
    client.resume("web")
    client.restart("web")
    assert client.wait("web", timeout=PATIENCE).revision == 4
    assert capsys.readouterr() == ("", "")


def test_a_canary_is_promoted_aborted_and_retried(deploy, client):
    steps = {names.STEPS: "[{partition: 2, hold: 1h}, {partition: 1}]"}
    web = deploy(replicas=3, annotations=steps).wait_complete()
    assert not client.promote("web").changed
    with pytest.raises(api.Refused, match=r"cannot promote .*revision 1, not 2"):
        client.promote("web", revision=2)
    web.update("v2")
    held = client.wait("web", until="hold", timeout=PATIENCE)
    assert (held.awaits, held.step.number, held.step.new_pods) == ("time", 1, 1)
    assert timedelta(minutes=55) < held.step.ends_at - datetime.now(UTC) <= timedelta(hours=1, seconds=1)

    client.promote("web")
    assert client.wait("web", until="manual-hold", timeout=PATIENCE).step.number == 2
    client.abort("web")
    with pytest.raises(api.RolloutFailed) as failed:
        client.wait("web", timeout=PATIENCE)
    assert failed.value.status.aborted

    client.retry("web")
    client.promote("web", full=True)
    assert client.wait("web", timeout=PATIENCE).state == "complete"
    assert web.sizes() == {"v1": 0, "v2": 3}


@pytest.mark.native_only
def test_a_timeout_and_a_deletion_carry_the_last_status(deploy, proxy, namespace):
    web = deploy(image="missing")
    with ThreadPoolExecutor() as threads, Client(proxy.kubeconfig, namespace=namespace) as client:
        waiting = threads.submit(client.wait, "web")
        wait_for(lambda: client.status("web").causes, "the pods to be in trouble")
        with pytest.raises(api.WaitTimedOut) as timed_out:
            client.wait("web", timeout=3)
        assert [cause.reason for cause in timed_out.value.status.causes] == ["ImagePullBackOff"]

        web.delete()
        with pytest.raises(api.DeploymentDeleted) as deleted:
            waiting.result(PATIENCE)
        assert deleted.value.status.revision == 1


@pytest.mark.native_only
def test_closing_ends_a_wait_in_another_thread(deploy, proxy, namespace):
    deploy(image="missing")
    with ThreadPoolExecutor() as threads:
        with Client(proxy.kubeconfig, namespace=namespace) as client:
            waiting = threads.submit(client.wait, "web")
            wait_for(lambda: len(proxy.seen("WATCH")) >= 4, "the watches to start")
        with pytest.raises(api.Failure, match="closed during this call"):
            waiting.result(PATIENCE)
    with pytest.raises(api.BadInput, match="is closed"):
        client.list()


def test_diff_takes_dicts_and_stores_nothing(deploy, client, kind):
    web = deploy().wait_complete()
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}}
    given = [service, manifests.deployment(image="v2", kind=kind), manifests.deployment("new", kind=kind)]
    changed, new = client.diff(iter(given)).items
    assert (changed.replaces_pods, changed.template_changes) == (True, V1_TO_V2)
    assert (changed.replica_set.use, changed.outcome, new.new) == ("created", "complete", True)
    assert web.sizes() == {"v1": 2}
    with pytest.raises(api.BadInput, match=r'<manifests>:2: .*unknown field "spec.replicsa"'):
        client.diff([service, manifests.deployment(kind=kind, replicsa=3)])
    with pytest.raises(api.Conflict, match="force-conflicts"):
        client.diff(given, server_side=True)
    assert client.diff(given, server_side=True, force_conflicts=True).items[0].replaces_pods


@pytest.mark.native_only
async def test_it_takes_the_kubernetes_packages_types_inside_a_running_loop(deploy, sandbox, namespace):
    deploy().wait_complete()
    configuration = models.Configuration()
    kubernetes.config.load_kube_config(str(sandbox.kubeconfig), client_configuration=configuration)
    template = models.V1PodTemplateSpec(
        metadata=models.V1ObjectMeta(labels={"app": "web"}),
        spec=models.V1PodSpec(containers=[models.V1Container(name="app", image="app:v2")]),
    )
    spec = models.V1DeploymentSpec(
        selector=models.V1LabelSelector(match_labels={"app": "web"}), template=template
    )
    manifest = models.V1Deployment(metadata=models.V1ObjectMeta(name="web"), spec=spec)

    with Client(configuration) as client:
        assert client.status("web", namespace=namespace).state == "complete"
        assert client.diff(manifest, namespace=namespace).items[0].template_changes == V1_TO_V2
        with pytest.raises(api.NotFound, match="in namespace 'default'"):
            client.status("web")


@pytest.mark.native_only
def test_missing_rights_give_a_warning_or_one_error(deploy, sandbox, admin, namespace):
    deploy().wait_complete()
    rights = {NATIVE: ["get", "list"], REPLICA_SETS: ["get", "list"]}
    with Client(grant(sandbox, admin, namespace, rights), namespace=namespace) as guest:
        assert "you may not read pods" in guest.status("web").warnings[0]
        with pytest.raises(api.Refused, match="cannot watch"):
            guest.wait("web", timeout=PATIENCE)
        with pytest.raises(api.Refused, match="cannot patch"):
            guest.pause("web")


def test_an_unreachable_server_is_unanswered(proxy):
    proxy.go_down()
    with Client(proxy.kubeconfig) as client, pytest.raises(api.Unanswered):
        client.status("web")


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("status", {"name": None}, "name must be text"),
        ("status", {"name": "pod/web"}, "does not name one Deployment"),
        ("list", {"namespace": ""}, "not the name of a namespace"),
        ("list", {"selector": {"app": "web"}}, "selector must be"),
        ("list", {"selector": "a in ("}, "not a label selector"),
        ("wait", {"name": "web", "until": "done"}, "until must be one of"),
        ("wait", {"name": "web", "timeout": "10m"}, "timeout must be"),
        ("wait", {"name": "web", "timeout": float("nan")}, "timeout must be"),
        ("compare", {"name": "web", "from_revision": 0}, "from_revision must be"),
        ("undo", {"name": "web", "to_revision": "1"}, "to_revision must be"),
        ("restart", {"name": "web", "dry_run": None}, "dry_run must be True or False"),
        ("diff", {"manifests": []}, "holds no Deployment"),
        ("diff", {"manifests": "web.yaml"}, "expected a Kubernetes object"),
        ("diff", {"manifests": {"kind": {1}}}, "found set"),
        ("diff", {"manifests": models.V1Service()}, "kind is missing"),
        ("diff", {"manifests": {}, "force_conflicts": True}, "need server_side"),
    ],
)
def test_a_bad_argument_is_bad_input(sandbox, method, arguments, message):
    with Client(sandbox.kubeconfig) as client, pytest.raises(api.BadInput, match=message):
        getattr(client, method)(**arguments)


def test_a_bad_configuration_is_bad_input(sandbox, tmp_path):
    with pytest.raises(api.BadInput, match="missing"):
        Client(tmp_path / "missing")
    with pytest.raises(api.BadInput, match="nowhere"):
        Client(sandbox.kubeconfig, context="nowhere")
    with pytest.raises(api.BadInput, match="must be a kubernetes"):
        Client({"kind": "Config"})
