"""What the fault proxy records, and how it picks the requests that get a fault."""

import json
import re
import time
from dataclasses import dataclass, field

from multidict import CIMultiDict


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: CIMultiDict = field(repr=False)
    body: bytes = field(repr=False)
    at: float = field(default_factory=time.monotonic)
    forwarded: bool = False
    # The real server's code once it has answered, whether or not the client got to see it.
    code: int | None = None
    # For a watch, the highest resource version in the events that were passed on.
    version: int = 0

    @property
    def is_write(self):
        return self.method not in ("GET", "WATCH") and "dryRun" not in self.query

    @property
    def is_full_list(self):
        """Whether it asks for every Deployment or ReplicaSet in a scope, by a list or by a watch."""
        narrowed = self.query.get("labelSelector") or self.query.get("fieldSelector")
        resumes = self.method == "WATCH" and self.query.get("resourceVersion", "") not in ("", "0")
        is_read = self.method in ("GET", "WATCH")
        return is_read and self.matches("*", "/(deployments|replicasets)$") and not (narrowed or resumes)

    def json(self):
        return json.loads(self.body)

    def matches(self, method, path):
        return method in ("*", self.method) and re.search(path, self.path) is not None


@dataclass
class Rule:
    method: str = "*"
    path: str = ""
    times: int | None = 1  # None: until cancelled
    skip: int = 0  # matches to let through first
    where: object = None  # a further test on the Request
    # The fault: coroutine functions of the Request, which raise to keep it from going further.
    before: object = None
    after: object = None
    cut_mid_line: bool = False
    hits: list = field(default_factory=list)
    fired: int = 0
    released: bool = False

    def wait(self, count=1, timeout=60):
        """Block until the fault has happened `count` times; for a hold, until it is holding."""
        deadline = time.monotonic() + timeout
        while self.fired < count:
            assert time.monotonic() < deadline, (
                f"{self.method} {self.path}: fired {self.fired} of {count} times"
            )
            time.sleep(0.01)
        return self.hits[count - 1]

    def cancel(self):
        self.times = 0

    def release(self):
        """Let go of what is held, and hold no more."""
        self.cancel()
        self.released = True

    def claim(self, request):
        spent = self.times is not None and len(self.hits) >= self.times
        if spent or not request.matches(self.method, self.path) or (self.where and not self.where(request)):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.hits.append(request)
        return True
