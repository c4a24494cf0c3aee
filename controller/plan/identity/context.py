"""A snapshot, with each ReplicaSet sorted into its role. Every stage of a pass reads this."""

import dataclasses

from msgspec.structs import replace

from controller.model import conditions, release_codec
from controller.model.actions import Obstacle
from controller.model.builtin import last_builtin_write
from controller.model.network import Network
from controller.model.policy import Policy
from controller.model.release import Release, Result, Verb
from controller.model.replica_set import ReplicaSet
from controller.plan.identity import config, matching, new_release, policy, position, routing
from controller.plan.identity.release import find_release, is_same_release
from controller.plan.identity.stable import find_stable
from controller.plan.snapshot import Snapshot


class RolloutContext:
    def __init__(self, snapshot: Snapshot, now: float) -> None:
        self.policies = snapshot.answers.policies or snapshot.policies
        deployment = policy.with_policy_in_force(snapshot.deployment, self.policies.found)
        self.snapshot, self.now, self.deployment, self.answers = snapshot, now, deployment, snapshot.answers

        # Each list has the oldest first.
        self.owned: list[ReplicaSet] = []
        self.deleting: list[ReplicaSet] = []  # ours, but being deleted, so never counted on
        self.unselected: list[ReplicaSet] = []  # ours, but the selector no longer matches
        self.orphans: list[ReplicaSet] = []  # selected, with no controller
        self.namesakes: list[ReplicaSet] = []  # selected, and of another Deployment with our name
        for rs in sorted(snapshot.candidates, key=lambda rs: rs.age_order):
            controller, selected = rs.metadata.controller, deployment.selector.matches(rs.metadata.labels)
            if controller and controller["uid"] == deployment.metadata.uid:
                role = self.deleting if rs.metadata.deleting else self.owned if selected else self.unselected
                role.append(rs)
            elif selected and not rs.metadata.deleting:
                (self.namesakes if controller else self.orphans).append(rs)

        self.config = config.resolve(deployment, self.owned, snapshot)
        deployment = self.deployment = self.config.deployment if self.config else deployment
        is_for_it = self.answers.admitted_for in (None, deployment.template.digest)
        self.admitted = self.answers.admitted if is_for_it else None
        self.awaits_config = self.config is not None and self.config.is_awaited
        current = None if self.awaits_config else matching.find_current(deployment, self.owned, self.admitted)
        self.current = current
        self.old = [rs for rs in self.owned if rs is not current]
        self.active = [rs for rs in self.owned if rs.size]
        self.total = sum(rs.size for rs in self.active)
        self.rolled_out = self._is_rolled_out()
        self.stored = release_codec.read(deployment, self.owned, current)
        self.release = find_release(deployment, current, self.stored, self.answers.began or now)
        # A stopped release may still be the declared one, so it goes on until the configuration is known.
        self.kept_stop = new_release.stop_of_template(deployment, self.stored) if self.awaits_config else None
        if self.kept_stop:
            self.release = self.kept_stop.without_counts()

        stable = self.stable = find_stable(deployment, self.owned, current, self.release)
        is_declared = stable is None or stable is current or matching.stands_for(deployment, stable)
        # The stable ReplicaSet, while another template is declared. A policy applies only if there is one.
        self.baseline = None if is_declared else stable

        # Another controller may have finished this release, or replaced it, without writing a record.
        succeeded = self.release.result is Result.SUCCEEDED
        if stable is current and not succeeded and self.rolled_out:
            self.release = self.release.ended_as(Result.SUCCEEDED, now)
        elif self.baseline and succeeded:
            self.release = self.release.next_attempt(now)

        hold = self._note_policy() if self.baseline and not self.release.stopped else None
        if hold:
            unknown = Policy(problem=hold.message, source=self.release.policy)
            deployment = dataclasses.replace(deployment, policy=unknown)
        if not self.release_is_recorded and not self.release.stopped:
            self.release = new_release.with_request(deployment, self.release)
            if (self.baseline or stable is None) and not self.awaits_config:
                self.release = new_release.begin(deployment, self.release, self.owned, stable, self.stored)
        # A release that skips its steps, or is stopped, needs no policy.
        self._hold = None if self.release.fully_promoted or self.release.stopped else hold
        self.deployment = deployment = deployment if self._hold else self.deployment
        if self.baseline and not self.release.outcome and not deployment.policy.problem:
            self.release = position.find_position(deployment, self.release)
        self.steps = position.steps_in_force(deployment, self.release)
        self.command = release_codec.read_command(current) if current and self.release_is_recorded else None

        self._is_routed = routing.is_in_use(deployment, self.owned)
        self.has_traffic = self._is_routed or deployment.policy.traffic is not None
        network = self.answers.network
        self.routing = (
            routing.Routing(deployment, self.owned, network, now) if network and network.settings else None
        )

    def pods_in_use(self, rs: ReplicaSet) -> int:
        """The pods that requests may still need. If the Services cannot be read, that is all of them."""
        if self.routing:
            return self.routing.pods_in_use(rs)
        return self.deployment.replicas if self._is_routed and self.answers.network != Network() else 0

    @property
    def policy_obstacle(self) -> Obstacle | None:
        """Why the policy cannot be followed."""
        problem = self.deployment.policy.problem
        return self._hold or (Obstacle(conditions.INVALID_POLICY, problem) if problem else None)

    @property
    def policy_is_unknown(self) -> bool:
        """The split is held because this release's RolloutPolicy is gone, or none can be read."""
        return self._hold is not None

    @property
    def latest(self) -> ReplicaSet | None:
        """The current ReplicaSet or, until there is one, the one that last was."""
        return self.current or max(
            self.owned, key=lambda rs: (rs.claimed_revision, rs.age_order), default=None
        )

    @property
    def served_by_builtin(self) -> bool:
        """The built-in controller has written the status, and we have not labelled the current ReplicaSet."""
        unlabelled = self.current is not None and self.current.made_for is None
        return unlabelled and last_builtin_write(self.deployment) is not None

    @property
    def release_is_recorded(self) -> bool:
        """Whether the current ReplicaSet carries this release, and not an earlier one of its template."""
        own = self.stored.on_replica_sets.get(self.current) if self.current else None
        return own is not None and own.attempt == self.release.attempt

    @property
    def reported(self) -> Release | None:
        """The Deployment's copy, if it is of this release."""
        copy = self.stored.on_deployment
        return copy if copy and is_same_release(copy, self.release) else None

    @property
    def abort_is_waiting(self) -> bool:
        return self.command is not None and self.command.verb is Verb.ABORT

    @property
    def stopped(self) -> bool:
        """The release was aborted or has failed for good, and its template has not become stable since."""
        return self.release.stopped and (self.baseline is not None or self.stable is None)

    @property
    def rolled_back(self) -> bool:
        """It is stopped, and its pods are to return to the stable revision."""
        return self.stopped and not (self.release.outcome and self.release.outcome.pods_stay)

    def _note_policy(self) -> Obstacle | None:
        """Put the policy's name into the record, and say why the split must be held if it is unknown."""
        in_force, is_recorded = self.deployment.policy, self.release_is_recorded
        name = policy.name_to_record(in_force, self.release, self.stored, is_recorded=is_recorded)
        # Policies that cannot be followed count too, or deleting them would let the release go on ungated.
        selecting = policy.selecting(self.snapshot.deployment, self.policies.found)
        name = name or min((each.metadata.name for each in selecting), default=None)
        self.release = replace(self.release, policy=name)
        return policy.reason_to_hold(self.snapshot.deployment, in_force, self.release, self.policies)

    def _is_rolled_out(self) -> bool:
        """Every pod is of the declared template and available, by status that is up to date."""
        current, wanted = self.current, self.deployment.replicas
        return (
            current is not None
            and not self.answers.sizes_unconfirmed
            and (current.observed or current.drained)
            and current.size == current.status.replicas == current.status.available_replicas == wanted
            and current.min_ready_seconds == self.deployment.min_ready_seconds
            and all(rs.drained for rs in self.old)
            and not any(rs.status.replicas for rs in self.deleting)
        )
