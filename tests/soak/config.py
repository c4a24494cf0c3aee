"""What the observer knows of ConfigMaps and Secrets."""

import json
from base64 import b64encode
from collections import defaultdict

PASSWORD = "hunter-hunter-2"  # how every Secret begins; whole groups of base64
COPY_FOR = "rollwright.dev/copy-for"
_STAMPS = "state.rollwright.dev/config-maps", "state.rollwright.dev/secrets"


def config_map_of(obj):
    """The name of the ConfigMap that a pod, or the pods of a template, mount."""
    volumes = obj["spec"].get("template", obj)["spec"].get("volumes", ())
    return next((each["configMap"]["name"] for each in volumes if "configMap" in each), None)


def stamp_of(obj):
    annotations = obj["spec"].get("template", obj)["metadata"].get("annotations", {})
    return tuple(annotations.get(key) for key in _STAMPS)


def reveals_a_secret(obj):
    text = json.dumps(obj)
    return PASSWORD in text or b64encode(PASSWORD.encode()).decode() in text


class Sources:
    """The ConfigMaps and Secrets of the cluster. Those of a Deployment have its name."""

    def __init__(self):
        self.stored = {}  # the data, by kind, namespace and name
        self.held = defaultdict(list)  # all that each has had

    def see(self, obj, deleted):
        key = obj["kind"], obj["metadata"]["namespace"], obj.name
        if deleted:
            del self.stored[key]
        else:
            self.stored[key] = obj.get("data")
            self.held[key].append(obj.get("data"))

    def data(self, user, name, kind="ConfigMap"):
        return self.stored.get((kind, user["metadata"]["namespace"], name))

    def history(self, user, name, kind="ConfigMap"):
        return self.held[kind, user["metadata"]["namespace"], name]

    def copies(self, deployment):
        namespace, prefix = deployment["metadata"]["namespace"], f"{deployment.name}-"
        return {name for _, where, name in self.stored if where == namespace and name.startswith(prefix)}
