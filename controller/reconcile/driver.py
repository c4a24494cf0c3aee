"""The one loop that runs the planner: for the controller, for `run --observe`, and for `diff`."""

from collections.abc import Callable, Sequence
from typing import Protocol, assert_never

from controller.errors import Failure
from controller.kube.errors import AlreadyExists, ApiError, NotFound, Refused, Unanswered
from controller.model.actions import Action, DryRun, Obstacle, ReadLive, ReadPods, Report, Severity
from controller.model.pod import Pod
from controller.model.writes import Create
from controller.plan.planner import plan
from controller.plan.snapshot import Snapshot


class Backend(Protocol):
    async def snapshot(self) -> Snapshot | None:
        """What to plan from next. None ends the loop."""

    async def perform(self, action: Action) -> bool:
        """False drops the remaining actions of this plan."""

    async def read_live(self) -> frozenset[str]:
        """Bring the next snapshot up to date, and return the uids of the orphans that may be adopted."""

    async def read_pods(self) -> Sequence[Pod]: ...

    async def dry_run(self, write: Create) -> str | None:
        """The digest of the template that would be stored, or None if the name is taken."""


async def drive(backend: Backend, clock: Callable[[], float]) -> Report | None:
    """Plan, and carry out the plan, until only the report is left."""
    while snapshot := await backend.snapshot():
        answers, now = snapshot.answers, clock()
        answers.began = answers.began or now
        match plan(snapshot, now):
            case Report() as report:
                return report
            case list(actions):
                answers.pods_are_fresh = False
                for action in actions:
                    if not await backend.perform(action) or answers.ends_plan(action):
                        break
            case ReadLive():
                answers.adoptable = await backend.read_live()
            case ReadPods():
                try:
                    answers.pods, answers.pods_are_fresh = await backend.read_pods(), True
                except ApiError as error:  # Scaling, an abort and a rollback must go on without them.
                    answers.pods_obstacle = obstacle_for(error)
            case DryRun(write):
                try:
                    answers.admitted = await backend.dry_run(write)
                except (AlreadyExists, NotFound, Refused) as refusal:
                    answers.dry_run_refusal = str(refusal)
            case unknown:
                assert_never(unknown)
    return None


def obstacle_for(error: Failure) -> Obstacle:
    if isinstance(error, Unanswered):
        return Obstacle("ServerError", str(error), Severity.PASSING)
    severity = Severity.BLOCKING if isinstance(error, Refused) else Severity.PASSING
    return Obstacle("RequestRefused", str(error), severity)
