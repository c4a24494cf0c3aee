"""Tracked configuration as a command sees it: ConfigMaps are read live, and a Secret is never read."""

from collections.abc import Collection
from dataclasses import replace

from controller.kube.client import ApiClient
from controller.kube.config import list_copies, read_source
from controller.kube.errors import Refused
from controller.model import conditions, config_record
from controller.model.config_objects import ConfigObjects, Content, Copy
from controller.model.config_policy import RELOADER, is_secret
from controller.model.deployment import Deployment
from controller.plan.identity.context import RolloutContext


def is_not_tracked(deployment: Deployment) -> bool:
    """The controller has reported that it runs without --track-config."""
    return deployment.reason_of(conditions.CONFIG_WARNING) == conditions.CONFIG_NOT_TRACKED


def tracks_config_maps(context: RolloutContext) -> bool:
    """Only a record shows that a controller acts on what is declared."""
    return (
        context.config is not None
        and not all(map(is_secret, context.config.tracked))
        and any(map(config_record.exists, context.owned))
        and not is_not_tracked(context.deployment)
    )


async def read_config(api: ApiClient, context: RolloutContext, objects: Collection[str]) -> ConfigObjects:
    """A Secret, or a ConfigMap that may not be read, is taken to be as the latest release recorded it."""
    deployment, recorded = context.deployment, context.config.before if context.config else {}
    sources, refused = {}, {}
    for name in objects:
        if entry := recorded.get(name):
            # It has a record, so its annotations did not keep Reloader from it.
            digest, annotations = entry.instead_of or entry.digest, {RELOADER + "match": "true"}
            sources[name] = Content(digest, entry.keys or {}, annotations=annotations)
        try:
            if not is_secret(name):
                sources[name] = await read_source(api, deployment.metadata.namespace, name)
        except Refused as refusal:
            refused[name] = str(refusal)
    copies = None if all(map(is_secret, objects)) else await read_copies(api, deployment)
    return ConfigObjects(sources, refused, copies)


async def read_copies(api: ApiClient, deployment: Deployment) -> list[Copy] | None:
    """None if the user may not list ConfigMaps."""
    try:
        return await list_copies(api, deployment.metadata.namespace, deployment.name)
    except Refused:
        return None


def with_config(context: RolloutContext, found: ConfigObjects) -> RolloutContext:
    """As it will be once the controller has seen these, and any request of `undo`."""
    answers = replace(context.answers, config=found, admitted_for=context.deployment.template.digest)
    return RolloutContext(replace(context.snapshot, answers=answers), context.now)


async def with_live_config(api: ApiClient, context: RolloutContext) -> RolloutContext:
    if not (context.config and tracks_config_maps(context)):
        return context
    return with_config(context, await read_config(api, context, context.config.tracked))
