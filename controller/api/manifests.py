"""A caller's dicts and `kubernetes` models, read by the same rules as a file."""

import json
from collections.abc import Iterable, Mapping
from datetime import date

from controller.errors import BadInput
from controller.files.reader import ManifestFile, read_bytes
from controller.model.resources import CONFIG_MAPS, NATIVE


def read_manifests(manifests: object) -> ManifestFile:
    """One manifest or several. Each gets a line, so that `<manifests>:2` in an error names the second."""
    if (
        isinstance(manifests, Mapping | str | bytes)
        or _is_model(manifests)
        or not isinstance(manifests, Iterable)
    ):
        manifests = [manifests]
    try:
        lines = ",\n".join(json.dumps(each, default=_plain, allow_nan=False) for each in manifests)
    except (TypeError, ValueError, RecursionError) as error:
        raise BadInput(f"a manifest must be a dict or a model of the kubernetes package: {error}") from None
    return read_bytes(f'{{"apiVersion": "v1", "kind": "List", "items": [{lines}]}}'.encode(), "<manifests>")


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, date):  # A YAML loader makes these of timestamps.
        return value.isoformat()
    if not _is_model(value):
        raise TypeError(f"found {type(value).__name__}")
    from kubernetes.client import ApiClient, V1ConfigMap, V1Deployment

    with ApiClient() as serializer:
        body = serializer.sanitize_for_serialization(value)
    # A model that was built in code, or taken from a list, has no apiVersion or kind.
    kind = (
        NATIVE if isinstance(value, V1Deployment) else CONFIG_MAPS if isinstance(value, V1ConfigMap) else None
    )
    return {"apiVersion": kind.api_version, "kind": kind.kind} | body if kind else body


def _is_model(value: object) -> bool:
    return any(base.__module__.startswith("kubernetes.client.models.") for base in type(value).__mro__)
