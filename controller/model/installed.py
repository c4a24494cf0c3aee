"""Where rollwright is installed, and what its own Deployment says about how it runs."""

from itertools import pairwise

from controller.model.resources import Json

NAMESPACE = "rollwright-system"
NAME = "rollwright"
KUBE_SYSTEM = "kube-system"  # the system namespace, unless another is named
SYSTEM_NAMESPACE_FLAG = "--system-namespace"


def container_of(deployment: Json) -> Json:
    """The controller's container. A webhook may have injected others."""
    containers: list[Json] = deployment["spec"]["template"]["spec"]["containers"]
    return next((container for container in containers if container["name"] == NAME), {})


def system_namespace_of(deployment: Json) -> str:
    """Where its pods keep their Lease and their probe."""
    words: list[str] = [
        word for each in container_of(deployment).get("args", ()) for word in each.split("=", 1)
    ]
    named = [value for flag, value in pairwise(words) if flag == SYSTEM_NAMESPACE_FLAG]
    # The overlay for one namespace takes it from a variable, which holds the pod's own.
    return named[-1].replace("$(NAMESPACE)", NAMESPACE) if named else KUBE_SYSTEM
