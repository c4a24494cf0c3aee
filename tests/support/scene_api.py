"""As much of an `ApiClient` as a command needs to read a `Scene` and patch its Deployment."""

from copy import deepcopy

import jsonpatch
import msgspec

from controller.kube.errors import NotFound, Refused
from controller.model.resources import CONFIG_MAPS, REPLICA_SETS
from tests.support.objects import Object


class SceneApi:
    namespace = "test"

    def __init__(self, scene):
        self._scene = scene

    async def get(self, *_):
        return deepcopy(self._scene.deployment)

    async def create(self, *_):
        return {"status": {"userInfo": {"username": "ada"}}}

    async def list_as(self, _decode, resource, _namespace, **_):
        if resource == CONFIG_MAPS:
            return self._scene.config.read((), live=True).copies
        return self._scene.snapshot().candidates if resource == REPLICA_SETS else []

    async def request(self, method, path, body=None, **_):
        scene, name = self._scene, path.rpartition("/")[2]
        if method == "PATCH":
            old = scene.deployment
            scene.deployment = Object(
                jsonpatch.apply_patch(dict(old), [e for e in body if e["op"] != "test"])
            )
            scene.deployment["metadata"]["generation"] += scene.deployment["spec"] != old["spec"]
            return msgspec.json.encode(scene.deployment)
        assert path == CONFIG_MAPS.path(self.namespace, name), "no command reads a Secret"
        if f"configmap/{name}" in scene.config.forbidden:
            raise Refused("forbidden", code=403)
        if name not in scene.config.config_maps:
            raise NotFound(name)
        return msgspec.json.encode(scene.config.config_maps[name])
