"""What `migrate` selects, and what it says before it writes."""

from functools import partial

import pytest

from controller.model.resources import CUSTOM, NATIVE
from tests.support.migration import Workload, helm_annotations, run_migrate, workload
from tests.support.proxy import FaultProxy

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

    assert migrate("--release=shop", "--yes").exit_code == 0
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
