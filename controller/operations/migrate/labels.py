"""What a Deployment's metadata says: its role in a migration, and the labels that a copy must not have."""

from controller.model import names
from controller.model.deployment import Deployment
from controller.model.meta import Metadata
from controller.operations.deploy_tool import ARGO_ANNOTATION, ARGO_CD, ARGO_LABEL, deploy_tool

# These tell a second run what the first did. They are labels, because controllers copy a Deployment's
# annotations to its ReplicaSets.
ROLE = names.PREFIX + "migration"
COPY_OF = names.PREFIX + "copy-of"  # digest of what was copied, to tell when the copy is out of date
STAYS_PAUSED = names.PREFIX + "stays-paused"
ALL = (ROLE, COPY_OF, STAYS_PAUSED)

# The values of ROLE.
SOURCE = "source"
COPY = "copy"  # a target that the migration created
TWIN = "twin"  # a target that the user had already created


def role(deployment: Deployment) -> str | None:
    """Only a paused Deployment has a role: resuming one takes it out of the migration."""
    return deployment.metadata.labels.get(ROLE) if deployment.paused else None


def paused_by_user(deployment: Deployment) -> bool:
    return STAYS_PAUSED in deployment.metadata.labels if role(deployment) else deployment.paused


def for_role(new_role: str, deployment: Deployment) -> dict[str, str | None]:
    return {ROLE: new_role, COPY_OF: None, STAYS_PAUSED: "true" if paused_by_user(deployment) else None}


def argo_tracking_labels(metadata: Metadata) -> list[str]:
    """A copy must not have these: Argo CD would prune it, as it is not in Git. A sync puts them back.

    The tracking annotation is harmless. It names the kind, so Argo CD ignores it on a copy.
    """
    if deploy_tool(metadata) != ARGO_CD or ARGO_ANNOTATION in metadata.annotations:
        return []
    return [label for label in ("app.kubernetes.io/instance", ARGO_LABEL) if label in metadata.labels]
