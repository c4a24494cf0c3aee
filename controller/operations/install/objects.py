"""Which objects an installation consists of."""

from typing import NamedTuple

from controller.errors import BadInput
from controller.files.shipped import BASE, CRD, GUARDS, NATIVE_OVERLAY, find_object, shipped_objects
from controller.model.resources import Json

NAMESPACE = "rollwright-system"
NAME = "rollwright"


class Choices(NamedTuple):
    """None keeps what is installed or, on a first install, what the manifests have."""

    image: str | None = None
    native: bool | None = None
    guards: bool | None = None
    crds_only: bool = False

    def objects(self) -> list[Json]:
        """In the order to install them: the controller last, so that it never starts without its rights."""
        if self.crds_only:
            return shipped_objects(CRD)
        objects = shipped_objects(NATIVE_OVERLAY if self.native else BASE)
        if self.guards:
            objects += shipped_objects(GUARDS)
        deployment = find_object(objects, "Deployment", NAME)
        if self.image:
            container_of(deployment)["image"] = self.image
        return sorted(objects, key=lambda body: body is deployment)


def native_rights() -> list[Json]:
    return shipped_objects(f"{NATIVE_OVERLAY}/rbac.yaml")


def container_of(deployment: Json) -> Json:
    """The controller's container. A webhook may have injected others."""
    containers: list[Json] = deployment["spec"]["template"]["spec"]["containers"]
    return next((container for container in containers if container["name"] == NAME), {})


def check_namespace(namespace: str | None) -> None:
    if namespace not in (None, NAMESPACE):
        raise BadInput(
            f"this command works in {NAMESPACE} only: leave out -n, "
            "or for another namespace use kubectl with manifests/overlays/one-namespace"
        )
