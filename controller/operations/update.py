"""The frame of the commands that act on a rollout: look, decide, and write under a guard.

A command supplies `decide`, which turns what it sees into a `Decision` or raises `Failure`.
"""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from controller.cli.options import connection_options, dry_run_option, name_argument, with_client
from controller.cli.render.terminal import printable
from controller.errors import Failure
from controller.kube.options import ConnectionOptions
from controller.model.resources import Json
from controller.model.writes import Patch, Path
from controller.views.lookup import LiveDeployment, Reference, resolve

if TYPE_CHECKING:
    from controller.kube.client import ApiClient

TEMPLATE = ("spec", "template")
_MOST_TRIES = 10


class Decision(NamedTuple):
    outcome: str  # Follows the Deployment's name, as in "deploy/web paused".
    patch: Patch | None = None  # None if there is nothing to do.
    afterwards: Callable[[], Awaitable[None]] | None = None  # Runs once the patch is stored.


Decide = Callable[["ApiClient", LiveDeployment], Awaitable[Decision]]


def acting_options(function: Callable[..., None]) -> Callable[..., None]:
    """Passes `connection`, `reference` and `dry_run`."""
    return name_argument(dry_run_option(connection_options(function)))


def act(connection: ConnectionOptions, reference: Reference, decide: Decide, *, dry_run: bool) -> None:
    """Carry out the decision and print its outcome. If only its other guards fail, decide again."""
    click.echo(printable(with_client(connection, lambda api: _act(api, reference, decide, dry_run))))


def patch_of(target: LiveDeployment) -> Patch:
    return Patch(target.deployment.resource, target.deployment.metadata)


def refuse_if_paused(target: LiveDeployment) -> None:
    if target.deployment.paused:
        raise Failure(f"{target} is paused, so no pod would be replaced. First run `rollwright resume`.")


async def _act(api: "ApiClient", reference: Reference, decide: Decide, dry_run: bool) -> str:
    from controller.operations.sender import Sender  # Not at the top: --help need not load the HTTP client.

    target = await resolve(api, reference)
    sender = Sender(api, dry_run=dry_run)
    for _ in range(_MOST_TRIES):
        if target.deployment.metadata.deleting:
            raise Failure(f"{target} is being deleted")
        outcome, patch, afterwards = await decide(api, target)
        report = f"{target} {outcome}{' (dry run)' if dry_run else ''}"
        if patch is None:
            return report
        if patch.seen.uid == target.deployment.metadata.uid:
            patch.relies_on[TEMPLATE] = _value_at(target.body, TEMPLATE)
        if await sender.send(patch) or (sender.in_doubt and await _took_effect(api, patch)):
            if afterwards and not dry_run:
                await afterwards()
            return report
        if sender.in_doubt:
            raise Failure(f"{target} has changed. {sender.what_was_written} See `rollwright status`.")
        target = await _look_again(api, target)
    raise Failure(f"{target} keeps changing. {sender.what_was_written} Try again.")


async def _look_again(api: "ApiClient", seen: LiveDeployment) -> LiveDeployment:
    kind, metadata = seen.deployment.resource, seen.deployment.metadata
    target = LiveDeployment.of(kind, await api.get(kind, metadata.namespace, metadata.name))
    if target.deployment.metadata.uid != metadata.uid:
        cause = f"{seen} was deleted and created again"
    elif target.deployment.template.digest != seen.deployment.template.digest:
        cause = f"the template of {seen} changed"
    else:
        return target
    raise Failure(f"{cause} while this command ran. Nothing was written. See `rollwright history`.")


async def _took_effect(api: "ApiClient", patch: Patch) -> bool:
    body = await api.get(patch.resource, patch.namespace, patch.name)
    expected = {("metadata", "uid"): patch.seen.uid, **patch.changes}
    return all(_value_at(body, path) == value for path, value in expected.items())


def _value_at(body: Json, path: Path) -> Any:
    value: Any = body
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
