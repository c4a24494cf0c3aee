"""Reading and copying plain API objects. Stored objects are shared, so none is ever changed in place."""

from functools import lru_cache

import msgspec

NAMESPACE = "sim"
NAME = "web"
LABELS = {"app": NAME}
US = "rollwright"

HASH = "pod-template-hash"
SHARED_PREFIX = "deployment.kubernetes.io/"
REVISION = SHARED_PREFIX + "revision"
ROLLBACK_TO = "deprecated.deployment.rollback.to"
OUR_PREFIX = "rollwright.dev/"
MADE_FOR = OUR_PREFIX + "template"
FIRST_SEEN = OUR_PREFIX + "first-seen"
FENCE = OUR_PREFIX + "fence"
RELEASE = "state.rollwright.dev/release"
REQUEST = "state.rollwright.dev/request"

POD_DEFAULTS = {"restartPolicy": "Always", "terminationGracePeriodSeconds": 30}
BROKEN_IMAGE = "bad"  # never ready
FLAKY_IMAGE = "flaky"  # ready, and then it crashes
RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"


def at(obj, *path):
    for step in path:
        if obj is None:
            return None
        obj = obj[step] if isinstance(obj, list) else obj.get(step)
    return obj


def put(obj, path, value):
    """A copy with one value set, or removed if it is None."""
    step, rest = path[0], path[1:]
    child = put(at(obj, step), rest, value) if rest else value
    copy = list(obj) if isinstance(obj, list) else dict(obj or {})
    if child is None or (rest and child == {}):
        copy.pop(step, None)
    else:
        copy[step] = child
    return copy


def uid(obj):
    return obj["metadata"]["uid"]


def name(obj):
    return obj["metadata"]["name"]


def version(obj):
    return int(obj["metadata"]["resourceVersion"])


def labels(obj):
    return obj["metadata"].get("labels") or {}


def annotations(obj):
    return obj["metadata"].get("annotations") or {}


def size(obj):
    return obj["spec"]["replicas"] if obj else 0


def deleting(obj):
    return "deletionTimestamp" in obj["metadata"]


def controller_uid(obj):
    for owner in obj["metadata"].get("ownerReferences", ()):
        if owner.get("controller"):
            return owner["uid"]
    return None


def selected(obj):
    return labels(obj).get("app") == NAME


def condition(obj, type_):
    return next((c for c in obj["status"].get("conditions") or () if c["type"] == type_), {})


def pod_template(image):
    return {"metadata": {"labels": LABELS}, "spec": {"containers": [{"name": "app", "image": image}]}}


def image_of(template):
    return at(template, "spec", "containers", 0, "image")


def with_defaults(template):
    if POD_DEFAULTS.keys() <= template["spec"].keys():
        return template
    return {**template, "spec": POD_DEFAULTS | template["spec"]}


def nodes(value, path=()):
    """Every field, spelt as managedFields does. An object or a list has the value None."""
    if isinstance(value, dict):
        children = ((f"f:{key}", child) for key, child in value.items())
    elif isinstance(value, list):
        children = ((f'k:{{"name":"{item["name"]}"}}', item) for item in value)
    else:
        yield path, value
        return
    yield path, None
    for key, child in children:
        yield from nodes(child, (*path, key))


def meaning(template):
    """The template's fields and values, with defaults and without the hash label."""
    return _meaning(msgspec.json.encode(template))


@lru_cache(maxsize=4096)
def _meaning(raw):
    fields = nodes(with_defaults(msgspec.json.decode(raw)))
    return frozenset((path, value) for path, value in fields if value is not None and path[-1] != f"f:{HASH}")


def unstamped(fields):
    return fields and frozenset((path, value) for path, value in fields if path[-1] != f"f:{RESTARTED_AT}")


def template_of(obj):
    return meaning(obj["spec"]["template"])
