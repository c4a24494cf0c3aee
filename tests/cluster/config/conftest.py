import pytest

from tests.support.commands import InProcess
from tests.support.configured import Configured


@pytest.fixture
def cli(sandbox, namespace):
    return InProcess(sandbox.kubeconfig, namespace)


@pytest.fixture
def config(admin, namespace, deploy, _custom_kind):
    return Configured(admin, namespace, deploy)
