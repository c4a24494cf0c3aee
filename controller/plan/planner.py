"""The order of the decisions. Start reading here."""

from controller.model.actions import Action, Obstacle, Plan, Reason
from controller.model.release import RolloutRecord
from controller.model.replica_set import ReplicaSet
from controller.plan.context import RolloutContext, Steps
from controller.plan.identity import annotations, cleanup, creation, ownership, undo
from controller.plan.identity import labels as records
from controller.plan.policy import progress
from controller.plan.policy import steps as canary
from controller.plan.snapshot import Snapshot
from controller.plan.status import report as status
from controller.plan.strategy import recreate, rolling, scale_only


def plan(snapshot: Snapshot, now: float) -> Plan:
    """The next thing to do: some writes, a question, or, when none is left, the report.

    The caller carries it out, and plans again from what it has learnt.
    """
    context, answers = RolloutContext.of(snapshot), snapshot.answers
    if answers.halt:
        return status.report(context, [answers.halt], now)
    obstacles = []
    for step in _steps(context, now):
        if isinstance(step, Obstacle):
            obstacles.append(step)
        elif not isinstance(step, list):
            return step
        elif untried := [action for action in step if action.identity not in answers.refusals]:
            return untried
        else:
            obstacles += [_refusal(action, answers.refusals[action.identity]) for action in step]
    return status.report(context, obstacles, now)


def _steps(context: RolloutContext, now: float) -> Steps:
    deployment, answers = context.deployment, context.answers
    if deployment.metadata.deleting:
        return
    yield from ownership.claim(context)
    if obstacle := ownership.reason_to_wait(context):
        yield obstacle
        return
    if not context.current and not answers.admitted and creation.needs_dry_run(context):
        if answers.dry_run_refusal is None:
            yield creation.dry_run(context)
        # It is unknown whether a ReplicaSet matches, so none may lose a pod.
        yield Obstacle(creation.CREATE_ERROR, f"cannot create a ReplicaSet: {answers.dry_run_refusal}")
        yield from _answer_rollback(context)
        yield from scale_only.hold(context, start_with=None, may_shrink=False)
        return

    yield from records.bring_up_to_date(context)
    yield from _answer_rollback(context)
    if context.current:
        yield canary.keep_record(context, context.current, now)
    if deployment.policy.problem:
        yield Obstacle(progress.INVALID_POLICY, deployment.policy.problem)
    if context.split and context.aborted:
        yield from _move_all_pods(context, context.split.stable)
    elif context.split and deployment.policy.problem:
        # Whatever was meant, it was not to replace every pod.
        yield from scale_only.hold(context, start_with=context.split.stable)
    elif deployment.paused:
        yield from scale_only.hold(context, start_with=_proven(context) or context.latest)
    elif context.current is None:
        yield from _begin_rollout(context, now)
    elif context.split and context.split.kept:
        yield from rolling.roll(context, context.split.targets(context.current))
    else:
        yield from _move_all_pods(context, context.current)
    yield annotations.sync(context)
    if undo.requested(context) is None:
        yield from cleanup.tidy(context)


def _answer_rollback(context: RolloutContext) -> Steps:
    revision = undo.requested(context)
    if revision is not None and not context.deployment.paused:
        yield undo.roll_back(context, revision)


def _move_all_pods(context: RolloutContext, target: ReplicaSet) -> Steps:
    if context.deployment.recreates:
        yield from recreate.replace_with(context, target)
    else:
        yield from rolling.roll(context, {target: context.deployment.replicas})


def _begin_rollout(context: RolloutContext, now: float) -> Steps:
    deployment, split = context.deployment, context.split
    if obstacle := creation.reason_not_to_create(context):
        yield obstacle
        yield from scale_only.hold(context, start_with=context.stable or context.latest)
    elif split and (cause := progress.abort_without_record(context)):
        yield from creation.create_current(context, 0, RolloutRecord(aborted=cause))
        yield from _move_all_pods(context, split.stable)
    elif deployment.recreates and split and deployment.policy.auto_rollback:
        # Made before the old pods stop, so that a rollback has a place for its record if they hang.
        yield from creation.create_current(context, 0)
        yield from scale_only.hold(context, start_with=split.stable)
    elif deployment.recreates:
        yield from recreate.empty_all_but(context, None)
        if (yield from recreate.way_is_clear(context, None)):
            yield from creation.create_current(context, deployment.replicas)
    else:
        target = split.new if split else deployment.replicas
        yield from creation.create_current(context, rolling.first_size(context, target))
        # Refused. The pods that are running still follow the replica count.
        if split and canary.is_due_for_rollback(context, now):
            yield from _move_all_pods(context, split.stable)
        else:
            yield from scale_only.hold(context, start_with=_proven(context))


def _proven(context: RolloutContext) -> ReplicaSet | None:
    """The stable ReplicaSet, if a policy or an abort stands between it and a newer one."""
    split, latest = context.split, context.latest
    return split.stable if split and (split.kept or (latest and RolloutRecord.on(latest).aborted)) else None


def _refusal(action: Action, servers_words: str) -> Obstacle:
    reason = creation.CREATE_ERROR if action.reason is Reason.CREATE else "WriteRefused"
    return Obstacle(reason, f"cannot {action.summary}: {servers_words}")
