"""The labels by which a second run knows what the first did.

Labels, because controllers copy a Deployment's annotations onto its ReplicaSets.
"""

from controller.model import names
from controller.model.deployment import Deployment

ROLE = names.PREFIX + "migration"
COPY = "copy"  # a target that a migration made
TWIN = "twin"  # a target that its user had already declared
SOURCE = "source"

COPY_OF = names.PREFIX + "copy-of"  # digest of what was copied, to tell when the copy is out of date
STAYS_PAUSED = names.PREFIX + "stays-paused"

ALL = (ROLE, COPY_OF, STAYS_PAUSED)


def role(deployment: Deployment) -> str | None:
    """Whoever resumes a Deployment takes it out of the migration."""
    return deployment.metadata.labels.get(ROLE) if deployment.paused else None


def paused_by_its_user(deployment: Deployment) -> bool:
    return STAYS_PAUSED in deployment.metadata.labels if role(deployment) else deployment.paused


def labels_for(new_role: str, deployment: Deployment) -> dict[str, str | None]:
    stays_paused = "true" if paused_by_its_user(deployment) else None
    return {ROLE: new_role, COPY_OF: None, STAYS_PAUSED: stays_paused}
