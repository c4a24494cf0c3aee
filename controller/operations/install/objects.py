"""Which objects an installation consists of."""

from collections.abc import Mapping
from typing import NamedTuple

from controller.errors import BadInput
from controller.files.shipped import BASE, CRD, GUARDS, NATIVE_OVERLAY, find_object, shipped_objects
from controller.model.installed import KUBE_SYSTEM, NAME, NAMESPACE, SYSTEM_NAMESPACE_FLAG, container_of
from controller.model.resources import Json
from controller.operations.install.rights import OPTIONAL_RIGHTS, TRACK_CONFIG, granted


class Choices(NamedTuple):
    """None keeps what is installed or, on a first install, what the manifests have."""

    image: str | None = None
    native: bool | None = None
    guards: bool | None = None
    crds_only: bool = False
    system_namespace: str | None = None
    rights: Mapping[str, bool] = {}  # of OPTIONAL_RIGHTS; one that is left out is kept

    def objects(self) -> list[Json]:
        """In the order to install them.

        The guards follow the kind that they read. The controller is last, so that it has its rights.
        """
        guards = shipped_objects(GUARDS) if self.guards else []
        if self.crds_only:
            return shipped_objects(CRD) + guards
        objects = shipped_objects(NATIVE_OVERLAY if self.native else BASE) + guards
        rights = granted(self.rights, {})
        for name, wanted in rights.items():
            objects += shipped_objects(name) if wanted else []
        deployment, place = find_object(objects, "Deployment", NAME), self.system_namespace or KUBE_SYSTEM
        if self.image:
            container_of(deployment)["image"] = self.image
        if rights[TRACK_CONFIG]:
            container_of(deployment)["args"].append(f"--{TRACK_CONFIG}")
        if place != KUBE_SYSTEM:
            container_of(deployment)["args"].append(f"{SYSTEM_NAMESPACE_FLAG}={place}")
        if place not in (KUBE_SYSTEM, NAMESPACE):
            objects.insert(0, namespace_object(place))
        return sorted(_placed_in(place, objects), key=lambda body: body["kind"] == "Deployment")


ALL_RIGHTS = Choices(native=True, rights=dict.fromkeys(OPTIONAL_RIGHTS, True))


def namespace_object(name: str) -> Json:
    metadata = {"name": name, "labels": {"app.kubernetes.io/name": NAME}}
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}


def native_rights(system_namespace: str = KUBE_SYSTEM) -> list[Json]:
    return _placed_in(system_namespace, shipped_objects(f"{NATIVE_OVERLAY}/rbac.yaml"))


def system_rights(system_namespace: str) -> list[Json]:
    """The Roles for the Lease and for the probe, each followed by its binding."""
    rights = shipped_objects("workload/rbac.yaml") + native_rights()
    return _placed_in(system_namespace, list(filter(_is_system_right, rights)))


def _is_system_right(shipped: Json) -> bool:
    return bool(shipped["metadata"].get("namespace") == KUBE_SYSTEM)


def _placed_in(system_namespace: str, shipped: list[Json]) -> list[Json]:
    for body in filter(_is_system_right, shipped):
        body["metadata"]["namespace"] = system_namespace
    return shipped


def check_namespace(namespace: str | None) -> None:
    if namespace not in (None, NAMESPACE):
        raise BadInput(
            f"this command works in {NAMESPACE} only: leave out -n, "
            "or for another namespace use kubectl with manifests/overlays/one-namespace"
        )
