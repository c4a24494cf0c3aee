"""The labels by which a Deployment says what part it has in a move to the other kind."""

from controller.model import names
from controller.model.conditions import AWAITING_MIGRATION
from controller.model.deployment import Deployment, Key
from controller.model.resources import NATIVE

# These tell a second run what the first did. They are labels, because controllers copy a Deployment's
# annotations to its ReplicaSets.
ROLE = names.PREFIX + "migration"
COPY_OF = names.PREFIX + "copy-of"  # digests of what was copied, to tell which side has changed since
STAYS_PAUSED = names.PREFIX + "stays-paused"
MIGRATION_LABELS = (ROLE, COPY_OF, STAYS_PAUSED)

# The values of ROLE.
SOURCE = "source"
COPY = "copy"  # a target that the migration created
TWIN = "twin"  # a target that the user had already created


def role(deployment: Deployment) -> str | None:
    """Only a paused Deployment has a role: resuming one takes it out of the migration."""
    return deployment.metadata.labels.get(ROLE) if deployment.paused else None


def standing_role(deployment: Deployment) -> str | None:
    """Its role, which a source that was resumed by hand keeps for as long as rollwright holds it back."""
    held_back = deployment.reason_of("ReplicaFailure") == AWAITING_MIGRATION
    return SOURCE if held_back and deployment.metadata.labels.get(ROLE) == SOURCE else role(deployment)


def has_moved_to(source: Deployment, namesake: Deployment) -> bool:
    """Whether `source` only waits to be pruned. A target keeps its role until it has the pods."""
    if standing_role(source) != SOURCE or role(namesake) or namesake.metadata.deleting:
        return False
    # A source that was resumed and paused again by hand keeps the label, and may have got the only pods.
    return not (source.observed and source.status.get("replicas") and not namesake.status.get("replicas"))


def paused_by_user(deployment: Deployment) -> bool:
    return STAYS_PAUSED in deployment.metadata.labels if role(deployment) else deployment.paused


def labels_for_role(new_role: str, deployment: Deployment) -> dict[str, str | None]:
    return {ROLE: new_role, COPY_OF: None, STAYS_PAUSED: "true" if paused_by_user(deployment) else None}


def migrate_command(to: Key) -> str:
    """The command that gives the pods to this Deployment."""
    return f"rollwright migrate {to.name} -n {to.namespace}{' --to native' if to.resource == NATIVE else ''}"
