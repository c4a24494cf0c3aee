"""The traces that deployment tools leave on a Deployment."""

from controller.model.managed_fields import entries
from controller.model.meta import Metadata

_ARGO_ANNOTATION = "argocd.argoproj.io/tracking-id"
_ARGO_LABEL = "argocd.argoproj.io/instance"
_ARGO_LABELS = ("app.kubernetes.io/instance", _ARGO_LABEL)
_FLUX_LABELS = ("kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name")
_HELM_ANNOTATION = "meta.helm.sh/release-name"

ARGO_CD, FLUX, HELM = "Argo CD", "Flux", "Helm"


def managing_tool(metadata: Metadata) -> str | None:
    """The tool that would make this Deployment again if it were deleted."""
    if (
        _ARGO_ANNOTATION in metadata.annotations
        or _ARGO_LABEL in metadata.labels
        or any(entry.manager.startswith("argocd") for entry in entries(metadata))
    ):
        return ARGO_CD
    if any(label in metadata.labels for label in _FLUX_LABELS):
        return FLUX
    return HELM if _HELM_ANNOTATION in metadata.annotations else None


def labels_that_invite_pruning(metadata: Metadata) -> list[str]:
    """Argo CD would take a copy with its tracking label for an object that has left Git.

    Its annotation names the kind, so that is ignored on a copy. A sync puts the labels back.
    """
    by_label = managing_tool(metadata) == ARGO_CD and _ARGO_ANNOTATION not in metadata.annotations
    return [label for label in _ARGO_LABELS if by_label and label in metadata.labels]
