"""The fault proxy does to a blocking client what it says, since other tests' verdicts rest on it."""

import subprocess
import time

import pytest

from tests.support.kube import CONFIG_MAPS, named
from tests.support.waiting import wait_for


@pytest.fixture
def create(sandbox, proxy, namespace, tmp_path):
    def started(name):
        flags = ["--kubeconfig", proxy.kubeconfig, "--cache-dir", tmp_path, "-n", namespace]
        command = [sandbox.kubectl, *flags, "create", "configmap", name]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    return started


def test_a_rule_fires_on_the_chosen_match_only(proxy, create, admin, namespace):
    proxy.drop_request("POST", "/configmaps$", skip=1)
    assert [create(name).wait() for name in "abc"] == [0, 1, 0]
    assert [write.code for write in proxy.writes()] == [201, None, 201]
    assert admin.find(CONFIG_MAPS, namespace, "b") is None


def test_a_callback_wins_the_race_against_the_request(proxy, create, admin, namespace):
    race = proxy.before("POST", call=lambda _: admin.create(CONFIG_MAPS, namespace, named("it")))
    assert create("it").wait() == 1
    assert race.wait().code == 409


def test_a_delayed_request_arrives_late(proxy, create):
    slow = proxy.delay("POST", seconds=0.3)
    assert create("it").wait() == 0
    assert time.monotonic() - slow.wait().at >= 0.3


def test_a_held_request_lands_after_its_client_has_died(proxy, create, admin, namespace):
    held = proxy.hold("POST")
    client = create("it")
    held.wait()
    client.kill()
    client.wait()
    assert admin.find(CONFIG_MAPS, namespace, "it") is None
    held.release()
    wait_for(lambda: admin.find(CONFIG_MAPS, namespace, "it"))
