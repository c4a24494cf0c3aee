"""The HTTP request for each guarded write."""

from collections.abc import Callable
from typing import Any, TypeVar

from controller.kube.client import JSON_PATCH, ApiClient
from controller.kube.errors import Unanswered
from controller.model.resources import Json, Resource
from controller.model.writes import Create, Delete, Guard, Patch, Path, Write

T = TypeVar("T")


async def send(api: ApiClient, write: Write) -> bytes:
    """Try once, and return the reply. A guard that does not hold raises Conflict."""
    match write:
        case Create():
            # Strict, or the server would drop a misspelt field silently.
            params = {"fieldValidation": "Strict"} | ({"dryRun": "All"} if write.dry_run else {})
            path = write.resource.path(write.namespace)
            return await api.request("POST", path, params=params, body=write.body)
        case Patch():
            path = write.resource.path(write.namespace, write.name, write.subresource)
            # The default is a slower, strict decoding, only for warnings that we would not read.
            params = {"fieldValidation": "Ignore"}
            return await api.request(
                "PATCH", path, params=params, body=json_patch(write), content_type=JSON_PATCH
            )
        case Delete():
            preconditions = {"uid": write.seen.uid, "resourceVersion": write.seen.resource_version}
            options = {"preconditions": preconditions, "propagationPolicy": "Background"}
            return await api.request("DELETE", write.resource.path(write.namespace, write.name), body=options)


async def send_as(decode: Callable[[bytes], T], api: ApiClient, write: Create | Patch) -> T:
    return decode_reply(decode, await send(api, write), api, write.resource)


def decode_reply(decode: Callable[[bytes], T], reply: bytes, api: ApiClient, resource: Resource) -> T:
    """A proxy may answer 200 with a page of its own, which says nothing about the outcome."""
    try:
        return decode(reply)
    except (ValueError, RecursionError):
        raise Unanswered(f"the answer from {api.server} is not a {resource.kind}") from None


def json_patch(patch: Patch) -> list[Json]:
    tests: dict[Path, Any] = {("metadata", "uid"): patch.seen.uid}
    if patch.guard is Guard.EXACT or not all(map(_can_be_tested, patch.relies_on.values())):
        tests["metadata", "resourceVersion"] = patch.seen.resource_version
    else:
        tests |= patch.relies_on
    # Testing for null passes where the field is absent.
    operations = [{"op": "test", "path": _pointer(path), "value": value} for path, value in tests.items()]
    for path, value in patch.changes.items():
        change = {"op": "remove"} if value is None else {"op": "add", "value": value}
        operations.append({"path": _pointer(path), **change})
    return operations


def _can_be_tested(value: Any) -> bool:
    """The server drops the connection at a null in a list, and compares a float by how it is spelt."""
    if isinstance(value, list):
        return None not in value and all(map(_can_be_tested, value))
    return (
        all(map(_can_be_tested, value.values())) if isinstance(value, dict) else not isinstance(value, float)
    )


def _pointer(path: Path) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)
