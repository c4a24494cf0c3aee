"""Live reads of what a rollout's standing is judged by."""

import time
from typing import TYPE_CHECKING

import msgspec

from controller.kube.errors import Refused
from controller.model.deployment import Deployment
from controller.model.resources import PODS
from controller.views.lookup import LiveDeployment, selected_replica_sets
from controller.views.pods import PodView, decode_pod
from controller.views.rollout import Standing

if TYPE_CHECKING:
    from controller.kube.client import ApiClient

NO_PODS = "pods are left out, and so are their troubles: you may not read them"


async def read_pods(api: "ApiClient", deployment: Deployment) -> list[PodView] | None:
    """None if the user may not list them."""
    try:
        bodies = await api.list(PODS, deployment.metadata.namespace, labels=str(deployment.selector))
    except Refused:
        return None
    return [decode_pod(msgspec.json.encode(body)) for body in bodies]


async def read_again(api: "ApiClient", deployment: Deployment) -> Standing | None:
    """None if it is gone, even if another has taken its name."""
    kind, metadata = deployment.resource, deployment.metadata
    replica_sets = await selected_replica_sets(api, deployment)
    pods = await read_pods(api, deployment)
    # Last, so that a change of spec during these reads cannot go unnoticed.
    body = await api.find(kind, metadata.namespace, metadata.name)
    if body is None or body["metadata"]["uid"] != metadata.uid:
        return None
    return Standing.of(LiveDeployment.of(kind, body).deployment, replica_sets, pods or (), time.time())
