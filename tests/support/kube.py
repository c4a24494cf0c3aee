"""Small things that the tests of the API layer share."""

import asyncio
import secrets
from contextlib import contextmanager

from controller.kube.client import connect
from controller.kube.options import ConnectionOptions
from controller.model.resources import CRDS, Resource
from tests.support.api import Refused
from tests.support.waiting import wait_for

CONFIG_MAPS = Resource("", "v1", "configmaps", "ConfigMap")


def client_for(kubeconfig):
    return connect(ConnectionOptions(kubeconfig=str(kubeconfig)))


def named(name, **fields):
    return {"metadata": {"name": name}, **fields}


def resource_of(admin, body):
    """The resource that serves a manifest's kind, according to the server."""
    group, _, version = body["apiVersion"].rpartition("/")
    served = admin.request("GET", f"/{'apis' if group else 'api'}/{body['apiVersion']}")["resources"]
    found = next(each for each in served if each["kind"] == body["kind"] and "/" not in each["name"])
    return Resource(group, version, found["name"], found["kind"], found["namespaced"])


async def until(condition, what=None):
    """`wait_for`, with the event loop left free to make the condition true."""
    return await asyncio.to_thread(wait_for, condition, what)


@contextmanager
def widget_kind(admin):
    """A custom kind, in a group of its own, whose `spec.size` is an integer."""
    widgets = Resource(f"g{secrets.token_hex(3)}.example.com", "v1", "widgets", "Widget")
    size = {"type": "object", "properties": {"size": {"type": "integer"}}}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": size}}}
    spec = {
        "group": widgets.group,
        "scope": "Namespaced",
        "names": {"plural": widgets.plural, "kind": widgets.kind},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }

    def served():
        try:
            return admin.list(widgets) == []
        except Refused:
            return False

    admin.create(CRDS, None, named(str(widgets), spec=spec))
    try:
        wait_for(served, "the kind to be served")
        yield widgets
    finally:
        admin.delete(CRDS, None, str(widgets))
