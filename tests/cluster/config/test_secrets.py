"""A Secret is never copied, and never rolled back."""

import hashlib
import json
from base64 import b64encode
from contextlib import closing

import pytest

from controller.model import names
from controller.model.resources import CONFIG_MAPS, EVENTS, PODS, REPLICA_SETS, SECRETS
from tests.support.configured import wait_replaced, wait_warning
from tests.support.telemetry import Collector
from tests.support.waiting import eventually, wait_for

pytestmark = pytest.mark.beyond_builtin

CANARY = [{"weight": 50}]


def test_at_rest_a_rotation_takes_no_steps_and_an_undo_revives_no_password(config, cli, admin, namespace):
    web = config.policy().deploy().wait_complete().roll("v2")
    pods = web.pod_uids()

    config.policy(steps=CANARY).rotate("second")

    wait_replaced(web, pods)
    assert web.events("RolloutHeld") == []
    cli("undo", "web", "--to-revision", "1")
    eventually(lambda: {pod.image for pod in web.pods()}, {"v1"})
    assert {pod["spec"]["volumes"][1]["secret"]["secretName"] for pod in web.pods()} == {"db"}
    assert [each["metadata"]["name"] for each in admin.list(SECRETS, namespace)] == ["db"]


def test_a_rotation_skips_no_gate_and_the_pods_with_the_old_value_are_named(config, cli):
    web = config.policy(steps=CANARY).deploy().wait_complete()
    pods = web.update("v2").wait_condition("Progressing", "Unknown", "RolloutHeld").settle().pod_uids()

    config.rotate("second")

    assert "the pods of revisions 1, 2" in wait_warning(web, "SecretOutdated")
    assert "have the old value" in cli.attempt("status", "web").stderr
    assert web.settle().pod_uids() == pods
    cli("promote", "web")
    assert wait_replaced(web, pods).sizes() == {"v1": 0, "v2": 2}


def test_a_rotation_lifts_no_abort(config, cli):
    web = config.policy(steps=CANARY).deploy().wait_complete()
    web.update("v2").wait_condition("Progressing", "Unknown", "RolloutHeld")
    cli("abort", "web")
    pods = web.wait_sizes(v1=2, v2=0).settle().pod_uids()

    config.rotate("second")

    assert "the pods of revision 1 " in wait_warning(web, "SecretOutdated")
    assert (web.settle().pod_uids(), len(web.replica_sets())) == (pods, 2)
    cli("undo", "web")
    assert wait_replaced(web, pods).sizes() == {"v1": 2, "v2": 0}


def test_nothing_holds_a_value_or_a_digest_that_a_guess_would_give(
    config, own_controllers, admin, namespace, kind
):
    password = "correct-horse-battery"
    encoded = b64encode(password.encode()).decode()
    applied = {"annotations": {names.LAST_APPLIED: encoded}}

    def stamp():
        return web.replica_sets()[-1]["spec"]["template"]["metadata"]["annotations"][names.SECRETS_STAMP]

    with closing(Collector()) as collector:
        process = own_controllers.start("--track-config", "--log-level=debug", env=collector.env)
        web = config.policy().deploy().wait_complete()
        pods = web.pod_uids()
        config.rotate(password, **applied)
        pods, first = wait_replaced(web, pods).pod_uids(), stamp()
        uid = admin.get(SECRETS, namespace, "db")["metadata"]["uid"]

        # The same name and value give another digest, so they alone cannot give it.
        admin.delete(SECRETS, namespace, "db")
        config.rotate(password, **applied)
        wait_replaced(web, pods)
        assert stamp() != first
        wait_for(lambda: "read-config" in str(collector.spans), "the spans")

    stored = [admin.list(each, namespace) for each in (kind, REPLICA_SETS, PODS, CONFIG_MAPS, EVENTS)]
    told = json.dumps(stored) + process.log() + str(collector.spans)
    digests = [hashlib.sha256(each.encode()).hexdigest()[:8] for each in (password, encoded)]
    assert [each for each in (password, encoded, uid, *digests) if each in told] == []


def test_no_right_to_secrets_is_used_unless_one_is_tracked(config, own_controllers, proxy):
    own_controllers.start("--track-config", kubeconfig=proxy.kubeconfig)
    config.policy({"configMaps": "pin"}).deploy().wait_complete()
    assert proxy.seen(path="configmaps")
    assert not proxy.seen(path="/secrets")


def test_without_the_right_to_secrets_config_maps_still_roll_out(config, own_controllers, proxy):
    proxy.answer("GET", "/secrets", code=403, message='User "x" cannot get resource "secrets"', times=None)
    own_controllers.start("--track-config", kubeconfig=proxy.kubeconfig)
    web = config.policy().deploy().wait_complete()
    assert "rollwright install --track-secrets" in wait_warning(web, "ConfigUnreadable")
    config.put("b").wait_modes(web, "bb")
