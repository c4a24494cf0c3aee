"""The one loop that runs the planner: for the controller, for `run --observe`, and for `diff`."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Protocol, assert_never
from weakref import WeakValueDictionary

from controller.errors import Failure
from controller.kube.errors import AlreadyExists, ApiError, Conflict, NotFound, Refused, Unanswered, Undecided
from controller.model import conditions
from controller.model.actions import (
    Action,
    AwaitTurn,
    DryRun,
    Obstacle,
    Plan,
    ReadConfig,
    ReadLive,
    ReadNetwork,
    ReadPods,
    ReadPolicies,
    Reason,
    Report,
    Severity,
)
from controller.model.config_objects import ConfigObjects
from controller.model.network import Network
from controller.model.pod import Pod
from controller.model.resources import POLICIES
from controller.model.rollout_policy import Policies, RolloutPolicy
from controller.model.text import how_to_grant
from controller.model.traffic import Traffic
from controller.model.writes import Create
from controller.plan.planner import plan
from controller.plan.snapshot import Refusal, Snapshot

# A plan takes up to a second for each megabyte. Beyond these sizes it is made in a thread, so that the
# loop goes on renewing the Lease. There is only one, since each would compete with the loop for the GIL.
_MAX_OBJECT_BYTES = 64 * 1024
_MAX_SNAPSHOT_BYTES = 512 * 1024
_planning_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="plan")
# Each namespace has at most one plan waiting for it.
_lines: WeakValueDictionary[tuple[asyncio.AbstractEventLoop, str], asyncio.Lock] = WeakValueDictionary()


class Backend(Protocol):
    async def snapshot(self) -> Snapshot | None:
        """What to plan from next. None ends the loop."""

    async def perform(self, action: Action) -> bool:
        """False drops the remaining actions of this plan."""

    async def read_live(self) -> frozenset[str]:
        """Bring the next snapshot up to date, and return the uids of the orphans that may be adopted."""

    async def read_pods(self) -> Sequence[Pod]: ...

    async def read_policies(self) -> Sequence[RolloutPolicy]: ...

    async def read_network(self, declared: Traffic | None) -> Network: ...

    async def read_config(self, objects: Sequence[str], *, live: bool) -> ConfigObjects: ...

    def wait_for_turn(self, template: str, objects: Sequence[str]) -> float:
        """In seconds."""

    async def dry_run(self, write: Create) -> str | None:
        """The digest of the template that would be stored, or None if the name is taken."""


async def drive(backend: Backend, clock: Callable[[], float]) -> Report | None:
    """Plan, and carry out the plan, until only the report is left."""
    while snapshot := await backend.snapshot():
        answers, now = snapshot.answers, clock()
        answers.began = answers.began or now
        match await _plan_in_thread(snapshot, now) if _is_large(snapshot) else plan(snapshot, now):
            case Report() as report:
                return report
            case list(actions):
                answers.pods_are_fresh = False
                for action in actions:
                    if action.steers_requests:
                        answers.network = None
                    elif action.reason is Reason.COPY:
                        answers.config, answers.config_is_live = None, True
                    if not await backend.perform(action) or answers.ends_plan(action):
                        break
            case ReadLive():
                answers.adoptable = await backend.read_live()
            case ReadPods():
                try:
                    answers.pods, answers.pods_are_fresh = await backend.read_pods(), True
                except ApiError as error:  # Scaling, an abort and a rollback must go on without them.
                    answers.pods_obstacle = obstacle_for(error)
            case ReadPolicies():
                try:
                    answers.policies = Policies(await backend.read_policies())
                except ApiError as error:  # The split is held, and all else goes on.
                    answers.policies = snapshot.policies._replace(obstacle=_policies_unreadable(error))
            case ReadNetwork(declared):
                try:
                    answers.network = await backend.read_network(declared)
                except ApiError as error:  # The release is held, and scaling goes on.
                    answers.network = Network(obstacle=_network_unreadable(error, declared))
            case ReadConfig(objects, live):
                answers.config, answers.config_is_live = await backend.read_config(objects, live=live), live
            case AwaitTurn(template, objects):
                wait = backend.wait_for_turn(template, objects)
                answers.turns[template] = wait and now + wait
            case DryRun(write, template):
                try:
                    answers.admitted, answers.admitted_for = await backend.dry_run(write), template
                except (AlreadyExists, NotFound, Refused) as refusal:
                    answers.dry_run_refusal = refusal_for(refusal)
            case unknown:
                assert_never(unknown)
    return None


def _is_large(snapshot: Snapshot) -> bool:
    lengths = [snapshot.deployment.json_length, *(rs.json_length for rs in snapshot.candidates)]
    return max(lengths) > _MAX_OBJECT_BYTES or sum(lengths) > _MAX_SNAPSHOT_BYTES


async def _plan_in_thread(snapshot: Snapshot, now: float) -> Plan:
    # `by_name` is a view of the cache, which the loop goes on changing.
    loop, frozen = asyncio.get_running_loop(), replace(snapshot, by_name=dict(snapshot.by_name))
    async with _lines.setdefault((loop, snapshot.deployment.metadata.namespace), asyncio.Lock()):
        return await loop.run_in_executor(_planning_thread, plan, frozen, now)


def _policies_unreadable(error: ApiError) -> Obstacle:
    severity, way_out = obstacle_for(error).severity, "wait for the server"
    if severity is Severity.BLOCKING:
        way_out = f"let the controller list and watch {POLICIES}, as `rollwright install` does"
    message = (
        f"the split is held, since the controller cannot read RolloutPolicies; {way_out}, or run "
        f"`rollwright promote --full` or `rollwright abort`. The cause: {error}"
    )
    return Obstacle(conditions.POLICIES_UNREADABLE, message, severity)


def _network_unreadable(error: ApiError, declared: Traffic | None) -> Obstacle:
    way_out = how_to_grant(str(error), "--services" if declared and not declared.route else "--routes")
    message = f"cannot tell where requests go: {error}{way_out}"
    return Obstacle(conditions.TRAFFIC_REFUSED, message, obstacle_for(error).severity)


def refusal_for(error: ApiError) -> Refusal:
    """Only a verdict blocks: Helm and Flux give up at once on a Deployment that is blocked."""
    may_pass = isinstance(error, Undecided | Conflict)
    return Refusal(str(error), Severity.PASSING if may_pass else Severity.BLOCKING)


def obstacle_for(error: Failure) -> Obstacle:
    if isinstance(error, Unanswered):
        return Obstacle("ServerError", str(error), Severity.PASSING)
    severity = refusal_for(error).severity if isinstance(error, Refused) else Severity.PASSING
    return Obstacle("RequestRefused", str(error), severity)
