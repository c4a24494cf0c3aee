"""Reads the API server's audit log: who asked for what, and the answer."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from controller.model.resources import Json
from controller.sandbox.cluster import WRITE_VERBS


class AuditedRequest(NamedTuple):
    user: str
    verb: str
    group: str
    resource: str
    subresource: str
    namespace: str
    name: str
    code: int
    uri: str
    received: datetime
    answered: datetime

    @property
    def is_write(self) -> bool:
        return self.verb in WRITE_VERBS

    @property
    def is_dry_run(self) -> bool:
        return "dryRun=" in self.uri

    @property
    def rejected(self) -> bool:
        return self.code >= 400

    def __repr__(self) -> str:
        return f"<{self.user} {self.verb} {self.uri}: {self.code}>"


class AuditLog:
    """The server logs a request as it finishes, which can be just after the client has its answer."""

    def __init__(self, file: Path) -> None:
        self.file = file

    def mark(self) -> int:
        """A position to read from later."""
        return self.file.stat().st_size

    def requests(self, since: int = 0) -> list[AuditedRequest]:
        """The requests logged after a mark. A watch counts once, when it starts."""
        with self.file.open("rb") as file:
            file.seek(max(since - 1, 0))
            if since:
                file.readline()  # The mark may have fallen inside a line.
            events = (msgspec.json.decode(line) for line in file if line.endswith(b"\n"))
            return [
                _request(event)
                for event in events
                if event["verb"] != "watch" or event["stage"] == "ResponseStarted"
            ]


def _request(event: Json) -> AuditedRequest:
    target, user = event.get("objectRef", {}), event["user"].get("username", "")
    return AuditedRequest(
        # A service account goes by its own name, so it can stand in for the user of that name.
        user=user.rpartition(":")[2] if user.startswith("system:serviceaccount:") else user,
        verb=event["verb"],
        group=target.get("apiGroup", ""),
        resource=target.get("resource", ""),
        subresource=target.get("subresource", ""),
        namespace=target.get("namespace", ""),
        name=target.get("name", ""),
        code=event.get("responseStatus", {}).get("code", 0),
        uri=event["requestURI"],
        received=datetime.fromisoformat(event["requestReceivedTimestamp"]),
        answered=datetime.fromisoformat(event["stageTimestamp"]),
    )
