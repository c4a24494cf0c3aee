"""The ReplicaSet name for each Deployment in a file. Needs no cluster."""

import re
from dataclasses import dataclass

from controller.files.reader import Manifest, ManifestFile
from controller.model.meta import LARGEST_INT32
from hashing import replica_set_name, template_hash

_DNS_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")


@dataclass(frozen=True)
class TemplateHash:
    deployment: str
    collision_count: int
    hash: str
    replica_set: str


def hash_deployments(file: ManifestFile, collision_count: int | None) -> list[TemplateHash]:
    """With no `collision_count`, each Deployment's own status gives it."""
    return [_hash(deployment, collision_count) for deployment in file.deployments()]


def _hash(deployment: Manifest, count: int | None) -> TemplateHash:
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
    return TemplateHash(name, count, template_hash(template, count), replica_set_name(name, template, count))
