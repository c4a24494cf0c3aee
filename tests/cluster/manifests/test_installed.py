"""The whole installation, on a cluster of its own that enforces the rights to owner references."""

from contextlib import closing

import pytest

from controller.files.shipped import MANIFESTS
from controller.model.builtin import PROBE
from controller.model.resources import CRDS, CUSTOM, LEASES, NAMESPACES, NATIVE
from controller.operations.install.objects import NAME, NAMESPACE, Choices
from controller.sandbox.pods import NEVER
from tests.support import manifests
from tests.support.api import Api
from tests.support.cli import rollwright
from tests.support.controllers import OwnControllers
from tests.support.deployments import Deployment
from tests.support.kube import named, resource_of
from tests.support.kubectl import Kubectl
from tests.support.nodes import Node
from tests.support.proxy import FaultProxy
from tests.support.sandbox import ExtendedSandbox
from tests.support.service_accounts import CLUSTER_ROLES, may
from tests.support.waiting import eventually, wait_for

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.xdist_group("installed")]

EVERYTHING = Choices(native=True, guards=True).objects()
CONTROLLER = f"system:serviceaccount:{NAMESPACE}:{NAME}"


@pytest.fixture(scope="module")
def cluster():
    flags = ["--enable-admission-plugins=OwnerReferencesPermissionEnforcement"]
    with ExtendedSandbox(api_server_flags=flags, ready_after=NEVER) as running:
        yield running


@pytest.fixture(scope="module")
def admin(cluster):
    with closing(Api(cluster)) as client:
        yield client


@pytest.fixture
def kubectl(cluster):
    return Kubectl(cluster.kubectl, cluster.kubeconfig, namespace=None)


@pytest.fixture
def cli(cluster):
    """Runs a command, which must end with `code`. The kind and the namespace outlive the test."""

    def run(*arguments, code=0, kubeconfig=cluster.kubeconfig):
        result = rollwright(*arguments, "--kubeconfig", kubeconfig)
        assert result.returncode == code, result.stdout + result.stderr
        return result

    yield run
    run("uninstall", "--keep-crds")


def live_copies(admin, objects=EVERYTHING):
    """(kind, name) -> the stored object, for those that exist."""
    addresses = (
        (resource_of(admin, each), each["metadata"].get("namespace"), name_of(each)) for each in objects
    )
    found = filter(None, (admin.find(*address) for address in addresses))
    return {(each["kind"], name_of(each)): each for each in found}


def name_of(body):
    return body["metadata"]["name"]


def outcomes(result):
    return [line.partition(" ")[2] for line in result.stdout.splitlines()]


def workload(admin, kind, namespace):
    return Deployment.create(admin, kind, namespace, manifests.deployment(kind=kind, ready_after=0))


def test_install_finishes_in_one_run_while_another_writer_changes_each_object(cli, cluster, admin):
    def meddle(request):
        change = {"metadata": {"annotations": {"theirs": str(request.at)}}}
        admin.request("PATCH", request.path, change, "application/merge-patch+json")

    def meddle_if_there(request):
        if "uid" in request.json()["metadata"]:
            meddle(request)

    with FaultProxy(cluster.kubeconfig) as proxy:
        proxy.before("PATCH", call=meddle_if_there, times=None)
        proxy.after("PATCH", call=meddle, times=None)
        cli("install", "--native", "--guards", kubeconfig=proxy.kubeconfig)
        again = cli("install", "--native", "--guards", kubeconfig=proxy.kubeconfig)

    assert outcomes(again) == ["unchanged"] * len(EVERYTHING)
    assert [request.code < 300 for request in proxy.requests if request.is_write] == [True] * 2 * len(
        EVERYTHING
    )
    stored = live_copies(admin).values()
    assert ["theirs" in each["metadata"]["annotations"] for each in stored] == [True] * len(EVERYTHING)


def test_kubectl_finds_nothing_to_change_in_what_install_made(cli, kubectl):
    cli("install", "--native", "--guards")
    # As the same manager, it would also remove any field that install has and the manifests lack.
    as_install = ("--server-side", "--field-manager=rollwright")
    for folder in ("overlays/native", "guards"):
        said = kubectl.attempt("diff", *as_install, "-k", MANIFESTS / folder)
        assert (said.returncode, said.stdout, said.stderr) == (0, "", "")


def test_choices_last_until_they_are_changed(cli, admin):
    def container():
        return admin.get(NATIVE, NAMESPACE, NAME)["spec"]["template"]["spec"]["containers"][0]

    cli("install", "--native", "--guards", "--image", "team/rollwright:1")
    before = live_copies(admin)["Deployment", NAME]
    again = cli("install")
    assert outcomes(again) == ["unchanged"] * len(EVERYTHING)
    assert "the image stays team/rollwright:1" in again.stderr
    assert admin.get(NATIVE, NAMESPACE, NAME) == before

    assert "built-in controller" in cli("install", "--no-native", "--no-guards").stderr
    assert live_copies(admin).keys() == {(each["kind"], name_of(each)) for each in Choices().objects()}
    assert (container()["image"], "--native" in container()["args"]) == ("team/rollwright:1", False)


def test_the_controller_and_users_have_the_rights_that_they_need_and_no_more(cli, admin):
    cli("install")
    wait_for(lambda: may(admin, CONTROLLER, "patch", "leases.coordination.k8s.io", "kube-system", NAME))
    for verb, resource, *where in [
        ("get", "secrets", NAMESPACE),
        ("list", "secrets", "default"),
        *((verb, "pods", "default") for verb in ("create", "update", "patch", "delete")),
        ("create", "pods/eviction", "default"),
        ("patch", "deployments.apps", "default"),
        ("delete", "deployments.rollwright.dev", "default"),
        ("patch", "leases.coordination.k8s.io", "kube-system", "kube-scheduler"),
    ]:
        assert not may(admin, CONTROLLER, verb, resource, *where), (verb, resource)

    def verbs(role, group, resource):
        rules = admin.get(CLUSTER_ROLES, None, role)["rules"]
        fitting = (rule for rule in rules if group in rule["apiGroups"] and resource in rule["resources"])
        return {verb for rule in fitting for verb in rule["verbs"]}

    def rights(group):
        resources = ("deployments", "deployments/scale", "deployments/status")
        return {
            (role, each): verbs(role, group, each) for role in ("view", "edit", "admin") for each in resources
        }

    wait_for(lambda: verbs("admin", CUSTOM.group, "deployments") >= {"get", "create"})
    eventually(lambda: rights(CUSTOM.group), rights(NATIVE.group))


def test_rollwright_rolls_itself_and_stays_in_charge_when_its_new_image_is_bad(cli, cluster, admin):
    itself = Deployment(admin, NATIVE, NAMESPACE, NAME)

    def upgrade(tag):
        cli("install", "--native", "--guards", "--image", f"rollwright:{tag}")
        itself.update(minReadySeconds=0)

    def leader():
        return admin.get(LEASES, "kube-system", NAME)["spec"].get("holderIdentity")

    with Node(cluster, NAMESPACE) as node:
        upgrade("v1")
        # The built-in controller is off, so the first pods are started as the manual says.
        with closing(OwnControllers(cluster, NAMESPACE)) as laptop:
            bootstrap = laptop.run("--native", "-n", NAMESPACE, kubeconfig=cluster.kubeconfig)
            itself.wait_complete()
            assert bootstrap.stop() == 0
        first_processes = list(node.processes.values())

        upgrade("v2")
        itself.wait_complete()
        assert [process.wait(30) for process in first_processes] == [0, 0]
        in_charge = wait_for(leader)

        upgrade("bad")
        itself.wait_sizes(v1=0, v2=2, bad=1)
        for kind, namespace in ((NATIVE, "default"), (CUSTOM, "kube-public")):
            workload(admin, kind, namespace).wait_complete().roll("v2").delete()
        assert itself.sizes() == {"v1": 0, "v2": 2, "bad": 1}
        assert (leader(), len(node.processes)) == (in_charge, 4)

        upgrade("v2")
        itself.wait_sizes(v1=0, v2=2, bad=0)


def test_the_overlay_for_one_namespace_does_a_rollout_with_roles_alone(
    cli, cluster, admin, kubectl, tmp_path
):
    cli("install", "--crds-only")
    admin.create(NAMESPACES, None, named("team"))
    (tmp_path / "shipped").symlink_to(MANIFESTS)
    (tmp_path / "kustomization.yaml").write_text(
        "namespace: team\nresources: [shipped/overlays/one-namespace]\n"
    )
    assert "cluster" not in kubectl("apply", "-k", tmp_path)

    builtin = cluster.start_builtin()
    try:
        with Node(cluster, "team"):
            workload(admin, CUSTOM, "team").wait_complete().roll("v2").delete()
    finally:
        builtin.kill()


def test_uninstall_refuses_while_custom_deployments_exist_and_then_removes_what_is_ours(cli, admin):
    cli("install", "--native", "--guards")
    web = workload(admin, CUSTOM, "default")

    assert "the pods of default/web" in cli("uninstall", code=1).stderr
    assert len(live_copies(admin)) == len(EVERYTHING)

    cli("uninstall", "--keep-crds")
    assert live_copies(admin).keys() == {(CRDS.kind, str(CUSTOM)), ("Namespace", NAMESPACE)}

    web.delete()
    cli("install", "--native")
    # As a controller leaves them when it stops.
    for resource, body in (
        (LEASES, named(NAME, spec={"leaseTransitions": 1})),
        (NATIVE, manifests.deployment(PROBE)),
    ):
        admin.delete(resource, "kube-system", name_of(body))
        admin.create(resource, "kube-system", body, fieldManager="rollwright")
    assert "turn it on" in cli("uninstall").stderr
    assert live_copies(admin).keys() == {("Namespace", NAMESPACE)}
    assert (admin.find(LEASES, "kube-system", NAME), admin.find(NATIVE, "kube-system", PROBE)) == (None, None)
    assert cli("uninstall").stdout == ""
