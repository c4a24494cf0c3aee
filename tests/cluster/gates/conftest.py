import pytest

from controller.model.resources import CUSTOM
from tests.support import manifests
from tests.support.deployments import Deployment
from tests.support.gates import endpoints_file


@pytest.fixture
def start(own_controllers, tmp_path, _custom_kind):
    """Starts a controller with these endpoints, by name and URL."""
    return lambda *flags, **urls: own_controllers.start(
        "--endpoints", endpoints_file(tmp_path, **urls), *flags
    )


@pytest.fixture
def gated(admin, namespace, _custom_kind):
    """Creates a Deployment of two pods with these gates and, by default, one step that waits for a person."""

    def gated(name, image, *gates, steps=({"weight": 50},), **spec):
        rollout = {"steps": list(steps), "gates": list(gates)}
        manifest = manifests.deployment(name, image, kind=CUSTOM, scraped=True, rollout=rollout, **spec)
        return Deployment.create(admin, CUSTOM, namespace, manifest)

    return gated
