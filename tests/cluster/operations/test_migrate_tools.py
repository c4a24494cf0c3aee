"""After `migrate`, the real deployment tools change the kind, and go on managing every field."""

import json

import pytest

from controller.model.resources import CUSTOM, NATIVE
from tests.support import manifests
from tests.support.helm import Helm
from tests.support.migration import HPAS, autoscaler, side_by_side, workload

FLUX = {"kustomize.toolkit.fluxcd.io/name": "apps"}

pytestmark = pytest.mark.beyond_builtin
_controllers = pytest.fixture(side_by_side, scope="module", autouse=True)
web = pytest.fixture(workload, name="web")


def app(kind, image="v1", *, extras=True, labels=None):
    """The extras are defaulted, or are merged differently by the two kinds."""
    deployment = manifests.deployment(image=image, kind=kind, strategy={})
    del deployment["spec"]["replicas"], deployment["metadata"]["annotations"]
    pod = deployment["spec"]["template"]["spec"]
    pod["nodeSelector"] = {"kept": "yes"}
    if extras:
        pod["nodeSelector"]["extra"] = "yes"
        pod["imagePullSecrets"] = [{"name": "extra"}]
        pod["containers"][0] |= {
            "env": [{"name": "EXTRA", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}],
            "ports": [{"containerPort": 80, "name": "extra"}],
            "livenessProbe": {"httpGet": {"port": "extra"}},
        }
    objects = [deployment, autoscaler(kind)]
    for each in objects:
        each["metadata"]["labels"] = {**(labels or {}), **({"extra": "yes"} if extras else {})}
    # Not begun by a brace, or an older kubectl would read the whole stream as JSON.
    return "".join(f"---\n{json.dumps(each)}\n" for each in objects)


def assert_rolled_out_without_extras(deployment):
    found = deployment.wait_complete().get()
    assert (found.image, found.size) == ("v2", 3)
    assert "extra" not in found.labels
    assert "extra" not in json.dumps(found["spec"]).lower()
    assert "livenessProbe" not in json.dumps(found["spec"])


@pytest.mark.parametrize("major", [3, 4])
def test_helm_changes_the_kind_in_and_out_and_prunes_what_was_left(web, sandbox, tmp_path, major):
    upgrade = Helm(major, sandbox, tmp_path).upgrader(web.namespace)
    upgrade(app(NATIVE))
    web.native.scale(3).wait_complete()
    with web.undisturbed():
        web.migrate()
        assert web.find(NATIVE)
        upgrade(app(CUSTOM))
        web.wait_gone(NATIVE)

    upgrade(app(CUSTOM, "v2", extras=False))
    assert_rolled_out_without_extras(web.custom)

    with web.undisturbed():
        web.migrate(NATIVE)
        upgrade(app(NATIVE, "v2", extras=False))
        web.wait_gone(CUSTOM)
    assert_rolled_out_without_extras(web.native)


def test_helm_3_undoes_a_scale_on_apps_v1_only_and_migrate_says_so(web, sandbox, tmp_path):
    upgrade = Helm(3, sandbox, tmp_path).upgrader(web.namespace)

    def size_after_a_scale_and_an_upgrade(kind):
        web[kind].scale(0)
        upgrade(json.dumps(manifests.deployment(kind=kind, replicas=2)))
        return web[kind].wait_complete().get().size

    upgrade(json.dumps(manifests.deployment(replicas=2)))
    assert size_after_a_scale_and_an_upgrade(NATIVE) == 2
    assert "Nor will Helm 3 undo a change made with kubectl" in web.migrate()
    upgrade(json.dumps(manifests.deployment(kind=CUSTOM, replicas=2)))
    assert size_after_a_scale_and_an_upgrade(CUSTOM) == 0
    assert "Helm 3" not in web.migrate(NATIVE)


def test_an_apply_and_a_prune_change_the_kind(web, kubectl):
    kubectl("apply", "-f-", stdin=app(NATIVE, labels=FLUX))
    web.native.scale(3).wait_complete()

    with web.undisturbed():
        assert "for Flux to prune" in web.migrate()
        prune = ["--prune", "--selector", *FLUX, "--prune-allowlist=apps/v1/Deployment"]
        assert "pruned" in kubectl("apply", "-f-", *prune, stdin=app(CUSTOM, labels=FLUX))
        web.wait_gone(NATIVE)
    assert (
        web.api.get(HPAS, web.namespace, "web")["spec"]["scaleTargetRef"]["apiVersion"] == CUSTOM.api_version
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [((), ()), ((), ("--server-side",)), (("--server-side",), ("--server-side",))],
    ids=["client", "client-then-server", "server"],
)
def test_the_first_apply_after_a_move_changes_and_removes_its_own_fields_alone(web, kubectl, before, after):
    kubectl("apply", "-f-", *before, stdin=app(NATIVE))
    kubectl("rollout", "restart", "deployment/web")
    web.native.scale(3).wait_complete()
    web.migrate()

    kubectl("apply", "-f-", *after, stdin=app(CUSTOM, "v2", extras=False))

    assert_rolled_out_without_extras(web.custom)
    assert (
        "kubectl.kubernetes.io/restartedAt" in web.custom.get()["spec"]["template"]["metadata"]["annotations"]
    )


def test_a_server_side_apply_removes_fields_after_a_move_out(web, kubectl):
    kubectl("apply", "-f-", "--server-side", stdin=app(CUSTOM))
    web.custom.scale(3).wait_complete()
    web.migrate(NATIVE)

    kubectl("apply", "-f-", "--server-side", stdin=app(NATIVE, "v2", extras=False))

    assert_rolled_out_without_extras(web.native)


def test_the_copy_lacks_the_label_by_which_argo_cd_would_prune_it(web, kubectl):
    labels = {"app.kubernetes.io/instance": "shop"}
    apply = ("apply", "-f-", "--field-manager=argocd-controller")
    kubectl(*apply, stdin=app(NATIVE, labels=labels))
    web.native.wait_complete()

    assert "for Argo CD to prune" in web.migrate()
    assert web.custom.get().labels == {"extra": "yes"}

    kubectl(*apply, stdin=app(CUSTOM, labels=labels))
    assert web.custom.get().labels == {"extra": "yes", **labels}
