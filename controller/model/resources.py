"""The API resources that rollwright works with, and their URLs."""

from typing import Any, NamedTuple
from urllib.parse import quote

Json = dict[str, Any]


def without_nulls(value: Any) -> Any:
    """Kubernetes reads a null field as an absent one, and kubectl writes `null` for what is empty."""
    if isinstance(value, dict):
        return {key: without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


class Resource(NamedTuple):
    group: str
    version: str
    plural: str
    kind: str
    namespaced: bool = True

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version

    @property
    def is_built_in(self) -> bool:
        """Every cluster has it, whereas a custom kind comes and goes with its definition."""
        return self.group in ("", "apps", "batch", "coordination.k8s.io")

    def __str__(self) -> str:
        return f"{self.plural}.{self.group}" if self.group else self.plural

    def path(self, namespace: str | None = None, name: str = "", subresource: str = "") -> str:
        """The URL path of one object, or of a collection; no namespace means all of them."""
        scope = ("namespaces", namespace) if namespace and self.namespaced else ()
        segments = (_escape(part) for part in (*scope, self.plural, name, subresource) if part)
        return f"/{'apis' if self.group else 'api'}/{self.api_version}/{'/'.join(segments)}"


def _escape(segment: str) -> str:
    # A name of dots alone would otherwise climb the path.
    return segment.replace(".", "%2E") if segment in (".", "..") else quote(segment, safe="")


NATIVE = Resource("apps", "v1", "deployments", "Deployment")
CUSTOM = Resource("rollwright.dev", "v1alpha1", "deployments", "Deployment")
KINDS = {"native": NATIVE, "custom": CUSTOM}
POLICIES = Resource(CUSTOM.group, CUSTOM.version, "rolloutpolicies", "RolloutPolicy")

REPLICA_SETS = Resource("apps", "v1", "replicasets", "ReplicaSet")
PODS = Resource("", "v1", "pods", "Pod")
CONFIG_MAPS = Resource("", "v1", "configmaps", "ConfigMap")
SECRETS = Resource("", "v1", "secrets", "Secret")
SERVICES = Resource("", "v1", "services", "Service")
ENDPOINT_SLICES = Resource("discovery.k8s.io", "v1", "endpointslices", "EndpointSlice")
HTTP_ROUTES = Resource("gateway.networking.k8s.io", "v1", "httproutes", "HTTPRoute")
GRPC_ROUTES = Resource("gateway.networking.k8s.io", "v1", "grpcroutes", "GRPCRoute")
EVENTS = Resource("", "v1", "events", "Event")
JOBS = Resource("batch", "v1", "jobs", "Job")
CRON_JOBS = Resource("batch", "v1", "cronjobs", "CronJob")
LEASES = Resource("coordination.k8s.io", "v1", "leases", "Lease")
NAMESPACES = Resource("", "v1", "namespaces", "Namespace", namespaced=False)
CRDS = Resource(
    "apiextensions.k8s.io", "v1", "customresourcedefinitions", "CustomResourceDefinition", namespaced=False
)


def other_kind(kind: Resource) -> Resource:
    return CUSTOM if kind == NATIVE else NATIVE
