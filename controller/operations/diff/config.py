"""The ConfigMaps that Deployments would track once a file is applied. None is sent, and no Secret is read."""

import base64
import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import msgspec

from controller.files.reader import Manifest, ManifestFile, value_at
from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.model import config_record, names
from controller.model.config_objects import ABSENT, ConfigObjects, Content, Copy
from controller.model.config_policy import CONFIG_MAP, SECRET, is_secret, locate, object_name
from controller.model.config_template import Entries, Entry
from controller.model.managed_fields import ownerships
from controller.model.meta import Metadata
from controller.model.resources import CONFIG_MAPS, SECRETS, Json
from controller.operations.diff.dry_apply import CLIENT_SIDE, ApplyOptions, namespace_of
from controller.plan.identity.context import RolloutContext
from controller.views.config import read_config
from controller.views.config_changes import config_changes
from controller.views.results import ConfigChange

_DATA, _BINARY_DATA, _ANNOTATIONS = ("data",), ("binaryData",), ("metadata", "annotations")
_UNKNOWN = replace(ABSENT, exists=True)


class AppliedConfig(NamedTuple):
    """What one Deployment tracks."""

    live: ConfigObjects
    in_file: dict[str, Content]  # the ConfigMaps, as they would be stored
    secrets_in_file: list[str]
    unknown: list[str]  # neither read nor recorded

    def objects(self, before: RolloutContext) -> ConfigObjects:
        """With stand-ins for what cannot be read, since the controller has its own rights."""
        sources = {**self.live.sources, **self.in_file, **dict.fromkeys(self.unknown, _UNKNOWN)}
        copies = self.live.copies
        if copies is None:
            records = (config_record.read(before.deployment, rs) for rs in before.owned)
            copies = [
                Copy(Metadata(entry.copy), name, Content(entry.digest, entry.keys or {}))
                for record in records
                for name, entry in record.items()
                if entry.copy
            ]
        # The planner copies only a source that has data.
        sources = {name: replace(each, data=ABSENT.data) for name, each in sources.items()}
        return ConfigObjects(sources, {}, list({each.name: each for each in copies}.values()))

    def changes(self, running: Entries, after: RolloutContext) -> tuple[ConfigChange, ...]:
        """Those of the file count even if they have to wait, as during a pause."""
        entries = dict(after.config.entries if after.config else {})
        for name, source in self.in_file.items():
            if source.digest != self.live.sources.get(name, source).digest:
                entries[name] = Entry(source.digest, keys=dict(source.keys))
        copies = (each.content for each in self.live.copies or ())
        return config_changes(
            running, entries, [*copies, *self.live.sources.values(), *self.in_file.values()]
        )

    def warnings(self, title: str, *, creates_replica_set: bool) -> Iterator[str]:
        for name in self.secrets_in_file:
            yield f"{title} tracks {name}, which is not read; if the file changes it, pods are replaced"
        for name in self.live.refused:
            taken = "the file gives all of its keys" if name in self.in_file else "it is unchanged"
            yield f"you may not read {name}, which {title} tracks, so this supposes that {taken}"
        if self.unknown and creates_replica_set:
            unknown = ", ".join(self.unknown)
            yield f"the new ReplicaSet of {title} will get another name, since that depends on {unknown}"


class FileConfig:
    def __init__(self, api: ApiClient, file: ManifestFile, options: ApplyOptions) -> None:
        self._api, self._options = api, options
        self._in_file: dict[str, dict[str, Manifest]] = {}  # by namespace and object
        for manifest in file.manifests:
            if is_config_map(manifest):
                namespace = namespace_of(manifest, options.namespace)
                if not (name := object_name(CONFIG_MAP, manifest.require(str, "metadata", "name"))):
                    rule = "up to 253 lower-case letters, digits, - and ."
                    raise manifest.error(f"metadata.name must be {rule}", "metadata", "name")
            elif manifest.body["kind"] == SECRETS.kind:
                namespace, name = namespace_of(manifest, None), f"{SECRET}/{manifest.get('metadata', 'name')}"
            else:
                continue
            self._in_file.setdefault(namespace or api.namespace, {})[name] = manifest

    @property
    def namespaces(self) -> list[str]:
        """Those in which the file has a ConfigMap."""
        return [namespace for namespace, found in self._in_file.items() if not all(map(is_secret, found))]

    def has_any(self, namespace: str, objects: Collection[str]) -> bool:
        return any(name in objects for name in self._in_file.get(namespace, ()))

    async def read(self, before: RolloutContext, tracked: Collection[str]) -> AppliedConfig:
        namespace = before.deployment.metadata.namespace
        given = {name: each for name, each in self._in_file.get(namespace, {}).items() if name in tracked}
        live = await read_config(self._api, before, tracked)
        in_file = {}
        for name in (name for name in given if not is_secret(name)):
            body = None
            with suppress(Refused):
                body = await self._api.find(CONFIG_MAPS, namespace, locate(name)[1])
            in_file[name] = as_applied(given[name], body or {}, self._options)
        unknown = [name for name in tracked if name not in live.sources and name not in in_file]
        return AppliedConfig(live, in_file, list(filter(is_secret, given)), unknown)


def is_config_map(manifest: Manifest) -> bool:
    return (manifest.body["apiVersion"], manifest.body["kind"]) == (CONFIG_MAPS.api_version, CONFIG_MAPS.kind)


def as_applied(manifest: Manifest, live: Json, options: ApplyOptions) -> Content:
    """An apply sets the file's keys, and removes only those that its last apply set."""
    data, binary_data, annotations = (
        {key: text for key, text in _merged(manifest, live, options, path).items() if text is not None}
        for path in (_DATA, _BINARY_DATA, _ANNOTATIONS)
    )
    for key, text in binary_data.items():
        try:
            plain = base64.b64decode(text.replace("\r", "").replace("\n", ""), validate=True)
        except ValueError:
            raise manifest.error(f"binaryData.{key} must be in base64", *_BINARY_DATA, key) from None
        binary_data[key] = base64.b64encode(plain).decode()
    if live.get("immutable") and (data, binary_data) != (live.get("data", {}), live.get("binaryData", {})):
        raise manifest.error("the server would refuse it: the ConfigMap is immutable; give it a new name")
    metadata = {"name": "", "labels": value_at(live, "metadata", "labels") or {}, "annotations": annotations}
    body = {"metadata": metadata, "data": data, "binaryData": binary_data}
    return Content.of_config_map(msgspec.json.encode(body))


def _merged(manifest: Manifest, live: Json, options: ApplyOptions, path: tuple[str, ...]) -> Json:
    wanted = {} if manifest.get(*path) is None else manifest.require(dict, *path)
    for key in (key for key, value in wanted.items() if value not in (None, "")):
        manifest.require(str, *path, key)
    present = value_at(live, *path) or {}
    removed = _last_applied(live, options, path) if present else ()
    return {**{key: text for key, text in present.items() if key not in removed}, **wanted}


def _last_applied(live: Json, options: ApplyOptions, path: tuple[str, ...]) -> Collection[str]:
    """The keys under `path` that go if the file leaves them out."""
    metadata = msgspec.json.decode(msgspec.json.encode(live["metadata"]), type=Metadata)
    if not options.server_side:
        with suppress(ValueError, RecursionError):
            last = value_at(json.loads(metadata.annotations.get(names.LAST_APPLIED, "")), *path)
            return last if isinstance(last, dict) else ()
        return ()
    # kubectl takes over the fields of its client-side applies.
    ours = {options.field_manager, *[CLIENT_SIDE] * (options.field_manager == "kubectl")}
    owners = ownerships(metadata)
    managers = {key: {o.manager for o in owners if o.lists((*path, key))} for key in value_at(live, *path)}
    return {key for key, found in managers.items() if found and found <= ours}
