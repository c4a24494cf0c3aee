"""What keeps rollwright's kinds from being removed, and how to end that."""

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import NotFound
from controller.kube.retry import retrying
from controller.model.resources import CUSTOM, POLICIES, Json, Resource
from controller.views.lookup import decoded
from controller.views.moves import read_move

_MAX_NAMED = 5


async def check_kinds_unused(api: ApiClient) -> None:
    in_use, moved, tools = [], [], set()
    for body in await list_all(api, CUSTOM):
        if body["metadata"].get("deletionTimestamp"):
            continue  # The removal of the kind waits for it.
        live = decoded(CUSTOM, body)
        move = None if isinstance(live, Failure) else await read_move(api, live.deployment)
        if move and move.finished and move.pruned_by:
            moved.append(body["metadata"])
            tools.add(move.pruned_by)
        else:
            in_use.append(body["metadata"])

    failures = []
    if in_use:
        failures.append(
            f"removing the custom kind would delete the pods of {names_of(in_use)}; "
            "first run `rollwright migrate -A --to native`, or pass --keep-crds"
        )
    if moved:
        # Helm cannot upgrade a release once a kind in it is gone, and the others would fail to apply it.
        delete = f"kubectl delete {CUSTOM} {moved[0]['name']} -n {moved[0]['namespace']}"
        failures.append(
            f"the pods of {names_of(moved)} have moved to apps/v1, but {' or '.join(sorted(tools))} has not "
            "pruned the old Deployment; deploy the manifests as apps/v1 (in Helm, upgrade without the "
            f"post-renderer), and then delete each that is left, as in `{delete}`"
        )
    if policies := [body["metadata"] for body in await list_all(api, POLICIES)]:
        failures.append(
            f"removing the kind {POLICIES.kind} would delete {names_of(policies)}; "
            f"first run `kubectl delete {POLICIES} -A --all`, or pass --keep-crds"
        )
    if failures:
        raise ExceptionGroup("a kind is in use", [Failure(text) for text in failures])


async def list_all(api: ApiClient, kind: Resource, labels: str | None = None) -> list[Json]:
    try:
        return await retrying(lambda: api.list(kind, labels=labels))
    except NotFound:
        return []


def names_of(found: list[Json]) -> str:
    named = ", ".join(f"{each['namespace']}/{each['name']}" for each in found[:_MAX_NAMED])
    return f"{named} and {len(found) - _MAX_NAMED} more" if len(found) > _MAX_NAMED else named
