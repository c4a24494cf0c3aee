"""The Deployments whose Services or route would break if the controller could no longer keep them."""

from collections.abc import Sequence

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.model import names
from controller.model.deployment import Deployment
from controller.model.resources import CUSTOM, NATIVE, REPLICA_SETS, Resource
from controller.operations.end_traffic import END_TRAFFIC
from controller.operations.install.kind_in_use import list_all, names_of
from controller.operations.install.objects import Choices
from controller.operations.install.rights import ROUTES, SERVICES
from controller.plan.identity.policy import with_policy_in_force
from controller.views.lookup import decoded
from controller.views.policies import read_policies

_NO_ROUTE = (
    f"remove the route from `traffic` in the policy, and wait until the finalizer {names.TRAFFIC} is gone"
)


async def check_traffic_unused(api: ApiClient, before: Choices, after: Choices | None) -> None:
    """`after` is None for an uninstall."""
    if not before.image:
        return  # No controller of ours is there to lose, or to wait for.
    served = [CUSTOM, NATIVE] if before.native else [CUSTOM]
    if after is None:
        await _check(api, before, "uninstall", served)
        return
    if before.rights[SERVICES] and not after.rights[SERVICES]:
        await _check(api, before, "install --no-services", served)
    if before.native and not after.native:
        await _check(api, before, "install --no-native", [NATIVE])
    if before.rights[ROUTES] and not after.rights[ROUTES]:
        await _check(api, before, "install --no-routes", served, only_routes=True)


async def _check(
    api: ApiClient, before: Choices, command: str, kinds: Sequence[Resource], *, only_routes: bool = False
) -> None:
    try:
        labelled = await list_all(api, REPLICA_SETS, labels=names.TRAFFIC)
        bodies = [(kind, body) for kind in kinds for body in await list_all(api, kind)]
    except Refused as refusal:
        if not before.rights[SERVICES]:
            return  # The controller has had no right to make any.
        raise Failure(
            f"cannot tell whether `{command}` would break a Service or a route: {refusal}; "
            "run it as someone who may list Deployments and ReplicaSets in all namespaces"
        ) from None
    owners = (owner for rs in labelled for owner in rs["metadata"].get("ownerReferences", ()))
    with_services, in_use = {owner["uid"] for owner in owners if owner.get("controller")}, []
    for kind, body in bodies:
        if names.TRAFFIC in body["metadata"].get("finalizers", ()):
            in_use.append(body["metadata"])
        elif body["metadata"]["uid"] in with_services:
            live = decoded(kind, body)
            if not only_routes or isinstance(live, Failure) or await _may_have_route(api, live.deployment):
                in_use.append(body["metadata"])
    if in_use:
        what, way_out = ("routes", _NO_ROUTE) if only_routes else ("Services or routes", END_TRAFFIC)
        raise Failure(
            f"after `{command}`, nothing would keep the {what} of {names_of(in_use)}, and the next rollout "
            f"would break them; first {way_out}"
        )


async def _may_have_route(api: ApiClient, deployment: Deployment) -> bool:
    policies = await read_policies(api, deployment)
    policy = with_policy_in_force(deployment, policies or ()).policy
    return policies is None or bool(policy.problem or (policy.traffic and policy.traffic.route))
