"""Reading and copying plain API objects. Stored objects are shared, so none is ever changed in place."""

from functools import lru_cache

import msgspec

from controller.model.resources import CONFIG_MAPS, SECRETS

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
CONFIG_RECORD = "state.rollwright.dev/config"
COPY_FOR = OUR_PREFIX + "copy-for"
COPY_OF = "state.rollwright.dev/source"
_STAMPS = "state.rollwright.dev/config-maps", "state.rollwright.dev/secrets"
CONFIG = CONFIG_MAPS, SECRETS

POD_DEFAULTS = {"restartPolicy": "Always", "terminationGracePeriodSeconds": 30}
BROKEN_IMAGE = "bad"  # never ready
FLAKY_IMAGE = "flaky"  # ready, and then it crashes
BROKEN_DATA = "bad"  # no pod starts with it
PASSWORD = b"hunter-hunter-2"  # how every Secret begins; whole groups of base64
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


def stamp_of(template):
    notes = annotations(template)
    return {of: entry for key in _STAMPS for of, entry in msgspec.json.decode(notes.get(key, "{}")).items()}


def references(template):
    """For each source, the object that its pods read: itself, or a copy."""
    sources = {f"configmap/{entry.get('copy')}": source for source, entry in stamp_of(template).items()}
    used = (
        f"secret/{each['secret']['secretName']}"
        if "secret" in each
        else f"configmap/{each['configMap']['name']}"
        for each in template["spec"].get("volumes", ())
    )
    return {sources.get(each, each): each for each in used}


def meaning(template):
    """The template's fields and values, with defaults and without the hash label.

    A stamp becomes a field for each source, and the name of a copy plays no part.
    """
    return _meaning(msgspec.json.encode(template))


@lru_cache(maxsize=4096)
def _meaning(raw):
    template = with_defaults(msgspec.json.decode(raw))
    stamp, left_out = stamp_of(template), {f"f:{key}" for key in (HASH, *_STAMPS)}
    sources = {entry["copy"]: of.partition("/")[2] for of, entry in stamp.items() if "copy" in entry}
    return frozenset(
        (path, sources.get(value, value))
        for path, value in nodes(template)
        if value is not None and path[-1] not in left_out
    ) | {(("config", of), (entry["digest"], "copy" in entry)) for of, entry in stamp.items()}


@lru_cache(maxsize=4096)
def without_config(fields):
    return frozenset((path, value) for path, value in fields if path[0] != "config")


def unstamped(fields):
    """Without configuration too, which `oracles/config.py` compares by its data."""
    return fields and frozenset(each for each in without_config(fields) if each[0][-1] != f"f:{RESTARTED_AT}")


def template_of(obj):
    return meaning(obj["spec"]["template"])
