"""Which Deployments the command line asks to move."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from controller.cli.render.terminal import warn
from controller.errors import BadInput, Failure
from controller.kube.client import ApiClient
from controller.kube.errors import NotFound
from controller.model.builtin import is_probe
from controller.model.deployment import Deployment, Key
from controller.model.resources import CUSTOM, KINDS, Resource
from controller.operations.migrate import marks
from controller.operations.migrate.move import other_kind
from controller.views.lookup import Reference, resolve, select


class Request(NamedTuple):
    names: tuple[str, ...]
    labels: str | None
    all_namespaces: bool
    to: Resource

    @staticmethod
    def parse(words: Sequence[str], labels: str | None, all_namespaces: bool, to: Resource) -> "Request":
        references = [Reference.parse(word) for word in words]
        if already := next((reference for reference in references if reference.kind == to), None):
            other = next(word for word, kind in KINDS.items() if kind != to)
            raise BadInput(f"{already} is of that kind already; did you mean --to {other}?")
        return Request(tuple(dict.fromkeys(each.name for each in references)), labels, all_namespaces, to)


async def find_sources(
    api: ApiClient, request: Request, failures: list[Failure], say: Callable[[str], None]
) -> list[Key]:
    """A source goes last, so every unfinished move still has one."""
    try:
        await api.request("GET", f"/apis/{CUSTOM.api_version}")
    except NotFound:
        raise Failure("the custom kind is not installed: `rollwright install --crds-only` adds it") from None
    if request.labels or request.all_namespaces:
        return await _search(api, request, failures, say)
    sources = []
    for name in request.names:
        source = Key(other_kind(request.to), api.namespace, name)
        try:
            if not await api.find(*source):
                target = (await resolve(api, Reference(None, name))).deployment
                if marks.role(target):
                    raise _left_paused(target)
                say(f"{target.key} is of that kind already")
                continue
        except Failure as failure:
            failures.append(failure)
        else:
            sources.append(source)
    return sources


async def _search(
    api: ApiClient, request: Request, failures: list[Failure], say: Callable[[str], None]
) -> list[Key]:
    selected, warnings = await select(api, all_namespaces=request.all_namespaces, labels=request.labels)
    for warning in warnings:
        warn(warning)
    found = [each.deployment for each in selected]
    if request.names:
        found = [each for each in found if each.name in request.names]
        missing = sorted(set(request.names) - {each.name for each in found})
        failures += [Failure(f"none of the selected Deployments is named {name!r}") for name in missing]
    else:
        found = [each for each in found if not is_part_of_rollwright(each)]
        if not found:
            raise Failure("no Deployment is selected; `rollwright list -A` shows those that there are")
    sources = [each.key for each in found if each.resource != request.to]
    stranded = [each for each in found if each.resource == request.to and marks.role(each)]
    with_source = {source._replace(resource=request.to) for source in sources}
    failures += [_left_paused(each) for each in stranded if each.key not in with_source]
    if found and not sources and not stranded:
        say("every selected Deployment is of that kind already")
    return sources


def _left_paused(target: Deployment) -> Failure:
    return Failure(
        f"{target.key} is paused for a move whose other side has been deleted; `rollwright resume` it, "
        "and check that its autoscalers point at it"
    )


def is_part_of_rollwright(deployment: Deployment) -> bool:
    is_controller = deployment.metadata.labels.get("app.kubernetes.io/name") == "rollwright"
    return deployment.resource != CUSTOM and (is_controller or is_probe(deployment))
