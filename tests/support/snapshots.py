"""A Deployment and its ReplicaSets in memory, over which the planner makes whole passes.

    web = Scene({"old": Set(8, 8), "new": Set(5, 3)}, replicas=10, surge=3, unavailable=2)
    assert web.reconcile().resizes == [("old", 5), ("new", 8)]

    web = Scene(image="v1", kind=CUSTOM).settle().update("bad").settle()
    assert web.reconcile(at=601).events == ["ProgressDeadlineExceeded"]

Tests know a ReplicaSet by a key: the one that they gave it, or the image of one that the planner
created. A second one of the same image is `v1#2`. Times are seconds since START.
"""

from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count

import msgspec
import pytest

from controller.model import names
from controller.model.actions import (
    AwaitTurn,
    DryRun,
    ReadConfig,
    ReadLive,
    ReadNetwork,
    ReadPods,
    ReadPolicies,
    Report,
)
from controller.model.deployment import Deployment
from controller.model.meta import format_time
from controller.model.pod import Pod
from controller.model.replica_set import ReplicaSet
from controller.model.resources import CONFIG_MAPS, KINDS, NATIVE, REPLICA_SETS
from controller.model.rollout_policy import Policies, RolloutPolicy
from controller.model.writes import Create, Delete
from controller.plan.planner import plan
from controller.plan.snapshot import Answers, Refusal, Snapshot
from hashing import HASH_LABEL, template_digest, template_hash
from tests.support import manifests
from tests.support.field_managers import FieldManagers
from tests.support.objects import Object

START = 1_800_000_000
RECREATE = {"type": "Recreate"}
US, BUILTIN, USER = names.MANAGER, "kube-controller-manager", "kubectl"
_MAX_PLANS = 40
_MAX_PASSES = 100

both_kinds = pytest.mark.parametrize("kind", KINDS.values(), ids=list(KINDS))


def table(columns, rows):
    """Runs a test once for each row, under the row's name."""
    return pytest.mark.parametrize(columns, rows.values(), ids=list(rows))


@dataclass(frozen=True)
class Set:
    """A ReplicaSet. By default rollwright made it, and its image is its key."""

    size: int = 0
    available: int = 0
    # The Deployment's replica count and ceiling when it was last sized. None: as they are now.
    sized_for: tuple[int, int] | None = None
    reported: int | None = None  # the available pods in its status, if that is behind
    observed: bool = True
    image: str | None = None  # if given, the key is its hash, as of a second one for that image
    name: str | None = None
    revision: int | None = None  # None: its place among the others, counted from 1
    made_by: str = US  # BUILTIN leaves no records. USER leaves no hash label, annotation or owner either.
    # These are merged into the object last, and a value of None removes a key.
    labels: dict = field(default_factory=dict)
    annotations: dict = field(default_factory=dict)
    metadata: dict = field(default_factory=dict)
    status: dict = field(default_factory=dict)


@dataclass
class Pass:
    """What one pass did. Refused writes are left out."""

    actions: list = field(default_factory=list)
    questions: list = field(default_factory=list)  # their types
    resizes: list = field(default_factory=list)  # (key, size) for each create and each change of size
    report: Report | None = None

    @property
    def events(self):
        return [event.reason for action in self.actions for event in action.events]

    @property
    def warnings(self):
        return [event.reason for action in self.actions for event in action.events if event.warning]

    @property
    def wake_at(self):
        return None if self.report.wake_at is None else self.report.wake_at - START


class Scene:
    """`sets` are by key, oldest first. Other keyword arguments are fields of the Deployment's spec."""

    def __init__(
        self, sets=None, *, kind=NATIVE, image="new", surge="25%", unavailable="25%", status=None, **spec
    ):
        spec.setdefault("strategy", manifests.rolling(surge, unavailable))
        self.kind, self.now = kind, 0
        self.deployment = Object(
            deepcopy(manifests.deployment(image=image, kind=kind, **spec) | {"status": status or {}})
        )
        self.deployment["metadata"] |= {"namespace": "test", "uid": "web", "generation": 1}
        self.sets = {}
        self.pods = []  # all that a list of pods returns
        self.measurements = {}  # what gates have found, by the id of their run
        self.policies = {}  # RolloutPolicies by name, as the server has them
        self.cached_policies = None  # a `Policies`, if the controller's cache differs from the server
        self.policies_obstacle = None  # why a list of them fails
        self.network = None  # a `Gateway` of tests/support/gateway.py, if the policy has `traffic`
        self.config = None  # a `Store` of tests/support/config_store.py, as under --track-config
        self.passes = []
        self.endpoints = None
        self.admit = lambda replica_set: None  # may change a ReplicaSet that is being written
        self.refuses = lambda write: False  # also asked about a dry run
        self.refusal = Refusal("denied")
        self._managers = {}
        self._cannot_start = ()
        self._serial = count(1)
        for key, state in (sets or {}).items():
            self.add(key, state)

    # The controller

    def snapshot(self, answers=None):
        found = [
            ReplicaSet.decode(_encode(rs, managedFields=self._managers[key].entries()))
            for key, rs in self.sets.items()
        ]
        candidates = [rs for rs in found if _may_belong_to(self.deployment, rs.metadata.controller)]
        by_name, policies = {rs.name: rs for rs in found}, self.cached_policies or self._listed_policies()
        return Snapshot(
            self._decoded(),
            candidates,
            by_name,
            answers or Answers(),
            measurements=self.measurements,
            policies=policies,
            endpoints=self.endpoints,
            tracks_config=self.config is not None,
        )

    def reconcile(self, at=None, **answers):
        """One pass, the status write included. No ReplicaSet's status changes meanwhile."""
        self.now = self.now if at is None else at
        known, done = Answers(**answers), Pass()
        self.passes.append(done)
        for _ in range(_MAX_PLANS):
            generation = self.deployment["metadata"]["generation"]
            planned = plan(self.snapshot(known), START + self.now)
            if isinstance(planned, Report):
                done.report = planned
                if planned.status:
                    self._perform(planned.status, known, done)
                return done
            if isinstance(planned, list):
                self.perform(planned, known, done)
            else:
                done.questions.append(type(planned))
                self._answer(planned, known)
            if self.deployment["metadata"]["generation"] != generation:
                known = Answers()
        raise AssertionError(f"the pass does not end: {[action.summary for action in done.actions[-4:]]}")

    def perform(self, actions, known, done=None):
        """The writes of one plan."""
        known.pods_are_fresh = False
        for action in actions:
            self._perform(action, known, done or Pass())
            if known.ends_plan(action):
                break

    def settle(self, at=None):
        """Passes, with pods starting and stopping in between, until nothing changes."""
        for _ in range(_MAX_PASSES):
            wrote = self.reconcile(at).actions
            before = deepcopy(self.sets)
            if self.run_pods().sets == before and not wrote:
                return self
        raise AssertionError(f"it does not come to rest: {self.sizes()}")

    def roll(self, *images):
        for image in images:
            self.update(image).settle()
        return self

    # Users, and other controllers

    def update(self, image=None, **spec):
        """A merge patch of the Deployment's spec."""
        _merge(self.deployment["spec"], spec)
        if image:
            self.deployment["spec"]["template"]["spec"]["containers"] = manifests.containers(image)
        self.deployment["metadata"]["generation"] += 1
        return self

    def annotate(self, annotations):
        _merge(self.deployment["metadata"], {"annotations": annotations})
        self.deployment["metadata"]["generation"] += self.kind is NATIVE
        return self

    def add_policy(self, name="standard", selector=None, **spec):
        """Create or replace a RolloutPolicy. With no `selector`, it selects the whole namespace."""
        body = manifests.rollout_policy(name, selector, **spec)
        self.policies[name] = RolloutPolicy.decode(_encode(body, namespace="test"))
        return self

    def delete_policy(self, name="standard"):
        del self.policies[name]
        return self

    def relabel(self, **labels):
        _merge(self.deployment["metadata"], {"labels": labels})
        return self

    def add(self, key, state):
        body = self._body(key, state)
        metadata = {"labels": state.labels, "annotations": state.annotations, **state.metadata}
        self._store(key, _merge(body, {"metadata": metadata}), state.made_by)
        available = state.available if state.reported is None else state.reported
        self.sets[key]["metadata"]["generation"] = 2
        self.report(key, available, replicas=max(state.size, available))
        _merge(self.sets[key].status, {"observedGeneration": 2 if state.observed else 1} | state.status)
        return self

    def edit(self, key, patch, manager=USER):
        """A merge patch of a ReplicaSet."""
        self._store(key, _merge(deepcopy(self.sets[key]), patch), manager)
        return self

    def label(self, key, labels):
        return self.edit(key, {"metadata": {"labels": labels}})

    def delete(self, *keys):
        for key in keys:
            del self.sets[key], self._managers[key]
        return self

    def report(self, key, available, **status):
        """The ReplicaSet has seen its spec and has all its pods, so many of them ready and available."""
        rs = self.sets[key]
        counts = {"replicas": rs.size, "readyReplicas": available, "availableReplicas": available}
        rs["status"] = {"observedGeneration": rs["metadata"]["generation"], **counts, **status}
        return self

    def run_pods(self):
        """Every pod starts or stops. No more become available if the image begins with `bad`."""
        for key, rs in self.sets.items():
            broken = rs.image.startswith("bad") or key in self._cannot_start
            self.report(key, min(rs.size, rs.count("availableReplicas")) if broken else rs.size)
        return self

    def cannot_start(self, *keys):
        """From now on, no more pods of these ReplicaSets become available."""
        self._cannot_start = keys
        return self

    def leave_pod(self, key, phase="Running"):
        """A pod of this ReplicaSet that its status does not count, such as a terminating one."""
        return self.show_pods(key, {"metadata": {}, "status": {"phase": phase}})

    def show_pods(self, key, *pods):
        """What a list of pods returns for this ReplicaSet. Its status stays as it is."""
        rs = self.sets[key]
        owners = [{"kind": "ReplicaSet", "name": rs.name, "uid": rs.uid, "controller": True}]
        self.pods = [pod for pod in self.pods if pod["metadata"]["ownerReferences"] != owners]
        for number, pod in enumerate(pods):
            metadata = pod["metadata"] | {"name": f"{rs.name}-{number}", "ownerReferences": owners}
            self.pods.append(pod | {"metadata": metadata})
        return self

    # What came of it

    def owned(self):
        return {key: rs for key, rs in self.sets.items() if rs.controller_uid == self.deployment.uid}

    def sizes(self):
        return {key: rs.size for key, rs in self.owned().items()}

    def revisions(self):
        return {key: rs.revision for key, rs in self.owned().items()}

    def condition(self, type_):
        """Its status and reason, or None."""
        found = self.deployment.condition(type_)
        return (found["status"], found.get("reason")) if found else None

    def events(self):
        return [reason for done in self.passes for reason in done.events]

    def warnings(self):
        return [reason for done in self.passes for reason in done.warnings]

    # The server, which checks no guard

    def _answer(self, question, known):
        match question:
            case ReadLive():
                known.adoptable = frozenset(rs.uid for rs in self.sets.values() if not rs.controller_uid)
            case ReadPods():
                known.pods = [msgspec.json.decode(_encode(pod), type=Pod) for pod in self.pods]
                known.pods_are_fresh = True
            case ReadPolicies():
                known.policies = self._listed_policies()
            case ReadNetwork(declared):
                snapshot = self.snapshot()
                known.network = self.network.read(snapshot.deployment, snapshot.candidates, declared)
            case ReadConfig(objects, live):
                known.config, known.config_is_live = self.config.read(objects, live=live), live
            case AwaitTurn(template):
                known.turns[template] = self.config.wait and START + self.now + self.config.wait
            case DryRun(write) if self.refuses(write):
                known.dry_run_refusal = self.refusal
            case DryRun(write, template):
                self.admit(body := Object(deepcopy(write.body)))
                known.admitted, known.admitted_for = template_digest(body["spec"]["template"]), template

    def _listed_policies(self):
        if self.policies_obstacle:
            return Policies(obstacle=self.policies_obstacle, is_current=False)
        return Policies(tuple(self.policies.values()))

    def _perform(self, action, known, done):
        write = action.write
        key = next((key for key, rs in self.sets.items() if rs.name == write.name), None)
        if self.refuses(write):
            known.refusals[action.identity] = self.refusal
            return
        if action.steers_requests:
            known.network = None
        if write.resource == CONFIG_MAPS:
            known.config, known.config_is_live = None, True
            if isinstance(write, Create) and write.name in self.config.config_maps:
                known.taken_names.add(write.name)
            else:
                done.actions.append(action)
                self.config.write(write)
            return
        if write.resource not in (REPLICA_SETS, self.kind):
            done.actions.append(action)
            self.network.write(write)
            return
        if isinstance(write, Create) and key:
            known.taken_names.add(write.name)
            return
        done.actions.append(action)
        if isinstance(write, Create):
            image = Object(write.body).image
            keys = (f"{image}#{number}" if number > 1 else image for number in count(1))
            key = next(key for key in keys if key not in self.sets)
            created = self._store(key, deepcopy(write.body), US)
            known.created[created.uid] = template_digest(created["spec"]["template"])
            done.resizes.append((key, created.size))
        elif isinstance(write, Delete):
            self.delete(key)
        elif write.resource == REPLICA_SETS:
            size = self.sets[key].size
            if self._store(key, _patched(self.sets[key], write.changes), US).size != size:
                done.resizes.append((key, self.sets[key].size))
        else:
            self._patch_deployment(write)

    def _patch_deployment(self, patch):
        old, new = self.deployment, _patched(self.deployment, patch.changes)
        if self.kind is NATIVE:
            new["status"] = {k: v for k, v in new.status.items() if v or k == "terminatingReplicas"}
        annotated = self.kind is NATIVE and not patch.subresource and new.annotations != old.annotations
        new["metadata"]["generation"] += annotated or new["spec"] != old["spec"]
        self.deployment = new

    def _store(self, key, body, manager):
        old, new = self.sets.get(key), Object(body)
        self._managers.setdefault(key, FieldManagers()).record(manager, old, new)
        self.admit(new)
        if old is None:
            serial = next(self._serial)
            born = format_time(START - 10_000 + serial)
            new["metadata"] |= {"uid": f"uid-{serial}", "generation": 1, "creationTimestamp": born}
        elif new["spec"] != old["spec"]:
            new["metadata"]["generation"] += 1
        self.sets[key] = new
        return new

    def _decoded(self):
        return Deployment.decode(self.kind, _encode(self.deployment))

    def _body(self, key, state):
        body = manifests.replica_set(state.name or key, state.image or key, state.size, namespace="test")
        if state.made_by == USER:
            return body
        metadata, template, owner = body["metadata"], body["spec"]["template"], self._decoded()
        revision = str(state.revision or len(self.sets) + 1)
        hash_ = template_hash(template, 0) if state.made_by == US and not state.image else key
        if state.made_by == US:
            digests = dict.fromkeys((names.TEMPLATE_DIGEST, names.FIRST_SEEN), template_digest(template))
            metadata["labels"] |= digests | {names.ISSUED_REVISION: revision}
        selector = body["spec"]["selector"]["matchLabels"]
        for labels in (metadata["labels"], selector, template["metadata"]["labels"]):
            labels[HASH_LABEL] = hash_
        replicas, ceiling = map(str, state.sized_for or (owner.replicas, owner.replicas + owner.max_surge))
        sizes = {names.DESIRED_REPLICAS: replicas, names.MAX_REPLICAS: ceiling}
        metadata["name"] = state.name or f"web-{hash_}"
        metadata["annotations"] = {names.REVISION: revision, **sizes}
        metadata["ownerReferences"] = [owner.owner_reference]
        return body


def _may_belong_to(deployment, controller):
    return not controller or (controller["kind"], controller["name"]) == ("Deployment", deployment.name)


def _encode(body, **metadata):
    return msgspec.json.encode({**body, "metadata": body["metadata"] | metadata})


def _merge(target, patch):
    for key, value in patch.items():
        if value is None:
            target.pop(key, None)
        elif isinstance(value, dict):
            _merge(target.setdefault(key, {}), value)
        else:
            target[key] = deepcopy(value)
    return target


def _patched(body, changes):
    body = deepcopy(body)
    for (*parents, last), value in changes.items():
        parent = body
        for step in parents:
            parent = parent[step]
        if value is None:
            parent.pop(last, None)
        else:
            parent[last] = msgspec.json.decode(msgspec.json.encode(value))
    return body
