"""The whole installation, on a cluster of its own that enforces the rights to owner references."""

import json
import re
from contextlib import closing, contextmanager

import pytest
from click.testing import CliRunner

from controller.cli.main import rollwright
from controller.files.shipped import MANIFESTS
from controller.model.builtin import PROBE
from controller.model.installed import NAME, NAMESPACE, container_of
from controller.model.names import TRAFFIC
from controller.model.resources import (
    CRDS,
    CUSTOM,
    LEASES,
    NAMESPACES,
    NATIVE,
    POLICIES,
    REPLICA_SETS,
    Resource,
)
from controller.operations.install.objects import Choices
from controller.sandbox.pods import NEVER
from tests.support import manifests
from tests.support.api import Api, Refused
from tests.support.controllers import OwnControllers
from tests.support.deployments import Deployment
from tests.support.helm import Helm
from tests.support.kube import named, resource_of
from tests.support.kubectl import Kubectl
from tests.support.migration import Workload, helm_annotations, run_migrate
from tests.support.nodes import Node
from tests.support.policies import Policies
from tests.support.proxy import FaultProxy
from tests.support.rbac import ROLE_BINDINGS, ROLES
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
def cli(cluster, admin):
    """Runs a command, which must end with `code`. The kind and the namespace outlive the test."""

    def run(*arguments, code=0, kubeconfig=cluster.kubeconfig):
        words = [*arguments, "--kubeconfig", str(kubeconfig)]
        result = CliRunner().invoke(rollwright, words, catch_exceptions=False)
        assert result.exit_code == code, result.stdout + result.stderr
        return result

    yield run
    for namespace in ("kube-system", NAMESPACE):
        # The Lease of a killed pod would be waited out, and that of a laptop would outlive the test.
        for name in map(name_of, admin.list(LEASES, namespace)):
            if name.startswith(NAME):
                admin.delete(LEASES, namespace, name)
    run("uninstall", "--keep-crds")


@contextmanager
def running(process):
    try:
        yield process
    finally:
        process.kill()


@pytest.fixture
def _builtin(cluster):
    with running(cluster.start_builtin(tuned=True)):
        yield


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


def test_the_rights_for_job_gates_are_given_on_request_and_last_until_taken_back(cli, admin):
    def rights():
        asked = [("get", "cronjobs.batch"), *((verb, "jobs.batch") for verb in ("create", "get", "delete"))]
        return {may(admin, CONTROLLER, *each, "default") for each in asked}

    cli("install", "--job-gates")
    assert "clusterrole/rollwright-job-gates unchanged" in cli("install").stdout
    eventually(rights, {True})
    assert not may(admin, CONTROLLER, "patch", "cronjobs.batch", "default")

    cli("install", "--no-job-gates")
    assert "job-gates" not in cli("install").stdout
    eventually(rights, {False})

    cli("install", "--job-gates")
    assert "clusterrole/rollwright-job-gates deleted" in cli("uninstall", "--keep-crds").stdout


def test_tracking_gives_the_flag_and_config_maps_and_secrets_are_a_further_choice(cli, admin):
    def state():
        rights = (may(admin, CONTROLLER, "get", each, "default") for each in ("configmaps", "secrets"))
        return "--track-config" in container_of(admin.get(NATIVE, NAMESPACE, NAME))["args"], *rights

    for flags, expected in (
        ([], (False, False, False)),
        (["--track-config"], (True, True, False)),
        (["--track-secrets"], (True, True, True)),
        ([], (True, True, True)),
        (["--no-track-config"], (False, False, False)),
    ):
        cli("install", *flags)
        eventually(state, expected)


def test_the_rights_for_routes_bring_those_for_services_and_go_with_them(cli, admin):
    def rights():
        asked = ("services", "httproutes.gateway.networking.k8s.io", "grpcroutes.gateway.networking.k8s.io")
        return [may(admin, CONTROLLER, "patch", each, "default") for each in asked]

    for flags, expected in (
        ([], [False, False, False]),
        (["--routes"], [True, True, True]),
        ([], [True, True, True]),
        (["--no-routes"], [True, False, False]),
        (["--routes"], [True, True, True]),
        (["--no-services"], [False, False, False]),
    ):
        cli("install", *flags)
        eventually(rights, expected)

    cli("install", "--routes")
    cli("uninstall", "--keep-crds")
    eventually(rights, [False, False, False])


@pytest.fixture
def served(cli, admin):
    """Makes a Deployment as the controller marks it once it has Services. No controller runs here."""
    made = []

    def make(kind, name, **spec):
        web = Deployment.create(admin, kind, "default", manifests.deployment(name, kind=kind, **spec))
        owner = {"apiVersion": kind.api_version, "kind": kind.kind, "name": name, "uid": web.get().uid}
        marks = {"labels": {TRAFFIC: name}, "ownerReferences": [owner | {"controller": True}]}
        body = manifests.replica_set(name, "v1", 0)
        admin.create(REPLICA_SETS, "default", body | {"metadata": body["metadata"] | marks})
        made.append(web)
        return web

    cli("install", "--native", "--routes")
    yield make
    for web in made:
        web.patch({"metadata": {"finalizers": None}})
        web.delete()
        admin.delete(REPLICA_SETS, "default", web.name)


def test_what_would_leave_services_or_a_route_with_no_controller_is_refused(cli, admin, served):
    def refusal(*command):
        result = cli(*command, code=1)
        assert result.stdout == ""
        return result.stderr

    plain = served(CUSTOM, "plain", rollout={"traffic": {"service": "web"}})
    cli("install", "--no-native", "--no-routes")
    cli("install", "--native", "--routes")
    served(CUSTOM, "routed", rollout={"traffic": {"service": "web", "httpRoute": "web"}})
    served(NATIVE, "split").patch({"metadata": {"finalizers": [TRAFFIC]}})
    admin.patch(REPLICA_SETS, "default", "split", {"metadata": {"labels": {TRAFFIC: None}}})

    for command in (["uninstall"], ["uninstall", "--keep-crds"], ["install", "--no-services"]):
        said = refusal(*command)
        assert f"of default/{plain.name}, default/routed, default/split, and" in said
        assert "first remove `traffic` from the policy, and wait" in said
    assert "of default/split, and" in refusal("install", "--no-native")
    assert "of default/routed, default/split, and" in refusal("install", "--no-routes")


def test_uninstall_by_someone_who_may_not_look_is_refused_only_if_there_may_be_services(cli, cluster):
    with FaultProxy(cluster.kubeconfig) as proxy:
        proxy.answer("GET", "/replicasets", code=403, times=None)
        cli("install", "--services")
        result = cli("uninstall", "--keep-crds", code=1, kubeconfig=proxy.kubeconfig)
        assert (result.stdout, "someone who may list" in result.stderr) == ("", True)

        cli("uninstall", "--keep-crds")
        cli("install")
        cli("uninstall", "--keep-crds", kubeconfig=proxy.kubeconfig)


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
        ("patch", "rolloutpolicies.rollwright.dev", "default"),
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
    for role in ("view", "edit", "admin"):
        assert verbs(role, POLICIES.group, POLICIES.plural) == verbs(role, NATIVE.group, NATIVE.plural)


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

    with running(cluster.start_builtin()), Node(cluster, "team"):
        workload(admin, CUSTOM, "team").wait_complete().roll("v2").delete()


def holder_in(admin, namespace):
    return (admin.find(LEASES, namespace, NAME) or {"spec": {}})["spec"].get("holderIdentity")


def ours_in(admin, namespace):
    return [
        f"{resource.kind}/{name_of(each)}"
        for resource in (ROLES, ROLE_BINDINGS, LEASES, NATIVE)
        for each in admin.list(resource, namespace)
        if name_of(each).startswith(NAME)
    ]


def is_open(admin, namespace):
    try:
        return admin.create(ROLES, namespace, named("trial"), dryRun="All")
    except Refused:
        return False


def hurry(admin):
    """Make do with one pod, and a short Lease. The next `install` takes that back."""
    itself = Deployment(admin, NATIVE, NAMESPACE, NAME)
    spec = itself.get()["spec"]
    spec["template"]["spec"]["containers"][0]["args"].append("--lease-duration=5")
    itself.patch({"spec": {"replicas": 1, "template": spec["template"]}})


def test_with_a_system_namespace_nothing_needs_kube_system(cli, cluster, admin):
    with closing(Policies(admin, "kube-system", None)) as policies, FaultProxy(cluster.kubeconfig) as proxy:
        policies.deny(
            "this namespace is managed",
            resource=Resource("*", "*", "*", ""),
            operations=("*",),
            when="request.?namespace.hasValue() && request.resource.resource != 'configmaps'"
            " && !request.userInfo.username.contains('system:kube-')",
        )
        assert "is closed, pass --system-namespace" in cli("install", code=1).stderr

        def run(*arguments):
            return cli(*arguments, kubeconfig=proxy.kubeconfig)

        run("install", "--system-namespace", "leases", "--native")
        assert set(outcomes(run("install"))) == {"unchanged"}
        assert "rollwright-probe" in str(ours_in(admin, "leases"))
        run("install", "--no-native")
        hurry(admin)
        web = workload(admin, CUSTOM, "default")
        assert "no Lease in leases covers" in run("status", "web", "-n", "default").stdout

        with running(cluster.start_builtin(tuned=True)), Node(cluster, NAMESPACE) as node:
            web.wait_complete().roll("v2").delete()
            with running(cluster.start_rollwright(kubeconfig=proxy.kubeconfig)) as laptop:
                laptop.wait_until(lambda: "holds Lease leases/rollwright" in laptop.log())
            assert [process.poll() for process in node.processes.values()] == [None]
            assert "the namespace leases stays" in run("uninstall", "--keep-crds").stderr

        assert [request.path for request in proxy.requests if "kube-system" in request.path] == []
    # The server goes on applying a deleted policy for a moment.
    wait_for(lambda: is_open(admin, "kube-system"), "kube-system to open again")
    assert ours_in(admin, "leases") == ours_in(admin, "kube-system") == []


def test_a_move_of_the_lease_never_gives_two_leaders(cli, cluster, admin):
    def logged_at(words):
        lines = (line for process in list(node.processes.values()) for line in process.log().splitlines())
        return [json.loads(line)["time"] for line in lines if re.search(words, line)]

    cli("install")
    hurry(admin)
    with running(cluster.start_builtin(tuned=True)), Node(cluster, NAMESPACE) as node:
        wait_for(lambda: logged_at("leading, .* kube-system/"), "a leader")

        cli("install", "--system-namespace", NAMESPACE)

        began = min(wait_for(lambda: logged_at(f"leading, .* {NAMESPACE}/"), "a leader in the new place"))
        assert max(logged_at("leading, .* kube-system/")) < max(logged_at("lost Lease kube-system/")) < began
    assert ours_in(admin, "kube-system") == []


def test_a_move_is_refused_while_it_would_leave_no_controller_or_another_leader(cli, cluster, admin):
    move = ("install", "--system-namespace", NAMESPACE)
    cli("install", "--native")
    assert "move with --no-native" in cli(*move, code=1).stderr

    with running(cluster.start_rollwright(kubeconfig=cluster.kubeconfig)):
        laptop = wait_for(lambda: holder_in(admin, "kube-system"))
        before = sorted(ours_in(admin, "kube-system")), admin.get(NATIVE, NAMESPACE, NAME)["spec"]
        assert f"{laptop} still leads" in cli(*move, "--no-native", code=1).stderr
        assert (sorted(ours_in(admin, "kube-system")), admin.get(NATIVE, NAMESPACE, NAME)["spec"]) == before
        assert admin.list(ROLE_BINDINGS, NAMESPACE) == []


def test_kustomize_cannot_move_the_lease_under_running_pods(cli, kubectl):
    cli("install")
    said = kubectl.attempt("apply", "--dry-run=server", "-k", MANIFESTS / "overlays/system-namespace")
    assert (said.returncode, "field is immutable" in said.stderr) == (1, True)


@pytest.mark.usefixtures("_builtin")
def test_a_namespace_admin_migrates_in_and_out_with_the_shipped_roles(cli, cluster, admin):
    cli("install")
    hurry(admin)
    admin.create(NAMESPACES, None, named("shop"))
    role, user = {"kind": "ClusterRole", "name": "admin"}, {"kind": "User", "name": "guest-1"}
    admin.create(ROLE_BINDINGS, "shop", named("admin", roleRef=role, subjects=[user]))
    wait_for(lambda: may(admin, "guest-1", "create", str(CUSTOM), "shop"), "the roles to be aggregated")
    web = Workload(cluster, admin, "shop")
    web.create(ready_after=0).wait_complete()

    def migrate(to, source, target):
        pods = source.pod_uids()
        result = run_migrate(cluster.kubeconfig_for("guest-1"), "shop", "web", "--to", to, "--yes")
        assert result.exit_code == 0, result.output
        assert target.wait_complete().pod_uids() == pods

    with Node(cluster, NAMESPACE):
        migrate("custom", web.native, web.custom)
        web.wait_gone(NATIVE)
        web.custom.roll("v2")
        migrate("native", web.custom, web.native)
    web.wait_gone(CUSTOM)
    web.native.delete()


@pytest.mark.usefixtures("_builtin")
def test_the_advice_of_uninstall_takes_a_helm_release_out(cli, cluster, admin, kubectl, tmp_path):
    cli("install", "--crds-only", "--guards")
    admin.create(NAMESPACES, None, named("charts"))
    web = Workload(cluster, admin, "charts")
    upgrade = Helm(3, cluster, tmp_path).upgrader("charts", "web")

    def helm_upgrade(kind):
        upgrade(json.dumps(manifests.deployment(kind=kind, ready_after=0)))

    def advice():
        said = cli("uninstall", code=1).stderr
        return said, re.findall("`(.*?)`", said)

    with running(cluster.start_rollwright("--no-leader-elect")):
        helm_upgrade(CUSTOM)
        pods = web.custom.wait_complete().pod_uids()
        # The other way round: moved in, and taken out before Helm has heard of the custom kind.
        early = Workload(cluster, admin, "charts", "early")
        early.create(annotations=helm_annotations("early", "charts"), ready_after=0).wait_complete()
        assert early.attempt().exit_code == 0
        [command] = advice()[1]
        cli(*command.split()[1:], "--yes")

    said, [command] = advice()
    assert "charts/early, charts/web have moved to apps/v1, but Helm has not pruned" in said
    helm_upgrade(NATIVE)
    kubectl(*command.split()[1:])
    removed = [line.partition("/")[0] for line in cli("uninstall").stdout.splitlines()]

    assert (removed[0], removed[-1]) == ("validatingadmissionpolicybinding", "customresourcedefinition")
    helm_upgrade(NATIVE)
    assert web.native.wait_complete().pod_uids() == pods
    assert len(early.native.wait_complete().pod_uids()) == 2
    admin.delete(NATIVE, "charts")


@pytest.mark.usefixtures("_builtin")
def test_guards_that_outlive_the_kind_block_no_delete(cli, admin):
    def may_delete():
        try:
            admin.request("DELETE", NATIVE.path("default", "web"), dryRun="All")
        except Refused:
            return False
        return True

    cli("install", "--crds-only", "--guards")
    web = workload(admin, NATIVE, "default").wait_complete()
    workload(admin, CUSTOM, "default")
    wait_for(lambda: not may_delete(), "the guard to apply")

    admin.delete(CRDS, None, str(CUSTOM))

    wait_for(lambda: not admin.find(CRDS, None, str(CUSTOM)), "the kind to go")
    wait_for(may_delete, "the guard to let go")
    web.delete()
    assert set(outcomes(cli("install", "--crds-only", "--no-guards"))) == {"created", "unchanged", "deleted"}


def test_uninstall_refuses_while_custom_deployments_exist_and_then_removes_what_is_ours(cli, admin):
    cli("install", "--native", "--guards")
    web = workload(admin, CUSTOM, "default")

    admin.create(POLICIES, "default", manifests.rollout_policy())

    said = cli("uninstall", code=1).stderr
    assert "the pods of default/web" in said
    assert "RolloutPolicy would delete default/standard" in said
    assert len(live_copies(admin)) == len(EVERYTHING)

    cli("uninstall", "--keep-crds")
    assert live_copies(admin).keys() == {
        *((CRDS.kind, str(kind)) for kind in (CUSTOM, POLICIES)),
        ("Namespace", NAMESPACE),
    }

    web.delete()
    admin.delete(POLICIES, "default", "standard")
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
