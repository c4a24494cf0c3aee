"""One guarded write to a rollout: read the Deployment, prepare a patch, and send it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from controller.kube.client import ApiClient
from controller.kube.errors import Conflict, Refused, Unanswered
from controller.model.release_codec import read_request
from controller.model.writes import Patch, Path, stored_at
from controller.operations.patcher import Patcher
from controller.views.lookup import LiveDeployment, Reference, resolve
from controller.views.moves import refuse_if_moving
from controller.views.results import DeploymentResult, identity

TEMPLATE = ("spec", "template")
PAUSED = ("spec", "paused")
_MAX_TRIES = 10


@dataclass(frozen=True)
class UpdateResult(DeploymentResult):
    changed: bool  # False if there was nothing to do. In a dry run, whether it would change.
    message: str
    overrode: tuple[str, ...] = ()  # the undecided gates that a promotion goes past


class Update(NamedTuple):
    message: str  # Follows the Deployment's name, as in "deploy/web paused".
    patch: Patch | None = None  # None if there is nothing to do.
    confirm: Callable[[], Awaitable[tuple[str, ...]]] | None = None  # Runs once stored; returns warnings.
    warnings: tuple[str, ...] = ()
    overrode: tuple[str, ...] = ()


async def update(
    api: ApiClient,
    reference: Reference,
    prepare: Callable[[LiveDeployment], Awaitable[Update]],
    *,
    dry_run: bool,
) -> UpdateResult:
    """After a lost race, prepare the patch again, unless it would now be about another revision."""
    target = await resolve(api, reference)
    patcher = Patcher(api, dry_run=dry_run)
    for _ in range(_MAX_TRIES):
        await refuse_if_moving(api, target.deployment)
        if target.deployment.metadata.deleting:
            raise Refused(f"{target} is being deleted")
        message, patch, confirm, warnings, overrode = await prepare(target)
        if patch and patch.seen.uid == target.deployment.metadata.uid:
            patch.relies_on[TEMPLATE] = stored_at(target.body, TEMPLATE)
        if not patch or await patcher.send(patch) or (patcher.in_doubt and await _took_effect(api, patch)):
            warnings += await confirm() if confirm and not dry_run else ()
            message = f"{target} {message}{' (dry run)' if dry_run else ''}"
            return UpdateResult(
                *identity(target.deployment), bool(patch), message, overrode, warnings=warnings
            )
        if patcher.in_doubt:
            raise Unanswered(f"{target} has changed. {patcher.what_was_written} See `rollwright status`.")
        target = await _read_again(api, target)
    raise Conflict(f"{target} keeps changing. {patcher.what_was_written} Try again.")


def template_patch(target: LiveDeployment) -> Patch:
    """An empty patch for a change of template, which holds only while the Deployment is not paused."""
    if target.deployment.paused:
        raise Refused(f"{target} is paused, so no pod would be replaced. First run `rollwright resume`.")
    guards: dict[Path, Any] = {PAUSED: stored_at(target.body, PAUSED)}
    return Patch(target.deployment.resource, target.deployment.metadata, relies_on=guards)


async def _read_again(api: ApiClient, seen: LiveDeployment) -> LiveDeployment:
    target = LiveDeployment.of(seen.deployment.resource, await api.get(*seen.deployment.key))
    if target.deployment.metadata.uid != seen.deployment.metadata.uid:
        cause = f"{seen} was deleted and created again"
    elif target.deployment.template.digest != seen.deployment.template.digest:
        cause = f"the template of {seen} changed"
    elif read_request(target.deployment) != read_request(seen.deployment):
        cause = f"another `undo` changed the configuration of {seen}"
    else:
        return target
    raise Conflict(f"{cause} while this command ran. Nothing was written. See `rollwright history`.")


async def _took_effect(api: ApiClient, patch: Patch) -> bool:
    body = await api.get(patch.resource, patch.namespace, patch.name)
    expected = {("metadata", "uid"): patch.seen.uid, **patch.changes}
    return all(stored_at(body, path) == value for path, value in expected.items())
