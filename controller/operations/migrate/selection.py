"""Which Deployments the user asks to move."""

from collections.abc import Sequence
from typing import NamedTuple

from controller.errors import BadInput, Failure
from controller.kube.client import ApiClient
from controller.kube.errors import NotFound
from controller.model.builtin import is_probe
from controller.model.deploy_tool import helm_release
from controller.model.deployment import Deployment, Key
from controller.model.migration import role
from controller.model.resources import CUSTOM, KINDS, Resource, other_kind
from controller.operations.migrate.state import resume_advice
from controller.views.lookup import Reference, resolve, select


class Selection(NamedTuple):
    """The parts narrow each other. With no names, selector or release, it is every Deployment."""

    names: tuple[str, ...]
    selector: str | None
    all_namespaces: bool
    to: Resource
    release: str | None = None

    @staticmethod
    def parse(
        words: Sequence[str],
        selector: str | None,
        all_namespaces: bool,
        to: Resource,
        release: str | None = None,
    ) -> "Selection":
        if release == "":  # An unset shell variable must not select everything.
            raise BadInput("--release needs the name of a Helm release; `helm list` shows them")
        references = [Reference.parse(word) for word in words]
        if already := next((reference for reference in references if reference.kind == to), None):
            other = next(word for word, kind in KINDS.items() if kind != to)
            raise BadInput(f"{already} is of that kind already; did you mean --to {other}?")
        names = tuple(dict.fromkeys(each.name for each in references))
        return Selection(names, selector, all_namespaces, to, release)


class Sources(NamedTuple):
    keys: list[Key]
    skipped: list[str]  # a sentence for each selected Deployment that needs no move
    failures: list[Failure]
    warnings: Sequence[str] = ()


async def find_sources(api: ApiClient, selection: Selection) -> Sources:
    """This finds interrupted migrations too, because the source is deleted last."""
    try:
        await api.request("GET", f"/apis/{CUSTOM.api_version}")
    except NotFound:
        raise Failure("the custom kind is not installed: `rollwright install --crds-only` adds it") from None
    if selection.selector or selection.all_namespaces or selection.release or not selection.names:
        return await _search(api, selection)
    sources = Sources([], [], [])
    for name in selection.names:
        key = Key(other_kind(selection.to), api.namespace, name)
        try:
            if await api.find(*key):
                sources.keys.append(key)
            elif role(target := (await resolve(api, Reference(None, name))).deployment):
                raise _left_paused(target)
            else:
                sources.skipped.append(f"{target.key} is of that kind already")
        except Failure as failure:
            sources.failures.append(failure)
    return sources


async def _search(api: ApiClient, selection: Selection) -> Sources:
    selected, warnings = await select(api, all_namespaces=selection.all_namespaces, labels=selection.selector)
    found = [each.deployment for each in selected]
    if selection.release:
        found = _of_release(found, selection.release, warnings)
    if selection.names:
        found = [each for each in found if each.name in selection.names]
    elif not (found := [each for each in found if not is_part_of_rollwright(each)]):
        raise Failure("; ".join(["no Deployment is selected", *warnings, "see `rollwright list -A`"]))
    missing = sorted(set(selection.names) - {each.name for each in found})
    failures = [Failure(f"none of the selected Deployments is named {name!r}") for name in missing]
    keys = [each.key for each in found if each.resource != selection.to]
    paused_targets = [each for each in found if each.resource == selection.to and role(each)]
    with_source = {key._replace(resource=selection.to) for key in keys}
    failures += [_left_paused(each) for each in paused_targets if each.key not in with_source]
    all_done = found and not keys and not paused_targets
    skipped = ["every selected Deployment is of that kind already"] if all_done else []
    return Sources(keys, skipped, failures, warnings)


def _of_release(found: list[Deployment], release: str, warnings: list[str]) -> list[Deployment]:
    """By Helm's own annotation, because each chart chooses its labels."""
    by_release = [(helm_release(each.metadata), each) for each in found]
    if members := [each for name, each in by_release if name == release]:
        return members
    others = ", ".join(sorted({name for name, _ in by_release if name}))
    hint = f"those found belong to {others}" if others else "`helm list -A` shows each release's namespace"
    raise Failure("; ".join([f"no Deployment of Helm release {release!r} is selected", *warnings, hint]))


def _left_paused(target: Deployment) -> Failure:
    return Failure(
        f"{target.key} is paused for a move whose other side has been deleted; {resume_advice(target)}"
    )


def is_part_of_rollwright(deployment: Deployment) -> bool:
    is_controller = deployment.metadata.labels.get("app.kubernetes.io/name") == "rollwright"
    return deployment.resource != CUSTOM and (is_controller or is_probe(deployment))
