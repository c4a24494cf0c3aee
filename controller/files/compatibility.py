"""What in a Deployment's manifest works differently on the custom kind. See docs/reference/custom-kind.md."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from controller.files.reader import value_at
from controller.model.image import default_pull_policy
from controller.model.resources import Json, without_nulls
from hashing import FieldPath, Item, differences, show_path
from hashing.difference import LIST_KEYS

# The lists that the definition gives keys to. A server-side apply merges them, and no key may repeat.
MERGED_LISTS = frozenset({"containers", "initContainers", "env", "ports", "volumeMounts", "volumes"})
_INSTEAD_OF_REPEATS = {
    "env": "keep only the last, which is the one that counts",
    "ports": "keep one, and give its name or number wherever the others are named",
}

_MAX_SENTENCES = 20
# The definition needs these limits, or the server would find its validation rules too costly.
_MAX_SIZES = {
    ("spec", "template", "metadata", "labels"): 256,
    ("spec", "selector", "matchLabels"): 64,
    ("spec", "selector", "matchExpressions"): 64,
}
_MAX_SELECTOR_VALUES = 256

_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "str": ((str,), "text, in quotes"),
    "int": ((int, float), "a number"),
    "bool": ((bool,), "true or false"),
    "List": ((list,), "a list"),
}
_MAPPING = (dict,), "a mapping"
# The client's models call a quantity text, but the server also takes a number.
_QUANTITIES = {"limits", "requests", "overhead", "sizeLimit", "divisor"}


def incompatibilities(deployment: Json) -> list[str]:
    """A sentence for each, with the way out. No server has checked the manifest, so it may be anything."""
    found = (*refusals(deployment), *cautions(deployment), *mistakes(deployment))
    return list(found[:_MAX_SENTENCES])


def refusals(deployment: Json) -> list[str]:
    """What apps/v1 takes, and the server refuses on the custom kind."""
    return list(islice(chain(_too_large(deployment), _repeats(deployment)), _MAX_SENTENCES))


def mistakes(deployment: Json) -> list[str]:
    """What stalls a rollout on the custom kind, unless the cluster knows newer fields than we do."""
    template = value_at(deployment, "spec", "template")
    return list(islice(_mistakes(template, "V1PodTemplateSpec", ()), _MAX_SENTENCES))


def cautions(deployment: Json) -> list[str]:
    """What both kinds accept at first, but which may give other pods after a later apply or upgrade."""
    checks = (_floating_tags, _items_kept_apart, _null_values, _empty_protocols)
    found = chain.from_iterable(check(deployment) for check in checks)
    return list(islice(found, _MAX_SENTENCES))


def _floating_tags(deployment: Json) -> Iterator[str]:
    for where, container in _containers(deployment):
        image = container.get("image")
        floats = isinstance(image, str) and default_pull_policy(image) == "Always"
        if floats and not container.get("imagePullPolicy"):
            yield (
                f"{where}.imagePullPolicy is left out, with a floating tag: on the custom kind its "
                "default follows each new image, where apps/v1 keeps the first; declare it"
            )


def _null_values(deployment: Json) -> Iterator[str]:
    """In a map of strings or quantities, a create stores a null as "" or 0, and a patch removes the key."""
    template = value_at(deployment, "spec", "template")
    for each in differences(without_nulls(template), template) if isinstance(template, dict) else ():
        yield (
            f"{show_path(each.path)} is null: Helm 3 keeps it as an empty value on the custom kind, and "
            "drops it at the next upgrade on apps/v1; give it a value, or remove it"
        )


def _empty_protocols(deployment: Json) -> Iterator[str]:
    """A server-side apply looks for a port by the protocol as written, but the server has stored TCP."""
    for where, container in _containers(deployment):
        if any(not port.get("protocol", "TCP") for port in _mappings(container.get("ports"))):
            yield (
                f"{where}.ports has an empty protocol, so each server-side apply adds that port again, "
                "which the custom kind refuses or stalls on; write TCP, or leave the field out"
            )


def _too_large(deployment: Json) -> Iterator[str]:
    sized = [(".".join(path), value_at(deployment, *path), limit) for path, limit in _MAX_SIZES.items()]
    for expression in _mappings(value_at(deployment, "spec", "selector", "matchExpressions")):
        sized.append(("a list of values in spec.selector", expression.get("values"), _MAX_SELECTOR_VALUES))
    for field, value, limit in sized:
        if isinstance(value, dict | list) and len(value) > limit:
            yield f"{field} has {len(value)} entries, and the custom kind takes {limit}; use fewer"


def _repeats(deployment: Json) -> Iterator[str]:
    for where, field, keys in _keyed_lists(deployment):
        advice = _INSTEAD_OF_REPEATS.get(field, "keep one")
        for key in _repeated(map("/".join, keys)) if field in MERGED_LISTS else ():
            yield f"{where}.{field} repeats {key}, which the custom kind refuses; {advice}"


def _items_kept_apart(deployment: Json) -> Iterator[str]:
    """apps/v1 patches a list by the first key of each item, so it goes wrong if one is shared or missing."""
    for where, field, keys in _keyed_lists(deployment):
        firsts = [first for first, *_ in (dict.fromkeys(keys) if field in MERGED_LISTS else keys)]
        causes = [f"{key} more than once" for key in _repeated(filter(None, firsts))]
        causes += [f"an item with no {LIST_KEYS[field][0]}"] if "" in firsts else []
        for cause in causes:
            yield (
                f"{where}.{field} has {cause}: the custom kind takes the list as it is written, where "
                "apps/v1 may merge, drop or keep items; check that it is what the pods need"
            )


def _keyed_lists(deployment: Json) -> Iterator[tuple[str, str, list[tuple[str, ...]]]]:
    """Where each list is, its name, and the keys of its items."""
    pod = value_at(deployment, "spec", "template", "spec")
    for where, parent in (("spec", pod), *_containers(deployment)):
        for field, names in LIST_KEYS.items():
            items = _mappings(value_at(parent, field))
            yield where, field, [tuple(_key(item, name) for name in names) for item in items]


def _key(item: Json, name: str) -> str:
    return str(item.get(name) or ("TCP" if name == "protocol" else ""))


def _containers(deployment: Json) -> Iterator[tuple[str, Json]]:
    for field in ("initContainers", "containers"):
        for index, container in enumerate(_mappings(value_at(deployment, "spec", "template", "spec", field))):
            yield show_path(("spec", field, _item(container, index))), container


def _mistakes(value: Any, declared: str, path: FieldPath) -> Iterator[str]:
    """The custom kind stores these, and its controller then stalls. `declared` is as in `List[V1Volume]`."""
    from kubernetes.client import models  # It takes a second.

    if value is None or declared in ("object", "datetime"):
        return
    outer, _, inner = declared.removesuffix("]").partition("[")
    types, wanted = _TYPES.get(outer, _MAPPING)
    if type(value) not in types:
        if not (outer == "str" and type(value) in (int, float) and _QUANTITIES.intersection(path[-2:])):
            yield f"{show_path(path) or 'the template'} must be {wanted}, or the rollout stalls"
    elif outer == "List":
        for index, item in enumerate(value):
            yield from _mistakes(item, inner, (*path, _item(item, index)))
    elif outer == "Dict":
        for key, item in value.items():
            yield from _mistakes(item, inner.partition(", ")[2], (*path, key))
    elif isinstance(value, dict):
        model = getattr(models, outer)
        fields = {model.attribute_map[name]: type_ for name, type_ in model.openapi_types.items()}
        for name, item in value.items():
            if name in fields:
                yield from _mistakes(item, fields[name], (*path, name))
            else:
                yield (
                    f"{show_path((*path, name))} is no known field: apps/v1 may drop it, but on the custom "
                    "kind the rollout stalls; correct or remove it, unless your cluster has it"
                )


def _item(item: Any, index: int) -> Item:
    name = value_at(item, "name")
    return Item((("name", name),) if name and isinstance(name, str) else (("index", index),))


def _repeated(keys: Iterator[str]) -> list[str]:
    return [key for key, count in Counter(keys).items() if count > 1]


def _mappings(items: Any) -> list[Json]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
