"""The guards against a change of kind, in a cluster of their own. tests/helm tries them with Helm."""

import re
import secrets
from contextlib import closing

import pytest

from controller.model.migration import COPY, ROLE, SOURCE
from controller.model.resources import CRDS, CUSTOM, NAMESPACES, NATIVE
from tests.support import manifests
from tests.support.api import Api
from tests.support.cli import install_kind, rollwright
from tests.support.deployments import Deployment
from tests.support.guards import (
    OF_A_RELEASE,
    both_controllers,
    install_guards,
    refusal,
    wait_until_guards_see_all,
)
from tests.support.migration import Workload
from tests.support.policies import CONFIG_MAPS
from tests.support.sandbox import ExtendedSandbox
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.xdist_group("change-of-kind")]

each_direction = pytest.mark.parametrize(
    ("old", "new"), [(NATIVE, CUSTOM), (CUSTOM, NATIVE)], ids=["to-custom", "to-native"]
)


@pytest.fixture(scope="module")
def cluster():
    with ExtendedSandbox() as running:
        install_kind(running)
        yield running


@pytest.fixture(scope="module")
def api(cluster):
    with closing(Api(cluster)) as client:
        install_guards(client)
        yield client


@pytest.fixture
def space(api):
    return api.create(NAMESPACES, None, {"metadata": {"name": secrets.token_hex(4)}})["metadata"]["name"]


def manifest(kind, name, *, role=None, metadata=None, **spec):
    body = manifests.deployment(name, kind=kind, **{"paused": bool(role)} | spec)
    body["metadata"] |= metadata or {}
    body["metadata"]["labels"] = body["metadata"].get("labels", {}) | ({ROLE: role} if role else {})
    return body


def put(api, kind, space, name, *, pods=0, ready=None, deleted=None, **options):
    """A Deployment with the status that a controller would give it."""
    api.create(kind, space, manifest(kind, name, **options))
    ready = pods if ready is None else ready
    if pods:
        status = {"replicas": pods, "readyReplicas": ready, "availableReplicas": ready}
        api.patch(kind, space, name, {"status": status}, "status")
    if deleted:
        api.delete(kind, space, name, propagationPolicy=deleted)


SERVING = {"pods": 2}
HELD = {"metadata": {"finalizers": ["example.com/hold"]}}

# name: (the one that is deleted, its namesake, whether that is refused)
DELETES = {
    "no-namesake": (SERVING, None, False),
    "namesake-just-created": (SERVING, {}, True),
    "namesake-still-starting": (SERVING, {"pods": 2, "ready": 0}, True),
    "namesake-available": (SERVING, {"pods": 2, "ready": 1}, False),
    "namesake-being-deleted": (SERVING, SERVING | HELD | {"deleted": "Background"}, True),
    "namesake-left-by-migrate-with-stale-status": (SERVING, SERVING | {"role": SOURCE}, True),
    "namesake-just-deleted-by-migrate": (SERVING, SERVING | {"role": SOURCE, "deleted": "Orphan"}, False),
    "namesake-resumed-by-hand": (SERVING, SERVING | {"role": SOURCE, "paused": False}, False),
    "no-ready-pod": ({"pods": 2, "ready": 0}, {}, False),
    "just-scaled-to-zero": (SERVING | {"replicas": 0}, {}, False),
    "paused-by-its-user": (SERVING | {"paused": True}, {"pods": 2, "ready": 0}, True),
    "stale-source-of-unready-pods": (SERVING | {"role": SOURCE}, {"pods": 2, "ready": 0}, False),
    "stale-source-of-one-scaled-to-zero": (SERVING | {"role": SOURCE}, {"replicas": 0}, False),
    "source-of-an-interrupted-move": (SERVING | {"role": SOURCE}, {"role": COPY}, True),
    "source-whose-copy-was-replaced": (SERVING | {"role": SOURCE}, {}, True),
}


@each_direction
def test_a_delete_is_refused_only_if_it_would_leave_a_namesake_without_pods(api, space, old, new):
    for name, (deleted, namesake, _) in DELETES.items():
        put(api, old, space, name, **deleted)
        if namesake is not None:
            put(api, new, space, name, **namesake)
    put(api, new, "default", "no-namesake")  # In another namespace, it is none.
    wait_until_guards_see_all(api)

    refused = {name: bool(refusal(api.delete, old, space, name)) for name in DELETES}

    assert refused == {name: row[-1] for name, row in DELETES.items()}
    assert refusal(api.delete, old, space), "a collection is judged one by one"
    assert refusal(api.delete, old, space, "namesake-just-created", propagationPolicy="Foreground")
    for orphaning in ({"propagationPolicy": "Orphan"}, {"orphanDependents": "true"}):
        assert not refusal(api.delete, old, space, "namesake-just-created", **orphaning)


HELMS = {"metadata": OF_A_RELEASE}
OF_ANOTHER = {"metadata": OF_A_RELEASE | {"annotations": {"meta.helm.sh/release-name": "other"}}}

# name: (the apps/v1 one that is created, its custom namesake, whether that is refused)
CREATES = {
    "no-namesake": (HELMS, None, False),
    "namesake-serving": (HELMS, HELMS | SERVING, True),
    "namesake-without-ready-pods": (HELMS, HELMS | {"pods": 2, "ready": 0}, True),
    "namesake-scaled-to-zero": (HELMS, HELMS | {"replicas": 0}, True),
    "namesake-left-by-migrate": (HELMS, HELMS | SERVING | {"role": SOURCE}, False),
    "namesake-of-another-release": (HELMS, OF_ANOTHER | SERVING, False),
    "copy-by-migrate": (HELMS | {"role": COPY}, HELMS | SERVING, False),
    "not-by-helm": ({}, HELMS | SERVING, False),
}


def test_helm_may_not_create_a_native_deployment_beside_the_custom_one_in_charge(api, space):
    for name, (_, namesake, _) in CREATES.items():
        if namesake is not None:
            put(api, CUSTOM, space, name, **namesake)
    wait_until_guards_see_all(api)

    refused = {
        name: bool(refusal(api.create, NATIVE, space, manifest(NATIVE, name, **created)))
        for name, (created, *_) in CREATES.items()
    }

    assert refused == {name: row[-1] for name, row in CREATES.items()}


def test_the_garbage_collector_and_the_deletion_of_a_namespace_go_through(api, space):
    owner = api.create(CONFIG_MAPS, space, {"metadata": {"name": "owner"}})
    reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": owner["metadata"]["uid"]}
    for old, new, name in ((NATIVE, CUSTOM, "owned-native"), (CUSTOM, NATIVE, "owned-custom")):
        put(api, old, space, name, metadata={"ownerReferences": [reference]}, **SERVING)
        put(api, new, space, name)
    for kind in (NATIVE, CUSTOM):  # Each holds the other back.
        put(api, kind, space, "both", role=SOURCE, **SERVING)
    wait_until_guards_see_all(api)
    for kind, owned in ((NATIVE, "owned-native"), (CUSTOM, "owned-custom")):
        assert refusal(api.delete, kind, space, owned)
        assert refusal(api.delete, kind, space, "both")

    # The collector takes up to 30 s to notice a new kind, so for that one this sends its request.
    uid = api.get(CUSTOM, space, "owned-custom")["metadata"]["uid"]
    api.request("DELETE", CUSTOM.path(space, "owned-custom"), {"preconditions": {"uid": uid}})
    api.delete(CONFIG_MAPS, space, "owner")
    wait_for(lambda: not api.find(NATIVE, space, "owned-native"), "the garbage collector")

    api.delete(NAMESPACES, None, space)
    wait_for(lambda: not api.list(NATIVE, space) + api.list(CUSTOM, space), "the namespace to empty")


def test_the_advice_of_a_refusal_works(cluster, api, space):
    def create(kind, name, **options):
        return Deployment.create(api, kind, space, manifest(kind, name, **options))

    def refused(deployment):
        return wait_for(lambda: refusal(api.delete, deployment.kind, space, deployment.name), "a refusal")

    def follow(advice):
        arguments = re.search(r"`rollwright (.*)`", advice)[1].split()
        result = rollwright(*arguments, "--yes", "--kubeconfig", cluster.kubeconfig)
        assert result.returncode == 0, result.stdout + result.stderr

    with both_controllers(cluster):
        native = create(NATIVE, "web", **HELMS).wait_complete()
        pods = native.pod_uids()
        custom = create(CUSTOM, "web", **HELMS)
        follow(refused(native))
        follow(refused(custom))  # Its namesake is now the source that was left.
        custom.delete()
        assert native.wait_complete().pod_uids() == pods

        custom = create(CUSTOM, "api").wait_complete()
        native = create(NATIVE, "api", image="bad")
        assert "If that one is starting its own, wait for them" in refused(custom)
        native.heal(*wait_for(lambda: native.pods("bad"), "its pods"))
        wait_for(lambda: not refusal(api.delete, CUSTOM, space, "api"), "the delete to be allowed")

        native = create(NATIVE, "worker").wait_complete()
        create(CUSTOM, "worker")
        assert "on purpose, first scale it to 0" in refused(native)
        native.scale(0).delete()


def test_migrate_does_not_warn_of_a_guard_that_is_installed(cluster, api, space):
    with both_controllers(cluster):
        web = Workload(cluster, api, space)
        web.create().wait_complete()
        assert "guard" not in web.migrate(CUSTOM, "--dry-run")


def test_nothing_is_refused_once_the_custom_kind_is_removed(cluster, api, space):
    """The last test, since it leaves the cluster without the kind."""
    put(api, NATIVE, space, "web", **HELMS, **SERVING)
    put(api, CUSTOM, space, "web", role=SOURCE, **HELMS, **SERVING)
    put(api, CUSTOM, space, "api", **HELMS, **SERVING)
    wait_until_guards_see_all(api)
    writes = [
        (api.delete, NATIVE, space, "web"),
        (api.create, NATIVE, space, manifest(NATIVE, "api", **HELMS)),
    ]
    assert all(refusal(*write) for write in writes)

    for each in api.list(CUSTOM):
        names = each["metadata"]["namespace"], each["metadata"]["name"]
        api.patch(CUSTOM, *names, {"metadata": {"finalizers": None}})
    api.delete(CRDS, None, str(CUSTOM))
    wait_for(lambda: not api.find(CRDS, None, str(CUSTOM)), "the kind to go")
    wait_for(lambda: not any(refusal(*write) for write in writes), "the guards to let go")

    cluster.restart_api_server()  # This one has never seen the kind.
    assert not any(refusal(*write) for write in writes)
