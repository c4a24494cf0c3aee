"""A Deployment as its Helm release last rendered it. This comes from a Secret, so never show its values."""

import base64
import re
import zlib

import msgspec

from controller.errors import BadInput, Failure
from controller.files.reader import read_bytes
from controller.files.source import MAX_BYTES
from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.model.deploy_tool import helm_namespace
from controller.model.deployment import Deployment
from controller.model.resources import Json, Resource

_SECRETS = Resource("", "v1", "secrets", "Secret")
_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]{0,61}[a-z0-9])?")
_GZIP = 16 + zlib.MAX_WBITS


class Unreadable(Failure):
    """Its message holds nothing from the Secret."""


class _Release(msgspec.Struct):
    version: int
    manifest: str


async def rendered_manifest(api: ApiClient, deployment: Deployment, release: str) -> Json:
    namespace = helm_namespace(deployment.metadata)
    if not (_NAME.fullmatch(release) and _NAME.fullmatch(namespace)):
        raise Unreadable("its annotations name no valid release")
    try:
        secrets = await api.list(_SECRETS, namespace, labels=f"owner=helm,status=deployed,name={release}")
    except Refused:
        raise Unreadable(f"you may not list Secrets in namespace {namespace}") from None
    if not secrets:
        raise Unreadable(f"no Secret in namespace {namespace} holds a deployed revision")
    try:
        latest = max(map(_decode, secrets), key=lambda each: each.version)
        manifests = read_bytes(latest.manifest.encode(), release).manifests
    except (KeyError, ValueError, RecursionError, zlib.error, msgspec.DecodeError, BadInput):
        raise Unreadable("its Secret cannot be decoded") from None
    for manifest in manifests:
        address = manifest.get("metadata", "namespace") or namespace, manifest.get("metadata", "name")
        if manifest.deployment_kind and address == (deployment.metadata.namespace, deployment.name):
            return manifest.body
    raise Unreadable("its deployed revision lacks this Deployment")


def _decode(secret: Json) -> _Release:
    """Helm encodes it in base64, and so does the Secret."""
    packed = base64.b64decode(base64.b64decode(secret["data"]["release"]))
    return msgspec.json.decode(zlib.decompressobj(_GZIP).decompress(packed, MAX_BYTES), type=_Release)
