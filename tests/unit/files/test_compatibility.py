"""What `convert` and `migrate` say of a manifest that will work differently on the custom kind."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from controller.files.compatibility import incompatibilities
from controller.model.resources import CUSTOM, NATIVE
from tests.support import manifests
from tests.support.conversions import converted
from tests.support.snapshots import table


def app(pod=None, **container):
    containers = [{"name": "app", "image": "app:v1", **container}]
    return manifests.deployment(template=manifests.template("web", containers=containers, **(pod or {})))


def ports(*protocols):
    return app(ports=[{"containerPort": 80, "protocol": protocol} for protocol in protocols])


def selecting(**selector):
    return manifests.deployment(selector=selector)


WARNED = {
    "a repeated variable": (app(env=[{"name": "A"}, {"name": "B"}, {"name": "A"}]), "[app].env repeats A,"),
    "a repeated port": (
        app(ports=[{"containerPort": 80}, {"containerPort": 80, "protocol": "TCP"}]),
        "spec.containers[app].ports repeats 80/TCP,",
    ),
    "in an init container": (
        app({"initContainers": [{"name": "init", "env": [{"name": "A"}] * 3}]}),
        "spec.initContainers[init].env repeats A,",
    ),
    "a repeated volume": (app({"volumes": [{"name": "v"}] * 2}), "spec.volumes repeats v,"),
    "a repeated mount": (app(volumeMounts=[{"mountPath": "/a"}] * 2), "[app].volumeMounts repeats /a,"),
    "one port for two protocols": (ports("TCP", "UDP"), "[app].ports has 80 more than once"),
    "a repeat in a list with no keys": (app({"hostAliases": [{"ip": "::1"}] * 2}), "has ::1 more than once"),
    "an item with no key": (app({"imagePullSecrets": [{"name": None}]}), "has an item with no name"),
    "a null in a map": (app({"nodeSelector": {"pool": None}}), "spec.nodeSelector.pool is null"),
    "a null for a quantity": (app(resources={"limits": {"cpu": None}}), "resources.limits.cpu is null"),
    "an empty protocol": (ports(None), "[app].ports has an empty protocol"),
    "a floating tag": (app(image="app"), "spec.containers[app].imagePullPolicy is left out"),
    "a number for text": (app(env=[{"name": "A", "value": 0}]), "[app].env[A].value must be text"),
    "a flag in a list": (app(args=["-v", True]), "[app].args[1] must be text"),
    "a number in a map": (app({"nodeSelector": {"a/b": 1}}), 'spec.nodeSelector["a/b"] must be text'),
    "a flag for a quantity": (app(resources={"limits": {"cpu": True}}), "limits.cpu must be text"),
    "text for a number": (app(ports=[{"containerPort": "80"}]), "ports[0].containerPort must be a number"),
    "a mapping for a list": (app({"tolerations": {}}), "spec.tolerations must be a list"),
    "a list for a mapping": (app(resources=[]), "[app].resources must be a mapping"),
    "a misplaced field": (app(securityContext={"fsGroup": 1}), "securityContext.fsGroup is no known field"),
    "a field in Python's spelling": (app(working_dir="/"), "[app].working_dir is no known field"),
    "too many labels": (selecting(matchLabels=dict.fromkeys(map(str, range(65)))), "has 65 entries"),
    "too many values": (selecting(matchExpressions=[{"values": ["a"] * 257}]), "has 257 entries"),
}
THE_SAME = {
    "nulls": app({"volumes": None, "nodeSelector": None}, env=None, args=[None]),
    "numbers for quantities": app(
        {"volumes": [{"name": "v", "emptyDir": {"sizeLimit": 9}}]}, resources={"limits": {"cpu": 0.5}}
    ),
    "a port by number": app(readinessProbe={"httpGet": {"port": 80}}),
    "a floating tag with a policy": app(image="app:latest", imagePullPolicy="Always"),
}


@table(("deployment", "words"), WARNED)
def test_each_difference_is_named_once(deployment, words):
    (sentence,) = incompatibilities(deployment)
    assert words in sentence


@table("deployment", THE_SAME)
def test_what_works_the_same_is_not_mentioned(deployment):
    assert incompatibilities(deployment) == []


def test_convert_warns_on_the_way_to_the_custom_kind_only_and_prints_no_value():
    native = json.dumps(app(env=[{"name": "PIN", "value": 4711}]))
    custom, warnings = converted(native)
    field = "spec.containers[app].env[PIN].value"
    assert warnings == [f"f: Deployment web: {field} must be text, in quotes, or the rollout stalls"]
    assert converted(custom, CUSTOM) == (custom, warnings)
    assert converted(custom, NATIVE) == (native, [])


_values = st.recursive(
    st.sampled_from([None, True, 1, "", "a"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["name", "env", "ports", "image", "values", "x"]), inner, max_size=3
        )
    ),
    max_leaves=10,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(_values)
def test_a_manifest_of_any_shape_gives_sentences(value):
    for spec in (
        value,
        {"template": {"spec": {"containers": value}}, "selector": {"matchExpressions": value}},
    ):
        assert all("; " in each or "must be" in each for each in incompatibilities({"spec": spec}))
