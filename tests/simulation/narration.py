"""A stored change as one line of a trace."""

import msgspec

from controller.model.resources import HTTP_ROUTES
from tests.simulation.gateway import weights
from tests.simulation.objects import name

_DULL = {
    *("resourceVersion", "generation", "managedFields", "namespace", "creationTimestamp", "selector"),
    *("apiVersion", "kind", "lastUpdateTime", "lastTransitionTime", "blockOwnerDeletion", "controller"),
    *("restartPolicy", "name", "type"),
}
_LONGEST_VALUE = 150


def describe(change):
    subject = f"{change.actor}: {name(change.new or change.old)}"
    if change.new is None:
        return f"{subject} deleted"
    before, after = dict(_fields(change.old or {})), dict(_fields(change.new))
    parts = [
        f"{_label(path)}={_show(after.get(path))}"
        for path in before | after
        if before.get(path) != after.get(path)
    ]
    if change.resource == HTTP_ROUTES and change.old and weights(change.old) != weights(change.new):
        parts = [str(weights(change.new))]
    verb = (
        "created"
        if change.old is None
        else "status"
        if change.old["status"] != change.new["status"]
        else "set"
    )
    return f"{subject} {verb} {' '.join(parts)}"


def _fields(value, path=()):
    if isinstance(value, dict):
        for key, child in value.items():
            if key not in _DULL or path == ("spec", "strategy"):
                yield from _fields(child, (*path, key.rpartition("/")[2]))
    elif isinstance(value, list):
        for item in value:
            label = (item.get("type") or item.get("name")) if isinstance(item, dict) else None
            yield from _fields(item, (*path, label) if label else path)
    else:
        yield path, value


def _label(path):
    if path[:2] == ("metadata", "labels"):
        return f"label:{path[-1]}"
    return ".".join(path[-2:] if path[1:2] in (("conditions",), ("template",)) else path[-1:])


def _show(value):
    if isinstance(value, str):
        return value[:6] if len(value) == 40 and value.isalnum() else value[:_LONGEST_VALUE]
    return msgspec.json.encode(value).decode()
