"""From what the user typed, such as `web` or `rwd/web`, to live Deployments and their ReplicaSets."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple, TypeVar

import msgspec

from controller.errors import BadInput, Failure
from controller.kube.client import ApiClient
from controller.kube.errors import NotFound, Refused
from controller.model.deployment import Deployment, Key
from controller.model.migration import COPY, TWIN, has_moved_to, role
from controller.model.name_rules import OBJECT_NAME
from controller.model.replica_set import ReplicaSet
from controller.model.resources import CUSTOM, NATIVE, REPLICA_SETS, Json, Resource, other_kind

T = TypeVar("T")

_SHORT_NAMES = {NATIVE: "deploy", CUSTOM: "rwd"}

# As in kubectl, `deployment` without a group means apps/v1.
KIND_SPELLINGS = {"deployment": NATIVE, "deployments": NATIVE} | {
    f"{word}{suffix}": kind
    for kind, short in _SHORT_NAMES.items()
    for word in (short, "deployment", "deployments")
    for suffix in ("", f".{kind.group}", f".{kind.version}.{kind.group}")
    if suffix or word == short
}
_VALID_NAME = re.compile(OBJECT_NAME)
_MAX_SUGGESTIONS = 5


class Reference(NamedTuple):
    """A Deployment as the user named it. Without a kind, it may be of either."""

    kind: Resource | None
    name: str

    @staticmethod
    def parse(*words: str) -> "Reference":
        """`NAME`, `KIND/NAME` or `KIND NAME`."""
        *kinds, name = "/".join(words).split("/")
        if len(kinds) > 1 or not name or (kinds and kinds[0].lower() not in KIND_SPELLINGS):
            typed = " ".join(words)
            raise BadInput(f"{typed!r} does not name one Deployment: write NAME, deploy/NAME or rwd/NAME")
        return Reference(KIND_SPELLINGS[kinds[0].lower()] if kinds else None, name)

    @staticmethod
    def to(key: Key) -> "Reference":
        return Reference(key.resource, key.name)

    def __str__(self) -> str:
        return f"{_SHORT_NAMES[self.kind]}/{self.name}" if self.kind else self.name


@dataclass(frozen=True, slots=True)
class LiveDeployment:
    """One version of a live Deployment: every field as the server sent it, and the typed view."""

    body: Json
    deployment: Deployment

    @staticmethod
    def of(kind: Resource, body: Json) -> "LiveDeployment":
        return LiveDeployment(body, Deployment.decode(kind, msgspec.json.encode(body)))

    @property
    def reference(self) -> Reference:
        return Reference(self.deployment.resource, self.deployment.name)

    def __str__(self) -> str:
        return str(self.reference)


async def resolve(api: ApiClient, reference: Reference) -> LiveDeployment:
    """The one Deployment of that name in the client's namespace."""
    found: dict[Resource, Json] = {}
    missed: dict[Resource, NotFound | Refused] = {}
    only, name = reference
    if _VALID_NAME.fullmatch(name):
        found, missed = await _by_kind(only, lambda kind: api.get(kind, api.namespace, name))
    # Prefer the one that is not being deleted. A migration's source stays until garbage collection.
    staying = {kind: body for kind, body in found.items() if not body["metadata"].get("deletionTimestamp")}
    targets = in_charge([decoded(*each) for each in (staying or found).items()])
    if len(targets) > 1:
        choices = " or ".join(str(Reference(kind, name)) for kind in found)
        raise BadInput(f"both kinds have a Deployment named {name!r}. Which one: {choices}?")
    if not found:
        raise await _not_found(api, reference, missed)
    if isinstance(target := targets[0], Failure):
        raise target
    return target


def in_charge(found: Sequence[LiveDeployment | Failure]) -> list[LiveDeployment | Failure]:
    """Of the two sides of a move, keep one: the source until the move is finished, and then the target."""
    kept = {each.deployment.key: each.deployment for each in found if isinstance(each, LiveDeployment)}
    for key, deployment in list(kept.items()):
        namesake = kept.get(namesake_key(key))
        if namesake and (has_moved_to(deployment, namesake) or role(deployment) in (COPY, TWIN)):
            del kept[key]
    return [each for each in found if isinstance(each, Failure) or each.deployment.key in kept]


def namesake_key(key: Key) -> Key:
    return key._replace(resource=other_kind(key.resource))


async def select(
    api: ApiClient, *, all_namespaces: bool = False, labels: str | None = None
) -> tuple[list[LiveDeployment], list[str]]:
    """The Deployments of both kinds, by namespace and name, and a warning for what is left out."""
    found, warnings = await select_each(api, None if all_namespaces else api.namespace, labels)
    warnings += [str(each) for each in found if isinstance(each, Failure)]
    return [each for each in found if isinstance(each, LiveDeployment)], warnings


async def select_each(
    api: ApiClient, namespace: str | None, labels: str | None, only: Resource | None = None
) -> tuple[list[LiveDeployment | Failure], list[str]]:
    """As `select`, with a failure in the place of each Deployment that cannot be read."""
    found, missed = await _by_kind(only, lambda kind: api.list(kind, namespace, labels=labels))
    refusals = [error for error in missed.values() if isinstance(error, Refused)]
    if invalid := next((error for error in refusals if error.code == 400), None):
        raise BadInput(f"{labels!r} is not a label selector: {invalid}")
    if not found:
        raise next(iter(refusals or missed.values()))
    listed = [(kind, body) for kind, bodies in found.items() for body in bodies]
    listed.sort(key=lambda each: (each[1]["metadata"]["namespace"], each[1]["metadata"]["name"]))
    return [decoded(*each) for each in listed], [left_out(error) for error in refusals]


def left_out(refusal: Refused) -> str:
    return f"one kind is left out: {refusal}"


def decoded(kind: Resource, body: Json) -> LiveDeployment | Failure:
    try:
        return LiveDeployment.of(kind, body)
    except (msgspec.DecodeError, ValueError) as error:
        return unreadable(Reference(kind, body["metadata"]["name"]), body["metadata"]["namespace"], error)


def unreadable(reference: Reference, namespace: str, error: Exception) -> Failure:
    return Failure(f"{reference} in {namespace} cannot be read: {error}; correct it with `kubectl edit`")


async def selected_replica_sets(api: ApiClient, deployment: Deployment) -> list[ReplicaSet]:
    """The ReplicaSets that its selector matches, whoever controls them."""
    namespace, labels = deployment.metadata.namespace, str(deployment.selector)
    return await api.list_as(ReplicaSet.decode, REPLICA_SETS, namespace, labels=labels)


async def _by_kind(
    only: Resource | None, request: Callable[[Resource], Awaitable[T]]
) -> tuple[dict[Resource, T], dict[Resource, NotFound | Refused]]:
    """The answer for each kind, and the error for each that is absent or forbidden."""
    kinds = [only] if only else list(_SHORT_NAMES)
    found: dict[Resource, T] = {}
    missed: dict[Resource, NotFound | Refused] = {}
    answers = await asyncio.gather(*map(request, kinds), return_exceptions=True)
    for kind, answer in zip(kinds, answers, strict=True):
        if isinstance(answer, NotFound | Refused):
            missed[kind] = answer
        elif isinstance(answer, BaseException):
            raise answer
        else:
            found[kind] = answer
    return found, missed


async def visible_names(api: ApiClient) -> list[Reference]:
    found, _ = await _by_kind(None, lambda kind: api.list(kind, api.namespace))
    listed = in_charge([decoded(kind, body) for kind, bodies in found.items() for body in bodies])
    return [each.reference for each in listed if isinstance(each, LiveDeployment)]


async def _not_found(
    api: ApiClient, reference: Reference, missed: dict[Resource, NotFound | Refused]
) -> Failure:
    refusals = [error for error in missed.values() if isinstance(error, Refused)]
    if refusals and len(refusals) == len(missed):
        return refusals[0]
    message = f"there is no Deployment {str(reference)!r} in namespace {api.namespace!r}."
    if reference.kind == CUSTOM and CUSTOM in missed and not missed[CUSTOM].details.get("name"):
        message += " The custom kind is not installed: `rollwright install --crds-only` adds it."
    visible = await visible_names(api)
    names = sorted({each.name for each in visible})
    near = get_close_matches(reference.name.lower(), names, n=_MAX_SUGGESTIONS)
    near += [name for name in names if reference.name.lower() in name and name not in near]
    if meant := [str(each) for name in near[:_MAX_SUGGESTIONS] for each in visible if each.name == name]:
        message += f" Did you mean {' or '.join(meant)}?"
    else:
        message += " `rollwright list -A` shows all Deployments."
    return NotFound(" ".join([message, *(f"One kind could not be searched: {error}" for error in refusals)]))
