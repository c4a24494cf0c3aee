"""Errors that can pass never end a controller that has started. It waits, and then serves."""

import pytest

from controller.model.resources import CUSTOM
from tests.support.proxy import FaultProxy
from tests.support.waiting import wait_for

pytestmark = pytest.mark.beyond_builtin

CUSTOM_GROUP = f"^/apis/{CUSTOM.group}"


@pytest.fixture
def link(sandbox):
    with FaultProxy(sandbox.kubeconfig_for("rollwright")) as proxy:
        yield proxy


@pytest.fixture
def start(own_controllers, link, kind, namespace):
    """A leader for the test's kind, to which the custom kind looks absent until the rule is cancelled."""
    absent = link.answer("*", CUSTOM_GROUP, code=404, times=None)
    native = () if kind is CUSTOM else ("--native", "--builtin-is-off")
    process = own_controllers.run(
        *native, "-n", namespace, "--system-namespace", namespace, kubeconfig=link.kubeconfig
    )
    process.wait_until(lambda: "started" in process.log())
    return process, absent


def outlives(process, fault):
    """Wait until it has taken the answer to a look for the custom kind, and has looked again."""

    def has_looked_again():
        process.check()
        return sum(request.matches("GET", CUSTOM_GROUP) for request in fault.hits) >= 2

    wait_for(has_looked_again, "a second look for the custom kind")
    fault.cancel()


def test_a_401_while_the_custom_kind_is_absent_is_waited_out(deploy, start, link):
    process, absent = start
    rejected = link.answer(code=401, times=None)
    absent.cancel()
    link.drop_watches()
    web = deploy()

    outlives(process, rejected)

    web.wait_complete()


@pytest.mark.parametrize("kind", ["custom"], indirect=True)
@pytest.mark.parametrize("code", [403, 503])
def test_discovery_that_fails_is_waited_out(deploy, start, link, code):
    process, absent = start
    failing = link.answer("GET", CUSTOM_GROUP, code=code, times=None)
    absent.cancel()
    web = deploy()

    outlives(process, failing)

    web.wait_complete()
