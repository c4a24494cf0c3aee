"""Deployments that refer to configmap/app and secret/db, on the real server."""

from base64 import b64encode

from controller.model import names
from controller.model.resources import CONFIG_MAPS, POLICIES, SECRETS
from tests.support import manifests
from tests.support.objects import Object
from tests.support.waiting import eventually, wait_for

PIN = {"configMaps": "pin", "secrets": "restart"}


class Configured:
    def __init__(self, api, namespace, deploy):
        self._api, self._namespace, self._deploy = api, namespace, deploy
        self.put("a").rotate("first")

    def put(self, mode, name="app", **metadata):
        return self._apply(CONFIG_MAPS, name, {"data": {"mode": mode}}, metadata)

    def rotate(self, password, **metadata):
        data = {"password": b64encode(password.encode()).decode()}
        return self._apply(SECRETS, "db", {"data": data}, metadata)

    def policy(self, config=PIN, **spec):
        return self._apply(POLICIES, "standard", {"spec": {"selector": {}, "config": config, **spec}}, {})

    def deploy(self, name="web", replicas=2, pod=None, **options):
        template = manifests.template(name, **pod or {"volumes": manifests.config_volumes()})
        return self._deploy(name, replicas=replicas, template=template, **options)

    def copies(self):
        return [
            Object(each)
            for each in self._api.list(CONFIG_MAPS, self._namespace, labelSelector=names.COPY_FOR)
        ]

    def modes(self, web):
        """What each pod would read if it started now, sorted. It is `-` if its ConfigMap has no such key."""
        data = {
            each["metadata"]["name"]: each.get("data", {})
            for each in self._api.list(CONFIG_MAPS, self._namespace)
        }
        used = (pod["spec"]["volumes"][0]["configMap"]["name"] for pod in web.pods() if pod.ready)
        return "".join(sorted(data.get(name, {}).get("mode", "-") for name in used))

    def wait_modes(self, web, modes):
        eventually(lambda: self.modes(web), modes)
        return (
            web.wait_complete()
            if len(set(modes)) == 1
            else web.wait_condition("Progressing", "Unknown", "RolloutHeld")
        )

    def _apply(self, resource, name, body, metadata):
        whole = {
            "apiVersion": resource.api_version,
            "kind": resource.kind,
            "metadata": {"name": name, **metadata},
        }
        self._api.patch(resource, self._namespace, name, whole | body, how="apply", fieldManager="tests")
        return self


def wait_warning(web, reason):
    """Returns the condition's message."""
    wait_for(lambda: web.events(reason), f"an event {reason}")
    return web.get().condition("ConfigWarning")["message"]


def wait_replaced(web, uids):
    wait_for(lambda: web.pod_uids().isdisjoint(uids), "every pod to be replaced")
    return web.wait_complete()
