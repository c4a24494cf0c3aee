"""How to recognise the built-in Deployment controller's writes, and the probe that asks for one."""

from controller.model import names
from controller.model.deployment import Deployment
from controller.model.managed_fields import entries, ownerships
from controller.model.meta import parse_time
from controller.model.replica_set import ReplicaSet

PROBE = "rollwright-probe"
PROBE_LABELS = {"app.kubernetes.io/name": PROBE, "app.kubernetes.io/managed-by": names.MANAGER}

# Its field manager is the name of the program that hosts it.
_MANAGERS = ("kube-controller-manager", "k3s", "hyperkube", "kubelite", "microshift")


def is_probe(deployment: Deployment) -> bool:
    return deployment.name == PROBE and deployment.selector.match_labels == PROBE_LABELS


def last_builtin_write(deployment: Deployment) -> float | None:
    """When the built-in controller last changed the status, if it still owns any of it."""
    raw = bytes(deployment.metadata.managed_fields)
    if not any(manager.encode() in raw for manager in _MANAGERS):
        return None
    its = (e for e in entries(deployment.metadata) if e.manager in _MANAGERS and e.subresource == "status")
    return max((parse_time(entry.time) or 0.0 for entry in its), default=None)


def last_scaled_by_builtin(rs: ReplicaSet) -> bool:
    owners = ownerships(rs.metadata)
    return any(owner.manager in _MANAGERS and owner.lists(("spec", "replicas")) for owner in owners)
