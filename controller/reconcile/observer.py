"""`run --observe`: what the planner would do to each Deployment. It writes nothing."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.model import names
from controller.model.actions import Action, Reason, Report, Severity
from controller.model.builtin import is_probe
from controller.model.config_objects import ConfigObjects
from controller.model.deployment import Deployment, Key
from controller.model.network import Network
from controller.model.pod import Pod
from controller.model.resources import POLICIES
from controller.model.rollout_policy import RolloutPolicy
from controller.model.traffic import Traffic
from controller.model.writes import Create, Patch
from controller.plan.identity.context import RolloutContext
from controller.plan.snapshot import Answers, Snapshot
from controller.reconcile.driver import drive
from controller.reconcile.network import read_network
from controller.reconcile.reader import list_pods, refresh_policies
from controller.reconcile.state import ClusterState
from hashing import differences, show_path, template_digest

log = logging.getLogger(__name__)

# Labels and annotations of our own, which change nothing that runs.
_BOOKKEEPING = (Reason.RECORD, Reason.MARK, Reason.NOTE, Reason.DRAIN)
_WHY = {
    Reason.ADOPT: "the selector matches it, and it has no controller",
    Reason.DISOWN: "the selector no longer matches it",
    Reason.RENUMBER: "its revision is missing, garbled or repeated",
    Reason.ANNOTATE: "its copies are out of date",
    Reason.GROW: "it is below its share of the replicas",
    Reason.SHRINK: "it holds pods that are no longer wanted there",
}
# In a rollout there is nearly always a next step. Only one that is not taken is a disagreement.
_TIME_TO_ACT = 3.0
_COMPARED = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")


class Agreement(StrEnum):
    AGREES = "agrees"
    DIFFERS = "differs"
    UNKNOWN = "unknown"


class _ReadOnlyBackend:
    """Skips bookkeeping to see what would come next, and ends at the first plan that changes more."""

    def __init__(self, api: ApiClient, state: ClusterState, deployment: Deployment) -> None:
        self._api = api
        self._state = state
        self._orphans = frozenset(rs.metadata.uid for rs in state.orphans(deployment.metadata.namespace))
        self.seen = state.snapshot(deployment, Answers())
        self.changes: list[Action] = []

    async def snapshot(self) -> Snapshot | None:
        return None if self.changes else self.seen

    async def perform(self, action: Action) -> bool:
        if _is_bookkeeping(action):
            self.seen.answers.skipped.add(action.identity)
        else:
            self.changes.append(action)
        return True

    async def read_live(self) -> frozenset[str]:
        return self._orphans

    async def read_pods(self) -> list[Pod]:
        return await list_pods(self._api, self.seen.deployment)

    async def read_policies(self) -> list[RolloutPolicy]:
        return await refresh_policies(self._api, self._state, self.seen.deployment.metadata.namespace)

    async def read_network(self, declared: Traffic | None) -> Network:
        return await read_network(self._api, self.seen.deployment, declared)

    async def read_config(self, objects: Sequence[str], *, live: bool) -> ConfigObjects:
        return await self._state.config.read(self._api, self.seen.deployment.key, objects, live=live)

    def wait_for_turn(self, template: str, objects: Sequence[str]) -> float:
        return 0.0

    async def dry_run(self, write: Create) -> str:
        # A dry run needs the right to create. Suppose that admission changes nothing.
        return template_digest(write.body["spec"]["template"])


class Observer:
    def __init__(self, api: ApiClient, state: ClusterState) -> None:
        self._api = api
        self._state = state
        self._logged: dict[Key, tuple[Agreement, str]] = {}
        self._differs_since: dict[Key, float] = {}
        self._summarised = False

    async def observe(self, key: Key) -> None:
        """Log the verdict, unless it is the same as last time."""
        deployment = self._state.deployment(key)
        if deployment is None or is_probe(deployment):
            self._state.config.forget(key)
            self._logged.pop(key, None)
            self._differs_since.pop(key, None)
            return
        try:
            verdict, detail = await self._judge(deployment)
        except Exception as error:
            cause = error if isinstance(error, Failure) else type(error).__name__
            verdict, detail = Agreement.UNKNOWN, f"cannot tell: {cause}"
        if verdict is Agreement.AGREES:
            self._differs_since.pop(key, None)
        elif self._summarised:  # The first round reports on every Deployment as it finds it.
            now = time.monotonic()
            due = self._differs_since.setdefault(key, now) + _TIME_TO_ACT
            if now < due:
                self._state.queue.add(key, due)
                return
            del self._differs_since[key]
        if self._logged.get(key) != (verdict, detail):
            self._logged[key] = verdict, detail
            level = logging.INFO if verdict is Agreement.AGREES else logging.WARNING
            log.log(level, "%s: %s", verdict, detail, extra={"deployment": key, "verdict": verdict})

    def summarise(self) -> None:
        self._summarised = True
        tally = Counter(verdict for verdict, _ in self._logged.values())
        noun = "Deployment" if tally.total() == 1 else "Deployments"
        log.info("observed %d %s: %s", tally.total(), noun, ", ".join(f"{v} {tally[v]}" for v in Agreement))

    async def _judge(self, deployment: Deployment) -> tuple[Agreement, str]:
        backend = _ReadOnlyBackend(self._api, self._state, deployment)
        # The clock stands still, because the deadline is the built-in controller's to keep.
        report = await drive(backend, lambda: 0.0)
        context = RolloutContext(backend.seen, now=0.0)
        if context.policies.obstacle:
            return Agreement.UNKNOWN, f"cannot tell: it needs to list {POLICIES}"
        return _judge_report(context, report) if report else _judge_changes(context, backend.changes)


def _is_bookkeeping(action: Action) -> bool:
    changes = action.write.changes if isinstance(action.write, Patch) else {}
    return action.reason in _BOOKKEEPING and not any(
        path[0] == "spec" or path[-1] == names.REVISION for path in changes
    )


def _judge_changes(context: RolloutContext, changes: list[Action]) -> tuple[Agreement, str]:
    detail = "; ".join(_explain(context, action) for action in changes)
    if context.admitted and not context.current:
        return Agreement.UNKNOWN, f"{detail}, unless a dry run showed that admission explains the difference"
    return Agreement.DIFFERS, detail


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


def _judge_report(context: RolloutContext, report: Report) -> tuple[Agreement, str]:
    obstacle = report.obstacle
    if obstacle and obstacle.severity > Severity.ROUTINE:
        return Agreement.DIFFERS, f"would report {obstacle.reason}: {obstacle.message}"
    changes = report.status.write.changes if report.status and isinstance(report.status.write, Patch) else {}
    stored = context.deployment.status
    counts = [
        f"{name} {changes['status', name]} instead of {stored.get(name, 0)}"
        for name in _COMPARED
        if ("status", name) in changes and changes["status", name] != stored.get(name, 0)
    ]
    if counts:
        return Agreement.DIFFERS, f"would move no pod, but report {', '.join(counts)}"
    current = f"{context.current.name} is current" if context.current else "no ReplicaSet is current"
    return Agreement.AGREES, f"{current}, and no pod would be started or stopped"
