"""Finds the namespace in which the installed controller keeps its Lease and its probe."""

from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.model.installed import KUBE_SYSTEM, NAME, NAMESPACE, system_namespace_of
from controller.model.resources import NATIVE


async def find_system_namespace(api: ApiClient) -> str:
    """The installed controller's. The default, if there is none or this user may not read it."""
    try:
        installed = await api.find(NATIVE, NAMESPACE, NAME)
    except Refused:
        return KUBE_SYSTEM
    return system_namespace_of(installed) if installed else KUBE_SYSTEM
