"""The ReplicaSet name for each Deployment in a file. Needs no cluster."""

import re
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any

import msgspec

from controller.files.reader import Manifest, ManifestFile
from controller.model.deployment import Deployment
from controller.model.image import default_pull_policy
from controller.model.meta import LARGEST_INT32
from controller.model.resources import NATIVE, POLICIES, Json, without_nulls
from controller.model.rollout_policy import RolloutPolicy
from controller.plan.identity.policy import with_policy_in_force
from controller.plan.identity.wanted_config import tracked_objects
from hashing import name_with_hash, template_hash

_DNS_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")

# The fields that a server may fill in and the hash does not, by kind of volume.
_VOLUME_DEFAULTS = {
    "azureDisk": ("cachingMode", "fsType", "kind", "readOnly"),
    "image": ("pullPolicy",),
    "iscsi": ("iscsiInterface",),
    "rbd": ("keyring", "pool", "user"),
    "scaleIO": ("fsType", "storageMode"),
}


@dataclass(frozen=True)
class TemplateHash:
    deployment: str
    collision_count: int
    hash: str
    replica_set: str
    _: KW_ONLY
    warnings: tuple[str, ...] = ()


def hash_deployments(file: ManifestFile, collision_count: int | None) -> list[TemplateHash]:
    """With no `collision_count`, each Deployment's own status gives it."""
    return [_hash(each, collision_count, _tracked(each, file)) for each in file.deployments()]


def _tracked(manifest: Manifest, file: ManifestFile) -> list[str]:
    """As far as the file tells. A template of the wrong shape is hashed anyway, and tracks nothing."""
    assert manifest.deployment_kind
    namespace = manifest.get("metadata", "namespace")
    with suppress(msgspec.DecodeError, AttributeError, TypeError, ValueError):
        policies = [
            RolloutPolicy.decode(msgspec.json.encode(each.body))
            for each in file.manifests
            if each.body["kind"] == POLICIES.kind and each.get("metadata", "namespace") == namespace
        ]
        deployment = Deployment.decode(
            manifest.deployment_kind, msgspec.json.encode(without_nulls(manifest.body))
        )
        return list(tracked_objects(with_policy_in_force(deployment, policies)))
    return []


def _hash(deployment: Manifest, count: int | None, tracked: list[str]) -> TemplateHash:
    name = deployment.require(str, "metadata", "name")
    if not _DNS_NAME.fullmatch(name):
        rule = "up to 253 lower-case letters, digits, - and ., with a letter or digit at each end"
        raise deployment.error(f"metadata.name must be {rule}", "metadata", "name")
    template = deployment.require(dict, "spec", "template")
    count = deployment.get("status", "collisionCount") if count is None else count
    if count is not None and (type(count) is not int or not 0 <= count <= LARGEST_INT32):
        cause = f"status.collisionCount must be a whole number from 0 to {LARGEST_INT32}"
        raise deployment.error(cause, "status", "collisionCount")
    count = count or 0
    warnings: tuple[str, ...] = ()
    # The custom kind's template is stored as it is written, with no defaults.
    if deployment.deployment_kind == NATIVE and isinstance(pod := template.get("spec"), dict):
        template = template | {"spec": _with_pull_policies(pod)}
        if fields := ", ".join(_missing_volume_defaults(pod)):
            warnings = (f"{name} may get another name: the server fills in {fields}; set that in the file",)
    if tracked:
        cause = f"that also depends on {', '.join(tracked)}; `rollwright diff` shows it"
        warnings += (f"{name} will get another name: {cause}",)
    hash_ = template_hash(template, count)
    return TemplateHash(name, count, hash_, name_with_hash(name, hash_), warnings=warnings)


def _with_pull_policies(pod: Json) -> Json:
    """The hash has its own default, which is frozen and differs from the server's for an invalid name."""

    def filled(container: Any) -> Any:
        if not isinstance(container, dict) or container.get("imagePullPolicy"):
            return container
        return container | {"imagePullPolicy": default_pull_policy(str(container.get("image") or ""))}

    lists = (field for field in ("containers", "initContainers") if isinstance(pod.get(field), list))
    return pod | {field: [filled(container) for container in pod[field]] for field in lists}


def _missing_volume_defaults(pod: Json) -> list[str]:
    volumes = pod["volumes"] if isinstance(pod.get("volumes"), list) else []
    missing = {
        f"{kind}.{field}"
        for volume in volumes
        for kind, fields in _VOLUME_DEFAULTS.items()
        if isinstance(volume, dict) and isinstance(volume.get(kind), dict)
        for field in fields
        if volume[kind].get(field) in (None, "")
    }
    return sorted(missing)
