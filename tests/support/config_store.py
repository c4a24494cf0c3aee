"""ConfigMaps and Secrets in memory, for a `Scene`."""

from itertools import count

import msgspec

from controller.model import names
from controller.model.config_objects import ABSENT, ConfigObjects, Content, Copy
from controller.model.config_policy import is_secret
from controller.model.resources import CUSTOM
from controller.model.writes import Create, Delete
from tests.support import manifests
from tests.support.snapshots import Scene

PIN = {"configMaps": "pin", "secrets": "restart"}


class Store:
    def __init__(self):
        self.config_maps, self.secrets = {}, {}
        self.wait = 0  # seconds until a change has its turn
        self.forbidden = set()
        self.cached = {}  # what a read that is not live finds instead, by object
        self._uids = count()

    def put(self, name, annotations=None, **data):
        kind, _, plain = name.partition("/")
        objects = self.secrets if kind == "secret" else self.config_maps
        uid = objects.get(plain, {}).get("metadata", {}).get("uid") or f"config-{next(self._uids)}"
        objects[plain] = {
            "metadata": {"name": plain, "uid": uid, "annotations": annotations or {}},
            "data": data,
        }

    @property
    def copies(self):
        return {name: body for name, body in self.config_maps.items() if names.COPY_FOR in _labels(body)}

    def source(self, name):
        objects, decode = (
            (self.secrets, Content.of_secret)
            if is_secret(name)
            else (self.config_maps, Content.of_config_map)
        )
        body = objects.get(name.partition("/")[2])
        return decode(msgspec.json.encode(body)) if body else ABSENT

    def read(self, objects, *, live):
        sources = {name: self.source(name) for name in objects if name not in self.forbidden}
        refused = dict.fromkeys(self.forbidden.intersection(objects), 'cannot get resource "secrets"')
        copies = [Copy.decode(msgspec.json.encode(body)) for body in self.copies.values()]
        return ConfigObjects(sources if live else sources | self.cached, refused, copies)

    def write(self, write):
        if isinstance(write, Create):
            self.config_maps[write.name] = write.body
        elif isinstance(write, Delete):
            del self.config_maps[write.name]
        else:
            self.config_maps[write.name]["metadata"] |= {path[1]: new for path, new in write.changes.items()}


def _labels(body):
    return body["metadata"].get("labels", {})


def configured(config=PIN, *, spec=None, annotations=None, **policy):
    """Four pods of `v1` have rolled out, with configmap/app and secret/db."""
    rollout = ({"config": config} if config else {}) | policy
    template = manifests.template("web", "v1", volumes=manifests.config_volumes())
    web = Scene(
        kind=CUSTOM, replicas=4, template=template, rollout=rollout, annotations=annotations, **spec or {}
    )
    web.config = Store()
    web.config.put("configmap/app", mode="a")
    web.config.put("secret/db", password="b25l")
    return web.settle()


def change(web, name="configmap/app", **data):
    web.config.put(name, **data)
    return web.settle()


def running(web):
    """How many pods start with each value of `mode` in configmap/app, or in the copy that they use."""
    found = {}
    for rs in web.owned().values():
        if rs.size:
            used = rs["spec"]["template"]["spec"]["volumes"][0]["configMap"]["name"]
            mode = web.config.config_maps.get(used, {}).get("data", {}).get("mode")
            found[mode] = found.get(mode, 0) + rs.size
    return found
