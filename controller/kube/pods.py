"""Reading a Deployment's pods, with the events that explain them. Nothing is cached."""

import math
from contextlib import suppress

from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.model.deployment import Deployment
from controller.model.pod import Pod, PodEvent, with_events
from controller.model.resources import EVENTS, PODS

POD_WARNINGS = "involvedObject.kind=Pod,type=Warning"


async def read_pods(api: ApiClient, deployment: Deployment, *, created_before: float = math.inf) -> list[Pod]:
    """Events cost the server more, so they are read only for an unready pod from `created_before`."""
    namespace = deployment.metadata.namespace
    pods = await api.list_as(Pod.decode, PODS, namespace, labels=str(deployment.selector))
    if any(pod.live and not pod.ready and pod.created < created_before for pod in pods):
        with suppress(Refused):
            return with_events(
                pods, await api.list_as(PodEvent.decode, EVENTS, namespace, fields=POD_WARNINGS)
            )
    return pods
