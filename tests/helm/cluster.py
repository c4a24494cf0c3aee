"""A cluster like a managed one, with autoscalers and with pods that take time to get ready."""

from contextlib import closing, contextmanager

from tests.support.api import Api
from tests.support.cli import install_kind
from tests.support.guards import both_controllers, install_guards
from tests.support.sandbox import ExtendedSandbox


@contextmanager
def managed_cluster(*, ready_after, guards=True):
    with ExtendedSandbox(
        controllers=["horizontal-pod-autoscaler-controller", "disruption-controller"],
        manager_flags=["--horizontal-pod-autoscaler-sync-period=1s"],
        ready_after=ready_after,
    ) as sandbox:
        install_kind(sandbox)
        if guards:
            with closing(Api(sandbox)) as api:
                install_guards(api)
        with both_controllers(sandbox):
            yield sandbox
