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
        return sum(request.matches("GET", CUSTOM_GROUP) for request in fault.hits) > 2  # One is for policies.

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


def test_a_server_and_then_a_webhook_that_is_down_at_the_start_are_waited_out(
    own_controllers, link, namespace
):
    """It must not guess where the Lease is kept, nor take the webhook for a mistake in the set-up."""
    words = 'Internal error occurred: failed calling webhook "policy.example.com"'
    no_server = link.answer("GET", "/deployments/rollwright$", code=503, times=None)
    no_webhook = link.answer("POST", "/leases", code=500, message=words, times=None)
    process = own_controllers.run("-n", namespace, kubeconfig=link.kubeconfig)

    process.wait_until(lambda: no_server.fired >= 2)
    assert no_webhook.fired == 0
    no_server.cancel()
    process.wait_until(lambda: no_webhook.fired >= 2)
    no_webhook.cancel()

    process.wait_until(lambda: "leading" in process.log())
    assert process.stop() == 0
