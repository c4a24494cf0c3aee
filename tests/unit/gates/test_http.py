"""The client for endpoints, against servers on loopback."""

import asyncio
import gzip
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from controller.gates.http import LARGEST_REPLY, TURNS, TURNS_OF_A_NAMESPACE, EndpointClient, Unreachable
from controller.model.endpoints import Endpoint, EndpointType
from tests.support.receivers import HANG, Receiver
from tests.support.snapshots import table


@pytest.fixture
async def client():
    async with EndpointClient() as opened:
        yield opened


def endpoint(url, name="hook", **more):
    return Endpoint(name, EndpointType.WEBHOOK, url, ["*"], **more)


def reply(body=b"", *headers, status=200):
    lines = (f"HTTP/1.0 {status} X", f"Content-Length: {len(body)}", *headers, "", "")
    return "\r\n".join(lines).encode() + body


def self_signed(stem):
    """The files of a certificate for 127.0.0.1, and of its key."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={stem.name}")
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day).add_extension(
        x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
    )
    files = stem.with_suffix(".crt"), stem.with_suffix(".key")
    files[0].write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM))
    files[1].write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return files


async def test_a_request_has_the_endpoints_path_query_headers_and_latest_token(client, tmp_path):
    token = tmp_path / "token"
    with Receiver(reply(b"42", "Set-Cookie: session=1")) as server:
        target = endpoint(f"{server.url}/a%2Fb/?org=1", token_file=str(token), headers={"X-Org": "7"})
        token.write_bytes(b"\xef\xbb\xbffirst\r\n")
        assert await client.post(target, "/query", form={"q": "a&b"}, read_body=True) == (200, b"42")
        token.write_text("second")
        assert await client.post(target, json={"a": 1}) == (200, b"")
    first, second = server.requests
    assert (first.path, first.body, first.headers["X-Org"]) == ("/a%2Fb/query?org=1", b"q=a%26b", "7")
    assert [each.headers["Authorization"] for each in server.requests] == ["Bearer first", "Bearer second"]
    assert (second.json, second.headers["Cookie"]) == ({"a": 1}, None)


async def test_a_redirect_is_not_followed(client):
    with Receiver() as elsewhere, Receiver(reply(b"", f"Location: {elsewhere.url}", status=307)) as server:
        assert (await client.post(endpoint(server.url))).status == 307
    assert elsewhere.requests == []


@table(
    "answer, words",
    {
        "silence": (HANG, "did not answer within 0.2s"),
        "a closed connection": (b"", "closed the connection before it had answered"),
        "not HTTP": (b"hunter2\r\n\r\n", "sent a reply that is cut short or is not HTTP"),
        "cut short": (reply(b"hunter2 and more")[:-4], "sent a reply that is cut short or is not HTTP"),
        "too large once it is unpacked": (
            reply(gzip.compress(bytes(LARGEST_REPLY + 1), 1), "Content-Encoding: gzip"),
            "sent a reply of more than 8 MB",
        ),
    },
)
async def test_a_failure_is_told_in_our_own_words(answer, words):
    async with EndpointClient(0.2 if answer is HANG else 60) as client:
        with Receiver(answer) as server, pytest.raises(Unreachable) as raised:
            await client.post(endpoint(f"{server.url}/hunter2"), read_body=True)
    assert str(raised.value) == f"endpoint hook {words}"


@table("content, words", {"missing": (None, "cannot be read"), "two lines": ("a\nb", "is not one line")})
async def test_no_request_is_made_without_the_token(client, tmp_path, content, words):
    if content:
        (tmp_path / "token").write_text(content)
    with Receiver() as server, pytest.raises(Unreachable, match=f"has a tokenFile that {words}"):
        await client.post(endpoint(server.url, token_file=str(tmp_path / "token")))
    assert server.requests == []


async def test_a_server_is_verified_by_the_latest_ca_file(client, tmp_path):
    ours, other, ca = self_signed(tmp_path / "ours"), self_signed(tmp_path / "other"), tmp_path / "ca.crt"
    with Receiver(key_pair=ours) as server:
        target = endpoint(server.url, ca_file=str(ca))
        for content, words in ((b"", "not a PEM"), (other[0].read_bytes(), "cannot be verified")):
            ca.write_bytes(content)
            with pytest.raises(Unreachable, match=words):
                await client.post(target)
        with pytest.raises(Unreachable, match="cannot be verified"):
            await client.post(endpoint(server.url))
        ca.write_bytes(ours[0].read_bytes())
        assert (await client.post(target)).status == 200
    assert len(server.requests) == 1


async def test_neither_a_namespace_nor_an_endpoint_takes_the_turns_of_another():
    client, slow = EndpointClient(0.01), endpoint("", "slow")

    async def gets_a_turn(target, namespace):
        try:
            await held.enter_async_context(client.turn(target, namespace))
        except Unreachable as error:
            return str(error)
        return True

    busy = "endpoint slow was busy with earlier requests for 0.01s"
    async with AsyncExitStack() as held:
        greedy = await asyncio.gather(*(gets_a_turn(slow, "greedy") for _ in range(100)))
        assert greedy.count(True) == TURNS_OF_A_NAMESPACE
        others = [await gets_a_turn(slow, f"team-{n}") for n in range(TURNS - TURNS_OF_A_NAMESPACE + 1)]
        assert others == [True] * (TURNS - TURNS_OF_A_NAMESPACE) + [busy]
        assert await gets_a_turn(endpoint("", "fast"), "greedy") is True
    async with AsyncExitStack() as held:
        assert await gets_a_turn(slow, "greedy") is True
