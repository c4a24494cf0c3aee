"""From a declared template to the effective one, and back. See docs/internals/configuration.md.

The effective template refers to copies in place of pinned ConfigMaps, and has a stamp: annotations with
the digest of each tracked object, and the name of its copy.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from controller.model import names
from controller.model.config_policy import CONFIG_MAP, SECRET, is_secret, object_name
from controller.model.resources import Json
from controller.model.template import Template

_encode_sorted = msgspec.json.Encoder(order="sorted").encode
_STAMP_KEYS = names.CONFIG_MAPS_STAMP, names.SECRETS_STAMP
RECENT = 64  # Each plan of a pass asks again. A larger cache would only keep past revisions in memory.
_EACH = "*"
_CONTAINERS = ("containers", _EACH), ("initContainers", _EACH)
# Where a pod's spec refers to an object: the path of the reference, the field with the name, and the kind.
_PLACES = (
    (("volumes", _EACH, "configMap"), "name", CONFIG_MAP),
    (("volumes", _EACH, "secret"), "secretName", SECRET),
    (("volumes", _EACH, "projected", "sources", _EACH, "configMap"), "name", CONFIG_MAP),
    (("volumes", _EACH, "projected", "sources", _EACH, "secret"), "name", SECRET),
    *(((*each, "envFrom", _EACH, "configMapRef"), "name", CONFIG_MAP) for each in _CONTAINERS),
    *(((*each, "envFrom", _EACH, "secretRef"), "name", SECRET) for each in _CONTAINERS),
    *(((*each, "env", _EACH, "valueFrom", "configMapKeyRef"), "name", CONFIG_MAP) for each in _CONTAINERS),
    *(((*each, "env", _EACH, "valueFrom", "secretKeyRef"), "name", SECRET) for each in _CONTAINERS),
)


class Entry(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    """What a revision has of one object. A stamp holds only the first two fields."""

    digest: str
    copy: str | None = None  # the name of the ConfigMap that its pods use instead
    instead_of: str | None = None  # after an undo, the digest that the object has, and that is passed over
    keys: dict[str, str] | None = None  # as in `Content`; None if there is no room for them


Entries = Mapping[str, Entry]


class Effective(NamedTuple):
    """What an effective template was made of."""

    declared: Template  # as the Deployment has it
    base: Template  # the same, without any stamp or copy that `kubectl rollout undo` has put there
    entries: Entries


@lru_cache(RECENT)
def used_objects(template: Template) -> Mapping[str, bool]:
    """The objects that it refers to, each with whether its pods cannot start without it."""
    required: dict[str, bool] = {}
    for name, reference, _ in _references(template.decode()):
        required[name] = required.get(name, False) or reference.get("optional") is not True
    return required


def stamp_of(template: Template) -> Entries:
    return stamp_in(template.annotations)


def stamp_in(annotations: Mapping[str, str]) -> Entries:
    texts = (annotations.get(key) for key in _STAMP_KEYS)
    return {name: entry for text in texts if isinstance(text, str) for name, entry in _decode(text).items()}


def with_stamp(base: Template, entries: Entries) -> Template:
    stamp = tuple((name, entry.digest, entry.copy) for name, entry in sorted(entries.items()))
    return _with_stamp(base, stamp) if stamp else base


@lru_cache(RECENT)
def _with_stamp(base: Template, stamp: tuple[tuple[str, str, str | None], ...]) -> Template:
    template = _renamed(base.decode(), {name: copy for name, _, copy in stamp if copy})
    annotations = dict(base.annotations)
    for key in _STAMP_KEYS:
        of_secrets = key == names.SECRETS_STAMP
        if part := {
            name: Entry(digest, copy) for name, digest, copy in stamp if is_secret(name) == of_secrets
        }:
            annotations[key] = _encode_sorted(part).decode()
    template["metadata"] = (template.get("metadata") or {}) | {"annotations": annotations}
    return Template.of(msgspec.json.encode(template))


def without_stamp(template: Template) -> Template:
    if template.annotations.keys().isdisjoint(_STAMP_KEYS):
        return template
    return _without_stamp(template)


@lru_cache(RECENT)
def _without_stamp(stamped: Template) -> Template:
    originals = {
        f"{CONFIG_MAP}/{entry.copy}": name.partition("/")[2]
        for name, entry in stamp_of(stamped).items()
        if entry.copy
    }
    template = _renamed(stamped.decode(), originals)
    metadata = template["metadata"]
    metadata["annotations"] = {
        key: text for key, text in stamped.annotations.items() if key not in _STAMP_KEYS
    }
    if not metadata["annotations"]:
        del metadata["annotations"]
    return Template.of(msgspec.json.encode(template))


def _renamed(template: Json, new_names: Mapping[str, str]) -> Json:
    for name, reference, field in _references(template):
        reference[field] = new_names.get(name, reference[field])
    return template


def _references(template: Json) -> Iterator[tuple[str, Json, str]]:
    for path, field, kind in _PLACES:
        for reference in _found_at(template, ("spec", *path)):
            if name := object_name(kind, reference.get(field)):
                yield name, reference, field


def _found_at(value: Any, path: tuple[str, ...]) -> Iterator[Json]:
    """The custom kind's template may hold anything."""
    if not path:
        yield from [value] * isinstance(value, dict)
    elif path[0] == _EACH and isinstance(value, list):
        for item in value:
            yield from _found_at(item, path[1:])
    elif isinstance(value, dict):
        yield from _found_at(value.get(path[0]), path[1:])


@lru_cache(RECENT)
def _decode(text: str) -> Entries:
    with suppress(msgspec.DecodeError, RecursionError):
        return valid(msgspec.json.decode(text, type=dict[str, Entry]))
    return {}


def valid(entries: Entries) -> Entries:
    """Without those that name no ConfigMap or Secret. Anyone may have written them."""
    parts = ((*name.partition("/")[::2], entry) for name, entry in entries.items())
    return {
        name: entry
        for kind, plain, entry in parts
        if kind in (CONFIG_MAP, SECRET) and (name := object_name(kind, plain))
        if entry.copy is None or (kind == CONFIG_MAP and object_name(kind, entry.copy))
    }


def changed_keys(before: Entry | None, after: Entry | None) -> list[str] | None:
    """None if that is not known."""
    old, new = (entry.keys if entry else {} for entry in (before, after))
    if old is None or new is None:
        return None
    return sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key))
