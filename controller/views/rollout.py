"""A rollout's status, from its Deployment, ReplicaSets and pods.

A rollout is complete or failed only if the controller's status and the ReplicaSets agree. Neither is
enough alone: a promotion or a retry raises no generation, and a status may lag.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from controller.kube.client import ApiClient
from controller.model import conditions, config_record
from controller.model.actions import Phase
from controller.model.config_template import Entries
from controller.model.deployment import Deployment
from controller.model.meta import Metadata, parse_time
from controller.model.pod import Cause, Pod
from controller.model.release import PAST_THE_DEADLINE
from controller.model.replica_set import ReplicaSet
from controller.model.text import counted, revision_name
from controller.plan.identity.context import RolloutContext
from controller.plan.policy import causes
from controller.plan.policy.decision import decide
from controller.plan.policy.ending import describe_stop
from controller.plan.policy.mistakes import likely_mistakes
from controller.plan.snapshot import Snapshot
from controller.plan.status.columns import has_lost_pods, is_finished
from controller.plan.status.conditions import describe_hold, describe_probation, ways_on
from controller.views import diagnosis, results
from controller.views.config import with_live_config
from controller.views.config_changes import config_changes, in_brief
from controller.views.gates import gates_of, lack_of_data
from controller.views.lookup import LiveDeployment, Reference, namesake_key, selected_replica_sets
from controller.views.outcomes import commands_of, moment, outcome_of, recorded_cause
from controller.views.policies import (
    Listed,
    as_the_controller_sees,
    from_record,
    read_policies,
    with_recorded_gates,
)
from controller.views.results import State
from controller.views.templates import declared_template, field_changes, images, plain
from controller.views.traffic import traffic_of

NO_PODS = "you may not read pods, so they and their troubles are left out"


def context_of(
    deployment: Deployment, replica_sets: Sequence[ReplicaSet], policies: Listed = ()
) -> RolloutContext:
    by_name, now = {rs.name: rs for rs in replica_sets}, time.time()
    snapshot = Snapshot(
        deployment, replica_sets, by_name, policies=as_the_controller_sees(deployment, policies)
    )
    context = RolloutContext(snapshot, now)
    if context.current is None and deployment.observed and deployment.status.get("updatedReplicas"):
        # The controller has matched a ReplicaSet by a dry run. Its revision tells which.
        matched = (rs.template.digest for rs in context.owned if rs.revision == deployment.revision)
        snapshot.answers.admitted = next(matched, None)
        context = RolloutContext(snapshot, now)
    if policies is None:
        return RolloutContext(replace(snapshot, policies=from_record(context)), now)
    return context


async def read_context(api: ApiClient, target: LiveDeployment) -> RolloutContext:
    replica_sets = await selected_replica_sets(api, target.deployment)
    return context_of(target.deployment, replica_sets, await read_policies(api, target.deployment))


class RolloutView:
    """A rollout at the moment of this call. `pods` is None if the user may not read them."""

    def __init__(
        self,
        deployment: Deployment,
        replica_sets: Sequence[ReplicaSet],
        pods: Sequence[Pod] | None,
        move: results.Move | None = None,
        policies: Listed = (),
    ) -> None:
        self._context = context = context_of(deployment, replica_sets, policies)
        self.deployment = context.deployment  # with the policy in force
        self.pods = pods
        self.move = None if deployment.metadata.deleting else move
        intent, self._progress = decide(context)
        self._intent = with_recorded_gates(context, intent)
        self._policy_is_hidden = policies is None and self.deployment.policy.source is not None
        self._available = sum(rs.available for rs in context.owned)
        self._replica_sets = [*context.owned, *context.deleting]
        self._replica_sets.sort(key=lambda rs: (rs is context.current, rs.revision or 0), reverse=True)
        self._gates = () if self.move else gates_of(context, self._intent.gates)
        self._traffic = None if self.move else traffic_of(context)
        self.state = self._state()
        # The configuration that the pods are to get, while the controller has yet to begin that release.
        self.awaited_config: Entries | None = None

    async def check_config(self, api: ApiClient) -> None:
        """A change of a ConfigMap raises no generation, so only a live read shows that a release is due."""
        if self.state in (State.COMPLETE, State.FAILED, State.HOLDING) and not self.move:
            config = (await with_live_config(api, self._context)).config
            if config and config.change:
                self.state, self.awaited_config = State.PENDING, config.entries

    def _state(self) -> State:
        context, deployment = self._context, self.deployment
        if deployment.metadata.deleting:
            return State.DELETING
        if not deployment.observed or context.command:
            return State.PENDING
        reason = deployment.reason_of("Progressing")
        counts = {deployment.status.get(n) or 0 for n in ("replicas", "updatedReplicas", "availableReplicas")}
        if self._progress.complete and counts == {deployment.replicas}:
            return State.COMPLETE
        if reason == conditions.TIMED_OUT and self._progress.phase is Phase.FAILED:
            return State.FAILED
        if deployment.paused:
            return State.PAUSED
        return State.HOLDING if reason == conditions.HELD and self._intent.awaits else State.PROGRESSING

    @property
    def awaits(self) -> results.Awaits | None:
        """What ends the hold or the pause."""
        if self.state is State.PAUSED:
            return None if self.move else "resume"
        return self._intent.awaits.value if self.state is State.HOLDING and self._intent.awaits else None

    @property
    def awaits_person(self) -> bool:
        """A promotion is due only once the step's gates have passed. Until then it would override them."""
        return self.awaits not in (None, "time", "gates") and not (
            self.awaits == "promotion" and self._intent.gates.undecided
        )

    @property
    def awaits_controller(self) -> bool:
        """Whether a running controller would write something about now."""
        due = [gate.timeout_at.timestamp() for gate in self._gates if gate.timeout_at]
        if self.awaits == "time" and self._intent.hold_ends_at is not None:
            due.append(self._intent.hold_ends_at)
        available = sum(rs.status.available_replicas for rs in self._context.owned)
        return not (self.move or self.state is State.DELETING) and (
            self.state is State.PENDING
            or (self.state is State.PROGRESSING and self._progress.phase is Phase.FAILED)
            or any(each < self._context.now for each in due)
            or (self.deployment.status.get("availableReplicas") or 0) != available
        )

    def is_explained_by(self, cause: Cause) -> bool:
        """`cause` is from the Leases. A controller that lets a change wait for its turn is not behind."""
        return self.awaited_config is None or cause.reason != diagnosis.BEHIND

    @property
    def lacks_pods(self) -> bool:
        return self._available < max(self._context.total, 0 if self.move else self.deployment.replicas)

    def summary(self) -> results.RolloutSummary:
        context, deployment, current = self._context, self.deployment, self._context.current
        found = self._causes()
        return results.RolloutSummary(
            *results.identity(deployment),
            generation=deployment.metadata.generation,
            revision=current.revision if current else None,
            state=self.state,
            message=self._message(),
            awaits=self.awaits,
            paused=deployment.paused,
            aborted=context.rolled_back,
            replicas=results.ReplicaCounts(
                deployment.replicas, self._available, current.available if current else 0
            ),
            step=self._step(),
            deadline=moment(self._progress.deadline_at) if self.state is State.PROGRESSING else None,
            causes=found,
            degraded=self._is_degraded(found),
            outcome=outcome_of(context.release) if context.release_is_recorded or context.stopped else None,
            commands=commands_of(context.release),
            move=self.move,
            policy=deployment.policy.source,
            gates=self._gates,
            traffic=self._traffic,
            blue_green=deployment.policy.blue_green is not None,
            ways_on=ways_on(context) if self.state is State.FAILED else None,
            created=created(deployment.metadata),
            warnings=tuple(self._warnings()),
        )

    def status(self) -> results.RolloutStatus:
        context, intent = self._context, self._intent
        serving = [rs for rs in context.old if rs.size]
        replaced = context.baseline or max(serving, key=lambda rs: rs.size, default=None)
        template = plain(self.deployment.template)
        before = declared_template(self.deployment, replaced).template if replaced else template
        return results.RolloutStatus(
            **vars(self.summary()),
            replica_sets=tuple(map(self._replica_set_summary, self._replica_sets)),
            canary=bool(intent.kept or intent.step),
            changes=field_changes(before, template),
            config_changes=self._config_changes(replaced or context.current),
        )

    def _config_changes(self, since: ReplicaSet | None) -> tuple[results.ConfigChange, ...]:
        config = self._context.config
        if not (config and since):
            return ()
        before = config_record.read(self.deployment, since)
        return config_changes(before, self.awaited_config or config.entries)

    def _pods_of(self, rs: ReplicaSet) -> list[Pod]:
        return sorted(rs.own_pods(self.pods), key=lambda pod: (pod.created, pod.metadata.name))

    def _replica_set_summary(self, rs: ReplicaSet) -> results.ReplicaSetSummary:
        return results.ReplicaSetSummary(
            name=rs.name,
            revision=rs.revision,
            current=rs is self._context.current,
            stable=rs is self._context.stable,
            images=images(rs),
            desired=rs.size,
            available=rs.available,
            created=created(rs.metadata),
            pods=tuple(_pod_summary(pod, self._context.now) for pod in self._pods_of(rs)),
            weight=self._traffic.weight_of(rs.name) if self._traffic else None,
            preview=bool(self._traffic and self._traffic.preview == rs.name),
        )

    def _causes(self) -> tuple[Cause, ...]:
        context = self._context
        found = [] if self.move else list(diagnosis.from_conditions(context))
        found += lack_of_data(self._gates, tuple(found))
        if current := context.current:
            found += causes.of_pods(
                current, self._pods_of(current), context.now, failed=self.state is State.FAILED
            )
        if recorded := recorded_cause(context.release):
            # While the pods still show the same trouble, it is one cause and not two.
            found = [recorded, *(cause for cause in found if cause.reason != recorded.reason)]
        for rs in self._replica_sets:
            if rs is not context.current:
                found += causes.of_pods(rs, self._pods_of(rs), context.now, failed=False)
        return tuple(dict.fromkeys(found))

    def _is_degraded(self, found: tuple[Cause, ...]) -> bool:
        context = self._context
        # The built-in controller marks no revision as stable, so there only its condition tells.
        reason = self.deployment.reason_of("Progressing")
        has_finished = reason == conditions.FINISHED if context.served_by_builtin else is_finished(context)
        if self.move or self.state not in (State.PROGRESSING, State.PAUSED) or not has_finished:
            return False
        return has_lost_pods(context, self._progress) or bool(found and self.lacks_pods)

    def _warnings(self) -> Iterator[str]:
        title = Reference(self.deployment.resource, self.deployment.name)
        if self.pods is None:
            yield NO_PODS
        yield from (f"{title}: {mistake}" for mistake in likely_mistakes(self.deployment))
        for warning in filter(None, map(self.deployment.condition, conditions.WARNINGS)):
            yield f"{title}: {warning.get('message')}"
        if self._runs_beside_namesake():
            yield (
                f"deploy/{title.name} and rwd/{title.name} each run a set of pods in namespace "
                f"{self.deployment.metadata.namespace}; delete the one that your manifests do not declare"
            )
        if self._policy_is_hidden:
            source = self.deployment.policy.source
            yield f"{title}: you cannot read its RolloutPolicy {source}, so only the present step is shown"
        step, replicas = self._intent.step, self.deployment.replicas
        if step and replicas and not self._intent.new and step.share(replicas) > 0:
            way = "raise maxSurge" if step.partition is None else "use `weight`"
            yield f"{title}: this step runs no new pod, so nothing is tried; {way} to try one"

    def _runs_beside_namesake(self) -> bool:
        """As when the built-in controller serves a source that was resumed by hand."""
        owners = (rs.metadata.controller or {} for rs in self._context.namesakes if rs.size)
        other_kind = namesake_key(self.deployment.key).resource.api_version
        return bool(self._context.active) and any(each.get("apiVersion") == other_kind for each in owners)

    def _step(self) -> results.StepStatus | None:
        release, steps = self._context.release, self._context.steps
        if self._intent.step is None:
            return None
        known, steers = () if self._policy_is_hidden else steps, self.deployment.policy.steers_requests
        return results.StepStatus(
            number=release.steps_done + 1,
            of=len(steps),
            new_pods=self._intent.new,
            held_since=moment(release.held_since),
            ends_at=moment(self._intent.hold_ends_at),
            weight=self._intent.step.weight if steers else None,
            all_steps=tuple(
                (self.deployment.split(step).new, step.hold, step.weight if steers else None)
                for step in known
            ),
        )

    def _message(self) -> str:
        """It has no countdown, so that a watch prints a line only when the rollout changes."""
        context, deployment = self._context, self.deployment
        if self.move:
            return self.move.message
        match self.state:
            case State.DELETING:
                return "it is being deleted"
            case State.PENDING if self.awaited_config is not None:
                changed = ", ".join(map(in_brief, self._config_changes(context.current)))
                return f"waiting for a controller to roll out a change of {changed or 'its configuration'}"
            case State.PENDING if context.command:
                return f"waiting for a controller to carry out the command to {context.command.verb}"
            case State.PENDING:
                return f"waiting for a controller to see generation {deployment.metadata.generation}"
            case State.COMPLETE:
                pods = "every pod is up to date and available" if deployment.replicas else "scaled to zero"
                if self._intent.step:
                    pods += ", so nothing was tried; the steps begin when it has pods"
                return pods + ("; paused, so a new template would wait" if deployment.paused else "")
            case State.FAILED if context.stopped or context.release.failure:
                return describe_stop(context, context.release)
            case State.FAILED:
                return PAST_THE_DEADLINE
            case State.PAUSED:
                return "no pod is replaced until `rollwright resume`"
            case State.HOLDING:
                return describe_hold(context, self._intent)
            case State.PROGRESSING:
                message, waiting = self._progress_message(), self._traffic and self._traffic.waiting
                return f"{message}; {waiting}" if waiting else message

    def _progress_message(self) -> str:
        deployment, current, intent = self.deployment, self._context.current, self._intent
        if deployment.recreates and not (current and current.size) and self.pods:
            return "waiting for the old pods to terminate"
        if current is None:
            return "its template has no ReplicaSet yet"
        if intent.rolls_back:
            return describe_stop(self._context, self._context.release)
        if has_lost_pods(self._context, self._progress):
            return (
                f"it has rolled out, but only {current.available} of {deployment.replicas} pods are available"
            )
        if (step := self._step()) and step.weight is not None:
            if not deployment.policy.blue_green:
                share = f"{step.weight}% of the requests, on {counted(intent.new, 'new pod')}"
                return f"moving to {share}, for step {step.number} of {step.of}"
            if step.number == 1:
                return f"starting {counted(intent.new, 'new pod')} for the preview"
            return f"switching the requests to {revision_name(current.revision, current.name)}"
        if intent.step or intent.kept:
            purpose = f" for step {step.number} of {step.of}" if step else ""
            return f"moving to {intent.new} new of {deployment.replicas} pods{purpose}"
        if current.available < deployment.replicas:
            return f"waiting for pods of {revision_name(current.revision, current.name)} to become available"
        if any(rs.size or rs.status.replicas for rs in self._context.old):
            return "waiting for the old pods to terminate"
        if max(current.size, current.status.replicas) > deployment.replicas:
            return "waiting for the surplus pods to terminate"
        return describe_probation(self._context) or "waiting for the controller to report it complete"


def _pod_summary(pod: Pod, now: float) -> results.PodSummary:
    return results.PodSummary(
        name=pod.metadata.name,
        status=pod.short_status(now),
        ready=pod.ready,
        restarts=sum(container.restart_count for container in pod.containers),
        node=pod.spec.node_name,
        created=created(pod.metadata),
        troubled=pod.trouble(now) is not None,
        ending=not pod.live,
    )


def created(metadata: Metadata) -> datetime | None:
    return moment(parse_time(metadata.creation_timestamp))
