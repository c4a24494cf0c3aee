"""Stand-ins for the definitions of the Gateway API. They have no schema, so they fill in no defaults."""

from controller.model.resources import CRDS, GRPC_ROUTES, HTTP_ROUTES, Json, Resource

GROUP = HTTP_ROUTES.group
GATEWAY_CLASSES = Resource(GROUP, "v1", "gatewayclasses", "GatewayClass", namespaced=False)
GATEWAYS = Resource(GROUP, "v1", "gateways", "Gateway")

# Each kind that traefik watches, and its versions. The first is stored.
_VERSIONS = {
    GATEWAY_CLASSES: ("v1",),
    GATEWAYS: ("v1",),
    HTTP_ROUTES: ("v1",),
    GRPC_ROUTES: ("v1",),
    Resource(GROUP, "v1", "tlsroutes", "TLSRoute"): ("v1",),
    Resource(GROUP, "v1", "backendtlspolicies", "BackendTLSPolicy"): ("v1",),
    Resource(GROUP, "v1", "referencegrants", "ReferenceGrant"): ("v1beta1", "v1"),
}


def definitions() -> list[Json]:
    return [_definition(resource, versions) for resource, versions in _VERSIONS.items()]


def _definition(resource: Resource, versions: tuple[str, ...]) -> Json:
    served = {
        "served": True,
        "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
        "subresources": {"status": {}},
    }
    # The API server refuses a group under k8s.io without this annotation.
    annotations = {"api-approved.kubernetes.io": "unapproved, a stand-in for rollwright's sandbox"}
    return {
        "apiVersion": CRDS.api_version,
        "kind": CRDS.kind,
        "metadata": {"name": str(resource), "annotations": annotations},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced" if resource.namespaced else "Cluster",
            "names": {"kind": resource.kind, "plural": resource.plural},
            "versions": [{"name": name, "storage": name == versions[0], **served} for name in versions],
        },
    }
