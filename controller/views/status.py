"""Reads the status of one rollout, or a summary of each."""

import asyncio
import time
from collections import defaultdict
from dataclasses import replace

from controller.kube.client import ApiClient
from controller.kube.errors import NotFound, Refused
from controller.kube.pods import read_pods
from controller.model.deployment import Deployment
from controller.model.pod import Pod
from controller.model.replica_set import ReplicaSet
from controller.model.resources import REPLICA_SETS
from controller.views.diagnosis import CONTROLLER_PATIENCE, from_leases
from controller.views.lookup import LiveDeployment, Reference, resolve, select, selected_replica_sets
from controller.views.moves import read_move
from controller.views.policies import list_policies, read_policies
from controller.views.results import RolloutList, RolloutStatus
from controller.views.rollout import RolloutView


async def read_status(api: ApiClient, reference: Reference, system_namespace: str | None) -> RolloutStatus:
    """If a write is due, wait a moment for it, to tell whether a controller is running."""
    target = await resolve(api, reference)
    deployment, version = target.deployment, target.deployment.metadata.resource_version
    replica_sets, pods = await selected_replica_sets(api, deployment), await _pods(api, deployment)
    policies = await read_policies(api, deployment)
    view = RolloutView(deployment, replica_sets, pods, await read_move(api, deployment), policies)
    await view.check_config(api)
    give_up_at = time.monotonic() + CONTROLLER_PATIENCE
    while view.awaits_controller and view.deployment.metadata.resource_version == version:
        if time.monotonic() >= give_up_at:
            status, cause = view.status(), await from_leases(api, deployment, system_namespace)
            return replace(status, causes=(cause, *status.causes)) if view.is_explained_by(cause) else status
        await asyncio.sleep(0.5)
        if (latest := await read_again(api, deployment)) is None:
            raise NotFound(f"{target} was deleted")
        view = latest
    return view.status()


async def read_again(api: ApiClient, deployment: Deployment) -> RolloutView | None:
    """None if the Deployment is gone, even if another has taken its name."""
    replica_sets, pods = await selected_replica_sets(api, deployment), await _pods(api, deployment)
    # Read the Deployment last, so that a change of spec during the other reads is noticed.
    body = await api.find(*deployment.key)
    if body is None or body["metadata"]["uid"] != deployment.metadata.uid:
        return None
    latest = LiveDeployment.of(deployment.resource, body).deployment
    view = RolloutView(
        latest, replica_sets, pods, await read_move(api, latest), await read_policies(api, latest)
    )
    await view.check_config(api)
    return view


async def list_rollouts(api: ApiClient, *, all_namespaces: bool, labels: str | None) -> RolloutList:
    targets, warnings = await select(api, all_namespaces=all_namespaces, labels=labels)
    namespace = None if all_namespaces else api.namespace
    by_owner: dict[tuple[str, str], list[ReplicaSet]] = defaultdict(list)
    for rs in await api.list_as(ReplicaSet.decode, REPLICA_SETS, namespace) if targets else ():
        by_owner[rs.metadata.namespace, (rs.metadata.controller or {}).get("name", "")].append(rs)
    policies = await list_policies(api, namespace) if targets else ()
    summaries, listed = [], {target.deployment.key: target.deployment for target in targets}
    for deployment in listed.values():
        move = await read_move(api, deployment, listed)
        view = RolloutView(
            deployment, by_owner[deployment.metadata.namespace, deployment.name], (), move, policies
        )
        if view.lacks_pods:  # Only then can pods explain anything, so a healthy Deployment costs no request.
            view.pods = await _pods(api, deployment)
        summaries.append(view.summary())
        warnings += summaries[-1].warnings
    return RolloutList(tuple(summaries), tuple(dict.fromkeys(warnings)))


async def _pods(api: ApiClient, deployment: Deployment) -> list[Pod] | None:
    try:
        return await read_pods(api, deployment)
    except Refused:
        return None
