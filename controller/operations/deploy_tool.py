"""What the tool that deploys a Deployment will do about a change that is made behind its back."""

from controller.model.deploy_tool import ARGO_ANNOTATION, ARGO_CD, ARGO_LABEL, HELM, deploy_tool, helm_release
from controller.model.meta import Metadata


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
        effect = "the next `helm upgrade` undoes this or, with Helm 4, fails unless given --force-conflicts"
        way = f"`helm rollback {helm_release(metadata)}`" if going_back else "`helm upgrade`"
    else:
        effect = "its next sync undoes this"
        way = "to revert the commit in Git" if going_back else "a commit in Git"
    return (f"{tool} manages {title}, so {effect}. Its own way is {way}.",)
