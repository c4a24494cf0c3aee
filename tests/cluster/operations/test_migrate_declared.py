"""`migrate` says beforehand what the next apply of the user's own manifest will do to the pods."""

import json

import pytest

from controller.model import names
from controller.model.resources import CUSTOM, NATIVE
from hashing import differences, show_path
from tests.support import manifests
from tests.support.helm import Helm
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


def as_text(kind, manifest):
    return json.dumps(manifest | {"apiVersion": kind.api_version})


@pytest.fixture
def apply(web, kubectl):
    def apply(kind, manifest, flags=CLIENT):
        kubectl("apply", "-f-", *flags, stdin=as_text(kind, manifest))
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
LISTS = {"volumes": [{"name": "own", "emptyDir": {}}], "imagePullSecrets": [{"name": "own"}]}
LOST = {
    "client-side": (
        CLIENT,
        "spec.containers[app].env[SET], spec.containers[side], spec.imagePullSecrets[patched], "
        "spec.volumes[patched]",
    ),
    "server-side": (SERVER, "spec.imagePullSecrets[patched]"),
}


@table(("flags", "fields"), LOST)
def test_exactly_the_named_fields_get_lost_unless_they_are_declared(web, apply, kubectl, flags, fields):
    apply(NATIVE, app(LISTS), flags)
    kubectl("patch", "deploy/web", "-p", json.dumps({"spec": {"template": {"spec": PATCHED_IN}}}))
    live = web.native.wait_complete().get()["spec"]["template"]

    plan = web.migrate()

    assert named_in(plan) == fields
    assert "hidden" not in plan
    trial = ("--dry-run=server", "-ojson", *flags, *(["--force-conflicts"] if flags else []))
    stored = json.loads(kubectl("apply", "-f-", *trial, stdin=as_text(CUSTOM, app(LISTS))))
    assert ", ".join(show_path(each.path) for each in differences(live, stored["spec"]["template"])) == fields
    named = {name: value for name, value in live["spec"].items() if f"spec.{name}[" in fields}
    with web.undisturbed():
        apply(CUSTOM, app(LISTS | named), flags)


def test_nothing_is_named_that_stays_or_comes_back_by_default(web, apply, kubectl):
    manifest = app(
        {
            "serviceAccountName": "default",
            "volumes": [{"name": "bare"}, {"name": "map", "configMap": {"name": "a"}}],
        },
        env=[{"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}],
        livenessProbe={"grpc": {"port": 80}},
        ports=[{"containerPort": 80}],
        resources={"limits": {"cpu": 0.5}},
        args=None,
    )
    apply(NATIVE, manifest)
    kubectl("rollout", "restart", "deploy/web")
    web.native.wait_complete()

    with web.undisturbed():
        assert "  note:" not in web.migrate()  # Those of one Deployment are indented.
        apply(CUSTOM, manifest)


def test_an_account_that_only_the_alias_kept_is_named_and_never_comes_back(web, apply):
    apply(NATIVE, app({"serviceAccountName": "default"}))
    kept = apply(NATIVE, app({"serviceAccountName": ""}))["spec"]["template"]["spec"]
    assert kept["serviceAccountName"] == "default"

    assert named_in(web.migrate()) == "spec.serviceAccountName"

    apply(CUSTOM, app({"serviceAccountName": ""}))
    running = max(web.custom.replica_sets(), key=lambda rs: rs.revision)
    assert (running.revision, running["spec"]["template"]["spec"].get("serviceAccountName")) == (2, None)


def test_a_field_that_apps_v1_dropped_is_refused_until_it_is_forced(web, apply, kubectl):
    manifest = app(image="app:latest", securityContext={"fsGroup": 1})
    apply(NATIVE, manifest, ("--validate=false",))
    stalls, floats = "spec.containers[app].securityContext.fsGroup is no known field", "with a floating tag"

    refusal = web.refusal(CUSTOM, "--dry-run")
    plan = web.migrate(CUSTOM, "--force")

    assert all(words in refusal for words in (stalls, "--force"))
    assert all(words in plan for words in (stalls, floats))
    kubectl("apply", "-f-", stdin=as_text(CUSTOM, manifest))
    web.custom.wait_condition("Stalled", "True", "ReplicaSetCreateError")


def test_a_loss_that_would_leave_the_template_invalid_is_refused(web, apply, kubectl):
    apply(NATIVE, app(LISTS))
    mounts = [{"name": "patched", "mountPath": "/a"}]
    pod = PATCHED_IN | {"initContainers": [{"name": "init", "image": "init:v1", "volumeMounts": mounts}]}
    kubectl("patch", "deploy/web", "-p", json.dumps({"spec": {"template": {"spec": pod}}}))
    web.native.wait_complete()

    assert "the server refuses spec.template.spec.initContainers[0].volumeMounts[0].name;" in web.refusal()


def test_limits_that_only_the_live_object_has_and_a_damaged_record_are_noted(web, apply):
    apply(NATIVE, app())
    web.native.update(strategy=manifests.rolling(1, 0)).wait_complete()
    assert "would refuse a change to Recreate" in web.migrate(CUSTOM, "--dry-run")

    web.native.annotate({names.LAST_APPLIED: "[" * 9999}).wait_complete()
    assert "not checked, because the annotation is damaged" in web.migrate()


def test_a_helm_3_release_is_read_from_its_secret_if_the_user_may(web, sandbox, kubectl, tmp_path):
    release = Helm(3, sandbox, tmp_path).upgrader(web.namespace)

    def upgrade(kind, **container):
        release(as_text(kind, app(**container)))
        return json.dumps(web[kind].wait_complete().get()["spec"]["template"])

    pin = {"name": "PIN", "value": "hidden"}
    upgrade(NATIVE, env=[pin])
    upgrade(NATIVE, env=[pin, pin], pasword="hidden")
    refusal = web.refusal()
    assert "spec.containers[app].env repeats PIN" in refusal
    assert "spec.containers[app].pasword is no known field" in refusal

    upgrade(NATIVE, env=[pin | {"name": "KEY"}])
    kubectl("set", "env", "deploy/web", "SET=hidden")
    web.native.wait_complete()
    editable = "deployments.apps,deployments.rollwright.dev,replicasets,hpa,pdb"
    kubectl("create", "role", "editor", "--verb=*", f"--resource={editable}")
    kubectl("create", "rolebinding", "editor", "--role=editor", "--user=guest-1")
    web.kubeconfig = sandbox.kubeconfig_for("guest-1")
    unchecked = web.migrate(CUSTOM, "--dry-run")
    assert "Helm release shop was not checked, because you may not list Secrets" in unchecked

    web.kubeconfig = sandbox.kubeconfig
    plan = web.migrate()
    assert named_in(plan) == "spec.containers[app].env[SET]"
    assert "hidden" not in refusal + plan
    assert '"SET"' in upgrade(CUSTOM, env=[pin | {"name": "KEY"}])
    assert '"SET"' not in upgrade(CUSTOM, env=[pin | {"name": "KEY"}], image="app:v2")


HALF_DEFAULT = {"strategy": {"rollingUpdate": {"maxSurge": 1}}}
BEFORE_RECREATE = {
    "no strategy, client-side": (NATIVE, CUSTOM, {}, CLIENT),
    "no strategy, server-side": (NATIVE, CUSTOM, {}, SERVER),
    # Server-side, apps/v1 refuses this of any Deployment that declares no limit.
    "no strategy, client-side, on the way out": (CUSTOM, NATIVE, {}, CLIENT),
    "one limit, server-side, on the way out": (CUSTOM, NATIVE, HALF_DEFAULT, SERVER),
}


@table(("source", "to", "spec", "flags"), BEFORE_RECREATE)
def test_recreate_is_accepted_after_a_move(web, apply, source, to, spec, flags):
    apply(source, app(spec=spec), flags)
    web.migrate(to)

    recreate = {"strategy": {"type": "Recreate"}}
    assert apply(to, app(spec=recreate), flags)["spec"]["strategy"] == {"type": "Recreate"}


def test_defaults_that_the_manifest_spells_out_meet_no_conflict(web, apply):
    manifest = app({"serviceAccount": "default"}, {"strategy": manifests.rolling("25%", "25%")})
    apply(NATIVE, manifest)
    with web.undisturbed():
        web.migrate()
        apply(CUSTOM, manifest, SERVER)
