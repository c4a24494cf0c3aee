"""Reads a user's file into the objects that kubectl would send. Every command reads through this."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from controller.errors import BadInput
from controller.files.documents import Document, read_documents
from controller.files.source import Malformed, SourceText, load_source
from controller.model import writes
from controller.model.resources import KINDS, Json, Resource

_MAX_WARNINGS = 10
_TYPE_NAMES = {dict: "a mapping", list: "a list", str: "text", bool: "true or false"}


@dataclass(frozen=True, eq=False)
class Manifest:
    """One object, and where it is written. Treat `body` as read-only: edits are made against it."""

    body: Json
    source: SourceText
    document: Document
    path: writes.Path  # Within the document: empty, but for an item of a List.

    @property
    def deployment_kind(self) -> Resource | None:
        """Which of the two kinds of Deployment this is, if either."""
        written = (self.body["apiVersion"], self.body["kind"])
        return next((kind for kind in KINDS.values() if (kind.api_version, kind.kind) == written), None)

    def error(self, cause: str, *path: str | int) -> BadInput:
        """An error at the line of a field, or of its nearest parent that is written out."""
        offset = self.document.start + self.document.layout.offset_of(self.path + path)
        return self.source.error(offset, cause)

    def get(self, *path: str) -> Any:
        return value_at(self.body, *path)

    def require(self, expected: type, *path: str) -> Any:
        """The value at a path, or an error with its line if it is missing or of another type."""
        value, field = self.get(*path), ".".join(path)
        if value is None or value == "":
            raise self.error(f"{field} is missing", *path)
        if not isinstance(value, expected):
            hint = "; put it in quotes" if expected is str and not isinstance(value, dict | list) else ""
            raise self.error(f"{field} must be {_TYPE_NAMES[expected]}, not {_type_name(value)}{hint}", *path)
        return value


@dataclass(frozen=True)
class ManifestFile:
    source: SourceText
    manifests: list[Manifest]
    warnings: list[str]

    def deployments(self) -> list[Manifest]:
        """The Deployments of both kinds. A file with none is an error."""
        if found := [manifest for manifest in self.manifests if manifest.deployment_kind]:
            return found
        versions = " or ".join(kind.api_version for kind in KINDS.values())
        for manifest in self.manifests:
            if manifest.body["kind"] == "Deployment":
                cause = f"a Deployment's apiVersion must be {versions}, not {manifest.body['apiVersion']}"
                raise manifest.error(cause, "apiVersion")
        kinds = ", ".join(islice(dict.fromkeys(manifest.body["kind"] for manifest in self.manifests), 5))
        raise BadInput(f"{self.source.name}: holds no Deployment" + (f", only {kinds}" if kinds else ""))


def read_file(filename: str | Path) -> ManifestFile:
    """Read a file, or standard input for `-`. Raises BadInput with the name, line and cause."""
    return _read(load_source(filename))


def read_bytes(data: bytes, name: str) -> ManifestFile:
    return _read(SourceText.decode(data, name))


def _read(source: SourceText) -> ManifestFile:
    try:
        documents = read_documents(source.text)
    except Malformed as error:
        raise source.error(error.offset, error.cause) from None
    manifests = [
        manifest
        for document in documents
        for manifest in _objects(Manifest(document.value, source, document, ()))
    ]
    warnings = (
        f"{source.name}:{source.line_at(document.start + offset)}: {key!r} is repeated; the last one counts"
        for document in documents
        for offset, key in document.repeated_keys
    )
    return ManifestFile(source, manifests, list(islice(warnings, _MAX_WARNINGS)))


def _objects(manifest: Manifest) -> Iterator[Manifest]:
    """The object itself or, for a List, its items."""
    if not isinstance(manifest.body, dict):
        found = _type_name(manifest.body)
        raise manifest.error(f"expected a Kubernetes object, with apiVersion and kind, but found {found}")
    kind, api_version = manifest.require(str, "kind"), manifest.require(str, "apiVersion")
    if not (kind.endswith("List") and "items" in manifest.body):
        yield manifest
        return
    for index, item in enumerate([] if manifest.get("items") is None else manifest.require(list, "items")):
        # The API server's own lists, such as a DeploymentList, state their items' type only once.
        if isinstance(item, dict) and not item.keys() & {"apiVersion", "kind"}:
            item = {"apiVersion": api_version, "kind": kind.removesuffix("List"), **item}
        yield from _objects(
            Manifest(item, manifest.source, manifest.document, (*manifest.path, "items", index))
        )


def value_at(value: Any, *path: str) -> Any:
    """None if anything on the way is missing or no mapping."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _type_name(value: object) -> str:
    return "null" if value is None else _TYPE_NAMES.get(type(value), "a number")
