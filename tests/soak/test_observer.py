"""The soak's observer finds each kind of fault, in histories that are made up for it."""

from copy import deepcopy

import pytest

from tests.soak.config import COPY_FOR, PASSWORD
from tests.soak.history import Write
from tests.soak.observer import NOTE, Broken, Observer
from tests.soak.rest import is_at_rest
from tests.support import manifests
from tests.support.objects import REVISION, Object

FINISHED = {"type": "Progressing", "reason": "NewReplicaSetAvailable"}


class Story:
    """Begins with two pods of v1, rolled out."""

    def __init__(self, strategy):
        self.observer = Observer()
        self._objects = {}
        self.write("web", {**manifests.deployment(strategy=strategy), "metadata": {"generation": 1}})
        self.create("v1", 2, revision=1)
        self.start_pod("v1", "a").start_pod("v1", "b")
        self.write("v1", {"metadata": {"labels": {"stable": "1"}}, "status": {"availableReplicas": 2}})
        self.claim_success(1)

    def write(self, name, patch, deleted=False):
        metadata = {"name": name, "namespace": "default", "uid": name, "resourceVersion": "1"}
        self._objects[name] = _merged(self._objects.get(name, {"metadata": metadata}), patch)
        self.observer.see(Write(Object(self._objects[name]), deleted))
        return self

    def declare(self, image):
        metadata = {"generation": 2, "labels": {"edit": "1"}}
        return self.write(
            "web", {"metadata": metadata, "spec": {"template": manifests.template("web", image)}}
        )

    def create(self, image, size, revision=2, name=None):
        name, annotations = name or image, {REVISION: str(revision), NOTE: "kept"}
        body = manifests.replica_set(name, image, size, annotations=annotations, **_owned_by("web"))
        return self.write(name, {"kind": "ReplicaSet", **body})

    def resize(self, image, size):
        return self.write(image, {"spec": {"replicas": size}})

    def start_pod(self, image, name):
        status = {"conditions": [{"type": "Ready", "status": "True"}]}
        spec = {"containers": manifests.containers(image)}
        return self.write(name, {"kind": "Pod", "metadata": _owned_by(image), "spec": spec, "status": status})

    def claim_success(self, generation):
        counts = dict.fromkeys(("replicas", "updatedReplicas", "availableReplicas"), 2)
        status = {"observedGeneration": generation, "conditions": [FINISHED], **counts}
        return self.write("web", {"status": status})


def _owned_by(uid):
    return {"ownerReferences": [{"uid": uid, "controller": True}]}


def _merged(old, patch):
    new = deepcopy(old)
    for key, value in patch.items():
        new[key] = _merged(new.get(key, {}), value) if isinstance(value, dict) else value
    return {key: value for key, value in new.items() if value is not None}


@pytest.mark.parametrize(
    ("complaint", "fault"),
    [
        ("1: pods were stopped", lambda web: web.resize("v1", 1)),
        ("1: a ReplicaSet with pods", lambda web: web.write("v1", {}, deleted=True)),
        ("1: a ReplicaSet was made", lambda web: web.create("v2", 0)),
        ("2: a second", lambda web: web.create("v1", 0, name="again")),
        ("2: a collision", lambda web: web.write("web", {"status": {"collisionCount": 1}})),
        ("3: 4 pods", lambda web: web.declare("v2").create("v2", 2)),
        ("3: 1 pods are left", lambda web: web.declare("v2").create("v2", 1).resize("v1", 1)),
        ("4: revision 1", lambda web: web.declare("v2").create("v2", 1, revision=1)),
        ("5: what the user", lambda web: web.write("web", {"spec": {"replicas": 1}})),
        ("5: a foreign", lambda web: web.write("v1", {"metadata": {"annotations": {NOTE: None}}})),
        ("6: the status says", lambda web: web.declare("v2").claim_success(2)),
    ],
)
def test_a_fault_is_found(complaint, fault):
    web = Story(manifests.rolling(1, 0))
    with pytest.raises(Broken, match=f"invariant {complaint}"):
        fault(web)


def _configured():
    """Its ReplicaSet uses a copy of the ConfigMap `web`."""
    web = Story(manifests.rolling(1, 0))
    data = {"kind": "ConfigMap", "data": {"mode": "a"}}
    web.write("source", data | {"metadata": {"name": "web"}})
    web.write("web-copy", data | {"metadata": {"labels": {COPY_FOR: "web"}} | _owned_by("web")})
    return web.write("v1", _mounting("web-copy"))


def _mounting(name):
    return {"spec": {"template": {"spec": {"volumes": manifests.config_volumes(name)}}}}


@pytest.mark.parametrize(
    ("complaint", "fault"),
    [
        ("is deleted", lambda web: web.write("web-copy", {}, deleted=True)),
        ("never had", lambda web: web.write("web-copy", {"data": {"mode": "b"}})),
        ("does not exist", lambda web: web.write("v1", _mounting("other")).resize("v1", 3)),
        ("value of a Secret", lambda web: web.write("v1", {"metadata": {"annotations": {"a": PASSWORD}}})),
    ],
)
def test_a_fault_of_configuration_is_found(complaint, fault):
    web = _configured()
    with pytest.raises(Broken, match=complaint):
        fault(web)


def test_recreate_may_not_start_a_pod_while_an_old_one_is_there():
    web = Story(manifests.RECREATE).declare("v2").resize("v1", 0).create("v2", 2)
    with pytest.raises(Broken, match="invariant 3: Recreate"):
        web.start_pod("v2", "c")


def test_a_change_that_nobody_answers_is_not_at_rest():
    web = Story(manifests.rolling(1, 0))
    family = web.observer.families["web"]
    assert is_at_rest(family)
    web.declare("v2")
    assert not is_at_rest(family)


def test_history_beyond_the_limit_is_not_at_rest():
    family = Story(manifests.rolling(1, 0)).observer.families["web"]
    for uid in map(str, range(11)):
        assert is_at_rest(family)
        family.replica_sets[uid] = Object(
            {"metadata": {"uid": uid, "annotations": {REVISION: "0"}}, "spec": {"replicas": 0}}
        )
    assert not is_at_rest(family)
