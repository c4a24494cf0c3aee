"""Finding a Deployment in the Secrets of a Helm release, whatever they hold."""

import asyncio
import base64
import gzip
import json

import pytest

from controller.model.deployment import Deployment
from controller.model.resources import NATIVE
from controller.operations.migrate.helm_manifest import Unreadable, rendered_manifest
from tests.support import manifests
from tests.support.snapshots import table


class Secrets:
    def __init__(self, *secrets):
        self.secrets = secrets

    async def list(self, *_, **__):
        return self.secrets


def packed(content):
    return {"data": {"release": base64.b64encode(base64.b64encode(content)).decode()}}


def secret(*documents, version=1):
    manifest = "".join(f"---\n{each if isinstance(each, str) else json.dumps(each)}\n" for each in documents)
    return packed(gzip.compress(json.dumps({"version": version, "manifest": manifest}).encode()))


def placed(namespace):
    return manifests.deployment() | {"metadata": {"name": "web", "namespace": namespace, "uid": "1"}}


def read(*secrets, release="shop"):
    live = Deployment.decode(NATIVE, json.dumps(placed("here")).encode())
    return asyncio.run(rendered_manifest(Secrets(*secrets), live, release))


def test_the_latest_revision_counts_and_no_namesake_does():
    wanted = manifests.deployment(image="v2")
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}}
    latest = secret(service, placed("there"), manifests.deployment("other"), wanted, version=10)
    assert read(latest, secret(manifests.deployment(), version=9)) == wanted


UNDECODED = "its Secret cannot be decoded"
UNREADABLE = {
    "another storage driver": ([], "no Secret in namespace here holds a deployed revision"),
    "no data": ([{}], UNDECODED),
    "not compressed": ([packed(b"hidden")], UNDECODED),
    "not a release": ([packed(gzip.compress(b'{"version": "hidden"}'))], UNDECODED),
    "not YAML": ([secret("password: !!int hidden")], UNDECODED),
    "no such Deployment": ([secret(placed("there"))], "its deployed revision lacks this Deployment"),
}


@table(("secrets", "cause"), UNREADABLE)
def test_the_cause_quotes_nothing_from_the_secret(secrets, cause):
    with pytest.raises(Unreadable) as caught:
        read(*secrets)
    assert str(caught.value) == cause


def test_a_name_that_would_change_the_selector_is_not_sent():
    with pytest.raises(Unreadable, match="no valid release"):
        read(secret(manifests.deployment()), release="shop,owner!=helm")
