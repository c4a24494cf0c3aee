"""Templates by meaning, and the names and digests that clusters store."""

import json
import os
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hashing import (
    canonical,
    differences,
    replica_set_name,
    same_meaning,
    show_path,
    template_digest,
    template_hash,
)

quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def pod(container=None, metadata=None, **spec):
    return {
        "metadata": {"labels": {"app": "web"}, **(metadata or {})},
        "spec": {"containers": [{"name": "web", "image": "nginx:1.27", **(container or {})}], **spec},
    }


def memory(amount):
    return pod({"resources": {"limits": {"memory": amount}}})


RICH = pod(
    {
        "env": [
            {"name": "GREETING", "value": "grüß 🌍"},
            {"name": "IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}},
        ],
        "ports": [{"containerPort": 80}],
        "readinessProbe": {"httpGet": {"port": 80}},
        "resources": {"requests": {"cpu": "100m", "memory": "1Gi"}},
    },
    volumes=[{"name": "tmp", "emptyDir": {}}, {"name": "keys", "secret": {"secretName": "keys"}}],
    fieldOfTheFuture={"on": False},
)
# A failure here means that an upgrade would no longer recognise what clusters have stored.
GOLDEN = [
    (pod(), 0, "web-g4g6qmhxbc"),
    (pod(), 1, "web-t8wvc6dn9x"),
    (RICH, 0, "web-mw5k46zmm6"),
    (RICH, 2**31 - 1, "web-jl7p5d7s5p"),
]


@pytest.mark.parametrize(("template", "collisions", "name"), GOLDEN, ids=[name for *_, name in GOLDEN])
def test_names_are_pinned(template, collisions, name):
    assert replica_set_name("web", template, collisions) == name


def test_digests_are_pinned():
    assert template_digest(pod()) == "403c9e70eb69b173b29d8f273e4879ddacb1c9b0"
    assert template_digest(RICH) == "c30dea45fa20f7cd17a678fa7aa867a974f88cd9"


def test_an_empty_map_of_a_volume_keeps_its_released_digest():
    source = {"clusterTrustBundle": {"labelSelector": {"matchLabels": {}}}}
    volumes = [{"flexVolume": {"options": {}}}, {"projected": {"sources": [source]}}]
    assert template_digest(pod(volumes=volumes)) == "88a2a09cce3a79c4f980351350a391b12d28379e"


def test_a_name_does_not_depend_on_the_process():
    program = "import hashing, json, sys; print(hashing.replica_set_name('web', json.load(sys.stdin)))"
    for seed in ("1", "2"):
        printed = subprocess.check_output(
            [sys.executable, "-c", program],
            input=json.dumps(RICH),
            text=True,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        assert printed.strip() == GOLDEN[2][2]


@quick
@given(st.randoms(use_true_random=False))
def test_a_name_does_not_depend_on_the_order_of_keys(random):
    def shuffled(value):
        if isinstance(value, dict):
            return {key: shuffled(value[key]) for key in random.sample(list(value), len(value))}
        return list(map(shuffled, value)) if isinstance(value, list) else value

    assert replica_set_name("web", shuffled(RICH)) == GOLDEN[2][2]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (pod(), pod(metadata={"creationTimestamp": None, "annotations": {}})),
        (pod(), pod(metadata={"labels": {"app": "web", "pod-template-hash": "abc"}})),
        (pod(), pod({"resources": {}, "env": [], "tty": False, "imagePullPolicy": "IfNotPresent"})),
        (pod(), pod(securityContext={}, dnsPolicy="ClusterFirst", terminationGracePeriodSeconds=30.0)),
        (pod({"image": "host:5000/web"}), pod({"image": "host:5000/web", "imagePullPolicy": "Always"})),
        (pod(serviceAccount="a"), pod(serviceAccount="a", serviceAccountName="a")),
        *((memory("1Gi"), memory(same)) for same in ("1024Mi", "1073741824", 1073741824, "1.073741824e9")),
        (memory("500m"), memory(0.5)),
        (memory("0"), memory(None)),
        (pod(nodeSelector={"pool": ""}), pod(nodeSelector={"pool": None})),
        (pod(), pod({"env": None, "resources": {"limits": None}}, nodeSelector=None, volumes=None)),
    ],
)
def test_spellings_of_one_meaning_are_equal(one, other):
    assert same_meaning(one, other)
    assert (template_hash(one), differences(one, other)) == (template_hash(other), [])


@pytest.mark.parametrize(
    ("one", "other", "where"),
    [
        (memory("1Gi"), memory("1G"), "spec.containers[web].resources.limits.memory"),
        (pod(), pod(terminationGracePeriodSeconds=0), "spec.terminationGracePeriodSeconds"),
        (pod(), memory(None), "spec.containers[web].resources.limits.memory"),
        (pod(), pod(nodeSelector={"pool": None}), "spec.nodeSelector.pool"),
        (pod(), pod(automountServiceAccountToken=False), "spec.automountServiceAccountToken"),
        (pod(), pod(metadata={"annotations": {"a/b": ""}}), 'metadata.annotations["a/b"]'),
        (
            pod(volumes=[{"name": "v"}]),
            pod(volumes=[{"name": "v", "emptyDir": {}}]),
            "spec.volumes[v].emptyDir",
        ),
        (pod(x={"namespaceSelector": {}}), pod(x={}), "spec.x.namespaceSelector"),
        (pod(future=1), pod(future=True), "spec.future"),
        (pod({"args": ["1Gi"]}), pod({"args": ["1024Mi"]}), "spec.containers[web].args"),
        (
            pod({"env": [{"name": "A"}, {"name": "B"}]}),
            pod({"env": [{"name": "B"}, {"name": "A"}]}),
            "spec.containers[web].env",
        ),
    ],
)
def test_a_change_of_meaning_is_found_and_named(one, other, where):
    assert template_digest(one) != template_digest(other)
    assert [show_path(found.path) for found in differences(one, other)] == [where]


_keys = st.sampled_from(
    ["metadata", "labels", "spec", "containers", "name", "env", "resources", "limits", "x"]
)
_values = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 1.0, "", "a", "1Gi"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_keys, inner, max_size=3),
    max_leaves=8,
)
_templates = st.dictionaries(_keys, _values, max_size=3)


@quick
@given(_templates, _templates)
def test_any_two_objects_differ_somewhere_exactly_when_their_meanings_do(one, other):
    untouched = json.dumps(one)
    assert bool(differences(one, other)) != same_meaning(one, other)
    assert same_meaning(one, canonical(one))
    assert json.dumps(one) == untouched


@quick
@given(st.integers(1, 251), st.integers(1, 251), st.integers(0, 2**31 - 1))
def test_a_name_is_always_valid(before_dot, after_dot, collisions):
    deployment = f"{'a' * before_dot}.{'b' * after_dot}"[:253]
    name = replica_set_name(deployment, pod(), collisions)
    assert len(name) <= 253
    assert re.fullmatch(r"a+(\.b+)?-[bcdfghjklmnpqrstvwxz2456789]{10}", name)
