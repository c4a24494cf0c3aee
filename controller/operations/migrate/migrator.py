"""Plans migrations, and carries them out: read the state, wait for the controllers, write once, repeat."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import AlreadyExists, Conflict, NotFound, Unanswered
from controller.kube.retry import pause_after
from controller.kube.writes import send
from controller.model import names
from controller.model.deployment import Deployment, Key
from controller.model.managed_fields import Ownership, entries
from controller.model.migration import COPY, TWIN, role
from controller.model.resources import CUSTOM, NATIVE
from controller.operations.batch import try_each
from controller.operations.migrate import tracked_config
from controller.operations.migrate.changes import ChangeWouldBeLost, target_has_changed
from controller.operations.migrate.checks import Overrides, Review, check_state
from controller.operations.migrate.dry_runs import check_on_server
from controller.operations.migrate.notes import (
    deployment_notes,
    pruning_note,
    run_notes,
    vertical_autoscalers,
)
from controller.operations.migrate.selection import Selection, find_sources
from controller.operations.migrate.state import Migration, SourceDeleted, read_migration
from controller.operations.migrate.steps import (
    MigrationStep,
    StepType,
    delete_unchanged,
    perform,
    remaining_steps,
    resume,
)

_MAX_ATTEMPTS = 6
_SPARE_WRITES = 20
_MAX_POLL_SECONDS = 0.5


class MigrationPlan(NamedTuple):
    migration: Migration
    steps: tuple[MigrationStep, ...]
    warnings: tuple[str, ...]
    refusal: str = ""  # a plan with one has no steps


class MigrationProposal(NamedTuple):
    plans: tuple[MigrationPlan, ...]
    skipped: tuple[str, ...]  # a sentence for each Deployment that needs no move
    failures: tuple[Failure, ...]  # one for each that cannot be moved
    warnings: tuple[str, ...]
    refused: tuple[MigrationPlan, ...]  # for their warnings; each is among the failures too
    notes: tuple[str, ...]  # of the run as a whole


class MigrationResult(NamedTuple):
    source: Key
    target: Key
    interrupted: bool = False


async def propose(api: ApiClient, selection: Selection, overrides: Overrides) -> MigrationProposal:
    """Plan each selected Deployment's migration. Writes nothing."""
    sources, skipped, failures, warnings = await find_sources(api, selection)
    plans, refused = [], []
    for source in sources:
        try:
            plan = await _plan(api, source, overrides)
            if plan.steps or plan.refusal:
                plan = plan._replace(warnings=(*plan.warnings, *await deployment_notes(api, plan.migration)))
        except Failure as failure:
            failures.append(Failure(f"{source} cannot be moved: {failure}"))
            continue
        if plan.refusal:
            failures.append(Failure(f"{source} cannot be moved: {plan.refusal}"))
            refused.append(plan)
        elif plan.steps:
            plans.append(plan)
        elif plan.migration.source.deployment.metadata.deleting:
            skipped.append(f"{source} has been moved already; it is left for the garbage collector to prune")
        else:
            skipped.append(f"{source} has been moved already; it is left {pruning_note(plan.migration)}")
    notes = await run_notes(api, [plan.migration for plan in plans])
    return MigrationProposal(
        tuple(plans), tuple(skipped), tuple(failures), tuple(warnings), tuple(refused), tuple(notes)
    )


async def _plan(api: ApiClient, source: Key, overrides: Overrides) -> MigrationPlan:
    for _ in range(_MAX_ATTEMPTS):
        migration = await read_migration(api, source)
        try:
            review = await _review(api, migration, overrides)
        except (Conflict, AlreadyExists, Unanswered) as error:
            last_error = error
        else:
            steps = () if review.refusals else tuple(remaining_steps(migration))
            return MigrationPlan(migration, steps, tuple(review.notes), ". Also, ".join(review.refusals))
    raise last_error


async def _review(api: ApiClient, migration: Migration, overrides: Overrides) -> Review:
    review, source = Review(), migration.source.deployment
    if migration.to == CUSTOM and not migration.pods_moved:
        review.objections += await vertical_autoscalers(api, source)
        tracked_config.review_reloader(source, review)
    try:
        if migration.to == NATIVE and not (overrides.builtin_is_off or migration.pods_moved):
            tracked_config.check_builtin_keeps_pods(migration)
        check_state(migration)
        if not migration.pods_moved:
            await check_on_server(api, migration, overrides, review)
    except (Conflict, AlreadyExists, Unanswered):
        raise
    except Failure as failure:
        review.refusals.append(str(failure))
    # A migration that is under way has been forced already.
    if overrides.force or role(source):
        review.notes[:0] = review.objections
    elif review.objections:
        review.refusals.append(f"{'; '.join(review.objections)}; pass --force to move it all the same")
    return review


@dataclass(frozen=True)
class Migrator:
    api: ApiClient
    overrides: Overrides
    timeout: float
    report: Callable[[MigrationResult], None]
    _unserved: dict[str, Failure] = field(default_factory=dict)  # by namespace, so that each times out once

    async def migrate(self, plans: Iterable[MigrationPlan]) -> None:
        await try_each((plan.migration for plan in plans), self._migrate_one)

    async def _migrate_one(self, shown: Migration) -> None:
        source = shown.source.deployment.key
        target, advice = source._replace(resource=shown.to), ""
        try:
            if unserved := self._unserved.get(source.namespace):
                raise unserved
            # Plan again: the user may have taken hours to confirm.
            plan = await _plan(self.api, source, self.overrides)
            if plan.refusal:
                raise Failure(plan.refusal)
            _check_unchanged(shown, plan.migration)
            try:
                await self._perform_steps(plan)
            except ChangeWouldBeLost:
                raise
            except Failure:
                advice = await self._undo_or_advise(plan.migration)
                raise
        except asyncio.CancelledError:
            self.report(MigrationResult(source, target, interrupted=True))
            raise
        except ChangeWouldBeLost as failure:
            raise Failure(f"the move of {source} has stopped: {failure}") from None
        except Failure as failure:
            raise Failure(f"{source} was not moved: {failure}{advice}") from None
        self.report(MigrationResult(source, target))

    async def _perform_steps(self, plan: MigrationPlan) -> None:
        pinged, failures, last = False, 0, None
        for _ in range(len(plan.steps) + _SPARE_WRITES):
            try:
                migration, step = await self._next_step(plan.migration, pinged)
            except SourceDeleted:
                if last is StepType.DELETE_SOURCE:
                    return
                raise
            if step is None:
                return
            last = step.type
            try:
                await perform(self.api, migration, step)
            except (Conflict, AlreadyExists, NotFound, Unanswered) as error:
                # The next read shows whether the write was stored.
                if (failures := failures + 1) == _MAX_ATTEMPTS:
                    raise
                await asyncio.sleep(pause_after(failures, error))
            else:
                pinged, failures = pinged or step.type is StepType.PING, 0
        raise Failure("something keeps undoing the move")

    async def _next_step(self, planned: Migration, pinged: bool) -> tuple[Migration, MigrationStep | None]:
        """Waits until the step is safe to take."""
        began = time.monotonic()
        while True:
            migration = await read_migration(self.api, planned.source.deployment.key)
            _check_unchanged(planned, migration)
            check_state(migration)
            if not (step := next(iter(remaining_steps(migration, pinged=pinged)), None)):
                return migration, None
            if not (lagging := _lagging_side(migration, step)):
                if self.overrides.builtin_is_off:
                    _check_builtin_is_off(migration, step)
                is_first_touch = step.type is StepType.PAUSE_SOURCE and not role(migration.source.deployment)
                if is_first_touch and migration.target and not self.overrides.force:
                    tracked_config.check_reloader_is_replaced(migration.target.deployment)
                return migration, step
            if (waited := time.monotonic() - began) > self.timeout:
                raise self._timed_out(migration, lagging)
            await asyncio.sleep(min(_MAX_POLL_SECONDS, 0.02 + waited / 4))

    def _timed_out(self, migration: Migration, lagging: Deployment) -> Failure:
        if lagging is migration.source.deployment:
            return Failure(f"no controller has seen the pause of {migration.source} after {self.timeout:g} s")
        namespace, native = lagging.metadata.namespace, migration.to == NATIVE
        remedy = "the built-in controller or `rollwright run --native`" if native else "`rollwright run`"
        self._unserved[namespace] = Failure(
            f"no controller is there to take over: none served {migration.to} in namespace {namespace} "
            f"within {self.timeout:g} s; start {remedy}"
        )
        return self._unserved[namespace]

    async def _undo_or_advise(self, before: Migration) -> str:
        """Undo a migration that has not touched the source. For any other, return how to go on."""
        with suppress(Failure):
            now = await read_migration(self.api, before.source.deployment.key)
            if not now.moved and not role(now.source.deployment):
                if now.target and now.target_role == TWIN:
                    await send(self.api, resume(now.target))
                elif now.target and now.target_role == COPY and not before.target:
                    if target_has_changed(now):
                        return f". {now.target} has been changed too, and stays, paused, for the next run"
                    await delete_unchanged(self.api, now.target.deployment)
                return ""
        return f". Its pods keep running: run this again to finish, or go back with `{before.undo_command}`"


def _lagging_side(migration: Migration, step: MigrationStep) -> Deployment | None:
    """The Deployment whose controller may still act on an earlier state, which makes this step unsafe."""
    waits = step.type in (StepType.PAUSE_SOURCE, StepType.HAND_OVER, StepType.RESUME_TARGET)
    if not migration.target or not waits:
        return None
    source, target, serving = migration.source.deployment, migration.target.deployment, migration.serving
    if not target.observed:
        return target
    # A custom source needs no wait: even unpaused, rollwright yields to a Deployment of the same name.
    if step.type is StepType.HAND_OVER and source.resource == NATIVE and not source.observed:
        return source
    # A controller that sees the resume before it sees the ReplicaSets creates another one.
    if step.type is StepType.RESUME_TARGET and serving:
        if serving.status.replicas:
            return None if target.status.get("replicas") else target
        if target.revision < (serving.revision or 0) and serving.template.digest == target.template.digest:
            return target
    return None


def _check_builtin_is_off(migration: Migration, step: MigrationStep) -> None:
    takes_pods = step.type in (StepType.PAUSE_SOURCE, StepType.HAND_OVER) and not migration.pods_moved
    if takes_pods and (target := migration.target):
        ours = (entry for entry in entries(target.deployment.metadata) if entry.manager == names.MANAGER)
        if not any(Ownership(entry).lists(("status", "observedGeneration")) for entry in ours):
            raise Failure("the built-in controller answered, so it is not off: leave out --builtin-is-off")


def _check_unchanged(planned: Migration, now: Migration) -> None:
    before, after = planned.source.deployment, now.source.deployment
    # Until the source is paused, a new template starts a rollout there. After that, it is carried over.
    rolls_out = before.template.digest != after.template.digest and not role(after)
    if (rolls_out or before.metadata.uid != after.metadata.uid) and not now.pods_moved:
        raise Failure("it has changed since the plan was made; run this again once it has rolled out")
