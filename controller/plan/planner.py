"""The four stages of a pass: identify, decide, move and report. Start reading here."""

from controller.model import conditions
from controller.model.actions import Action, Obstacle, Plan, Proposals, ReadPolicies, Reason
from controller.plan.config import changes, copies
from controller.plan.identity import annotations, cleanup, creation, labels, ownership, revisions, undo
from controller.plan.identity.context import RolloutContext
from controller.plan.policy import ending, endpoints, pod_reads, policy_reads, steps
from controller.plan.policy.decision import Decision, decide
from controller.plan.snapshot import Refusal, Snapshot
from controller.plan.status.report import report
from controller.plan.strategy import scale_only
from controller.plan.strategy.move import move
from controller.plan.traffic import steer

# A plan has at most this many writes, or one for every tenth ReplicaSet if that is more. So pods wait
# for only a part of a long clean-up, and the number of plans does not grow with its length.
_MAX_WRITES = 100


def plan(snapshot: Snapshot, now: float) -> Plan:
    """The next thing to do: some writes, a question or, when neither is left, the report.

    The caller carries it out, and plans again from what it has learnt.
    """
    context, answers = RolloutContext(snapshot, now), snapshot.answers
    decision = decide(context)
    if answers.halt:
        return report(context, decision, [answers.halt])
    obstacles, refusals = [], answers.refusals
    for proposal in _proposals(context, decision):
        if isinstance(proposal, Obstacle):
            obstacles.append(proposal)
        elif not isinstance(proposal, list):
            return proposal
        elif untried := [action for action in proposal if not answers.is_settled(action)]:
            return untried[: max(_MAX_WRITES, len(snapshot.candidates) // 10)]
        else:
            obstacles += [
                _refused(each, refusals[each.identity]) for each in proposal if each.identity in refusals
            ]
    return report(context, decision, obstacles)


def _proposals(context: RolloutContext, decision: Decision) -> Proposals:
    answers, intent = context.answers, decision.intent
    if context.deployment.metadata.deleting:
        yield from steer.leave(context)
        return

    # Identify: own the right ReplicaSets, and know which of them is current.
    idle = ownership.idle_orphans(context)
    yield from ownership.claim(context, idle)
    if obstacle := ownership.reason_to_wait(context, idle):
        yield obstacle
        return
    if policy_reads.is_needed(context):
        yield ReadPolicies()
    yield from changes.prepare(context)
    yield from steer.read_if_needed(context)
    repairs, obstacle = revisions.repairs(context), changes.reason_to_wait(context)
    if not (obstacle or context.current or context.admitted) and (idle or creation.needs_dry_run(context)):
        if (refusal := answers.dry_run_refusal) is None:
            yield creation.dry_run(context)
            return
        words = f"cannot create a ReplicaSet: {refusal.words}"
        obstacle = Obstacle(conditions.CREATE_ERROR, words, refusal.severity)
    if obstacle:
        # Any ReplicaSet may be the current one, so none may lose a pod.
        yield obstacle
        yield repairs.before_pods
        yield from _answer_undo(context)
        yield from scale_only.scale(context, intent, fallback=None, may_shrink=False)
        yield repairs.after_pods
        return
    yield from ending.finish_predecessor(context)
    yield repairs.before_pods
    yield from labels.bring_up_to_date(context, repairs.current_number)
    yield from _answer_undo(context)

    # Decide: store what commands, clocks, pods and the deadline have done to the release.
    yield from pod_reads.read_if_needed(context, decision)
    if context.current:
        yield steps.advance(context, context.current, decision)
    if intent.obstacle:
        yield intent.obstacle

    # Move: requests first, since they decide which pods may stop.
    yield from steer.steer(context, intent.traffic)
    yield from move(context, intent)

    # No pod waits for these, so they come last.
    yield ownership.adopt(context.deployment, (rs for rs in context.orphans if rs in idle))
    yield repairs.after_pods
    yield labels.end_superseded(context)
    yield annotations.sync(context)
    if undo.requested(context) is None:
        yield from cleanup.clean_up(context, complete=decision.progress.complete)
    yield from copies.keep(context)
    yield from filter(None, [changes.what_is_missing(context)])
    yield from endpoints.obstacles(context)


def _answer_undo(context: RolloutContext) -> Proposals:
    revision = undo.requested(context)
    if revision is not None and not context.deployment.paused:
        yield undo.answer_annotation(context, revision)


def _refused(action: Action, refusal: Refusal) -> Obstacle:
    reason = conditions.CREATE_ERROR if action.reason is Reason.CREATE else "WriteRefused"
    return Obstacle(reason, f"cannot {action.summary}: {refusal.words}", refusal.severity)
