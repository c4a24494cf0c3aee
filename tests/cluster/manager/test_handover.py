"""Changing places with the real built-in Deployment controller, and never working beside it."""

import signal

import pytest

from controller.manager.builtin import SILENCE_IF_NEVER_SEEN, VERDICT
from controller.model.builtin import PROBE
from controller.model.names import ROLLBACK_TO
from controller.model.resources import NATIVE, REPLICA_SETS
from tests.support import manifests
from tests.support.deployments import Deployment
from tests.support.manifests import rolling
from tests.support.replica_sets import create_ready
from tests.support.waiting import eventually, wait_for
from tests.support.webhook import CREATE

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.native_only]

ACTIVE = "the built-in Deployment controller is active"
SERVING = "the built-in Deployment controller is off"
SILENCE = 3


@pytest.fixture
def start(own_controllers, namespace):
    """Starts a rollwright that looks for the built-in controller, with its probe in the test's namespace."""
    flags = ("--native", "--no-leader-elect", "-n", namespace, "--system-namespace", namespace)
    return lambda *more, **options: own_controllers.run(*flags, *more, **options)


@pytest.fixture
def probe(admin, namespace):
    return Deployment(admin, NATIVE, namespace, PROBE)


def wait_said(process, words):
    wait_for(lambda: words in process.log(), f"the log to say {words!r}")


def our_work(audit):
    return [write for write in audit.writes("rollwright") if write.name != PROBE]


def wait_while_probing(audit, seconds):
    """Until the controller has kept looking at its probe for so long, or has given up and begun work."""

    def span():
        looks = [request.received for request in audit.requests("rollwright") if request.name == PROBE]
        return (looks[-1] - looks[0]).total_seconds() if looks else 0

    wait_for(lambda: span() > seconds or our_work(audit), f"{seconds} s of probing")


def population(deploy):
    """At rest with a history; stuck in mid-rollout; paused with an edit waiting."""
    rested = deploy("rested", annotations={"team": "blue"}).wait_complete().roll("v2", "v3")
    midway = deploy("midway", replicas=4, strategy=rolling(1, 1)).wait_complete()
    midway.update("bad").wait_sizes(v1=3, bad=2)
    paused = deploy("paused").wait_complete().update("v2", paused=True).wait_observed()
    return rested, midway, paused


def running(deployments):
    return [
        (web.pod_uids(), [(each.uid, each.revision, each.size) for each in web.replica_sets()])
        for web in deployments
    ]


def carry_on(rested, midway, paused):
    """History is usable, and the unfinished rollouts finish with the pods that they had."""
    rested.annotate({ROLLBACK_TO: "0"}).wait_sizes(v1=0, v2=2, v3=0)
    assert rested.revisions() == {"v1": 1, "v3": 3, "v2": 4}
    begun = {pod.uid for pod in midway.pods("bad")}
    wait_for(lambda: midway.heal(*midway.pods("bad")) or midway.sizes() == {"v1": 0, "bad": 4})
    assert begun < midway.pod_uids()
    assert paused.update(paused=False).wait_complete().revisions() == {"v1": 1, "v2": 2}


def test_taking_over_waits_for_the_built_in_to_go_and_restarts_no_pod(deploy, own_controllers, start, audit):
    builtin = own_controllers.start_builtin(tuned=True)
    deployments = population(deploy)
    ours = start(f"--builtin-silence={SILENCE}")
    wait_said(ours, ACTIVE)
    before = running(web.settle() for web in deployments)
    assert our_work(audit) == []

    builtin.kill()
    assert running(web.settle() for web in deployments) == before
    assert SERVING in ours.log()
    carry_on(*deployments)


def test_handing_back_restarts_no_pod_and_we_stand_down_unasked(
    deploy, own_controllers, start, admin, namespace, probe
):
    ours = start("--builtin-silence=1")
    # The built-in controller would move the pods to the older of these.
    for name, size in (("a", 0), ("b", 2)):
        create_ready(admin, namespace, manifests.replica_set(name, replicas=size, app="twins"))
    twins = deploy("twins").wait_complete()
    deployments = population(deploy)
    before = running(web.settle() for web in (*deployments, twins))
    assert VERDICT in probe.get().annotations

    builtin = own_controllers.start_builtin(tuned=True)
    wait_said(ours, ACTIVE)
    eventually(lambda: VERDICT in probe.get().annotations, False)
    ours.kill()
    assert running(web.settle() for web in (*deployments, twins)) == before
    carry_on(*deployments)

    # And once more, now that the labels that we left on the ReplicaSets are out of date.
    before = running(web.settle() for web in deployments)
    builtin.kill()
    own_controllers.start()
    assert running(web.settle() for web in deployments) == before


def test_taking_over_ends_a_runaway_of_the_built_in(deploy, own_controllers, webhook, audit):
    webhook.mutate(lambda incoming: incoming["spec"]["template"]["metadata"]["labels"].update(team="blue"))
    builtin = own_controllers.start_builtin("--kube-api-qps=20", "--kube-api-burst=1")
    web = deploy(revisionHistoryLimit=1)
    wait_for(lambda: len(web.replica_sets()) >= 4, "the built-in controller to run away")
    builtin.kill()
    own_controllers.start()
    eventually(lambda: [each.size for each in web.replica_sets()], [0, 2])
    web.wait_complete()
    assert ("create", "replicasets") not in {(write.verb, write.resource) for write in our_work(audit)}


def test_a_backlog_that_keeps_the_probe_unanswered_is_not_taken_for_silence(
    deploy, own_controllers, start, audit, probe
):
    for number in range(80):
        deploy(f"web-{number}", replicas=0, paused=True)
    own_controllers.start_builtin("--kube-api-qps=5", "--kube-api-burst=1", "--concurrent-deployment-syncs=1")
    wait_for(lambda: audit.writes("builtin"), "it to begin")
    ours = start(f"--builtin-silence={SILENCE}")
    wait_while_probing(audit, SILENCE + 1)
    assert not probe.get().observed
    assert ACTIVE in ours.log()
    assert our_work(audit) == []


def test_a_built_in_that_was_seen_before_is_given_time_to_restart(deploy, own_controllers, start, audit):
    builtin = own_controllers.start_builtin()
    web = deploy().wait_complete()
    builtin.kill()
    web.update("v2")
    ours = start()
    wait_said(ours, "60 s of silence")
    wait_while_probing(audit, SILENCE_IF_NEVER_SEEN + 1)
    own_controllers.start_builtin()
    web.wait_complete()
    wait_said(ours, ACTIVE)
    assert our_work(audit) == []


def test_where_it_was_never_seen_the_wait_is_short_and_the_verdict_spares_the_next_leader_even_that(
    deploy, start, audit, probe
):
    first = start("--leader-elect")
    wait_said(first, "3 s of silence")
    second = start("--leader-elect")
    web = deploy().wait_complete()

    audit.reset()
    assert first.stop() == 0
    web.roll("v2")
    assert "of silence" not in second.log()
    assert [write for write in audit.writes() if write.name == PROBE] == []
    assert (probe.get().status, probe.replica_sets()) == ({}, [])


def test_a_verdict_is_void_if_the_built_in_ran_while_we_were_away(deploy, own_controllers, start, probe):
    first = start("--builtin-silence=1")
    wait_said(first, SERVING)
    first.kill()
    builtin = own_controllers.start_builtin()
    probe.wait_observed()
    builtin.kill()

    second = start()
    wait_said(second, "60 s of silence")
    assert SERVING not in second.log()
    assert VERDICT not in probe.get().annotations


def test_declared_off_there_is_no_probe_until_the_built_in_writes_and_then_we_stand_down(
    deploy, own_controllers, start, audit, admin
):
    ours = start("--builtin-is-off")
    web = deploy().wait_complete()
    assert admin.find(NATIVE, web.namespace, PROBE) is None

    # Whoever is first to report a new generation leaves the other nothing to write, so ours must wait.
    ours.send_signal(signal.SIGSTOP)
    own_controllers.start_builtin()
    web.annotate({"poke": "1"}).wait_observed()
    ours.send_signal(signal.SIGCONT)
    wait_said(ours, ACTIVE)
    web.settle()
    audit.reset()
    web.roll("v2")
    assert our_work(audit) == []


@pytest.mark.parametrize("kind", ["custom"], indirect=True)
def test_the_custom_kind_is_served_while_we_stand_by(deploy, own_controllers, start):
    own_controllers.start_builtin()
    ours = start()
    wait_said(ours, ACTIVE)
    assert deploy().wait_complete().roll("v2").sizes() == {"v1": 0, "v2": 2}


def test_a_probe_that_is_not_allowed_ends_the_run_with_the_way_out(start, webhook):
    webhook.deny("every Deployment needs an owner label", kind="Deployment")
    ours = start()
    assert ours.wait(60) == 1
    assert "needs an owner label" in ours.log()
    assert "--builtin-is-off" in ours.log()


def test_a_failing_webhook_or_a_later_denial_only_delays_the_probe(deploy, start, webhook, admin, probe):
    web = deploy()
    webhook.deny("overloaded", kind="Deployment", code=503)
    ours = start("--builtin-silence=1")
    wait_said(ours, "overloaded")
    webhook.clear()
    web.wait_complete()

    webhook.deny("no new Deployments", CREATE, kind="Deployment")
    admin.delete(NATIVE, web.namespace, PROBE)
    wait_said(ours, "no new Deployments")
    web.roll("v2")
    webhook.clear()
    wait_for(lambda: admin.find(NATIVE, web.namespace, PROBE) and VERDICT in probe.get().annotations)


def test_somebody_elses_deployment_with_the_name_of_the_probe_is_not_touched(deploy, start, admin):
    theirs = deploy(PROBE)
    before = theirs.get()
    ours = start()
    assert ours.wait(60) == 1
    assert "--system-namespace" in ours.log()
    assert (theirs.get(), admin.list(REPLICA_SETS, theirs.namespace)) == (before, [])
