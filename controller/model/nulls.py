"""Where a null in a pod template is a value, and not an absent field. Only the custom kind stores one."""

from typing import Any

from hashing.schema import TEMPLATE, UNKNOWN, Leaf, Shape

_DEPLOYMENT = Shape({"spec": Shape({"template": TEMPLATE})})
_ZEROS = {Leaf.STRINGS: "", Leaf.STRINGS_OR_EMPTY: "", Leaf.QUANTITIES: "0"}


def with_zeros(value: Any, rule: Shape | Leaf = _DEPLOYMENT) -> Any:
    """A Deployment with the nulls in its maps as the pods get them: `pool: null` becomes `pool: ""`."""
    if isinstance(value, list):
        return [with_zeros(item, rule) for item in value]
    if not isinstance(value, dict) or rule is UNKNOWN:
        return value
    if isinstance(rule, Leaf):
        return {key: _ZEROS.get(rule) if part is None else part for key, part in value.items()}
    return {key: with_zeros(part, rule.fields.get(key, UNKNOWN)) for key, part in value.items()}


def with_null_items(value: Any) -> Any:
    """For comparing. The server makes "", 0 or {} of a null in a list, so here those become null."""
    if isinstance(value, list):
        return [with_null_items(item) or None for item in value]
    return {key: with_null_items(part) for key, part in value.items()} if isinstance(value, dict) else value
