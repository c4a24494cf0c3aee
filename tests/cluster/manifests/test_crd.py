"""The custom kind's schema, held against what the same server does with apps/v1."""

import json
import re
from functools import partial

import pytest

from controller.files.shipped import MANIFESTS, shipped_objects
from controller.model.deployment import Deployment
from controller.model.policy import ANNOTATIONS, NO_POLICY
from controller.model.resources import CUSTOM, NATIVE, POLICIES, without_nulls
from controller.model.rollout_policy import RolloutPolicy
from hashing import same_meaning
from tests.support.api import Refused
from tests.support.cli import rollwright
from tests.support.manifests import RECREATE, deployment, rolling, template
from tests.support.waiting import wait_for

pytestmark = pytest.mark.usefixtures("_custom_kind")


def expression(key, operator, *values):
    return {"selector": {"matchExpressions": [{"key": key, "operator": operator, "values": values}]}}


def labelled(labels):
    return {
        "selector": {"matchLabels": labels},
        "template": template("web") | {"metadata": {"labels": labels}},
    }


ACCEPTED = [
    {"replicas": 0, "paused": True, "revisionHistoryLimit": 0},
    {"minReadySeconds": 599},
    {"strategy": RECREATE},
    {"strategy": None, "replicas": None},
    {"strategy": {"type": "", "rollingUpdate": None}},
    {"paused": None, "minReadySeconds": None, "progressDeadlineSeconds": None, "revisionHistoryLimit": None},
    {"selector": {"matchLabels": {"app": "web"}, "matchExpressions": None}},
    {
        "selector": {
            "matchLabels": None,
            "matchExpressions": [{"key": "app", "operator": "Exists", "values": None}],
        }
    },
    {"template": template("web", volumes=None, initContainers=None)},
    {
        "template": template(
            "web", containers=[{"name": "a", "image": "a", "env": None, "ports": None, "volumeMounts": None}]
        )
    },
    {"template": template("web") | {"metadata": {"labels": {"app": "web"}, "annotations": None}}},
    {
        "template": template("web")
        | {"metadata": {"labels": {"app": "web", "a": None}, "annotations": {"a": None}}}
    },
    labelled({"app": None}),
    expression("app", "NotIn", None),
    *(
        {"strategy": rolling(*limits)}
        for limits in [(0, 1), ("0%", "100%"), ("500%", 0), (0, None), (1, "007%")]
    ),
    labelled({"example.com/a_b": "", "x" * 63: "y" * 63}),
    expression("app", "In", "api", "web"),
    expression("app", "NotIn", "api"),
    expression("tier", "NotIn", "web"),
    expression("app", "Exists"),
    expression("tier", "DoesNotExist"),
    expression("tier", "DoesNotExist") | {"template": {"spec": template("web")["spec"]}},
]
REFUSED = [
    *({field: -1} for field in ("replicas", "minReadySeconds", "revisionHistoryLimit")),
    *({"replicas": value} for value in ("2", 1.5, 2**31)),
    {"minReadySeconds": 600},
    {"progressDeadlineSeconds": 0},
    {"strategy": {"type": "recreate"}},
    {"strategy": {"type": "Recreate", "rollingUpdate": {}}},
    *({"strategy": rolling(*limits)} for limits in [(0, 0), ("0%", 0), (0, "00%"), (1, "101%"), (1, -1)]),
    *({"strategy": rolling(surge, 1)} for surge in (-1, "25", "-5%", "2.5%", "25 %", "%", "", 2**31, True)),
    *({"selector": selector} for selector in (None, {}, {"matchLabels": {}}, {"matchExpressions": []})),
    {"selector": {"matchLabels": {"app": "api"}}},
    {"selector": {"matchLabels": {"app": "web", "tier": "a"}}},
    {"template": None},
    {"template": {"spec": template("web")["spec"]}},
    *(labelled(labels) for labels in ({"a b": "c"}, {"a": "b,c"}, {"a": "b" * 64}, {"a" * 64: "b"})),
    expression("app", "In", "api"),
    expression("tier", "In", "web"),
    expression("app", "In"),
    expression("app", "NotIn", "web"),
    expression("tier", "NotIn", "a)"),
    expression("tier", "Exists"),
    expression("app", "Exists", "web"),
    expression("app", "DoesNotExist"),
    expression("a,b", "DoesNotExist"),
    expression("app", "Is", "web"),
]


def accepts(write, *arguments, **options):
    try:
        return bool(write(*arguments, **options, dryRun="All"))
    except Refused as refusal:
        # A server-side apply answers 500 to a value of the wrong type.
        if refusal.code not in (400, 422) and not re.match(
            "failed to (create typed|convert)", refusal.message
        ):
            raise
        return False


@pytest.fixture(params=[NATIVE, CUSTOM], ids=["native", "custom"])
def either(request):
    return request.param


@pytest.mark.parametrize("server_side", [False, True], ids=["create", "apply"])
def test_both_kinds_accept_and_refuse_the_same_specs(admin, namespace, either, server_side):
    def write(body, **options):
        if server_side:
            stored = admin.patch(either, namespace, "web", body, how="apply", fieldManager="a", **options)
        else:
            stored = admin.create(either, namespace, body, **options)
        return Deployment.decode(either, json.dumps(stored).encode())

    def accepted(specs):
        return [spec for spec in specs if accepts(write, deployment(kind=either, **spec))]

    assert accepted(ACCEPTED) == ACCEPTED
    assert accepted(REFUSED) == []


def test_a_malformed_policy_is_refused(admin, namespace):
    def accepted(rollout, **spec):
        body = deployment(kind=CUSTOM, rollout=rollout, **spec)
        return accepts(admin.create, CUSTOM, namespace, body, fieldValidation="Strict")

    steps = [{"partition": "80%", "hold": "1h30m"}, {"partition": 0}]
    good = [{}, {"partition": 3}, {"partition": "100%", "steps": []}, {"steps": steps, "autoRollback": True}]
    assert list(filter(accepted, good)) == good
    assert accepted({"autoRollback": True}, strategy=RECREATE)
    bad = [
        *({"partition": value} for value in (-1, "3", "101%", "half", 1.5)),
        *({"steps": [step]} for step in ({}, {"partition": 1, "hold": "5"}, 3)),
        *({"steps": [{"partition": partition}]} for partition in ("x", "101%", "5", -1, 2**31)),
        {"partition": 1, "steps": steps},
        {"partiton": 1},
        {"autoRollback": "yes"},
    ]
    assert list(filter(accepted, bad)) == []
    assert not accepted({"partition": 1}, strategy=RECREATE)
    assert not accepted({"steps": steps}, strategy=RECREATE)


def test_a_policy_may_be_rendered_with_nulls(admin, namespace):
    def policy(rollout):
        body = deployment(kind=CUSTOM, rollout=rollout)
        stored = admin.patch(CUSTOM, namespace, "web", body, how="apply", fieldManager="a", dryRun="All")
        return Deployment.decode(CUSTOM, json.dumps(stored).encode()).policy

    assert policy(None) == policy(dict.fromkeys(ANNOTATIONS)) == NO_POLICY
    steps = [{"weight": 10, "partition": None, "hold": None}, {"weight": None, "partition": 1}]
    assert policy({"steps": steps}).as_field() == {"steps": [{"weight": 10}, {"partition": 1}]}


def test_null_is_a_value_in_every_map_of_the_servers_pod_template(admin):
    schemas = admin.request("GET", "/openapi/v3/apis/apps/v1")["components"]["schemas"]

    def with_one_map(schema, entries):
        """For each map below this schema, an object that has only that one."""
        if reference := schema.get("allOf", [schema])[0].get("$ref"):
            schema = schemas[reference.rpartition("/")[2]]
        if "additionalProperties" in schema:
            yield entries
        yield from ([each] for each in (with_one_map(schema["items"], entries) if "items" in schema else ()))
        # A template cannot have ephemeral containers.
        for name in schema.get("properties", {}).keys() - {"ephemeralContainers"}:
            yield from ({name: each} for each in with_one_map(schema["properties"][name], entries))

    pod = schemas["io.k8s.api.core.v1.PodTemplateSpec"]
    pairs = list(zip(with_one_map(pod, {"a": None}), with_one_map(pod, {}), strict=True))
    assert len(pairs) > 20
    assert [null for null, absent in pairs if same_meaning(null, absent)] == []


def test_the_examples_are_accepted_and_their_policies_can_be_followed(admin, namespace):
    examples = sorted((MANIFESTS / "examples").iterdir())
    assert examples
    kinds = {(kind.api_version, kind.kind): kind for kind in (NATIVE, CUSTOM, POLICIES)}
    for example in examples:
        for body in shipped_objects(f"examples/{example.name}"):
            if body["kind"] in ("Service", "HTTPRoute", "ConfigMap"):  # The tests of their guides use these.
                continue
            kind = kinds[body["apiVersion"], body["kind"]]
            stored = json.dumps(admin.create(kind, namespace, body, dryRun="All", fieldValidation="Strict"))
            read = RolloutPolicy.decode if kind is POLICIES else partial(Deployment.decode, kind)
            policy = read(stored.encode()).policy
            assert not policy.problem, example.name
            assert policy.as_field() or example.name == "shop.yaml", example.name


def test_both_kinds_get_the_same_defaults(admin, namespace):
    def defaulted(kind, **spec):
        body = deployment(kind=kind, replicas=None, **spec)
        return without_nulls(admin.create(kind, namespace, body, dryRun="All")["spec"] | {"template": None})

    for strategy in (RECREATE, {"rollingUpdate": {}}, rolling(1, None)):
        assert defaulted(CUSTOM, strategy=strategy) == defaulted(NATIVE, strategy=strategy)
    assert defaulted(CUSTOM) == defaulted(NATIVE) | {"strategy": {"type": "RollingUpdate"}}


def test_a_selector_can_be_respelled_but_not_changed(admin, namespace, either):
    admin.create(either, namespace, deployment(kind=either))

    def accepted(spec):
        return accepts(admin.patch, either, namespace, "web", {"spec": spec})

    assert accepted({"selector": {"matchExpressions": []}})
    assert not accepted(labelled({"app": "api"}))
    assert not accepted(expression("app", "Exists"))

    admin.delete(either, namespace, "web")
    admin.create(either, namespace, deployment(kind=either, **expression("app", "Exists")))
    assert accepted({"selector": {"matchExpressions": [{"key": "app", "operator": "Exists"}]}})
    assert not accepted(expression("app", "NotIn", "api"))


def test_both_kinds_accept_and_refuse_the_same_status(admin, namespace, either):
    admin.create(either, namespace, deployment(kind=either))
    admin.patch(either, namespace, "web", {"status": {"collisionCount": 2, "replicas": 2}}, "status")

    def accepted(status):
        return accepts(admin.patch, either, namespace, "web", {"status": status}, "status")

    assert accepted({"collisionCount": 3, "readyReplicas": 2, "terminatingReplicas": 9})
    assert accepted({"conditions": [{"type": "Foreign", "status": "True", "lastUpdateTime": None}]})
    refused = [None, {"collisionCount": 1}, {"collisionCount": None}, {"replicas": -1}]
    refused += [{"updatedReplicas": 3}, {"readyReplicas": 3}, {"availableReplicas": 1}]
    assert [status for status in refused if accepted(status)] == []


def test_a_deployment_that_no_controller_has_seen_says_so(admin, namespace):
    assert admin.create(CUSTOM, namespace, deployment(kind=CUSTOM))["status"] == {"observedGeneration": -1}


def test_the_template_keeps_what_the_schema_does_not_know(admin, namespace):
    container = {"name": "app", "imagee": "a", "env": [{"name": "A", "valueFrom": {"future": {}}}]}
    given = template("web", containers=[container], volumes=[{"name": "v", "emptyDir": {}}], future=[{}])
    given["metadata"] |= {"name": "n", "finalizers": ["a/b"], "anotations": {"a": "b"}}
    given["sepc"] = {}
    stored = admin.create(
        CUSTOM, namespace, deployment(kind=CUSTOM, template=given), fieldValidation="Strict"
    )
    assert stored["spec"]["template"] == given


def test_two_appliers_share_the_lists_of_a_template(admin, namespace):
    def apply(manager, port):
        shared = {"name": "app", "env": [{"name": manager}], "ports": [port]}
        shared["volumeMounts"] = [{"name": manager, "mountPath": f"/{manager}"}]
        own = [{"name": manager}]
        pods = template("web", containers=[shared, *own], initContainers=own, volumes=own)
        body = deployment(kind=CUSTOM, template=pods) | {"metadata": {"name": "web"}}
        return admin.patch(CUSTOM, namespace, "web", body, how="apply", fieldManager=manager)

    apply("a", {"containerPort": 53})
    pod = apply("b", {"containerPort": 53, "protocol": "UDP"})["spec"]["template"]["spec"]

    app = pod["containers"][0]
    assert [port["protocol"] for port in app["ports"]] == ["TCP", "UDP"]
    for items in (
        pod["containers"][1:],
        pod["initContainers"],
        pod["volumes"],
        app["env"],
        app["volumeMounts"],
    ):
        assert [item["name"] for item in items] == ["a", "b"]


@pytest.mark.parametrize("server_side", ["true", "false"])
def test_an_apply_can_switch_to_recreate(admin, namespace, kubectl, server_side):
    def applied(*strategies):
        pairs = zip(("defaulted", "partial"), strategies, strict=True)
        stream = "".join(json.dumps(deployment(name, kind=CUSTOM, **spec)) for name, spec in pairs)
        kubectl("apply", f"--server-side={server_side}", "-f-", stdin=stream)
        return [found["spec"]["strategy"] for found in admin.list(CUSTOM, namespace)]

    applied({}, {"strategy": {"rollingUpdate": {"maxSurge": 1}}})
    recreate = {"type": "Recreate"}
    assert applied({"strategy": recreate}, {"strategy": recreate}) == [recreate, recreate]


def test_kubectl_scales_lists_and_explains_the_kind(admin, namespace, kubectl):
    admin.create(CUSTOM, namespace, deployment(kind=CUSTOM))
    counts = {"replicas": 5, "updatedReplicas": 4, "readyReplicas": 3, "availableReplicas": 2}
    admin.patch(CUSTOM, namespace, "web", {"status": counts | {"selector": "app=web"}}, "status")

    kubectl("scale", "rwd/web", "--replicas=7")

    assert admin.get(CUSTOM, namespace, "web", "scale")["status"] == {"replicas": 5, "selector": "app=web"}
    header, row = (line.split()[:5] for line in kubectl("get", "rwd").splitlines())
    assert (header, row) == (
        ["NAME", "DESIRED", "READY", "UP-TO-DATE", "AVAILABLE"],
        ["web", "7", "3", "4", "2"],
    )
    assert kubectl("get", "deployment,deployments,deploy", "-o=name") == ""
    # The server publishes a schema a little after it serves the kind.
    wait_for(lambda: "How old pods are replaced" in kubectl("explain", "rwd.spec.strategy"))


def test_the_definitions_fit_a_plain_kubectl_apply(kubectl):
    applied = json.loads(kubectl("apply", "-k", MANIFESTS / "crd", "--dry-run=server", "-o=json"))
    assert len(applied["items"]) == 2
    for each in applied["items"]:
        noted = each["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"]
        assert "openAPIV3Schema" in noted


def test_a_file_hashes_as_the_server_stores_it(admin, namespace, kubectl, either):
    pods = template("web", containers=[{"name": "app", "image": "app", "ports": [{"containerPort": 80}]}])
    body = deployment(kind=either, template=pods)
    admin.create(either, namespace, body)
    stream = f"{kubectl('get', str(either), '-o=yaml', '--show-managed-fields')}---\n{json.dumps(body)}"
    stored, written = rollwright("hash", "-f", "-", stdin=stream).stdout.split()
    assert stored == written
