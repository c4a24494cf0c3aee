"""Reading a ConfigMap or a Secret, and a Deployment's copies of ConfigMaps."""

from controller.kube.client import ApiClient
from controller.kube.errors import NotFound
from controller.kube.writes import decode_reply
from controller.model import names
from controller.model.config_objects import ABSENT, Content, Copy
from controller.model.config_policy import locate
from controller.model.resources import CONFIG_MAPS
from controller.model.traffic import label_value


async def read_source(api: ApiClient, namespace: str, name: str) -> Content:
    """`name` is such as `configmap/app`."""
    resource, plain = locate(name)
    try:
        reply = await api.request("GET", resource.path(namespace, plain))
    except NotFound:
        return ABSENT
    return decode_reply(
        Content.of_config_map if resource == CONFIG_MAPS else Content.of_secret, reply, api, resource
    )


async def list_copies(api: ApiClient, namespace: str, deployment: str) -> list[Copy]:
    labels = f"{names.COPY_FOR}={label_value(deployment)}"
    return await api.list_as(Copy.decode, CONFIG_MAPS, namespace, labels=labels)
