"""`migrate` says beforehand what the next apply of the user's own manifest will do to the pods."""

import json

import pytest

from controller.model.resources import CUSTOM, NATIVE
from hashing import differences, show_path
from tests.support import manifests
from tests.support.migration import side_by_side, workload
from tests.support.snapshots import table

CLIENT, SERVER = (), ("--server-side",)
RESTARTS = "would restart the pods, because the manifest lacks or changes "

pytestmark = pytest.mark.beyond_builtin
_controllers = pytest.fixture(side_by_side, scope="module", autouse=True)
web = pytest.fixture(workload, name="web")


def app(pod=None, spec=None, **container):
    containers = [{"name": "app", "image": "app:v1", **container}]
    template = manifests.template("web", **{"containers": containers} | (pod or {}))
    return manifests.deployment(replicas=1, template=template, **(spec or {}))


@pytest.fixture
def apply(web, kubectl):
    def apply(kind, manifest, flags=CLIENT):
        kubectl("apply", "-f-", *flags, stdin=json.dumps(manifest | {"apiVersion": kind.api_version}))
        return web[kind].wait_complete().get()

    return apply


def named_in(plan):
    return plan.partition(RESTARTS)[2].partition(", and the custom kind")[0]


def test_a_pull_policy_that_was_defaulted_for_an_earlier_image_is_named(web, apply):
    apply(NATIVE, app(image="nginx:latest"))
    apply(NATIVE, app(image="nginx:1.27"))

    plan = web.migrate()

    assert named_in(plan) == "spec.containers[app].imagePullPolicy"
    assert "first declare each as the live Deployment has it" in plan
    with web.undisturbed():
        apply(CUSTOM, app(image="nginx:1.27", imagePullPolicy="Always"))
    before = web.custom.get().revision
    assert apply(CUSTOM, app(image="nginx:1.27")).revision == before + 1


PATCHED_IN = {
    "containers": [
        {"name": "app", "env": [{"name": "SET", "value": "hidden"}]},
        {"name": "side", "image": "s:v1"},
    ],
    "volumes": [{"name": "patched", "emptyDir": {}}],
    "imagePullSecrets": [{"name": "patched"}],
    "hostAliases": [{"ip": "192.0.2.1", "hostnames": ["kept"]}],
    "nodeSelector": {"kept": "yes"},
}
WITH_LISTS = app({"volumes": [{"name": "own"}], "imagePullSecrets": [{"name": "own"}]})
LOST = {
    "client-side": (
        CLIENT,
        "spec.containers[app].env[SET], spec.containers[side], spec.imagePullSecrets[patched], "
        "spec.volumes[patched]",
    ),
    "server-side": (SERVER, "spec.imagePullSecrets[patched]"),
}


@table(("flags", "fields"), LOST)
def test_exactly_the_fields_that_are_named_get_lost(web, apply, kubectl, flags, fields):
    apply(NATIVE, WITH_LISTS, flags)
    kubectl("patch", "deploy/web", "-p", json.dumps({"spec": {"template": {"spec": PATCHED_IN}}}))
    before = web.native.wait_complete().get()

    plan = web.migrate()
    apply(CUSTOM, WITH_LISTS, (*flags, "--force-conflicts") if flags else flags)

    assert named_in(plan) == fields
    assert "hidden" not in plan
    running = max(web.custom.replica_sets(), key=lambda rs: rs.revision)
    lost = differences(before["spec"]["template"], running["spec"]["template"])
    assert ", ".join(show_path(each.path) for each in lost) == fields
