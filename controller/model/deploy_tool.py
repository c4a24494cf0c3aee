"""Which tool deploys a Deployment."""

from controller.model.managed_fields import entries
from controller.model.meta import Metadata

ARGO_CD, FLUX, HELM = "Argo CD", "Flux", "Helm"
ARGO_ANNOTATION = "argocd.argoproj.io/tracking-id"
ARGO_LABEL = "argocd.argoproj.io/instance"
_FLUX_LABELS = ("kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name")
_HELM_ANNOTATION = "meta.helm.sh/release-name"
_HELM_NAMESPACE = "meta.helm.sh/release-namespace"


def helm_release(metadata: Metadata) -> str | None:
    return metadata.annotations.get(_HELM_ANNOTATION)


def helm_namespace(metadata: Metadata) -> str:
    """That of the release. A chart may put its objects in others."""
    return metadata.annotations.get(_HELM_NAMESPACE) or metadata.namespace


def deploy_tool(metadata: Metadata) -> str | None:
    """The tool that would create this Deployment again if it were deleted."""
    if (
        ARGO_ANNOTATION in metadata.annotations
        or ARGO_LABEL in metadata.labels
        or any(entry.manager.startswith("argocd") for entry in entries(metadata))
    ):
        return ARGO_CD
    if any(label in metadata.labels for label in _FLUX_LABELS):
        return FLUX
    return HELM if _HELM_ANNOTATION in metadata.annotations else None
