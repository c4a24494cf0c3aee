"""Delivering notices to receivers on loopback, as JSON and through Apprise."""

import logging
import re
from contextlib import asynccontextmanager

import pytest
from msgspec.structs import replace

from controller.gates import notify
from controller.gates.chat import Chat
from controller.gates.http import EndpointClient, Unreachable
from controller.gates.notify import Notifier
from controller.model.endpoints import Endpoint, Endpoints, EndpointType
from controller.model.release import Verb
from controller.model.resources import CUSTOM
from tests.support.canaries import TWO_STEPS, give, stable
from tests.support.kube import until
from tests.support.receivers import HANG, Receiver
from tests.support.snapshots import table

REASON = "@channel <!here> <b>[click](http://a.test)\nrollwright undo"


@pytest.fixture(scope="module")
def aborted():
    """A Deployment, and the notice of its abort."""
    web = stable(CUSTOM, steps=TWO_STEPS, notify=["first", "second"]).roll("v2")
    give(web, Verb.ABORT, "ada", REASON)
    [notice] = web.reconcile().report.notices
    return web.snapshot().deployment, notice


@pytest.fixture
def sending(aborted, monkeypatch):
    """Gives a function that sends a notice to `first` and `second`, and a list of what was given up."""
    monkeypatch.setattr(notify, "_GRACE", 0)

    @asynccontextmanager
    async def sending(*urls):
        def send(**changes):
            notice = replace(aborted[1], **changes)
            notifier.send(lambda _, event: lost.append(event.message), aborted[0], notice)

        lost, endpoints = [], Endpoints(map(endpoint, ("first", "second"), urls))
        async with EndpointClient() as client, Notifier(client, lambda: endpoints, (0, 0)) as notifier:
            yield send, lost

    return sending


def endpoint(name, url):
    return Endpoint(name, EndpointType.WEBHOOK if url.startswith("http") else EndpointType.NOTIFY, url, ["*"])


def revisions(receiver):
    return [body["revision"] for body in receiver.bodies()]


async def test_a_webhook_gets_the_documented_json(sending, pytestconfig):
    with Receiver() as hook:
        async with sending(hook.url) as (send, _):
            send()
            await until(lambda: hook.requests)
    [body] = hook.bodies()
    assert (body["event"], body["cause"], body["by"], body["gate"]) == ("failed", REASON, "ada", None)
    page = (pytestconfig.rootpath / "docs/reference/endpoints.md").read_text()
    assert re.findall(r'^  "(\w+)":', page, re.MULTILINE) == list(body)


async def test_a_receiver_that_hangs_delays_no_other_and_has_a_bounded_line(sending, monkeypatch, caplog):
    monkeypatch.setattr(notify, "MAX_WAITING", 3)
    monkeypatch.setattr(notify, "ALWAYS_ROOM_FOR", 1)
    with Receiver(HANG) as dead, Receiver() as alive:
        async with sending(dead.url, alive.url) as (send, lost):
            for revision in range(1, 5):
                send(revision=revision)
                await until(lambda revision=revision: revision in revisions(alive))
            send(revision=5, namespace="quiet")
            await until(lambda: dead.requests and 5 in revisions(alive))
    assert (revisions(dead), revisions(alive)) == ([1], [1, 2, 3, 4, 5])
    assert [message.partition("revision ")[2] for message in lost] == [
        "4 was not delivered: too many are waiting for endpoint first"
    ]
    assert "stopping before endpoint first got its notifications: 4" in caplog.text


@table(
    "replies, tries, cause",
    {
        "a passing fault": ((503, b"", 200), 3, None),
        "a lasting fault": ((429, 500, 500, 200), 3, "answered HTTP 500"),
        "a refusal": ((404, 200), 1, "answered HTTP 404"),
    },
)
async def test_a_notice_is_tried_again_before_the_next_is_sent(sending, replies, tries, cause):
    with Receiver(*replies) as hook:
        async with sending(hook.url) as (send, lost):
            send(revision=1)
            send(revision=2)
            await until(lambda: 2 in revisions(hook))
    assert revisions(hook) == [1] * tries + [2]
    assert [message.partition("endpoint first ")[2] for message in lost] == ([cause] if cause else [])


async def test_a_notice_that_has_waited_too_long_is_dropped(sending, monkeypatch):
    monkeypatch.setattr(notify, "STALE_AFTER", -1)
    with Receiver() as hook:
        async with sending(hook.url) as (send, lost):
            send()
            await until(lambda: lost)
    assert ("minutes for endpoint first" in lost[0], hook.requests) == (True, [])


async def test_in_a_chat_a_users_text_calls_nobody_and_forges_no_command(sending):
    with Receiver() as chat:
        async with sending(f"mmost://{chat.address}/token") as (send, _):
            send()
            await until(lambda: chat.requests)
    text = chat.bodies()[0]["text"]
    assert not re.search(r"@channel|<!here|<b|\]\(", text)
    assert [line.strip() for line in text.splitlines() if line.startswith("rollwright")] == [
        "rollwright status rwd/web -n test",
        "rollwright undo rwd/web -n test",
        "rollwright retry rwd/web -n test --revision 2",
    ]


async def test_apprise_follows_no_redirect_and_logs_no_url(sending, caplog):
    caplog.set_level(logging.DEBUG)
    with Receiver() as elsewhere:
        moved = f"HTTP/1.0 307 X\r\nLocation: {elsewhere.url}\r\nhunter2\r\n\r\n".encode()
        with Receiver(moved) as chat:
            async with sending(f"json://{chat.address}/hunter2", "nonsense://hunter2") as (send, lost):
                send()
                await until(lambda: len(lost) == 2)
    assert sorted(message.partition("delivered: ")[2] for message in lost) == [
        "endpoint first cannot be reached, or refused the message",
        "endpoint second has a url that Apprise cannot use; tell the operator",
    ]
    assert (len(chat.requests), elsewhere.requests, "hunter2" in caplog.text) == (3, [], False)


async def test_a_chat_that_hangs_gets_no_second_thread(aborted):
    with Receiver(HANG) as dead:
        chat, target = Chat(timeout=0.01), endpoint("chat", f"json://{dead.address}?rto=60")
        for words in ("did not answer within", "has yet to answer an earlier message"):
            with pytest.raises(Unreachable, match=words):
                await chat.send(target, aborted[1])
        await until(lambda: dead.requests)
