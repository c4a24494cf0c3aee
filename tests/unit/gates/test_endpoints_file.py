"""The endpoints file: as people save it, with mistakes in it, and while it changes."""

import logging

import pytest

from controller.errors import BadInput
from controller.gates.endpoints import EndpointsFile, read_endpoints
from controller.model.endpoints import Endpoint, EndpointType, UnusableEndpoint
from tests.support.receivers import entry, write_endpoints
from tests.support.snapshots import table

SAMPLE = """\
# Café
endpoints:
  - name: metrics
    type: prometheus
    url: https://hunter2.test/prom
    namespaces: &teams [shop, 007, no]
    delay: 1m
    caFile: ca.crt
    tokenFile: /run/token
    headers: {X-Scope-OrgID: 007, X-Key: hunter2}
  - {name: board, type: webhook, url: "http://board.test", namespaces: *teams}
  - {name: chat, type: notify, url: "slack://hunter2/#releases", namespaces: "*"}
"""
GOOD = "name: a, type: webhook, url: 'https://hunter2.test', namespaces: [x]"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "endpoints.yaml"


def listing(fields):
    return f"endpoints:\n- {{{fields}}}\n"


@table(
    "data",
    {
        "plain": SAMPLE.encode(),
        "Notepad": SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        "PowerShell": SAMPLE.replace("\n", "\r\n").encode("utf-16"),
        "between separators": f"---\n{SAMPLE}---\n".encode(),
    },
)
def test_a_file_is_read_as_people_save_it(path, data):
    path.write_bytes(data)
    endpoints = read_endpoints(path)
    metrics = endpoints.find("metrics", "007", EndpointType.PROMETHEUS)
    assert metrics == Endpoint(
        "metrics",
        EndpointType.PROMETHEUS,
        "https://hunter2.test/prom",
        {"shop", "007", "no"},
        "1m",
        str(path.with_name("ca.crt")),
        "/run/token",
        {"X-Scope-OrgID": "007", "X-Key": "hunter2"},
    )
    assert (metrics.delay_seconds, endpoints.find("board", "no").delay_seconds) == (60, None)
    assert endpoints.find("chat", "any").url == "slack://hunter2/#releases"
    assert "hunter2" not in repr(endpoints.by_name)


@table(
    "text, words",
    {
        "empty": ("# hunter2\n", ": is empty; for no endpoints, write `endpoints: []`"),
        "an open quote": ("endpoints:\n- url: 'hunter2", ":2: not valid YAML"),
        "a tab": ("endpoints:\n\t- url: hunter2", "look for a tab"),
        "a bare star": ("endpoints:\n- namespaces: [*]", 'write "*" in quotes'),
        "a token that looks like an alias": ("endpoints:\n- url: *hunter2", ":2: not valid YAML"),
        "a control character": ("endpoints: hunter2\0", ": not UTF-8 text"),
        "too deep": ("[" * 100_000, ":1: not valid YAML"),
        "only a token": ("hunter2", ":1: expected the one field `endpoints`"),
        "two documents": ("endpoints: []\n---\nendpoints: []", ":3: a second document"),
        "no list": ("endpoints: {name: hunter2}", ":1: endpoints must be a list"),
        "a missing dash": (listing(f"{GOOD}, name: b"), ":2: a field is given twice"),
        "a URL as the name": (listing("name: 'https://hunter2'"), ":2: name must be"),
        "a misspelt field": (
            listing(f"{GOOD}, cafile: x"),
            ":2: endpoint a: a field is unknown; expected caF",
        ),
        "a token as a field": (listing(f"{GOOD}, hunter2: x"), "a field is unknown"),
        "no namespaces": (listing("name: a, type: webhook, url: hunter2"), "namespaces is missing; list"),
        "a pattern": (listing(GOOD.replace("[x]", "['team-*']")), "namespaces must be a list of names"),
        "another type": (listing(GOOD.replace("webhook", "hunter2")), "type must be prometheus or webhook"),
        "no scheme": (listing(GOOD.replace("https://", "")), "url must be http"),
        "a bad port": (listing(GOOD.replace(".test", ":hunter2")), "url must be http"),
        "a field of another type": (listing(f"{GOOD}, delay: 1s"), "delay has no meaning for the type"),
        "a bad delay": (listing(f"{GOOD.replace('webhook', 'prometheus')}, delay: hunter2"), "delay must be"),
        "a header of two lines": (listing(f'{GOOD}, headers: {{X: "hunter2\\nY: 1"}}'), "one line of text"),
        "a header with no colon": (listing(f"{GOOD}, headers: {{Bearer hunter2}}"), "the name of a header"),
        "a CA without TLS": (listing(f"{GOOD.replace('https', 'http')}, caFile: x"), "caFile needs a url"),
        "two credentials": (
            listing(f"{GOOD}, tokenFile: t, headers: {{authorization: hunter2}}"),
            "it has tokenFile and an Authorization header; keep one",
        ),
        "one name twice": (f"{listing(GOOD)}- {{{GOOD}}}", ":3: endpoint a: an earlier entry has the same"),
    },
)
@pytest.mark.parametrize("read", [read_endpoints, EndpointsFile])
def test_a_mistake_is_named_with_its_place_and_never_quoted(path, read, text, words):
    path.write_text(text)
    with pytest.raises(BadInput) as raised:
        read(path)
    assert str(raised.value).startswith(f"{path}:")
    assert words in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_a_bad_entry_stops_no_other_and_not_the_controller(path, caplog):
    write_endpoints(path, entry("bad", "webhook", "nonsense"), entry("good", "webhook", "http://a.test"))
    assert list(EndpointsFile(path).current.by_name) == ["good"]
    assert "endpoint bad: url must be" in caplog.text


async def test_the_file_is_followed_as_a_secret_volume_changes_it(path, caplog):
    def mount(version, *entries):
        folder = write_endpoints(path.parent / version / path.name, *entries).parent
        path.with_name("..new").symlink_to(folder)
        path.with_name("..new").replace(path.with_name("..data"))

    def urls():
        return {name: endpoint.url for name, endpoint in file.current.by_name.items()}

    caplog.set_level(logging.INFO)
    file = EndpointsFile(path)
    assert (urls(), await file.reread(), "there are no endpoints until" in caplog.text) == ({}, False, True)

    mount("1", entry("a", "webhook", "http://a.test"), entry("b", "webhook", "http://b.test"))
    path.symlink_to(f"..data/{path.name}")
    assert (await file.reread(), await file.reread(), list(urls())) == (True, False, ["a", "b"])

    # The mistake in one entry does not put off the withdrawal of another.
    mount("2", entry("a", "webhook", "nonsense"), entry("b", "webhook", "http://b.test", "shop"))
    assert (await file.reread(), urls()["a"]) == (True, "http://a.test")
    with pytest.raises(UnusableEndpoint, match="is not for namespace other"):
        file.current.find("b", "other")

    path.write_text("endpoints: [")
    assert (await file.reread(), await file.reread(), len(urls())) == (False, False, 2)
    assert caplog.text.count("keeping the endpoints as they were") == 1

    path.unlink()
    assert (await file.reread(), urls()) == (True, {})
