"""The Deployment that the server would store for a manifest, by a dry run of kubectl's own request."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec

from controller.errors import Failure
from controller.files.conversion import as_kind
from controller.files.reader import Manifest
from controller.kube.client import APPLY_PATCH, JSON, JSON_PATCH, MERGE_PATCH, ApiClient
from controller.kube.errors import ApiError, Conflict, NotFound, Refused
from controller.kube.retry import retrying
from controller.model import names
from controller.model.deployment import Key
from controller.model.managed_fields import ownerships
from controller.model.resources import NATIVE, Json, without_nulls
from controller.operations.diff.three_way import three_way_patch
from controller.views.lookup import LiveDeployment
from controller.views.moves import find, find_successor
from controller.views.templates import pruned
from hashing import FieldPath

_STRATEGIC_PATCH = "application/strategic-merge-patch+json"
CLIENT_SIDE = "kubectl-client-side-apply"
_LONGEST_REFUSAL = 600
_Send = Callable[..., Awaitable[LiveDeployment]]


class ApplyOptions(NamedTuple):
    """The flags of `kubectl apply`."""

    namespace: str | None
    server_side: bool
    field_manager: str
    force_conflicts: bool


async def dry_apply(
    api: ApiClient, manifest: Manifest, options: ApplyOptions
) -> tuple[LiveDeployment | None, LiveDeployment]:
    """The Deployment as it is now, and as it would be stored. After a move, both are of the other kind."""
    kind, name = manifest.deployment_kind, manifest.require(str, "metadata", "name")
    assert kind
    namespace = namespace_of(manifest, options.namespace) or api.namespace
    if manifest.get("metadata", "annotations") is not None:
        manifest.require(dict, "metadata", "annotations")
    key, converted = Key(kind, namespace, name), ""
    try:
        live = await find(api, key)
        # A new custom Deployment is safe as it is: it waits for `migrate`, and the preview shows that.
        if (live or kind == NATIVE) and (successor := await find_successor(api, key, live)):
            live, key, converted = successor, successor.deployment.key, f"converted for {successor}: "
            manifest = replace(manifest, body=as_kind(manifest.body, key.resource))
        wanted = manifest.body | {"metadata": manifest.body["metadata"] | {"namespace": namespace}}
        send = partial(_dry_run, api, key)
        if options.server_side:
            return live, await _server_side(send, wanted, live, options)
        return live, await _client_side(send, wanted, live)
    except (Refused, NotFound, Conflict) as error:
        raise _explain(manifest, namespace, error, converted) from None


async def _dry_run(
    api: ApiClient, key: Key, body: object, content_type: str, manager: str, *, force: bool = False
) -> LiveDeployment:
    verb, name = ("POST", "") if content_type == JSON else ("PATCH", key.name)
    path = key.resource.path(key.namespace, name)
    params = {"dryRun": "All", "fieldValidation": "Strict", "fieldManager": manager, "force": force or None}
    request = partial(api.request, verb, path, params=params, body=body, content_type=content_type)
    try:
        return LiveDeployment.of(key.resource, msgspec.json.decode(await retrying(request, attempts=3)))
    except msgspec.ValidationError as error:
        raise Refused(f"the result is not a valid Deployment: {error}", code=422) from None


async def _client_side(send: _Send, wanted: Json, live: LiveDeployment | None) -> LiveDeployment:
    if live is None:
        metadata = {key: value for key, value in wanted["metadata"].items() if key != "resourceVersion"}
        # Since 1.31, kubectl leaves the nulls out of what it creates.
        created = without_nulls(_with_last_applied(wanted | {"metadata": metadata}))
        return await send(created, JSON, CLIENT_SIDE)
    strategic = live.deployment.resource == NATIVE
    patch = three_way_patch(_last_applied(live), _with_last_applied(wanted), live.body, strategic=strategic)
    return await send(patch, _STRATEGIC_PATCH if strategic else MERGE_PATCH, CLIENT_SIDE)


async def _server_side(
    send: _Send, wanted: Json, live: LiveDeployment | None, options: ApplyOptions
) -> LiveDeployment:
    stored = await send(wanted, APPLY_PATCH, options.field_manager, force=options.force_conflicts)
    owners = ownerships(stored.deployment.metadata)
    former = [owner for owner in owners if owner.manager == CLIENT_SIDE]
    if live is None or not former or options.field_manager != "kubectl":
        return stored

    # kubectl goes on to take over the fields of its client-side applies, and drops those not in the file.
    def stays(path: FieldPath) -> bool:
        listing = [owner for owner in owners if owner.lists(path)]
        return not listing or any(owner not in former for owner in listing)

    annotations = pruned(stored.deployment.metadata.annotations, ("metadata", "annotations"), stays)
    patch = [
        {"op": "add", "path": "/metadata/annotations", "value": annotations},
        {"op": "add", "path": "/spec", "value": pruned(stored.body["spec"], ("spec",), stays)},
    ]
    return await send(patch, JSON_PATCH, options.field_manager)


def _with_last_applied(wanted: Json) -> Json:
    annotations = dict(wanted["metadata"].get("annotations") or {})
    annotations.pop(names.LAST_APPLIED, None)

    def annotated(more: Json) -> Json:
        return wanted | {"metadata": wanted["metadata"] | {"annotations": annotations | more}}

    return annotated({names.LAST_APPLIED: msgspec.json.encode(annotated({}), order="sorted").decode() + "\n"})


def _last_applied(live: LiveDeployment) -> Json:
    try:
        last = json.loads(live.deployment.metadata.annotations.get(names.LAST_APPLIED) or "{}")
    except (ValueError, RecursionError):
        last = None
    if not isinstance(last, dict):
        raise Failure(
            f"the {names.LAST_APPLIED} annotation of {live} is damaged, so kubectl cannot apply it; "
            "`kubectl apply set-last-applied` repairs it"
        )
    return last


def namespace_of(manifest: Manifest, flag: str | None) -> str | None:
    path = ("metadata", "namespace")
    written: str | None = manifest.require(str, *path) if manifest.get(*path) not in (None, "") else None
    if written and flag and written != flag:
        raise manifest.error(f"its namespace is {written!r}, not the {flag!r} asked for; drop one", *path)
    return written


def _explain(manifest: Manifest, namespace: str, error: ApiError, converted: str) -> Failure:
    message = str(error)
    if len(message) > _LONGEST_REFUSAL:  # Keep the end. The server quotes the whole patch before the cause.
        half = _LONGEST_REFUSAL // 2
        message = f"{message[:half]} ... {' '.join(error.message[-half:].split())}"
    if error.details.get("kind") == "namespaces":
        message = f"there is no namespace {namespace!r}, and a dry run needs it; create it first"
    elif isinstance(error, NotFound) and manifest.deployment_kind != NATIVE and not error.details.get("name"):
        message = "the custom kind is not installed: `rollwright install --crds-only` adds it"
    elif any(cause.get("reason") == "FieldManagerConflict" for cause in error.details.get("causes") or ()):
        message += "; --force-conflicts takes these fields over"
    elif error.code in (400, 422):
        return manifest.error(f"{converted}the server would refuse it: {message}")
    return type(error)(str(manifest.error(converted + message)), code=error.code)
