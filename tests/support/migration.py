"""A cluster as on a managed control plane, and the ways in which tests look at a move."""

import re
import shlex
from contextlib import contextmanager

from click.testing import CliRunner

from controller.cli.main import rollwright
from controller.model.resources import CRDS, CUSTOM, KINDS, NATIVE, Resource
from tests.support import manifests
from tests.support.api import Refused
from tests.support.controllers import review
from tests.support.deployments import Deployment, barrier
from tests.support.objects import Object
from tests.support.waiting import wait_for

HPAS = Resource("autoscaling", "v2", "horizontalpodautoscalers", "HorizontalPodAutoscaler")
WORD_FOR = {kind: word for word, kind in KINDS.items()}


def side_by_side(sandbox, _custom_kind, _shared):
    """A fixture: the built-in controller serves apps/v1, and rollwright the custom kind."""
    _shared.stop()
    processes = [sandbox.start_builtin(tuned=True), sandbox.start_rollwright("--no-leader-elect")]
    yield
    for process in processes:
        process.kill()
    review(processes[1])


def workload(sandbox, admin, namespace, _custom_kind):
    """A fixture: `web` in the test's namespace."""
    yield Workload(sandbox, admin, namespace)
    admin.delete(HPAS, namespace)


@contextmanager
def installed(admin, resource):
    """Another project's kind, with no schema and no controller."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": resource.group,
        "scope": "Namespaced",
        "names": {"plural": resource.plural, "kind": resource.kind},
        "versions": [{"name": resource.version, "served": True, "storage": True, "schema": schema}],
    }
    approval = {"api-approved.kubernetes.io": "unapproved, for tests"}

    def served():
        try:
            return admin.list(resource) == []
        except Refused:
            return False

    admin.create(CRDS, None, {"metadata": {"name": str(resource), "annotations": approval}, "spec": spec})
    try:
        wait_for(served, "the kind to be served")
        yield
    finally:
        admin.delete(CRDS, None, str(resource))
        wait_for(lambda: resource.group not in str(admin.request("GET", "/apis")), "the kind to go")


def run_migrate(kubeconfig, namespace, *arguments):
    """In this process, since starting another takes longer than the move."""
    words = ["migrate", *arguments, "--kubeconfig", kubeconfig, "-n", namespace]
    return CliRunner().invoke(rollwright, [str(word) for word in words], catch_exceptions=False)


def advised(text, program):
    """The arguments of the one command for this program that the text has in backticks."""
    (command,) = set(re.findall(f"`{program} ([^`]+)`", text))
    return shlex.split(command)


def helm_annotations(release, namespace):
    return {"meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": namespace}


def autoscaler(kind, name="web", min_replicas=1):
    target = {"apiVersion": kind.api_version, "kind": kind.kind, "name": name}
    spec = {"scaleTargetRef": target, "minReplicas": min_replicas, "maxReplicas": 10}
    return {"apiVersion": HPAS.api_version, "kind": HPAS.kind, "metadata": {"name": name}, "spec": spec}


class Workload:
    """One name in one namespace, under either kind."""

    def __init__(self, sandbox, admin, namespace, name="web"):
        self.kubeconfig = sandbox.kubeconfig
        self.api = admin
        self.namespace = namespace
        self.name = name
        self.native, self.custom = self[NATIVE], self[CUSTOM]

    def __getitem__(self, kind):
        return Deployment(self.api, kind, self.namespace, self.name)

    def create(self, kind=NATIVE, *args, labels=None, **kwargs):
        manifest = manifests.deployment(self.name, *args, kind=kind, **kwargs)
        manifest["metadata"]["labels"] = labels or {}
        return Deployment.create(self.api, kind, self.namespace, manifest)

    def find(self, kind):
        """None too while it waits for the garbage collector."""
        found = self.api.find(kind, self.namespace, self.name)
        return Object(found) if found and not Object(found).terminating else None

    def wait_gone(self, kind):
        wait_for(lambda: not self.api.find(kind, self.namespace, self.name), f"the {kind} to go")

    def arguments(self, to, *flags, kubeconfig=None):
        connection = ["--kubeconfig", kubeconfig or self.kubeconfig, "-n", self.namespace]
        return ["migrate", self.name, "--to", WORD_FOR[to], *flags, *connection]

    def attempt(self, to=CUSTOM, *flags):
        return run_migrate(self.kubeconfig, self.namespace, self.name, "--to", WORD_FOR[to], "--yes", *flags)

    def migrate(self, to=CUSTOM, *flags):
        result = self.attempt(to, *flags)
        assert (result.exit_code, result.stderr) == (0, ""), result.stdout
        return result.stdout

    def refusal(self, to=CUSTOM, *flags):
        """The error of a move that must leave both kinds as they were."""
        before = self.declared()
        result = self.attempt(to, *flags)
        assert result.exit_code == 1, result.stdout + result.stderr
        assert self.declared() == before
        return result.stderr

    def declared(self):
        found = filter(None, map(self.find, KINDS.values()))
        return {each.uid: (each["spec"], each.labels) for each in found}

    def let_controllers_act(self):
        for kind in KINDS.values():
            barrier(self.api, kind, self.namespace)

    @contextmanager
    def undisturbed(self):
        """No pod starts or stops, and no ReplicaSet is made or resized."""
        with self.native.record() as seen:
            yield
            self.let_controllers_act()
        sizes = [{each.name: each.size for each in moment.replica_sets} for moment in seen.moments]
        assert all(later == sizes[0] for later in sizes), sizes
        assert (seen.pods_started, seen.pods_stopped) == ([], [])
