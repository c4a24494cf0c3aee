"""Which tool deploys a Deployment, and what it will do about a change that is made behind its back."""

from controller.model.managed_fields import entries
from controller.model.meta import Metadata

ARGO_CD, FLUX, HELM = "Argo CD", "Flux", "Helm"
ARGO_ANNOTATION = "argocd.argoproj.io/tracking-id"
ARGO_LABEL = "argocd.argoproj.io/instance"
_FLUX_LABELS = ("kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name")
_HELM_ANNOTATION = "meta.helm.sh/release-name"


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


def argo_tracking_labels(metadata: Metadata) -> list[str]:
    """A copy must not have these: Argo CD would prune it, as it is not in Git. A sync puts them back.

    The tracking annotation is harmless. It names the kind, so Argo CD ignores it on a copy.
    """
    if deploy_tool(metadata) != ARGO_CD or ARGO_ANNOTATION in metadata.annotations:
        return []
    return [label for label in ("app.kubernetes.io/instance", ARGO_LABEL) if label in metadata.labels]


def drift_warnings(title: str, metadata: Metadata, *, going_back: bool) -> tuple[str, ...]:
    """For a command that changes the template, which the tool also declares."""
    if (tool := deploy_tool(metadata)) is None:
        return ()
    if tool == HELM:
        release = metadata.annotations[_HELM_ANNOTATION]
        effect = "the next `helm upgrade` undoes this or, with Helm 4, fails unless given --force-conflicts"
        way = f"`helm rollback {release}`" if going_back else "`helm upgrade`"
    else:
        effect = "its next sync undoes this"
        way = "to revert the commit in Git" if going_back else "a commit in Git"
    return (f"{tool} manages {title}, so {effect}. Its own way is {way}.",)
