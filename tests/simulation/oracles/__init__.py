"""The invariants of docs/internals/architecture.md, checked after every write and once more at rest."""

from copy import copy

from controller.model.resources import POLICIES, REPLICA_SETS
from tests.simulation.gateway import NETWORK
from tests.simulation.objects import (
    CONFIG,
    MADE_FOR,
    OUR_PREFIX,
    US,
    annotations,
    controller_uid,
    labels,
    name,
    template_of,
    uid,
    version,
)
from tests.simulation.oracles import (
    canary,
    config,
    counters,
    freshness,
    gates,
    ownership,
    pods,
    stops,
    traffic,
    truth,
    unanswered,
)
from tests.simulation.oracles.evidence import Lineage, View, Violation, Write
from tests.simulation.oracles.policy import read_record
from tests.simulation.steps import MAKER, OTHER

__all__ = ["Oracles", "Violation", "check_excused_share"]

_OF_PLANS = (freshness.nothing_rests_on_what_was_undone, freshness.a_leader_knows_what_the_last_one_did)
_OF_REPLICA_SETS = (
    ownership.only_our_part_of_a_replica_set,
    pods.no_needless_replica_set,
    pods.no_restart_without_cause,
    pods.within_surge,
    pods.within_unavailability,
    pods.one_template_at_a_time,
    counters.revisions_only_grow,
    stops.a_stopped_release_gains_no_pod,
    gates.no_release_goes_ungated,
    gates.a_gate_fails_only_on_its_data_or_its_timeout,
    canary.within_partition,
    canary.records_move_for_a_reason,
    gates.a_step_ends_only_when_its_gates_have_passed,
    canary.only_broken_pods_fail_fast,
    canary.only_a_finished_rollout_is_stable,
)
_OF_DEPLOYMENTS = (
    ownership.only_our_part_of_a_deployment,
    counters.counts_only_grow,
    truth.status_claims_no_more_than_is_true,
)
_AT_REST = (
    stops.a_stopped_release_reads_as_failed,
    gates.no_gate_is_left_undecided,
    truth.converged_or_explained,
    traffic.nothing_is_left_behind,
    truth.counts_are_exact,
    counters.revisions_are_in_order,
)

# With no new cause in between.
_MAX_CREATES = 12
_MAX_REQUESTS = 3000
# Of a gate's numbers, in the 40 looks at rest: one a minute, and one whenever the samples have doubled,
# which a new leader counts from 1.
_MAX_RENEWALS = 8

# An exception that covered many writes would hide faults behind a passing run.
_MAX_EXCUSED = 0.04
_CHECKED, _EXCUSED = ("checked", "writes"), ("checked", "of them, partly excused")


def check_excused_share(tally):
    """The complaint, if a whole run excused too many of its writes."""
    share = tally[_EXCUSED] / tally[_CHECKED]
    return (
        f"{share:.1%} of writes are excused; the limit is {_MAX_EXCUSED:.0%}"
        if share > _MAX_EXCUSED
        else None
    )


def _what_makes_it_ours(rs):
    return template_of(rs), labels(rs).get("app"), labels(rs).get(MADE_FOR), controller_uid(rs)


class Oracles:
    BACKED_UP = ("lineage", "_last_meddling")

    def __init__(self, world):
        self.lineage = {}
        self.basis = None
        self._world = world
        self.stops = stops.Stops(world)
        self.freshness = freshness.Freshness(world)
        self.unanswered = unanswered.Unanswered(world)
        self.gating = gates.Gating(world)
        self.config = config.Config(world)
        self.requests = traffic.Requests(world)
        self._last_meddling = 0
        self._creates = self._requests = 0
        self._resting = False
        self._renewals = 0
        world.server.listeners.append(self._notice)

    def disturbed(self):
        self._creates = self._requests = 0

    def new_leader(self):
        self.freshness.took_over()
        self.unanswered = unanswered.Unanswered(self._world)

    def sent(self, basis):
        try:
            self.unanswered.check_sent(basis)
        except Violation as violation:
            self._world.end(violation)

    def published(self, text):
        try:
            config.no_secret_in(text)
        except Violation as violation:
            self._world.end(violation)

    def requested(self, verb, body, *, of_replica_set):
        """`verb` is None for a read or a dry run."""
        self._requests += 1
        if self._requests > _MAX_REQUESTS:
            self._world.end(Violation(7, "the controller makes requests without end"))
        # A refused write is tried again for as long as it is wanted.
        is_refused = of_replica_set and verb in self._world.server.admission.refused
        is_refused |= verb == "create" and self.config.is_held_by_another(name(body))
        if self._resting and verb and not of_replica_set and gates.has_gates(self._world.deployment):
            self._renewals += 1
            if self._renewals > _MAX_RENEWALS:
                self._world.end(Violation(7, "a gate's samples are written one by one"))
        elif self._resting and verb and not is_refused:
            self._world.end(Violation(7, "a write is sent at rest"))

    def at_rest(self):
        self.config.note_a_silent_return()
        view = View(self._world, self.lineage, self._world.deployment)
        for check in _AT_REST:
            check(view)
        self.config.at_rest(view)
        self._resting = True

    def _notice(self, change):
        if change.resource not in (*NETWORK, *CONFIG):
            if change.resource != POLICIES:
                self._notice_workload(change)
            self.gating.notice(change, self.basis)
        if self._world.setup.configured:
            try:
                self.config.notice(change)
            except Violation as violation:
                self._world.end(violation)
        if self._world.setup.routed:
            is_a_size = change.actor == US and change.resource == REPLICA_SETS
            write = (
                Write(self._world, self.lineage, change, self.basis, self._last_meddling)
                if is_a_size
                else None
            )
            try:
                self.requests.notice(change, write)
            except Violation as violation:
                self._world.end(violation)

    def _notice_workload(self, change):
        of_replica_set = change.resource == REPLICA_SETS
        if of_replica_set and change.new:
            self._follow(change)
        if not of_replica_set:
            self.unanswered.declared(change.new)
        if of_replica_set and change.actor in (MAKER, OTHER):
            self._last_meddling = change.version
        if change.actor == US:
            write = Write(self._world, self.lineage, change, self.basis, self._last_meddling)
            if of_replica_set and write.overtaken:
                self._last_meddling = change.version  # The controller has no reason to look for it.
            self._world.tally[_CHECKED] += 1
            if of_replica_set and not write.has_bounds:
                self._world.tally[_EXCUSED] += 1
            try:
                if self._resting and not gates.only_renews_numbers(change):
                    raise Violation(7, "a write is stored at rest")
                self._judge(write, of_replica_set)
            except Violation as violation:
                self._world.end(violation)
            self.freshness.notice(write, change)
        self.stops.notice(change, self.basis)

    def _judge(self, write, of_replica_set):
        self._creates += write.old is None
        if self._creates > _MAX_CREATES:
            raise Violation(2, "ReplicaSets are created without end")
        if of_replica_set:
            self.unanswered.check_stored(write)
        for check in (unanswered.a_fence_does_nothing_else,) if write.basis.is_fence else _OF_PLANS:
            check(write)
        write = self._as_it_passes(write, _OF_REPLICA_SETS if of_replica_set else _OF_DEPLOYMENTS)
        if of_replica_set and write.new:
            life = self.lineage[uid(write.new)]
            if read_record(write.old) != read_record(write.new):
                life.step_planned_in = version(write.deployment)
            if write.old and write.growth > 0:
                known = write.basis.target["status"].get("availableReplicas", 0)
                self._world.workloads.counted_when_grown[uid(write.new)] = known
            if write.growth or write.old is None:
                life.sized_for = write.replicas
            if write.old is None:
                life.accepted_at_birth = True
                life.accepted_for = life.submitted if life.submitted == write.declared else None
            elif labels(write.old).get(MADE_FOR) != labels(write.new).get(MADE_FOR):
                life.accepted_for = write.declared

    def _as_it_passes(self, write, checks):
        """One reading of what is declared must pass every check."""
        violations = []
        for declared in self.config.readings(write):
            reading = copy(write)
            reading.declared = declared
            try:
                self.config.judge(reading)
                for check in checks:
                    check(reading)
            except Violation as violation:
                violations.append(violation)
            else:
                return reading
        raise violations[0]

    def _follow(self, change):
        old, new = change.old, change.new
        if old is None:
            submitted, born = template_of(change.asked), template_of(new)
            self.lineage[uid(new)] = Lineage(submitted, born, self._world.server.admission.changes, {born})
            if original := self.lineage.get(labels(new).get(OUR_PREFIX + "swaps")):
                self.lineage[uid(new)].stands_in_for = original
        life = self.lineage[uid(new)]
        life.last_owner = controller_uid(new)
        life.former_revisions.add(counters.revision(old))
        if old and old["spec"]["template"] is not new["spec"]["template"]:
            life.templates.add(template_of(new))
        if old and change.actor == OTHER:
            life.tampered |= _what_makes_it_ours(old) != _what_makes_it_ours(change.asked)
            life.edited |= {path for path, _ in template_of(old) ^ template_of(change.asked)}
            life.foreign_annotations |= annotations(new).keys() - annotations(old).keys()
            if MADE_FOR not in labels(new):
                life.accepted_for, life.accepted_at_birth = None, False
