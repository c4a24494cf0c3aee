"""An API server in memory, for one Deployment of either kind, and all that belongs to it."""

from itertools import count
from typing import NamedTuple

import msgspec

from controller.kube.errors import from_answer
from controller.model.meta import format_time
from controller.model.resources import ENDPOINT_SLICES, HTTP_ROUTES, NATIVE, POLICIES, REPLICA_SETS, SERVICES
from tests.simulation import managers
from tests.simulation.admission import Admission
from tests.simulation.objects import (
    CONFIG,
    NAMESPACE,
    OUR_PREFIX,
    US,
    deleting,
    name,
    put,
    uid,
    version,
    with_defaults,
)

_PATCH_DID_NOT_APPLY = "the server rejected our request due to an error in our request"
# Not pointers in apps/v1, so a zero is left out.
_PLAIN_COUNTS = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas")


class Change(NamedTuple):
    resource: object
    old: dict | None
    new: dict | None
    asked: dict | None  # `new` as it was before admission
    actor: str
    version: int


def error(code, reason, message, object_name=""):
    status = {"code": code, "reason": reason, "message": message, "details": {"name": object_name}}
    return from_answer(code, msgspec.json.encode(status), request="be simulated")


class Server:
    def __init__(self, kind, wall):
        self.kind = kind
        self.admission = Admission()
        self.objects = {
            each: {}
            for each in (kind, REPLICA_SETS, POLICIES, SERVICES, HTTP_ROUTES, ENDPOINT_SLICES, *CONFIG)
        }
        self.replica_sets = self.objects[REPLICA_SETS]
        self.version = 0
        self.history = {}  # every version of every object, but for those that a restore undid
        self.ever_stored = {}  # with those too, so a version may have several
        self.restores = self.restored_to = 0
        self.listeners = []
        self.field_owners = {}
        self._wall = wall
        self._uids = count(1)

    def back_up(self):
        objects = {resource: dict(stored) for resource, stored in self.objects.items()}
        return objects, self.version, dict(self.history), dict(self.field_owners)

    def restore(self, backup, *, raised):
        """Unless the revision is raised, the versions since the backup are used again."""
        objects, self.restored_to, history, field_owners = backup
        self.objects = {resource: dict(stored) for resource, stored in objects.items()}
        self.replica_sets = self.objects[REPLICA_SETS]
        self.history, self.field_owners = dict(history), dict(field_owners)
        self.version = max(self.ever_stored) + 1000 if raised else self.restored_to
        self.restores += 1

    def was_undone(self, obj):
        return self.history.get(version(obj)) is not obj

    def get(self, resource, object_name):
        if object_name not in self.objects[resource]:
            raise error(404, "NotFound", f"{object_name} not found", object_name)
        return self.objects[resource][object_name]

    def create(self, resource, body, actor, *, dry_run=False):
        self._authorise(resource, actor, "create")
        if dry_run:
            self._authorise(resource, actor, "dry-run")
        if name(body) in self.objects[resource]:
            raise error(409, "AlreadyExists", f"{name(body)} already exists", name(body))
        metadata = {
            **body["metadata"],
            "namespace": NAMESPACE,
            "uid": f"uid-{next(self._uids)}",
            "generation": 1,
            "creationTimestamp": format_time(self._wall()),
        }
        status = {} if resource in (NATIVE, REPLICA_SETS) else {"observedGeneration": -1}
        asked = self._normalise(resource, {**body, "metadata": metadata, "status": status})
        new = self._admit(resource, None, asked, actor)
        return new if dry_run else self._commit(resource, None, new, asked, actor)

    def update(self, resource, asked, actor):
        old = self.get(resource, name(asked))
        self._authorise(resource, actor, "update")
        asked = self._normalise(resource, {**asked, "status": old["status"]})
        new = self._admit(resource, old, asked, actor)
        annotated = resource == NATIVE and new["metadata"].get("annotations") != old["metadata"].get(
            "annotations"
        )
        if new["spec"] != old["spec"] or annotated:
            new = put(new, ("metadata", "generation"), old["metadata"]["generation"] + 1)
        return old if new == old else self._commit(resource, old, new, asked, actor)

    def update_status(self, resource, asked, actor):
        old = self.get(resource, name(asked))
        new = {**old, "status": asked["status"]}
        if resource == NATIVE:
            new["status"] = {k: v for k, v in asked["status"].items() if v or k not in _PLAIN_COUNTS}
            new = put(new, ("metadata", "annotations"), asked["metadata"].get("annotations") or None)
        return old if new == old else self._commit(resource, old, new, new, actor)

    def patch(self, resource, object_name, operations, actor, *, status=False):
        obj = self.get(resource, object_name)
        for operation in operations:
            steps = [s.replace("~1", "/").replace("~0", "~") for s in operation["path"].split("/")[1:]]
            obj = _apply(obj, steps, operation)
        return (self.update_status if status else self.update)(resource, obj, actor)

    def delete(self, resource, object_name, actor, *, preconditions=None, finalizer=None):
        old = self.get(resource, object_name)
        self._authorise(resource, actor, "delete")
        if any(old["metadata"][field] != value for field, value in (preconditions or {}).items()):
            raise error(409, "Conflict", "Precondition failed", object_name)
        ours = [each for each in old["metadata"].get("finalizers", ()) if each.startswith(OUR_PREFIX)]
        if not (finalizers := [*ours, *filter(None, [finalizer])]):
            self._commit(resource, old, None, None, actor)
            return old
        if deleting(old) and ours and finalizers == old["metadata"]["finalizers"]:
            return old
        marks = {"deletionTimestamp": format_time(self._wall()), "finalizers": finalizers}
        new = {**old, "metadata": old["metadata"] | marks | {"generation": old["metadata"]["generation"] + 1}}
        return self._commit(resource, old, new, new, actor)

    def _authorise(self, resource, actor, verb):
        if actor == US and resource == REPLICA_SETS and verb in self.admission.refused:
            raise error(403, "Forbidden", f"a policy forbids this {verb}")

    def _normalise(self, resource, obj):
        metadata = {field: value for field, value in obj["metadata"].items() if value}
        spec = dict(obj.get("spec", {}))
        if resource in (NATIVE, REPLICA_SETS):
            spec["template"] = with_defaults(spec["template"])
            if not spec.get("minReadySeconds"):
                spec.pop("minReadySeconds", None)
        return {**obj, "metadata": metadata, "spec": spec}

    def _admit(self, resource, old, asked, actor):
        if resource != REPLICA_SETS:
            return asked
        former = self.field_owners.get(uid(asked), {})
        owners = self.field_owners[uid(asked)] = managers.attribute(former, old, asked, actor)
        if owners != former:
            asked = put(asked, ("metadata", "managedFields"), managers.render(owners))
        return self.admission.mutate(asked, creating=old is None)

    def _commit(self, resource, old, new, asked, actor):
        self.version += 1
        if new is None:
            del self.objects[resource][name(old)]
        else:
            new = {**new, "metadata": {**new["metadata"], "resourceVersion": str(self.version)}}
            self.objects[resource][name(new)] = self.history[self.version] = new
            self.ever_stored.setdefault(self.version, []).append(new)
        change = Change(resource, old, new, asked, actor, self.version)
        for listener in self.listeners:
            listener(change)
        return new


def _apply(node, steps, operation):
    """One JSON Patch operation. As in Kubernetes, a test for null passes if only the last step is absent."""
    step, verb = steps[0], operation["op"]
    if isinstance(node, list):
        step = int(step)
        present = step < len(node)
    else:
        present = step in node
    if len(steps) > 1 and present:
        child = _apply(node[step], steps[1:], operation)
        if verb == "test":
            return node
    elif len(steps) == 1 and verb == "test" and (node[step] if present else None) == operation["value"]:
        return node
    elif len(steps) == 1 and (verb == "add" or (verb == "remove" and present)):
        child = operation.get("value")
    else:
        raise error(422, "Invalid", _PATCH_DID_NOT_APPLY)
    copy = node.copy()
    if child is None:
        del copy[step]
    else:
        copy[step] = child
    return copy
