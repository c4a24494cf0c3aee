"""`run --observe`: the planner's opinion of every Deployment, with no write of any kind."""

import logging
import time
from collections import Counter
from enum import StrEnum

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.model import names
from controller.model.actions import Action, DryRun, ReadPods, Reason, Report, Severity
from controller.model.builtin import is_probe
from controller.model.deployment import Deployment, Key
from controller.model.writes import Patch
from controller.plan.context import RolloutContext
from controller.plan.planner import plan
from controller.plan.snapshot import Answers
from controller.reconcile.reader import Reader
from controller.reconcile.state import ClusterState
from hashing import differences, show_path

log = logging.getLogger(__name__)

# Labels and annotations of our own, which change nothing that runs.
_BOOKKEEPING = (Reason.RECORD, Reason.MARK, Reason.NOTE)
_WHY = {
    Reason.ADOPT: "the selector matches it, and it has no controller",
    Reason.RELEASE: "the selector no longer matches it",
    Reason.RENUMBER: "its revision is missing, garbled or repeated",
    Reason.ANNOTATE: "its copies are out of date",
    Reason.GROW: "it is below its share of the replicas",
    Reason.SHRINK: "it holds pods that are no longer wanted there",
}
# In a rollout there is nearly always a next step. Only one that is not taken is a disagreement.
_TIME_TO_ACT = 3.0
_PASSED_OVER = "not tried"
_COMPARED = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")


class Verdict(StrEnum):
    AGREES = "agrees"
    DIFFERS = "differs"
    UNKNOWN = "unknown"


class Observer:
    def __init__(self, api: ApiClient, state: ClusterState) -> None:
        self._state = state
        self._reader = Reader(api, state)
        self._said: dict[Key, tuple[Verdict, str]] = {}
        self._at_odds_since: dict[Key, float] = {}
        self._summarised = False

    async def observe(self, key: Key) -> None:
        """Log the verdict, unless it is the same as last time."""
        deployment = self._state.deployment(key)
        if deployment is None or is_probe(deployment):
            self._said.pop(key, None)
            self._at_odds_since.pop(key, None)
            return
        try:
            verdict, detail = await self._judge(deployment)
        except Exception as error:
            cause = error if isinstance(error, Failure) else type(error).__name__
            verdict, detail = Verdict.UNKNOWN, f"cannot tell: {cause}"
        if verdict is Verdict.AGREES:
            self._at_odds_since.pop(key, None)
        elif self._summarised:  # The first round reports on every Deployment as it finds it.
            now = time.monotonic()
            due = self._at_odds_since.setdefault(key, now) + _TIME_TO_ACT
            if now < due:
                self._state.queue.add(key, due)
                return
            del self._at_odds_since[key]
        if self._said.get(key) != (verdict, detail):
            self._said[key] = verdict, detail
            level = logging.INFO if verdict is Verdict.AGREES else logging.WARNING
            log.log(level, "%s: %s", verdict, detail, extra={"deployment": key, "verdict": verdict})

    def summarise(self) -> None:
        self._summarised = True
        tally = Counter(verdict for verdict, _ in self._said.values())
        noun = "Deployment" if tally.total() == 1 else "Deployments"
        log.info("observed %d %s: %s", tally.total(), noun, ", ".join(f"{v} {tally[v]}" for v in Verdict))

    async def _judge(self, deployment: Deployment) -> tuple[Verdict, str]:
        orphans = self._state.orphans(deployment.metadata.namespace)
        answers = Answers(adoptable=frozenset(rs.metadata.uid for rs in orphans))
        snapshot = self._state.snapshot(deployment, answers)
        while True:
            # The time matters only to the deadline, which is the built-in controller's to keep.
            match plan(snapshot, now=0.0):
                case ReadPods():
                    answers.pods = await self._reader.pods(deployment)
                case DryRun():
                    # It needs the right to create. Suppose that admission changes nothing.
                    answers.admitted = deployment.template.digest
                case Report() as report:
                    return _judge_report(RolloutContext.of(snapshot), report)
                case list(actions):
                    if changes := [action for action in actions if not _is_bookkeeping(action)]:
                        return _judge_changes(RolloutContext.of(snapshot), changes)
                    # Pass over them, to see what would come next.
                    answers.refusals |= {action.identity: _PASSED_OVER for action in actions}


def _is_bookkeeping(action: Action) -> bool:
    changes = action.write.changes if isinstance(action.write, Patch) else {}
    return action.reason in _BOOKKEEPING and not any(
        path[0] == "spec" or path[-1] == names.REVISION for path in changes
    )


def _judge_changes(context: RolloutContext, changes: list[Action]) -> tuple[Verdict, str]:
    detail = "; ".join(_explain(context, action) for action in changes)
    if context.answers.admitted and not context.current:
        return Verdict.UNKNOWN, f"{detail}, unless a dry run showed that admission explains the difference"
    return Verdict.DIFFERS, detail


def _explain(context: RolloutContext, action: Action) -> str:
    why = _no_match(context) if action.reason is Reason.CREATE else _WHY.get(action.reason)
    return f"would {action.summary}" + (f", as {why}" if why else "")


def _no_match(context: RolloutContext) -> str:
    if context.latest is None:
        return "it has no ReplicaSet"
    found = differences(context.latest.template.decode(), context.deployment.template.decode())
    fields = ", ".join(show_path(difference.path) for difference in found[:5])
    return (
        f"no ReplicaSet matches ({context.latest.name} differs in {fields or 'what its pods started with'})"
    )


def _judge_report(context: RolloutContext, report: Report) -> tuple[Verdict, str]:
    obstacle = report.obstacle
    if obstacle and obstacle.severity > Severity.ROUTINE and not obstacle.message.endswith(_PASSED_OVER):
        return Verdict.DIFFERS, f"would report {obstacle.reason}: {obstacle.message}"
    changes = report.status.write.changes if report.status and isinstance(report.status.write, Patch) else {}
    stored = context.deployment.status
    counts = [
        f"{name} {changes['status', name]} instead of {stored.get(name, 0)}"
        for name in _COMPARED
        if ("status", name) in changes and changes["status", name] != stored.get(name, 0)
    ]
    if counts:
        return Verdict.DIFFERS, f"would move no pod, but report {', '.join(counts)}"
    current = f"{context.current.name} is current" if context.current else "no ReplicaSet is current"
    return Verdict.AGREES, f"{current}, and no pod would be started or stopped"
