"""A standby: its watch of the Leases, what it waits for, and the note that it is handed."""

import asyncio
import json
import logging
import time
from contextlib import AsyncExitStack

import pytest

from controller.manager import standby
from controller.model.handover_note import NOTE
from controller.model.lease import Scope
from controller.model.resources import LEASES
from tests.support.candidates import NEVER_RUNS_OUT, Candidates
from tests.support.kube import until
from tests.support.rbac import GUEST, grant

pytestmark = pytest.mark.beyond_builtin

OWN = "rollwright"
OTHER = Scope(frozenset({"a"})).lease_name
SHORT = 2


@pytest.fixture
async def candidates(proxy, namespace, caplog, monkeypatch):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(standby, "_LONGEST_LAG", 30)  # A busy machine must not cost the note.
    async with AsyncExitStack() as stack:
        yield Candidates(stack, proxy, namespace)


@pytest.fixture
def lead(candidates, sandbox):
    """Starts the leader. Its requests do not go through the proxy."""

    async def lead(**options):
        elector, _ = await candidates.enter("leader", kubeconfig=sandbox.kubeconfig, **options)
        await until(lambda: "leader" in candidates.leading)
        return elector

    return lead


@pytest.fixture
def stand_by(candidates, proxy):
    async def stand_by(**options):
        await candidates.enter("standby", **options)
        await until(lambda: proxy.seen("WATCH"), "the standby's watch")

    return stand_by


@pytest.fixture
def leases(admin, namespace):
    return Leases(admin, namespace)


class Leases:
    """Writes Leases as another program, or another version of rollwright, does."""

    def __init__(self, admin, namespace):
        self._admin, self._namespace = admin, namespace

    def get(self, name=OWN):
        return self._admin.get(LEASES, self._namespace, name)

    def change(self, name=OWN, note=None, **spec):
        metadata = {} if note is None else {"annotations": {NOTE: note}}
        self._admin.patch(LEASES, self._namespace, name, {"metadata": metadata, "spec": spec})

    def claim(self, name=OWN, duration=NEVER_RUNS_OUT):
        if not self._admin.find(LEASES, self._namespace, name):
            self._admin.create(LEASES, self._namespace, {"metadata": {"name": name}})
        term = self.get(name)["spec"].get("leaseTransitions", 0) + 1
        spec = {"leaseTransitions": term, "acquireTime": f"2020-01-01T00:00:{term:02}.000000Z"}
        self.change(name, holderIdentity="other", leaseDurationSeconds=duration, **spec)

    def release(self, name=OWN, note=None):
        self.change(name, note, holderIdentity=None)

    def delete(self, name=OWN):
        self._admin.delete(LEASES, self._namespace, name)

    def note(self, versions):
        return json.dumps({"acquireTime": self.get()["spec"]["acquireTime"], "versions": versions})


async def handed_over(candidates):
    await until(lambda: "standby" in candidates.leading, "the standby to lead")
    assert candidates.most_at_once == 1
    return candidates.handed_over["standby"]


async def renewals(leases, count):
    seen = set()
    await until(lambda: seen.add(leases.get()["spec"]["renewTime"]) or len(seen) > count, "renewals")


async def test_a_release_is_claimed_with_no_list_first_and_its_note_is_handed_over(
    candidates, lead, stand_by, proxy, leases
):
    await lead()
    await stand_by()
    proxy.requests.clear()

    await candidates.stop("leader")

    assert await handed_over(candidates) == {"leader": 7}
    assert [request.method for request in proxy.requests] == ["PATCH", "GET"]
    assert NOTE not in leases.get()["metadata"]["annotations"]


async def test_a_standby_at_rest_asks_for_nothing(lead, stand_by, proxy, leases):
    await lead(duration=8)
    await stand_by()
    proxy.requests.clear()

    leases.claim("kube-scheduler")
    leases.release("kube-scheduler")
    await renewals(leases, 3)

    assert proxy.requests == []


def an_older_version_leads(leases):
    leases.claim()
    leases.release()


def another_scope_leads(leases):
    leases.claim(OTHER)
    leases.release(OTHER)


def another_scope_leads_and_its_lease_is_deleted(leases):
    another_scope_leads(leases)
    leases.delete(OTHER)


def another_scope_leads_and_crashes(leases):
    leases.claim(OTHER, duration=1)


def the_lease_is_deleted(leases):
    leases.delete()


@pytest.mark.parametrize(
    "meanwhile",
    [
        an_older_version_leads,
        another_scope_leads,
        another_scope_leads_and_its_lease_is_deleted,
        another_scope_leads_and_crashes,
        the_lease_is_deleted,
    ],
)
async def test_the_note_is_void_if_anyone_may_have_led_since(
    candidates, lead, stand_by, proxy, leases, meanwhile
):
    await lead()
    await stand_by()
    claim = proxy.hold("PATCH", "/leases/")
    await candidates.stop("leader")
    await asyncio.to_thread(claim.wait)
    assert NOTE in leases.get()["metadata"]["annotations"]

    meanwhile(leases)
    claim.release()

    assert await handed_over(candidates) == {}


async def test_the_note_is_void_if_another_scope_had_claimed_before_the_release(candidates, stand_by, leases):
    leases.claim()
    await stand_by()
    leases.claim(OTHER, duration=1)
    leases.change(renewTime="2020-01-01T00:01:00.000000Z")
    leases.release(note=leases.note({"leader": 7}))
    assert await handed_over(candidates) == {}


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        pytest.param(lambda note: note({"a": 1}), {"a": 1}, id="sound"),
        pytest.param(lambda note: note({"a": 1})[:-2], {}, id="cut short"),
        pytest.param(lambda note: note({"a": "1"}), {}, id="text"),
        pytest.param(lambda note: note({"a": -1}), {}, id="negative"),
        pytest.param(lambda note: note({"a": 10**100}), {}, id="too high"),
        pytest.param(lambda note: '{"a":' + "[" * 200_000, {}, id="nested"),
        pytest.param(lambda note: note({"a": 1}).replace("2020", "2019"), {}, id="of another term"),
    ],
)
async def test_only_a_sound_note_is_handed_over(candidates, stand_by, leases, note, expected):
    leases.claim()
    await stand_by()
    leases.release(note=note(leases.note))
    assert await handed_over(candidates) == expected


async def test_an_instance_that_did_not_watch_the_release_gets_no_note(candidates, lead):
    await lead()
    await candidates.stop("leader")
    await candidates.enter("standby")
    assert await handed_over(candidates) == {}


async def test_a_leader_that_is_cancelled_leaves_no_note(candidates, lead, stand_by):
    await lead()
    await stand_by()
    await candidates.leave("leader")
    assert await handed_over(candidates) == {}


async def test_a_note_that_is_too_large_does_not_hold_up_the_release(candidates, lead, stand_by):
    await lead(knows={f"watch-{number}": number for number in range(20_000)})
    await stand_by()
    await candidates.stop("leader")
    assert await handed_over(candidates) == {}


async def test_a_watch_that_hangs_makes_no_second_leader_and_misses_no_release(
    candidates, lead, stand_by, proxy, monkeypatch
):
    monkeypatch.setattr(standby, "_LONGEST_LAG", 0.1)
    proxy.hold("WATCH", times=None)
    await lead(duration=SHORT)
    await stand_by()
    await until(lambda: len(proxy.seen("GET")) > 7, "lists for more than the duration")
    assert proxy.writes() == []

    await candidates.stop("leader")
    assert await handed_over(candidates) == {}


async def test_without_the_right_to_watch_a_standby_polls_and_says_so_once(
    candidates, lead, sandbox, admin, namespace, audit, caplog, monkeypatch
):
    monkeypatch.setattr(standby, "_WATCH_AGAIN_AFTER", 0.2)
    await lead()
    guest = grant(sandbox, admin, namespace, {LEASES: ["list", "create", "patch"]})
    await candidates.enter("standby", kubeconfig=guest)
    await until(lambda: sum(each.verb == "watch" for each in audit.requests(GUEST)) > 2, "more tries")

    await candidates.stop("leader")

    assert await handed_over(candidates) == {}
    [warning] = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert "allow `watch` on Leases" in warning


@pytest.mark.parametrize("backup_has", ["a released lease", "no lease"])
async def test_after_a_restore_a_standby_waits_for_the_leader_that_may_not_know(
    candidates, stand_by, proxy, leases, caplog, backup_has
):
    an_older_version_leads(leases)
    backup = leases.get()["spec"]
    leases.claim(duration=SHORT)
    await stand_by()

    restored_at = time.monotonic()
    if backup_has == "no lease":
        leases.delete()
    else:
        leases.change(holderIdentity=None, **backup)

    assert await handed_over(candidates) == {}
    assert proxy.writes()[0].at >= restored_at + SHORT
    assert "deleted or restored from a backup while other held it; waiting 2 s" in caplog.text


async def test_after_a_hang_of_the_server_a_leader_does_not_wait_for_itself(candidates, proxy, caplog):
    await candidates.enter("only", duration=SHORT)
    await until(lambda: candidates.leading)
    late = proxy.hold("PATCH", times=None)
    await until(lambda: "lost Lease" in caplog.text)
    late.release()  # The renewals land, so the Lease looks fresh.

    await until(lambda: candidates.terms == 2, "a new term")
    assert "standing by" not in caplog.text


async def test_a_leader_that_lost_its_lease_waits_for_its_own_unanswered_write(
    candidates, lead, leases, caplog
):
    leader = await lead(duration=SHORT)
    unanswered_at = time.monotonic()
    leader.note_unanswered_write()
    leases.delete()

    await until(lambda: candidates.terms == 2, "a new term")
    assert time.monotonic() >= unanswered_at + SHORT
    assert "may still store a write that got no answer" in caplog.text
