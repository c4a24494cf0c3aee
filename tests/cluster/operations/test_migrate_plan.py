"""What `migrate` selects, and what it says before it writes."""

from functools import partial

import pytest

from controller.model.resources import CUSTOM, NATIVE
from controller.operations.migrate.notes import BUDGETS
from tests.support import manifests
from tests.support.migration import Workload, advised, helm_annotations, run_migrate, workload
from tests.support.objects import Object
from tests.support.proxy import FaultProxy
from tests.support.waiting import eventually

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.usefixtures("shared_controller")]
web = pytest.fixture(workload, name="web")


@pytest.fixture
def migrate(sandbox, namespace, _custom_kind):
    return partial(run_migrate, sandbox.kubeconfig, namespace)


@pytest.fixture
def releases(sandbox, admin, namespace):
    """`api` and `web` are of the release `shop`, and `blog` of another. No label says so."""
    workloads = {name: Workload(sandbox, admin, namespace, name) for name in ("api", "blog", "web")}
    for name, each in workloads.items():
        each.create(replicas=1, annotations=helm_annotations("news" if name == "blog" else "shop", namespace))
    for each in workloads.values():
        each.native.wait_complete()
    return workloads


def planned(result):
    return [line.split()[0] for line in result.stdout.splitlines() if " -> " in line]


def test_a_release_is_found_by_helms_annotation_and_all_is_one_namespace(migrate, releases, namespace):
    assert "those found belong to news, shop" in migrate("--release=shpo").stderr

    whole = migrate("--release=shop", "--dry-run").stdout
    assert "partly moved" not in whole
    assert whole.count("the guard against a change of kind is missing") == 1

    part = migrate("web", "--yes").stdout
    assert "Helm release shop would be only partly moved" in part
    assert f"would replace the pods of {namespace}/deploy/api." in part
    assert "partly moved" not in migrate("api", "--dry-run").stdout
    _, *rest_of_release = advised(part.partition("partly moved")[2].splitlines()[0], "rollwright")
    assert migrate(*rest_of_release, "--yes").exit_code == 0
    assert [name for name, each in releases.items() if each.find(CUSTOM)] == ["api", "web"]

    rest = migrate("--all", "--yes")
    assert (rest.exit_code, planned(rest)) == (0, [f"{namespace}/deploy/blog"])


def test_all_namespaces_overrides_a_namespace_and_the_plan_says_so(sandbox, web, namespace):
    web.create(labels={"move": namespace}).wait_complete()
    result = run_migrate(sandbox.kubeconfig, "default", "-A", "-l", f"move={namespace}", "--dry-run")
    assert planned(result) == [f"{namespace}/deploy/web"]
    assert (
        "-A is all namespaces, so -n default is ignored; for that one, write -n default --all"
        in result.stdout
    )


def test_a_dry_run_writes_nothing_and_exits_as_the_checks_would(sandbox, web, admin, namespace):
    web.create().wait_complete()
    Workload(sandbox, admin, namespace, "stuck").create(NATIVE, "bad")
    with FaultProxy(sandbox.kubeconfig) as proxy:
        writes = proxy.before(where=lambda request: request.is_write, call=lambda _request: None)
        passing = run_migrate(proxy.kubeconfig, namespace, "web", "--dry-run", "--yes")
        failing = run_migrate(proxy.kubeconfig, namespace, "--all", "--dry-run")
    assert (passing.exit_code, failing.exit_code, writes.hits) == (0, 1, [])
    assert planned(passing) == planned(failing) == [f"{namespace}/deploy/web"]
    assert "stuck cannot be moved: its rollout is unfinished" in failing.stderr


def budget(admin, namespace, name, **limit):
    spec = {"selector": {"matchLabels": {"app": "web"}}, **limit}
    admin.create(BUDGETS, namespace, {"metadata": {"name": name}, "spec": spec})


def test_a_budget_that_counts_differently_in_a_rollout_is_named_and_the_advice_works(web, admin, namespace):
    web.create(replicas=4, strategy=manifests.rolling(2, 0)).wait_complete()
    budget(admin, namespace, "web", maxUnavailable=1)

    def healthy_required_and_allowed():
        found = Object(admin.get(BUDGETS, namespace, "web"))
        return tuple(map(found.count, ("currentHealthy", "desiredHealthy", "disruptionsAllowed")))

    (note,) = [line for line in web.migrate().splitlines() if "PodDisruptionBudget" in line]
    assert "web has maxUnavailable 1" in note
    assert note.endswith("use an integer minAvailable")
    eventually(healthy_required_and_allowed, (4, 3, 1))

    web.custom.update("bad").wait_sizes(v1=4, bad=2)
    eventually(healthy_required_and_allowed, (4, 5, 0))

    admin.patch(BUDGETS, namespace, "web", {"spec": {"maxUnavailable": None, "minAvailable": 3}})
    eventually(healthy_required_and_allowed, (4, 3, 1))


def test_a_refused_deployment_gets_every_refusal_and_its_notes(migrate, web, admin, namespace):
    template = manifests.template("web")
    template["spec"]["containers"][0]["env"] = [{"name": "A", "value": value} for value in "12"]
    web.create(template=template, annotations={"secret.reloader.stakater.com/reload": "a|b"}).wait_complete()
    budget(admin, namespace, "half", minAvailable="50%")

    result = migrate("web", "--dry-run")

    assert (result.exit_code, planned(result)) == (1, [])
    assert "Duplicate value" in result.stderr
    assert "Reloader would stop" in result.stderr
    assert "env repeats A" in result.stdout
    assert "half has minAvailable 50%" in result.stdout


def test_a_user_who_may_not_look_is_told_what_was_not_checked(web, sandbox, kubectl, namespace):
    editable = "deployments.apps,deployments.rollwright.dev,replicasets,horizontalpodautoscalers"
    kubectl("create", "role", "editor", "--verb=*", f"--resource={editable}")
    kubectl("create", "rolebinding", "editor", "--role=editor", "--user=guest-1")
    web.kubeconfig = sandbox.kubeconfig_for("guest-1")
    web.create(annotations=helm_annotations("shop", namespace)).wait_complete()

    plan = web.migrate()

    assert "PodDisruptionBudgets were not checked" in plan
    assert "the guard against a change of kind was not checked" in plan
    assert "other namespaces were not searched" in plan
    web.custom.wait_complete()
