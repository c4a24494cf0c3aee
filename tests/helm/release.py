"""One release of the chart `shop`, in a namespace of its own."""

import secrets
from contextlib import ExitStack, contextmanager
from pathlib import Path

from controller.model.resources import KINDS, NAMESPACES, NATIVE, PODS, REPLICA_SETS
from tests.support.deployments import Deployment
from tests.support.migration import HPAS
from tests.support.objects import Object
from tests.support.waiting import PATIENCE, wait_for

CHART = Path(__file__).with_name("shop")
NAME = "shop"


class Release:
    def __init__(self, api, helm):
        self.api = api
        self.helm = helm
        self.namespace = f"{NAME}-{secrets.token_hex(4)}"
        api.create(NAMESPACES, None, {"metadata": {"name": self.namespace}})

    def install(self, *flags):
        self.helm("install", NAME, CHART, "-n", self.namespace, *flags)
        self.settle()

    def upgrade(self, *flags):
        return self.helm.attempt("upgrade", NAME, CHART, "-n", self.namespace, *flags)

    def rollback(self, revision):
        return self.helm.attempt("rollback", NAME, str(revision), "-n", self.namespace)

    def list(self, resource):
        return [Object(item) for item in self.api.list(resource, self.namespace)]

    def deployments(self):
        """With their apiVersion, which the items of a built-in list lack."""
        return [
            Object(each, apiVersion=kind.api_version) for kind in KINDS.values() for each in self.list(kind)
        ]

    @contextmanager
    def record(self):
        """A Recorder for each service, by name. It sees the pods of both kinds."""
        names = {each.name for each in self.deployments()}
        with ExitStack() as stack:
            yield {
                name: stack.enter_context(Deployment(self.api, NATIVE, self.namespace, name).record())
                for name in names
            }

    def settle(self):
        """Wait until the controllers, the autoscaler and the garbage collector have nothing left to do."""
        wait_for(self._is_at_rest, f"{self.namespace} to come to rest", 3 * PATIENCE)

    def _is_at_rest(self):
        pods = self.list(PODS)
        assert all(pod.ready for pod in pods), "a pod is not ready"
        deployments, replica_sets = self.deployments(), self.list(REPLICA_SETS)
        living = {each.uid for each in deployments + replica_sets}
        assert all(each.controller_uid in living for each in replica_sets + pods), "there is garbage"
        assert all(each.observed for each in deployments + replica_sets), "a controller is behind"
        for deployment in deployments:
            if owned := [each for each in replica_sets if each.controller_uid == deployment.uid]:
                counts = {sum(each.size for each in owned), deployment.size}
                counts |= {deployment.count("replicas"), deployment.count("availableReplicas")}
                if not deployment["spec"].get("paused"):
                    counts.add(deployment.count("updatedReplicas"))
                assert len(counts) == 1, f"{deployment.name} is rolling: {deployment.status}"
        sizes = {(each["apiVersion"], each.name): each.size for each in deployments}
        for autoscaler in self.list(HPAS):
            target, least = autoscaler["spec"]["scaleTargetRef"], autoscaler["spec"]["minReplicas"]
            assert sizes.get((target["apiVersion"], target["name"]), least) >= least, "it has yet to scale"
        return True
