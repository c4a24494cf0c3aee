"""What the oracles know. It comes from the server's own history, and none of it from the planner."""

from dataclasses import dataclass, field
from functools import cached_property

from controller.model.resources import POLICIES
from tests.simulation.objects import controller_uid, deleting, selected, size, template_of, uid
from tests.simulation.oracles.policy import read_policy, split, stable_mark

PARTITION = "of the canary"  # its rules are checked like the numbered invariants
FLOOR = "3, the floor"
RESTORE = "of a restore"
TAKEOVER = "of a takeover"
CONFIGURATION = "of configuration"
UNANSWERED = "of an unanswered write"


class Violation(Exception):
    def __init__(self, invariant, message):
        super().__init__(invariant, message)
        self.invariant, self.message = invariant, message

    def __str__(self):
        return f"invariant {self.invariant}: {self.message}" if self.invariant else self.message


@dataclass(slots=True)
class Lineage:
    """The life of one ReplicaSet."""

    submitted: frozenset  # its template as its creator sent it
    born: frozenset  # and as it was first stored
    admission: int  # which configuration of admission it was born under
    templates: set  # every one that it has had
    accepted_for: frozenset | None = None  # the declared template that the controller last took it for
    edited: set = field(default_factory=set)  # the template's fields that others have changed
    foreign_annotations: set = field(default_factory=set)
    revision: int | None = None  # the last that the controller gave it
    former_revisions: set = field(default_factory=set)
    sized_for: int | None = None  # the replica count when the controller last sized it
    last_owner: str | None = None
    stands_in_for: "Lineage | None" = None  # after a swap
    tampered: bool = False  # others changed its template, its labels or its owner
    step_planned_in: int = 0  # the version of the Deployment for which its step or stop was last written
    accepted_at_birth: bool = False  # the controller made it, and so knows what its first pods had

    def was_made_from(self, body):
        return self.submitted == template_of(body)


def amount(value, replicas, *, round_up):
    if isinstance(value, int):
        return value
    whole, rest = divmod(int(value[:-1]) * replicas, 100)
    return whole + bool(rest and round_up)


class View:
    """The cluster as it truly is, beside one version of the Deployment."""

    def __init__(self, world, lineage, deployment):
        self.world, self.lineage, self.deployment = world, lineage, deployment
        self.policies = list(world.server.objects[POLICIES].values())
        self.spec = deployment["spec"]
        self.replicas = size(deployment)
        self.recreates = self.spec["strategy"]["type"] == "Recreate"
        self.paused = bool(self.spec.get("paused"))

    @cached_property
    def declared(self):
        config = self.world.oracles.config
        return config.declared(self.deployment, config.begun)

    @cached_property
    def policy(self):
        return read_policy(self.deployment, self.policies)

    @cached_property
    def stable(self):
        """The ReplicaSet to which a policy holds pods back, if it is not of the declared template."""
        marked = max(self.owned, key=stable_mark, default=None)
        return marked if marked and stable_mark(marked) and not self.may_match(marked) else None

    @cached_property
    def owned(self):
        return self.controlled_by(uid(self.deployment))

    def controlled_by(self, owner):
        everything = self.world.server.replica_sets.values()
        return [rs for rs in everything if controller_uid(rs) == owner and selected(rs) and not deleting(rs)]

    @property
    def total(self):
        return sum(map(size, self.owned))

    @cached_property
    def bounds(self):
        """The fewest available pods, and the most pods."""
        if self.recreates:
            return self.replicas, self.replicas
        limits = self.spec["strategy"]["rollingUpdate"]
        surge = amount(limits["maxSurge"], self.replicas, round_up=True)
        unavailable = amount(limits["maxUnavailable"], self.replicas, round_up=False)
        most = 2 * self.replicas if self.policy.blue_green else self.replicas + surge
        return self.replicas - (unavailable if surge or unavailable else 1), most

    def split(self, record):
        return split(self.policy, record, self.replicas, self.bounds[1] - self.replicas)

    def available(self, rs):
        """Its available pods, without those that the ReplicaSet controller has been told to stop."""
        workloads = self.world.workloads
        under_way = workloads.acting_on.get(uid(rs), rs)
        return min(size(rs), size(under_way), sum(pod.counted for pod in workloads.live(rs)))

    def surely_matches(self, rs):
        """The design leaves the controller no choice but to take it for the declared template."""
        life, declared = self.lineage[uid(rs)], self.declared
        if life.accepted_for == declared:
            return life.edited.isdisjoint(path for path, _ in declared)
        if len(life.templates) > 1:
            return False
        admission = self.world.server.admission
        repeatable = life.admission == admission.changes and "nonce" not in admission.mutations
        asked_under, asked_at = admission.last_dry_run
        outdated = asked_under != admission.changes and self.world.loop.time() - asked_at < 1
        return life.born == declared or (life.submitted == declared and repeatable and not outdated)

    def may_match(self, rs):
        """But for admission, it has had the declared template at some time."""
        life, essence = self.lineage[uid(rs)], self.world.server.admission.essence
        inherited = life.stands_in_for.templates if life.stands_in_for else ()
        return essence(self.declared) in map(essence, (*life.templates, *inherited))


class Write(View):
    """A write of the controller's that has just been stored, and the Deployment that its plan saw."""

    def __init__(self, world, lineage, change, basis, last_meddling):
        super().__init__(world, lineage, basis.deployment)
        self.basis, self.policies = basis, basis.policies
        self.old, self.new, self.asked = change.old, change.new, change.asked
        self.begins = world.oracles.config.begins_a_release(change)
        self.growth = size(change.new) - size(change.old)
        # No guard spans several objects, so some writes cannot be held to what others did.
        self.blind = last_meddling > basis.told_up_to
        self.overtaken = basis.late and basis.answered and change.old is None
        stored = world.deployment
        self.outlived = stored is None or uid(stored) != uid(self.deployment) or deleting(stored)

    @property
    def has_bounds(self):
        return not (self.blind or self.overtaken or self.outlived)

    @property
    def was_rescaled(self):
        active = (rs for rs in (self.old, *self.others) if size(rs))
        return any(self.lineage[uid(rs)].sized_for != self.replicas for rs in active)

    @property
    def others(self):
        return [rs for rs in self.owned if uid(rs) != uid(self.new or self.old)]

    @property
    def unseen_losses(self):
        """Available pods that failed too recently for the plan to know."""
        told, owned = self.basis.told_up_to, set(map(uid, self.owned))
        losses = self.world.workloads.losses
        return sum(loss.pod.owner_uid in owned and (loss.reported_in or told + 1) > told for loss in losses)
