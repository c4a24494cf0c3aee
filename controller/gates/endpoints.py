"""Reads the operator's endpoints file, and follows its changes. See docs/reference/endpoints.md.

Any value in the file may be a secret, even in the wrong field. So an error gives the line, not its text.
"""

import asyncio
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import yaml
from yarl import URL

from controller.errors import BadInput
from controller.gates import chat
from controller.model.duration import parse_duration
from controller.model.endpoints import ALL_NAMESPACES, NO_ENDPOINTS, Endpoint, Endpoints, EndpointType
from controller.model.gates import Name

log = logging.getLogger(__name__)

_POLL = 1.0
_MAX_BYTES = 1 << 20  # as much as a Secret holds
_REQUIRED = ("name", "type", "url", "namespaces")
_OPTIONAL = {
    EndpointType.PROMETHEUS: ("caFile", "tokenFile", "headers", "delay"),
    EndpointType.WEBHOOK: ("caFile", "tokenFile", "headers"),
    EndpointType.NOTIFY: (),
}
_FIELDS = (*_REQUIRED, *_OPTIONAL[EndpointType.PROMETHEUS])
_HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_NULL = "tag:yaml.org,2002:null"


def read_endpoints(path: str | Path) -> Endpoints:
    """Raises BadInput for the first fault."""
    if (data := _read(Path(path))) is None:
        raise BadInput(f"{path}: cannot be read: No such file or directory")
    endpoints, faults = _parse(data, Path(path))
    if faults:
        raise BadInput(faults[0].words)
    return Endpoints(endpoints)


class EndpointsFile:
    """The file as it is now. A faulty entry stops neither the other entries nor the controller."""

    def __init__(self, path: str | Path | None) -> None:
        self._path = None if path is None else Path(path)
        self.current = NO_ENDPOINTS
        self._seen: bytes | str | None = None  # the content, or why it cannot be read
        if self._path:
            self._seen = _read(self._path)
            self.current = self._load(self._path, self._seen)

    async def run(self, on_change: Callable[[Endpoints], None]) -> None:
        """It compares the content. A Secret volume swaps a link, and neither times nor events show that."""
        while self._path:
            await asyncio.sleep(_POLL)
            if await self.reread():
                on_change(self.current)

    async def reread(self) -> bool:
        """Whether the endpoints have changed."""
        assert self._path
        seen, before = self._seen, self.current.by_name
        try:
            try:
                self._seen = data = _read(self._path)
            except BadInput as error:
                self._seen = str(error)
                raise
            if data != seen:
                self.current = await asyncio.to_thread(self._load, self._path, data)
        except BadInput as error:
            if self._seen != seen:
                log.warning("%s; keeping the endpoints as they were", error)
        return self.current.by_name != before

    def _load(self, path: Path, data: bytes | None) -> Endpoints:
        if data is None:
            log.info("there are no endpoints until %s exists", path)
            return Endpoints()
        endpoints, faults = _parse(data, path)
        if faults and not endpoints:
            raise BadInput(faults[0].words)
        for name, words in faults:
            former = self.current.by_name.get(name or "")
            endpoints += [former] if former else []
            log.warning("%s; %s", words, "keeping the entry as it was" if former else "leaving the entry out")
        loaded = Endpoints(endpoints, has_apprise=chat.is_installed())
        log.info("endpoints in %s: %s", path, ", ".join(loaded.by_name) or "none")
        return loaded


class _Fault(NamedTuple):
    name: str | None  # of the entry, if that much can be read
    words: str


class _Malformed(Exception):
    def __init__(self, node: yaml.Node, cause: str) -> None:
        super().__init__(cause)
        self.line = node.start_mark.line + 1


def _read(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > _MAX_BYTES:
        raise BadInput(f"{path}: larger than 1 MiB, so it is no endpoints file")
    return data


def _parse(data: bytes, path: Path) -> tuple[list[Endpoint], list[_Fault]]:
    """The good entries, and a fault for each of the others. BadInput if there is no list of entries."""
    endpoints: dict[str, Endpoint] = {}
    faults, taken = [], set()
    for entry in _entries(data, path):
        name = None
        try:
            name = _name_of(entry)
            if name in taken:
                endpoints.pop(name, None)  # Which of the two is meant is not known.
                raise _Malformed(entry, "an earlier entry has the same name; rename one")
            taken.add(name)
            endpoints[name] = _endpoint(name, entry, path.absolute().parent)
        except _Malformed as error:
            subject = f"endpoint {name}: " if name else ""
            faults.append(_Fault(name, f"{path}:{error.line}: {subject}{error}"))
    return list(endpoints.values()), faults


def _entries(data: bytes, path: Path) -> list[yaml.Node]:
    """libyaml tells the encoding by the byte-order mark, and its errors quote nothing from the file."""
    try:
        documents = [node for node in yaml.compose_all(data, yaml.CSafeLoader) if node.tag != _NULL]
        if not documents:
            raise BadInput(f"{path}: is empty; for no endpoints, write `endpoints: []`")
        if documents[1:]:
            raise _Malformed(documents[1], "a second document begins; put all endpoints in one list")
        root = documents[0]
        fields = _mapping(root, "the file") if isinstance(root, yaml.MappingNode) else {}
        if fields.keys() != {"endpoints"}:
            raise _Malformed(root, "expected the one field `endpoints`, with a list")
        entries = fields["endpoints"]
        if entries.tag != _NULL and not isinstance(entries, yaml.SequenceNode):
            raise _Malformed(entries, "endpoints must be a list; begin each entry with `- `")
        return [] if entries.tag == _NULL else list(entries.value)
    except _Malformed as error:
        raise BadInput(f"{path}:{error.line}: {error}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        is_star = "alias" in f"{error.context} {error.problem}"
        hint = 'write "*" in quotes' if is_star else "look for a tab, a no-break space, or a missing quote"
        raise BadInput(f"{path}:{line}: not valid YAML: {error.problem}; {hint}") from None
    except yaml.YAMLError:
        raise BadInput(f"{path}: not UTF-8 text, or it has control characters; save it as UTF-8") from None


def _name_of(entry: yaml.Node) -> str:
    if (name := _mapping(entry, "an entry").get("name")) is None:
        raise _Malformed(entry, "an entry has no name")
    return _name(name, "name must be at most 63 lower-case letters, digits and '-'")


def _endpoint(name: str, entry: yaml.Node, folder: Path) -> Endpoint:
    fields = {key: node for key, node in _mapping(entry, "an entry").items() if node.tag != _NULL}
    for key in (key for key in fields if key not in _FIELDS):
        near = get_close_matches(key.lower(), _FIELDS, n=1) or _FIELDS
        raise _Malformed(fields[key], f"a field is unknown; expected {' or '.join(near)}")
    for key in (key for key in _REQUIRED if key not in fields):
        hint = '; list those that may use it, or write ["*"] for all' if key == "namespaces" else ""
        raise _Malformed(entry, f"{key} is missing{hint}")
    if (word := _text(fields["type"], "type")) not in _OPTIONAL:
        raise _Malformed(fields["type"], f"type must be {' or '.join(EndpointType)}")
    type_ = EndpointType(word)
    for key in (key for key in fields if key not in (*_REQUIRED, *_OPTIONAL[type_])):
        raise _Malformed(fields[key], f"{key} has no meaning for the type {type_}; remove it")

    def file(key: str) -> str | None:
        return str(folder / _text(fields[key], key)) if key in fields else None

    endpoint = Endpoint(
        name,
        type_,
        _url(fields["url"], type_),
        _namespaces(fields["namespaces"]),
        _delay(fields["delay"]) if "delay" in fields else None,
        file("caFile"),
        file("tokenFile"),
        _headers(fields["headers"]) if "headers" in fields else {},
    )
    if type_ is not EndpointType.NOTIFY:
        _check_security(endpoint, entry)
    return endpoint


def _check_security(endpoint: Endpoint, entry: yaml.Node) -> None:
    url = URL(endpoint.url)
    if endpoint.ca_file and url.scheme != "https":
        raise _Malformed(entry, "caFile needs a url that begins with https://")
    credentials = {
        "a user in the url": url.user is not None or url.password is not None,
        "tokenFile": endpoint.token_file,
        "an Authorization header": "authorization" in map(str.lower, endpoint.headers),
    }
    if len(given := [name for name, is_given in credentials.items() if is_given]) > 1:
        raise _Malformed(entry, f"it has {' and '.join(given)}; keep one")


def _url(node: yaml.Node, type_: EndpointType) -> str:
    text = _text(node, "url")
    if type_ is EndpointType.NOTIFY:
        if re.match(r"[A-Za-z0-9]+://", text):
            return text
        raise _Malformed(node, "url must be one of Apprise's, such as slack://TOKEN/CHANNEL")
    if http_host(text):
        return text
    raise _Malformed(node, "url must be http://HOST[:PORT][/PATH] or https://HOST[:PORT][/PATH]")


def http_host(text: str) -> str | None:
    """The host and port, if it is an HTTP URL."""
    with suppress(ValueError):
        if (url := URL(text)).scheme in ("http", "https") and url.host and " " not in text:
            return url.host_port_subcomponent
    return None


def _namespaces(node: yaml.Node) -> frozenset[str]:
    cause = 'namespaces must be a list of names, such as [shop, payments], or ["*"] for all'
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    return frozenset(item.value if item.value == ALL_NAMESPACES else _name(item, cause) for item in items)


def _delay(node: yaml.Node) -> str:
    try:
        parse_duration(text := _text(node, "delay"))
    except ValueError:
        raise _Malformed(node, "delay must be a duration such as 30s or 2m") from None
    return text


def _headers(node: yaml.Node) -> dict[str, str]:
    headers = _mapping(node, "headers")
    for name in (name for name in headers if not _HEADER_NAME.fullmatch(name)):
        raise _Malformed(headers[name], "the name of a header has a space or a sign that HTTP forbids")
    return {name: _text(value, "a header") for name, value in headers.items()}


def _name(node: yaml.Node, cause: str) -> str:
    try:
        name: str = msgspec.convert(node.value, Name)
    except msgspec.ValidationError:
        raise _Malformed(node, cause) from None
    return name


def _text(node: yaml.Node, what: str) -> str:
    """Every scalar stays text, so that a tenant called 007 is not 7."""
    if not isinstance(node.value, str) or not (text := node.value.strip()) or not text.isprintable():
        raise _Malformed(node, f"{what} must be one line of text")
    return text


def _mapping(node: yaml.Node, what: str) -> dict[str, Any]:
    if not isinstance(node, yaml.MappingNode):
        raise _Malformed(node, f"{what} must be a mapping, with lines of `name: value`")
    fields = {}
    for key, value in node.value:
        if (name := _text(key, "the name of a field")) in fields:
            raise _Malformed(key, "a field is given twice; remove one, or begin the next entry with `- `")
        fields[name] = value
    return fields
