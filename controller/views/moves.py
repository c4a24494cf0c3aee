"""What commands make of a Deployment that `migrate` has paused, while the other kind has one of its name.

Nothing is written to it, and no verdict is taken from it. Once its namesake is gone, it is merely paused.
"""

from collections.abc import Mapping
from contextlib import suppress

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.kube.retry import retrying
from controller.model.deploy_tool import deploy_tool
from controller.model.deployment import Deployment, Key
from controller.model.migration import SOURCE, has_moved_to, migrate_command, role, standing_role
from controller.views.lookup import LiveDeployment, Reference, decoded, namesake_key
from controller.views.results import Move


async def find(api: ApiClient, key: Key) -> LiveDeployment | None:
    body = await retrying(lambda: api.find(*key), attempts=3)
    found = decoded(key.resource, body) if body else None
    if isinstance(found, Failure):
        raise found
    return found


async def read_move(
    api: ApiClient, deployment: Deployment, known: Mapping[Key, Deployment] | None = None
) -> Move | None:
    """It costs a request only if the Deployment has a role, and its namesake is not among the `known`."""
    if not standing_role(deployment):
        return None
    key = namesake_key(deployment.key)
    if known and key in known:
        return move_of(deployment, known[key])
    try:
        body = await retrying(lambda: api.find(*key), attempts=3)
    except Refused:
        return _unconfirmed(deployment)
    if body is None:
        return None
    found = decoded(key.resource, body)
    return _unconfirmed(deployment) if isinstance(found, Failure) else move_of(deployment, found.deployment)


def move_of(deployment: Deployment, namesake: Deployment) -> Move | None:
    if has_moved_to(deployment, namesake):
        return _finished(deployment)
    is_under_way = role(deployment) and (role(deployment) != SOURCE or role(namesake))
    return _unfinished(deployment) if is_under_way and not namesake.metadata.deleting else None


def refusal(deployment: Deployment, move: Move) -> Refused:
    title = Reference.to(deployment.key)
    if not move.finished:
        return Refused(f"{title} is in the middle of a move: {move.message}")
    return Refused(f"{title} has moved, so use {move.title} in its place: {move.message}")


async def refuse_if_moving(api: ApiClient, deployment: Deployment) -> None:
    """A change would be lost with it, and a resume would start a second set of pods."""
    if move := await read_move(api, deployment):
        raise refusal(deployment, move)


async def follow(api: ApiClient, target: LiveDeployment) -> tuple[LiveDeployment, tuple[str, ...]]:
    """The Deployment itself or, with a warning, the one that has its pods and its history."""
    move = await read_move(api, target.deployment)
    if not (move and move.finished):
        return target, ()
    try:
        live = await find(api, namesake_key(target.deployment.key))
    except Refused as error:
        raise Refused(f"{target} has moved to {move.title}: {error}", code=error.code) from None
    if live is None:
        return target, ()
    return live, (f"{target} has moved, so this is about {live}",)


async def find_successor(api: ApiClient, key: Key, found: LiveDeployment | None) -> LiveDeployment | None:
    """The Deployment of the other kind, if it has taken the place of `found`, which is None once pruned."""
    if found:
        move = await read_move(api, found.deployment)
        if move and not move.finished:
            raise refusal(found.deployment, move)
        return (await follow(api, found))[0] if move else None
    with suppress(Refused):
        if (other := await find(api, namesake_key(key))) and not role(other.deployment):
            return None if other.deployment.metadata.deleting else other
    return None


def _finished(source: Deployment) -> Move:
    own, to = source.key, namesake_key(source.key)
    title, tool = Reference.to(to), deploy_tool(source.metadata)
    if tool:
        delete = f"kubectl delete {Reference.to(own)} -n {own.namespace}"
        end = f"{tool} prunes this one once the manifests have the new kind, or `{delete}` does"
    else:  # That also points the autoscalers at the new one, if the first run did not get so far.
        end = f"`{migrate_command(to)}` deletes this one"
    message = f"its pods belong to {title}; {end}"
    return Move(to.resource.api_version, True, tool, title=str(title), message=message)


def _unconfirmed(deployment: Deployment) -> Move:
    """The namesake cannot be read, so go by the label. But advise nothing that is unsafe if it is gone."""
    if standing_role(deployment) != SOURCE:
        return _unfinished(deployment)
    to = namesake_key(deployment.key)
    title = Reference.to(to)
    message = f"`migrate` has left it for {title}, which you cannot read; ask someone who can"
    tool = deploy_tool(deployment.metadata)
    return Move(to.resource.api_version, True, tool, title=str(title), message=message)


def _unfinished(deployment: Deployment) -> Move:
    to = namesake_key(deployment.key) if role(deployment) == SOURCE else deployment.key
    title = Reference.to(to)
    message = (
        f"the move to {title} is unfinished; unless it is still running, run `{migrate_command(to)}` again"
    )
    return Move(to.resource.api_version, False, None, title=str(title), message=message)
