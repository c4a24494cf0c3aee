"""The commands of the Helm guide, and a few of the orders, with each major version of Helm."""

import re
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from controller.files.shipped import MANIFESTS
from controller.model.resources import CUSTOM, NATIVE
from tests.helm.cluster import managed_cluster
from tests.helm.orders import GUARDED, OK, Order, migrate, play, prepared_helm
from tests.helm.release import CHART, Release
from tests.support.api import Api
from tests.support.helm import Helm
from tests.support.kubectl import Kubectl
from tests.support.migration import HPAS
from tests.support.waiting import PATIENCE

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.xdist_group("helm")]

GUIDE = Path(__file__).parents[2] / "docs/guides/helm.md"
LEFT_BEHIND = "Delete what Helm leaves behind"
SERVICES = ("api", "web", "worker")


@pytest.fixture(scope="module")
def cluster():
    with managed_cluster(ready_after=0.1) as running:
        yield running


@pytest.fixture(scope="module")
def api(cluster):
    with closing(Api(cluster)) as client:
        yield client


class Reader:
    """Types the guide's commands into a shell, block by block, and answers yes."""

    def __init__(self, cluster, release, folder):
        self.release, self._folder = release, folder
        (folder / "shop").symlink_to(CHART)
        (folder / "manifests").symlink_to(MANIFESTS)
        kubeconfig = folder / "kubeconfig"
        kubeconfig.write_text(cluster.kubeconfig.read_text())
        use_namespace = ("config", "set-context", "--current", f"--namespace={release.namespace}")
        Kubectl(cluster.kubectl, kubeconfig, None)(*use_namespace)
        self._environment = release.helm.environment | {"KUBECONFIG": str(kubeconfig)}
        (folder / "variables").touch()
        self.unread = {}
        for section in GUIDE.read_text().split("\n## ")[1:]:
            blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", section)
            for_others = re.compile(rf"# Helm (?!{release.helm.major})")
            self.unread[section.partition("\n")[0]] = [each for each in blocks if not for_others.match(each)]

    def run(self, heading):
        """The next block under this heading."""
        script = f". ./variables\n{self.unread[heading].pop(0)}\ndeclare -p render > variables"
        result = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=self._folder,
            env=self._environment,
            input="y\n",
            capture_output=True,
            text=True,
            timeout=5 * PATIENCE,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        self.release.settle()
        return result


@contextmanager
def restarting(release, *names):
    """The pods of these services are replaced once, with no loss of capacity, and no others are touched."""
    with release.record() as services:
        yield
    for name, seen in services.items():
        size = seen.moments[0].ready
        replaced = size if name in names else 0
        assert (len(seen.pods_started), len(seen.pods_stopped), seen.min_ready) == (replaced, replaced, size)


def kinds(release):
    return [(each["apiVersion"], each.name) for each in release.deployments()]


def assert_only(kind, release):
    assert kinds(release) == [(kind.api_version, name) for name in SERVICES]
    assert [each["spec"]["scaleTargetRef"]["apiVersion"] for each in release.list(HPAS)] == [kind.api_version]


def images(release):
    return {each.name: each.image for each in release.deployments()}


@pytest.mark.parametrize("major", [3, 4])
def test_the_guide_takes_a_release_in_and_out_and_restarts_only_what_changes(cluster, api, tmp_path, major):
    release = Release(api, Helm(major, cluster, tmp_path))
    release.install()
    reader = Reader(cluster, release, tmp_path)
    first = {"api": "v1", "web": "v1", "worker": "latest"}

    with restarting(release):
        reader.run("Set up the post-renderer")
        preview = reader.run("See what will change")
        assert "imagePullPolicy is left out" in preview.stderr
        assert "PodDisruptionBudget web has maxUnavailable" in preview.stdout
        assert_only(NATIVE, release)
        reader.run("Move in")
        assert_only(CUSTOM, release)
    for expected in (first | {"web": "v2"}, first):
        with restarting(release, "web"):
            reader.run("Upgrade and roll back")
        assert images(release) == expected
    with restarting(release):
        reader.run("Move out")
        assert_only(NATIVE, release)
        reader.run("Move out")

    assert images(release) == first
    assert [heading for heading, blocks in reader.unread.items() if blocks] == [LEFT_BEHIND]


def test_the_guide_deletes_the_sources_that_an_old_helm_leaves(cluster, api, tmp_path):
    release = Release(api, Helm("3.15.1", cluster, tmp_path))
    release.install()
    reader = Reader(cluster, release, tmp_path)

    with restarting(release):
        reader.run("Set up the post-renderer")
        reader.run("Move in")
        assert kinds(release) == [(kind.api_version, name) for kind in (NATIVE, CUSTOM) for name in SERVICES]
        listed = reader.run(LEFT_BEHIND).stdout
        assert re.findall(r"(?m)^(\S+) .*\bmoved\b", listed) == [f"deploy/{name}" for name in SERVICES]

    assert_only(CUSTOM, release)


@pytest.fixture(scope="module")
def helms(cluster, tmp_path_factory):
    return {major: prepared_helm(major, cluster, tmp_path_factory.mktemp("helm")) for major in (3, 4)}


@pytest.mark.parametrize(
    ("order", "endings"),
    [
        (Order(3, "plain", ("migrate-in", "upgrade-rendered", "rollback")), [OK, OK, GUARDED]),
        (Order(4, "plain", ("upgrade-rendered", "migrate-in", "upgrade-rendered")), [GUARDED, OK, OK]),
    ],
    ids=lambda value: str(value) if isinstance(value, Order) else "",
)
def test_no_service_is_ever_without_a_ready_pod(api, helms, order, endings):
    assert play(order, api, helms[order.helm]) == (endings, [])


def test_both_ways_out_that_helm_is_given_work_and_so_does_an_uninstall(api, helms):
    release = Release(api, helms[3])
    release.install(*release.helm.post_renderer)

    with restarting(release):
        assert "To keep the kind, upgrade with the post-renderer" in release.upgrade().stderr
        assert release.upgrade(*release.helm.post_renderer).returncode == 0
        advice = f"run `rollwright migrate --release shop -n {release.namespace} --to native`"
        assert advice in release.upgrade().stderr
        assert migrate(release, "--to=native").exit_code == 0
        assert release.upgrade().returncode == 0
        release.settle()
    assert_only(NATIVE, release)

    release.helm("uninstall", "shop", "-n", release.namespace)
    assert release.deployments() == []
