"""Who gives a command, and what that command asks of the release that it starts."""

from controller.kube.client import ApiClient
from controller.kube.errors import ApiError
from controller.model import release_codec
from controller.model.config_template import Entries
from controller.model.release import Request
from controller.model.resources import Json, Resource
from controller.model.writes import Patch
from controller.plan.identity.context import RolloutContext
from hashing import template_digest

_REVIEWS = Resource(
    "authentication.k8s.io", "v1", "selfsubjectreviews", "SelfSubjectReview", namespaced=False
)


async def user_name(api: ApiClient) -> str | None:
    """None if the server will not say. That stops no command."""
    try:
        review = await api.create(_REVIEWS, None, {"apiVersion": _REVIEWS.api_version, "kind": _REVIEWS.kind})
    except ApiError:
        return None
    name: str | None = review.get("status", {}).get("userInfo", {}).get("username")
    return name


async def sign(
    api: ApiClient,
    patch: Patch,
    context: RolloutContext,
    command: str,
    template: Json,
    *,
    skip_steps: bool | None = None,
    config: Entries | None = None,
) -> None:
    """Add the command and its author to the patch that declares `template`."""
    uid, attempt = context.deployment.metadata.uid, context.release.attempt
    by, entries = await user_name(api), dict(_waiting_choice(context) if config is None else config)
    request = Request(command, uid, template_digest(template), attempt, by, skip_steps, entries)
    release_codec.write_request(patch, request)


def _waiting_choice(context: RolloutContext) -> Entries:
    """That of an undo which no controller has carried out. It would be lost with the request it is in."""
    earlier, reported = release_codec.read_request(context.deployment), context.stored.on_deployment
    if earlier is None or earlier.template != context.deployment.declared.digest:
        return {}
    if reported and reported.begun and reported.attempt > earlier.after_attempt:
        return {}
    return {name: entry for name, entry in earlier.config.items() if entry.instead_of}
