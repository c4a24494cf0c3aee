"""Which ConfigMaps and Secrets are part of a revision, by the policy or by Reloader's annotations.

An object goes by the name that kubectl prints, such as `configmap/app` or `secret/db`.
"""

import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import Annotated, Literal

import msgspec

from controller.model.name_rules import OBJECT_NAME
from controller.model.resources import CONFIG_MAPS, SECRETS, Resource

CONFIG_MAP, SECRET = "configmap", "secret"
MAX_IGNORED = 100
RELOADER = "reloader.stakater.com/"

_NAME = re.compile(OBJECT_NAME)
_RESOURCES = {CONFIG_MAP: CONFIG_MAPS, SECRET: SECRETS}


def object_name(kind: str, name: object) -> str | None:
    """None if no object can have that name."""
    return f"{kind}/{name}" if isinstance(name, str) and _NAME.fullmatch(name) else None


def locate(name: str) -> tuple[Resource, str]:
    kind, _, plain = name.partition("/")
    return _RESOURCES[kind], plain


def is_secret(name: str) -> bool:
    return name.startswith(f"{SECRET}/")


class Config(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel", forbid_unknown_fields=True):
    config_maps: Literal["pin", "restart"] | None = None
    secrets: Literal["restart"] | None = None
    ignore: Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_IGNORED)] = ()

    def __post_init__(self) -> None:
        for kind, _, name in (each.partition("/") for each in self.ignore):
            if kind not in _RESOURCES or not object_name(kind, name):
                raise ValueError("expected configmap/NAME or secret/NAME for each item of `ignore`")


class Tracking(Enum):
    PIN = auto()
    RESTART = auto()
    # As RESTART, but for Reloader the object's own annotations have a say.
    RELOAD = auto()
    RELOAD_IF_IT_MATCHES = auto()

    def applies_to(self, annotations: Mapping[str, str]) -> bool:
        """`annotations` are those of the ConfigMap or Secret."""
        if self in (Tracking.PIN, Tracking.RESTART):
            return True
        matches = self is Tracking.RELOAD or _is_true(annotations.get(RELOADER + "match"))
        return matches and not _is_true(annotations.get(RELOADER + "ignore"))


def tracked(
    config: Config | None, reloader: Mapping[str, str], used: Mapping[str, bool]
) -> dict[str, Tracking]:
    """`used` are the objects that the template refers to. For a kind that both name, the policy wins."""
    config = config or Config()
    found: dict[str, Tracking] = {}
    for kind, mode in ((CONFIG_MAP, config.config_maps), (SECRET, config.secrets)):
        of_kind = [name for name in used if name.startswith(f"{kind}/")]
        found |= _by_reloader(kind, reloader, of_kind)
        if mode:
            found |= dict.fromkeys(of_kind, Tracking.PIN if mode == "pin" else Tracking.RESTART)
    return {name: found[name] for name in sorted(found) if name not in config.ignore}


def reloader_annotations(*layers: Mapping[str, str]) -> dict[str, str]:
    """Of the first layer that has any: Reloader looks at the Deployment, and then at its pod template."""
    for layer in layers:
        if found := {key: text for key, text in layer.items() if RELOADER in key}:
            return found
    return {}


def reloader_patterns(reloader: Mapping[str, str]) -> list[str]:
    """The items of a `reload` list that are no plain names. Reloader takes those for regular expressions."""
    lists = (reloader.get(f"{kind}.{RELOADER}reload", "") for kind in _RESOURCES)
    return [item for each in lists for item in _items(each) if not _NAME.fullmatch(item)]


def _by_reloader(kind: str, reloader: Mapping[str, str], used: list[str]) -> dict[str, Tracking]:
    def listed(key: str) -> list[str]:
        return [name for item in _items(reloader.get(key, "")) if (name := object_name(kind, item))]

    found: dict[str, Tracking] = {}
    if _is_true(reloader.get(RELOADER + "search")):
        found |= dict.fromkeys(used, Tracking.RELOAD_IF_IT_MATCHES)
    if _is_true(reloader.get(RELOADER + "auto")) or _is_true(reloader.get(f"{kind}.{RELOADER}auto")):
        found |= dict.fromkeys(used, Tracking.RELOAD)
    found |= dict.fromkeys(listed(f"{kind}.{RELOADER}reload"), Tracking.RELOAD)
    excluded = listed(f"{kind}s.exclude.{RELOADER}reload")
    return {name: tracking for name, tracking in found.items() if name not in excluded}


def _items(text: str) -> list[str]:
    return [item for each in text.split(",") if (item := each.strip())]


def _is_true(text: str | None) -> bool:
    return (text or "").strip().lower() in ("true", "t", "1")
