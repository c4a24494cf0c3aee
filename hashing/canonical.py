"""One spelling for every pod template of the same meaning."""

from collections.abc import Mapping
from typing import Any

import msgspec

from hashing.quantity import canonical_quantity
from hashing.schema import TEMPLATE, UNKNOWN, Leaf, Shape

HASH_LABEL = "pod-template-hash"

_PLAIN = Leaf.PLAIN  # Looking up a member of an enum is slow.
_encode_sorted = msgspec.json.Encoder(order="sorted").encode


def canonical(template: Mapping[str, Any]) -> dict[str, Any]:
    """The template with defaults spelled out, and without the hash label or empty values.

    The result is for comparing and hashing. What is sent to a server is always the original.
    """
    form = _object(template, TEMPLATE)
    metadata = form.get("metadata")
    if isinstance(metadata, dict) and isinstance(labels := metadata.get("labels"), dict):
        labels.pop(HASH_LABEL, None)
        if not labels:
            del metadata["labels"]
        if not metadata:
            del form["metadata"]
    return form


def canonical_bytes(template: Mapping[str, Any]) -> bytes:
    return _encode_sorted(canonical(template))


def same_meaning(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    return canonical_bytes(one) == canonical_bytes(other)


def _object(value: Mapping[str, Any], shape: Shape) -> dict[str, Any]:
    form, rules = shape.defaults.copy(), shape.fields
    for name, given in value.items():
        rule = rules.get(name, UNKNOWN)
        # Most values are text that stays as it is, so they are spared the calls below.
        if type(given) is str and (rule is UNKNOWN or (rule is _PLAIN and given)):
            form[name] = given
            continue
        meaning = _leaf(given, rule) if isinstance(rule, Leaf) else _node(given, rule)
        if meaning is not None and meaning != []:
            form[name] = meaning
    if shape.derive_defaults:
        shape.derive_defaults(form)
    return form


def _node(value: Any, shape: Shape) -> Any:
    if isinstance(value, dict):
        form = _object(value, shape)
        return None if shape.empty_is_absent and not form else form
    if isinstance(value, list):
        return [_node(item, shape) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value


def _leaf(value: Any, rule: Leaf) -> Any:
    match rule:
        case Leaf.PLAIN:
            return _node(value, UNKNOWN) or None
        case Leaf.QUANTITY:
            return canonical_quantity(value)
        case Leaf.DIVISOR:
            return None if (divisor := canonical_quantity(value)) == "0" else divisor
        case Leaf.STRINGS if isinstance(value, dict):
            return _with_null_as("", value) or None
        case Leaf.STRINGS_OR_EMPTY:
            return _node(_with_null_as("", value) if isinstance(value, dict) else value, UNKNOWN)
        case Leaf.QUANTITIES if isinstance(value, dict):
            return {key: canonical_quantity(q) for key, q in _with_null_as(0, value).items()} or None
    return value


def _with_null_as(zero: object, entries: dict[str, Any]) -> dict[str, Any]:
    """The server keeps a map's key whose value is null: `pool: null` selects nodes labelled `pool: ""`."""
    return {key: zero if value is None else value for key, value in entries.items()}
