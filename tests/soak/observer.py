"""Judges each write by the invariants. It shares no code with the controller.

It can tell who wrote what because the soak's users keep to three rules: a template is its image and its
configuration, they never change a ReplicaSet but for one annotation, and each change of theirs to a
Deployment also changes its label EDIT.
"""

from collections import Counter
from dataclasses import dataclass, field

from tests.soak.config import COPY_FOR, Sources, config_map_of, reveals_a_secret, stamp_of
from tests.support.objects import RELEASE, REVISION, Object

CONFIGURATION = "of configuration"
EDIT = "edit"
NOTE = "example.com/note"
"""Another manager's annotation on a ReplicaSet, and another manager's condition on a Deployment."""


class Broken(AssertionError):
    def __init__(self, invariant, what):
        super().__init__(f"invariant {invariant}: {what}")
        self.invariant = invariant


def require(holds, invariant, what):
    if not holds:
        raise Broken(invariant, what)


def recreates(deployment):
    return deployment["spec"]["strategy"]["type"] == "Recreate"


def bounds(deployment):
    """The fewest available pods and the most pods that its strategy allows."""
    replicas = deployment.size
    if recreates(deployment):
        return 0, replicas
    given = deployment["spec"]["strategy"].get("rollingUpdate", {})
    surge, unavailable = given.get("maxSurge", "25%"), given.get("maxUnavailable", "25%")
    if isinstance(surge, str):
        surge = (int(surge[:-1]) * replicas + 99) // 100
    if isinstance(unavailable, str):
        unavailable = int(unavailable[:-1]) * replicas // 100
    return replicas - (unavailable if surge or unavailable else 1), replicas + surge


def looks_rolled_out(deployment, replicas):
    """By the counts, as kubectl judges."""
    updated = deployment.count("updatedReplicas")
    return replicas <= updated == deployment.count("replicas") <= deployment.count("availableReplicas")


@dataclass
class Family:
    """A Deployment and what it controls."""

    deployment: Object
    sources: Sources
    # The controller may lag, so a write may be for any of these: from the observed one to the newest.
    specs: list = field(default_factory=list)
    replica_sets: dict = field(default_factory=dict)
    pods: dict = field(default_factory=dict)
    # For each ReplicaSet, the available pods that the controller saw in the reply to its last write.
    known_available: dict = field(default_factory=dict)
    last_revision: int = 0
    secrets: dict = field(
        default_factory=dict
    )  # by the stamp of a Secret, its values until that was first seen

    @property
    def active(self):
        return [rs for rs in self.replica_sets.values() if rs.size]

    @property
    def total(self):
        return sum(rs.size for rs in self.active)

    def pods_of(self, rs):
        return [pod for pod in self.pods.values() if pod.controller_uid == rs.uid]

    def available(self, rs):
        """Pods beyond the size are as good as gone."""
        return min(rs.size, sum(pod.ready for pod in self.pods_of(rs)))

    def runs_only(self, spec):
        sizes = [(rs.image, rs.size, self.available(rs)) for rs in self.active]
        return sizes == ([(spec.image, spec.size, spec.size)] if spec.size else [])

    def __str__(self):
        specs = [(each["metadata"]["generation"], each.image, each.size, bounds(each)) for each in self.specs]
        sizes = [(rs.image, rs.revision, rs.size, self.available(rs)) for rs in self.replica_sets.values()]
        return (
            f"{self.deployment['apiVersion']} {self.deployment.name}\n"
            f"  (generation, image, replicas, bounds): {specs}\n"
            f"  (image, revision, size, available): {sizes}\n"
            f"  {self.deployment['spec']}\n  {self.deployment.annotations}\n  {self.deployment.status}"
        )


class Observer:
    def __init__(self):
        self.families = {}
        self.judged = Counter()
        self._sources = Sources()
        self._family_of = {}  # by the uid of a ReplicaSet
        self._strangers = {}

    def see(self, write):
        changed, family = write.object, None
        self.judged[changed["kind"]] += 1
        if changed["kind"] != "Secret":
            require(not reveals_a_secret(changed), CONFIGURATION, f"{changed.name} has the value of a Secret")
        if changed["kind"] in ("ConfigMap", "Secret"):
            self._configuration(*write)
        elif changed["kind"] == "Deployment":
            family, judge = (
                self.families.setdefault(changed.uid, Family(changed, self._sources)),
                self._deployment,
            )
        elif changed["kind"] == "Pod":
            family, judge = self._family_of.get(changed.controller_uid), self._pod
        elif changed.uid in self._strangers or changed.labels.get("stranger"):
            _judge_stranger(self._strangers.setdefault(changed.uid, changed), *write)
        else:
            family, judge = self.families.get(changed.controller_uid), self._replica_set
        if family and family.deployment.uid in self.families:
            try:
                judge(family, *write)
            except Broken as broken:
                broken.add_note(f"at version {changed.version}, a write to {changed.name}, of {family}")
                raise

    def _configuration(self, new, deleted):
        self._sources.see(new, deleted)
        if COPY_FOR not in new.labels:
            return
        held = self._sources.history(new, new.labels[COPY_FOR])
        require(new["data"] in held, CONFIGURATION, f"{new.name} has data that its source never had")
        if deleted and (family := self.families.get(new.owners[0]["uid"])):
            users = (
                *family.replica_sets.values(),
                *(pod for pod in family.pods.values() if not pod.terminating),
            )
            needing = [each.name for each in users if config_map_of(each) == new.name]
            require(not needing, CONFIGURATION, f"{new.name} is deleted, though {needing} need it")

    def _deployment(self, family, new, deleted):
        if deleted:
            del self.families[new.uid]
            return
        old, family.deployment = family.deployment, new
        if new.labels.get(EDIT) == old.labels.get(EDIT):
            require(_declared(new) == _declared(old), 5, "what the user declared was changed")
        require(new.condition(NOTE) or not old.condition(NOTE), 5, "another manager's condition was removed")
        require((new.revision or 0) >= (old.revision or 0), 4, "the Deployment's revision fell")
        require(new.count("collisionCount") >= old.count("collisionCount"), 4, "the collision count fell")
        if new.count("observedGeneration") > 0:  # Until then the user may set it, as a restore would.
            same = new.count("collisionCount") == old.count("collisionCount")
            require(same, 2, "a collision was counted, though no stranger holds a name")

        if not family.specs or new["metadata"]["generation"] != old["metadata"]["generation"]:
            family.specs.append(new)
        observed = new.count("observedGeneration")
        require(observed >= old.count("observedGeneration"), 6, "the status went back to an older generation")
        family.specs = [each for each in family.specs if each["metadata"]["generation"] >= observed]
        named = family.specs[0]
        if observed > 0 and new.status != old.status and named.size and looks_rolled_out(new, named.size):
            require(family.runs_only(named), 6, "the status says that the rollout is over, and it is not")

    def _replica_set(self, family, new, deleted):
        old = family.replica_sets.pop(new.uid, None)
        if deleted:
            pods = [pod.name + " (terminating)" * pod.terminating for pod in family.pods_of(new)]
            require(not new.size and not pods, 1, f"a ReplicaSet with pods was deleted: {new.size}, {pods}")
            return
        others = list(family.replica_sets.values())
        family.replica_sets[new.uid], self._family_of[new.uid] = new, family
        if old is None:
            wanted = any(spec.image == new.image and not spec["spec"].get("paused") for spec in family.specs)
            require(wanted, 1, "a ReplicaSet was made that no spec asks for")
            twins = [rs for rs in others if (rs.image, stamp_of(rs)) == (new.image, stamp_of(new))]
            require(not twins, 2, f"a second ReplicaSet runs {new.image}")
            family.secrets.setdefault(
                stamp_of(new)[1], [*self._sources.history(new, family.deployment.name, "Secret")]
            )
        else:
            require(NOTE in new.annotations or NOTE not in old.annotations, 5, "a foreign annotation is gone")
        if old is None or new.revision != old.revision:
            require(new.revision > family.last_revision, 4, f"revision {new.revision} is not a new number")
            family.last_revision = new.revision

        before = old.size if old else 0
        if new.size > before:
            used = config_map_of(new)
            require(not used or self._sources.data(new, used), CONFIGURATION, f"{used} does not exist")
            ceiling = max(bounds(spec)[1] for spec in family.specs)
            require(family.total <= ceiling, 3, f"{family.total} pods are asked for, above {ceiling}")
        elif new.size < before:
            _judge_shrink(family, new, others)
        if old and (new["spec"], new.labels) != (old["spec"], old.labels):
            family.known_available[new.uid] = min(new.count("availableReplicas"), before, new.size)

    def _pod(self, family, pod, deleted):
        if deleted:
            family.pods.pop(pod.uid, None)
            return
        if pod.uid not in family.pods and all(map(recreates, family.specs)):
            running = {(each.image, stamp_of(each)) for each in family.pods.values()} - {
                (pod.image, stamp_of(pod))
            }
            require(not running, 3, f"Recreate started {pod.image} beside {running}")
        family.pods[pod.uid] = pod


def _judge_shrink(family, rs, others):
    # Under a policy, a rollback may empty it before the stable one grows.
    stays = all(spec.image == rs.image and not has_policy(spec) for spec in family.specs)
    if stays and not any(other.size for other in others):
        require(rs.size >= min(spec.size for spec in family.specs), 1, "pods were stopped without cause")
    # A pod that has only just become ready may be taken for an unavailable one, by any controller.
    if rs.size < family.known_available.get(rs.uid, 0):
        left, floor = sum(map(family.available, family.active)), min(bounds(s)[0] for s in family.specs)
        require(left >= floor, 3, f"{left} pods are left available, below {floor}")


def has_policy(deployment):
    annotated = any(key.startswith("rollwright.dev/") for key in deployment.annotations)
    return annotated or bool(deployment["spec"].get("rollout"))


def _judge_stranger(first, now, deleted):
    def own(rs):
        return rs["spec"], rs.labels, rs.annotations, rs.owners

    require(not deleted and own(now) == own(first), 5, f"{now.name}, of another owner, was changed")


def _declared(deployment):
    return deployment["spec"], {
        key: text for key, text in deployment.annotations.items() if key not in (REVISION, RELEASE)
    }
