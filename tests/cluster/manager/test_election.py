"""Leader election between real controller processes. Each test keeps its Leases in its own namespace."""

import asyncio
import signal
import time
from contextlib import AsyncExitStack
from itertools import groupby, pairwise

import pytest

from controller.kube.errors import Unanswered
from controller.manager import election
from controller.model.lease import Scope
from controller.model.resources import LEASES, REPLICA_SETS
from tests.support import manifests
from tests.support.candidates import NEVER_RUNS_OUT, Candidates
from tests.support.kube import until
from tests.support.manifests import rolling
from tests.support.proxy import FaultProxy
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.native_only, pytest.mark.beyond_builtin]

FIRST, SECOND = "rollwright", "rollwright-2"
SHORT = 4


@pytest.fixture
def start(sandbox, own_controllers, namespace):
    """Starts an instance as a user or through a proxy, and waits until it says what is expected."""

    def start(who, says, *flags, duration=NEVER_RUNS_OUT):
        process = own_controllers.run(
            *("--native", "--builtin-is-off", "-n", namespace, "--system-namespace", namespace),
            *("--lease-duration", str(duration), *flags),
            kubeconfig=who.kubeconfig if isinstance(who, FaultProxy) else sandbox.kubeconfig_for(who),
        )
        return wait_until_it_says(process, says)

    return start


@pytest.fixture
def link(sandbox):
    with FaultProxy(sandbox.kubeconfig_for(FIRST)) as proxy:
        yield proxy


def wait_until_it_says(process, words):
    process.wait_until(lambda: words in process.log(), timeout=60)
    return process


def in_mid_rollout(deploy):
    web = deploy(replicas=2, strategy=rolling(1, 0)).wait_complete()
    return web.update("bad").wait_sizes(v1=2, bad=1)


def finish(web):
    def healed():
        web.heal(*web.pods("bad"))
        return web.sizes() == {"v1": 0, "bad": 2}

    wait_for(healed, "the rollout to go on")
    web.heal(*web.pods("bad"))
    web.wait_complete()


def writers(audit):
    """Who wrote, in turn. Fails if a write arrived before the other's last one was answered."""
    writes = sorted((w for w in audit.writes() if w.resource != "leases"), key=lambda w: w.received)
    turns = [list(turn) for _, turn in groupby(writes, key=lambda w: w.user)]
    for before, after in pairwise(turns):
        assert max(w.answered for w in before) < after[0].received
    return [turn[0].user for turn in turns]


def test_sigterm_finishes_the_write_under_way_and_hands_over_at_once(start, link, deploy, audit):
    leader = start(link, "started")
    start(SECOND, "standing by")
    web = in_mid_rollout(deploy)
    held = link.hold("PATCH", "/replicasets/")
    web.heal(*web.pods("bad"))
    write = held.wait()

    leader.send_signal(signal.SIGTERM)
    wait_until_it_says(leader, "stopping")
    held.release()

    assert leader.wait(60) == 0
    finish(web)
    assert write.code == 200
    assert writers(audit) == [FIRST, SECOND]


def test_a_leader_with_an_unanswered_write_lets_its_lease_run_out(start, link, deploy, admin, namespace):
    leader = start(link, "started")
    lost = link.drop_reply("POST", "/replicasets$")
    deploy()
    lost.wait()

    assert leader.stop() == 0
    [lease] = admin.list(LEASES, namespace)
    assert lease["spec"]["holderIdentity"]


def test_a_killed_leader_is_replaced_from_a_live_read_once_its_lease_has_run_out(start, link, deploy, audit):
    leader = start(SECOND, "started", duration=SHORT)
    link.hold("WATCH", "/replicasets$", times=None)  # The standby hears of no ReplicaSet.
    start(link, "standing by")
    web = in_mid_rollout(deploy)

    leader.kill()
    web.scale(3).wait_observed()

    assert writers(audit) == [SECOND, FIRST]
    renewed = max(w.received for w in audit.writes(SECOND) if w.resource == "leases")
    assert (audit.writes(FIRST)[0].received - renewed).total_seconds() >= SHORT
    assert [w for w in audit.writes(FIRST) if w.rejected] == []
    # Its cache is behind, so it asks for the ReplicaSets by their labels before it writes.
    read = next(r for r in audit.requests(FIRST) if "labelSelector" in r.uri)
    assert read.received < next(w for w in audit.writes(FIRST) if w.resource != "leases").received


@pytest.mark.parametrize("cut_off", ["wholly", "from the lease alone"])
def test_a_leader_that_is_cut_off_stops_before_the_next_starts_and_can_lead_again(
    start, link, deploy, audit, cut_off
):
    leader = start(link, "started", duration=SHORT)
    successor = start(SECOND, "standing by")
    web = in_mid_rollout(deploy)

    if cut_off == "wholly":
        link.freeze()
        restore = link.thaw
    else:
        restore = link.hold("*", "/leases", times=None).release

    def keep_both_busy():
        web.update(revisionHistoryLimit=web.get()["metadata"]["generation"] + 10)
        return "started" in successor.log()

    wait_for(keep_both_busy, "the standby to take over")
    assert "lost Lease" in leader.log()
    restore()
    finish(web)
    assert writers(audit) == [FIRST, SECOND]

    successor.stop()
    web.roll("v3")
    assert writers(audit) == [FIRST, SECOND, FIRST]


def test_an_instance_stands_by_for_an_overlapping_scope(start, deploy, audit, admin, namespace):
    wide = start(FIRST, "started", "-n", "default")
    start(SECOND, "standing by")
    web = in_mid_rollout(deploy)
    [lease] = admin.list(LEASES, namespace)
    assert lease["metadata"]["annotations"] == {
        "rollwright.dev/namespaces": ",".join(sorted(["default", namespace])),
        "rollwright.dev/native": "true",
    }

    wide.stop()
    finish(web)
    assert writers(audit) == [FIRST, SECOND]


def test_a_missing_system_namespace_ends_the_run_with_the_way_out(own_controllers):
    process = own_controllers.run("--system-namespace", "nowhere")
    assert process.wait(60) == 1
    assert "cannot use Lease nowhere/rollwright" in process.log()
    assert "--system-namespace" in process.log()


@pytest.fixture
async def candidates(link, namespace):
    async with AsyncExitStack() as stack:
        yield Candidates(stack, link, namespace)


async def test_of_overlapping_instances_that_claim_at_the_same_moment_one_leads(candidates, link):
    claims = link.hold("POST", "/leases$", reply=True, times=3)
    looks = link.hold("GET", "/leases$", reply=True, times=3)
    electors = [
        (await candidates.enter(name, *scope))[0]
        for name, scope in {"all": (), "a": ("a",), "ab": ("a", "b")}.items()
    ]
    for step in (looks, claims):  # Each finds no Lease, and then each has its own.
        await asyncio.to_thread(step.wait, 3)
        step.release()

    await until(lambda: candidates.leading and all(e.has_tried.is_set() for e in electors), "a leader")
    assert candidates.most_at_once == 1


async def test_instances_with_separate_scopes_all_lead(candidates):
    await candidates.enter("a", "a")
    await candidates.enter("bc", "b", "c")
    await until(lambda: candidates.leading == {"a", "bc"}, "both to lead")


async def test_deleting_the_lease_does_not_make_two_leaders(candidates, link, admin, namespace):
    await candidates.enter("first", duration=SHORT)
    await until(lambda: candidates.leading)
    standby, _ = await candidates.enter("second")
    await standby.has_tried.wait()
    link.hold("PATCH", "/leases/", times=None)  # So the leader does not find out.

    deleted = admin.get(LEASES, namespace, "rollwright")["metadata"]["uid"]
    admin.delete(LEASES, namespace, "rollwright")

    await until(lambda: candidates.terms == 2, "a new term")
    assert admin.get(LEASES, namespace, "rollwright")["metadata"]["uid"] != deleted
    assert candidates.most_at_once == 1


async def test_a_renewal_whose_answer_is_lost_does_not_end_the_term(candidates, link, admin, namespace):
    lost = link.drop_reply("PATCH", "/leases/")
    await candidates.enter("only", duration=SHORT)
    await asyncio.to_thread(lost.wait)
    await until(lambda: [w.code for w in link.seen("PATCH")][1:3] == [200, 200], "two more renewals")
    assert admin.get(LEASES, namespace, "rollwright")["spec"]["leaseTransitions"] == 0


async def test_a_standby_cannot_write_and_a_leaders_writes_end_with_its_lease(candidates, link, namespace):
    _, leader = await candidates.enter("first", duration=20)
    await until(lambda: candidates.leading)
    _, standby = await candidates.enter("second")

    with pytest.raises(Unanswered):
        await standby.create(REPLICA_SETS, namespace, manifests.replica_set("by-standby", replicas=0))
    await leader.create(REPLICA_SETS, namespace, manifests.replica_set("by-leader", replicas=0))

    [write] = link.writes("/replicasets")
    assert 0 < int(write.query["timeout"].removesuffix("ms")) <= 16_000


async def test_an_abandoned_lease_of_another_scope_is_waited_out_once(candidates, admin, namespace):
    name = Scope(frozenset({"a"})).lease_name
    spec = {"holderIdentity": "laptop", "leaseDurationSeconds": 1}
    admin.create(LEASES, namespace, {"metadata": {"name": name}, "spec": spec})

    await candidates.enter("all")

    await until(lambda: candidates.leading)
    assert "holderIdentity" not in admin.get(LEASES, namespace, name)["spec"]


async def test_a_leader_that_wakes_from_sleep_may_not_write(candidates, monkeypatch):
    leader, _ = await candidates.enter("laptop")
    await until(lambda: candidates.leading)
    assert leader.time_left() > 0

    monkeypatch.setattr(election, "_clocks", lambda: (time.monotonic(), time.time() + NEVER_RUNS_OUT))

    assert leader.time_left() == 0


async def test_a_candidate_says_why_it_cannot_read_the_leases_and_keeps_trying(candidates, link, caplog):
    link.answer("GET", "/leases$", code=503, message="overloaded")
    await candidates.enter("only")
    await until(lambda: candidates.leading)
    assert "overloaded" in caplog.text
