"""`managedFields` of an object that is kept in memory."""

import json


class FieldManagers:
    """Record a write before admission runs, as the server does: what admission adds has no owner."""

    def __init__(self):
        self._owners = {}

    def record(self, manager, old, new):
        before, after = dict(_fields(old or {})), dict(_fields(new))
        self._owners = {
            path: self._owners.get(path) if before.get(path) == value else manager
            for path, value in after.items()
        } | {path: owner for path, owner in self._owners.items() if path not in before and path not in after}

    def entries(self):
        trees = {}
        for path, manager in self._owners.items():
            node = trees.setdefault(manager, {})
            for step in path:
                node = node.setdefault(step, {})
        return [{"manager": manager, "fieldsV1": tree} for manager, tree in trees.items() if manager]


def _fields(value, path=()):
    """Each value with its path. A list is owned as a whole, unless its items have names."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _fields(child, (*path, f"f:{key}"))
    elif isinstance(value, list) and all(isinstance(item, dict) and "name" in item for item in value):
        for item in value:
            yield from _fields(item, (*path, "k:" + json.dumps({"name": item["name"]}, separators=",:")))
    else:
        yield path, value
