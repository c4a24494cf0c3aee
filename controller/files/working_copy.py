"""A pulled Deployment on disk: the manifest, which is the user's, and the side file, which is ours."""

from dataclasses import dataclass
from os.path import lexists
from pathlib import Path

import msgspec

from controller.errors import BadInput
from controller.files.editor import rewrite, same
from controller.files.reader import Manifest, ManifestFile, read_file
from controller.files.source import load_source, write_atomically
from controller.files.writer import to_yaml
from controller.model import names
from controller.model.nulls import with_zeros
from controller.model.resources import KINDS, Json, Resource, without_nulls

FORMAT_VERSION = 1

_SIDE_FOLDER = ".rollwright"
_SIDE_SUFFIX = ".base"  # Not .json or .yaml, which `kubectl apply -R` would take for a manifest.
_OTHER_CONTROLLERS_METADATA = ("ownerReferences", "finalizers")
_SERVERS_METADATA = (
    *("namespace", "uid", "resourceVersion", "generation", "managedFields", "selfLink", "generateName"),
    *("creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
)


class _Versioned(msgspec.Struct, rename="camel"):
    format_version: int


class PullState(_Versioned):
    """The side file: where a manifest came from, and what it is compared with."""

    cluster: str
    api_version: str
    namespace: str
    uid: str
    resource_version: str
    base: Json  # what the server had
    original: Json  # what the manifest had; after a push, it may lack defaults and others' changes

    def __post_init__(self) -> None:
        if self.api_version not in (kind.api_version for kind in KINDS.values()):
            raise ValueError("apiVersion is of neither kind of Deployment")
        if not all(isinstance(body.get("spec"), dict) for body in (self.base, self.original)):
            raise ValueError("an object has no spec")
        # An earlier release's side file may hold state annotations. They must not read as the user's edits.
        for body in (self.base, self.original):
            _drop_bookkeeping(body.get("metadata"))

    @staticmethod
    def of(cluster: str, body: Json) -> "PullState":
        namespace, uid, version = (body["metadata"][key] for key in ("namespace", "uid", "resourceVersion"))
        base = clean(body)
        return PullState(FORMAT_VERSION, cluster, body["apiVersion"], namespace, uid, version, base, base)

    @property
    def kind(self) -> Resource:
        return next(kind for kind in KINDS.values() if kind.api_version == self.api_version)


@dataclass(frozen=True)
class Draft:
    """The manifest as the user left it."""

    file: ManifestFile
    manifest: Manifest
    body: Json  # clean, and so comparable with the objects in the side file
    warnings: list[str]


@dataclass(frozen=True)
class WorkingCopy:
    folder: Path
    name: str

    @staticmethod
    def all_in(folder: Path) -> list["WorkingCopy"]:
        side_files = sorted((folder / _SIDE_FOLDER).glob(f"*{_SIDE_SUFFIX}"))
        # No Deployment's name begins with a dot; macOS puts such files beside others.
        return [WorkingCopy(folder, path.stem) for path in side_files if not path.name.startswith(".")]

    @property
    def path(self) -> Path:
        return self.folder / f"{self.name}.yaml"

    @property
    def side_file(self) -> Path:
        return self.folder / _SIDE_FOLDER / f"{self.name}{_SIDE_SUFFIX}"

    @property
    def has_manifest(self) -> bool:
        return lexists(self.path)

    def find_state(self) -> PullState | None:
        return self.read_state() if self.has_manifest and lexists(self.side_file) else None

    def read_state(self) -> PullState:
        way_out = f"Move {self.path} away, pull again, and copy it back."
        text = load_source(self.side_file).text
        try:
            version = msgspec.json.decode(text, type=_Versioned).format_version
            if version > FORMAT_VERSION:
                raise BadInput(
                    f"{self.side_file}: has format version {version}, and this rollwright reads up to "
                    f"{FORMAT_VERSION}. Upgrade rollwright."
                )
            return msgspec.json.decode(text, type=PullState)
        except (msgspec.DecodeError, RecursionError) as error:
            raise BadInput(f"{self.side_file}: is damaged ({error}). {way_out}") from None

    def write_state(self, state: PullState) -> None:
        write_atomically(self.side_file, msgspec.json.format(msgspec.json.encode(state)) + b"\n")

    def read_draft(self, state: PullState) -> Draft:
        file = read_file(self.path)
        manifest = self._own_manifest(file)
        if (namespace := manifest.get("metadata", "namespace")) not in (None, "", state.namespace):
            cause = f"the namespace is {namespace!r}, but it was pulled from {state.namespace!r}"
            raise manifest.error(f"{cause}; remove this line", "metadata", "namespace")
        for part in ("selector", "template"):
            manifest.require(dict, "spec", part)

        ignored = [f"metadata.{key}" for key in _OTHER_CONTROLLERS_METADATA if manifest.get("metadata", key)]
        if manifest.deployment_kind != state.kind:
            ignored.append(f"apiVersion, which stays {state.api_version}")
        if len(file.manifests) > 1:
            ignored.append("the other objects in the file")
        body = clean(without_nulls(manifest.body) | {"apiVersion": state.api_version})
        # A manifest for an autoscaled Deployment leaves this out. Removing it would scale to 1.
        body["spec"].setdefault("replicas", state.original["spec"].get("replicas"))
        warnings = [*file.warnings, *(f"{self.path}: ignoring {what}" for what in ignored)]
        return Draft(file, manifest, body, warnings)

    def write_manifest(self, body: Json, draft: Draft | None) -> None:
        """Where there is a draft, only the differences are edited, so its comments stay."""
        if draft is None:
            write_atomically(self.path, to_yaml(body).encode())
        elif not same(body, draft.body):
            write_atomically(self.path, rewrite(draft.file, {draft.manifest: _as_written(body, draft)}))

    def _own_manifest(self, file: ManifestFile) -> Manifest:
        deployments = file.deployments()
        own = [each for each in deployments if each.require(str, "metadata", "name") == self.name]
        if len(own) > 1:
            raise own[1].error(f"a second Deployment named {self.name!r}; keep one", "metadata", "name")
        if not own:
            found = deployments[0].get("metadata", "name")
            cause = f"the name is {found!r}, but this file was pulled as {self.name!r}; change it back"
            raise deployments[0].error(cause, "metadata", "name")
        return own[0]


def clean(body: Json) -> Json:
    """A copy with only what a person declares."""
    body = without_nulls({key: value for key, value in with_zeros(body).items() if key != "status"})
    metadata = body["metadata"]
    for key in (*_SERVERS_METADATA, *_OTHER_CONTROLLERS_METADATA):
        metadata.pop(key, None)
    _drop_bookkeeping(metadata)
    # Fix the order of the keys, which the server sends differently for the two kinds.
    body["metadata"] = {"name": metadata["name"]} | metadata
    return {"apiVersion": body["apiVersion"], "kind": body["kind"], **body}


def _drop_bookkeeping(metadata: object) -> None:
    """Remove the annotations that controllers and kubectl keep for themselves."""
    if isinstance(metadata, dict) and isinstance(annotations := metadata.get("annotations"), dict):
        for key in list(annotations):
            if key in (names.REVISION, names.LAST_APPLIED) or key.startswith(names.STATE_PREFIX):
                del annotations[key]
        if not annotations:
            del metadata["annotations"]


def _as_written(body: Json, draft: Draft) -> Json:
    """Keep the namespace if the user wrote one, and leave out the replicas if the user did."""
    metadata, spec = dict(body["metadata"]), dict(body["spec"])
    if namespace := draft.manifest.get("metadata", "namespace"):
        metadata["namespace"] = namespace
    if draft.manifest.get("spec", "replicas") is None:
        spec.pop("replicas", None)
    return body | {"metadata": metadata, "spec": spec}
