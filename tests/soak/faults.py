"""Two controllers, each behind a proxy of its own, and what is done to them."""

import re
import time
from collections import Counter
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from controller.model.resources import PODS
from tests.support.objects import Object

_UNUSED_AFTER = 8
_STARTS_WITHIN = 60
_LONGEST_TRACEBACK = 8000
_WORKERS = 8  # fewer than the Deployments of one namespace


class Seat:
    """A place for a controller. The proxy outlives the processes."""

    def __init__(self, sandbox, proxy, lease):
        self.proxy = proxy
        self.lease = lease
        self.thaw_at = 0
        self._sandbox = sandbox
        self.start()

    def start(self):
        flags = "--native", "--builtin-is-off", f"--lease-duration={self.lease}", "--listen=127.0.0.1:0"
        flags += (f"--workers={_WORKERS}", "--track-config")
        self.process = self._sandbox.start_rollwright(*flags, kubeconfig=self.proxy.kubeconfig)
        self._started_at = time.monotonic()

    def kill(self):
        self.check()
        self.process.kill()
        _, traceback, rest = self.process.log().partition("Traceback (most recent call last)")
        assert not traceback, f"it logged a traceback{rest[:_LONGEST_TRACEBACK]}"

    def check(self):
        """An API server that is starting forbids everything, and a controller that is starting then ends."""
        young = time.monotonic() < self._started_at + _STARTS_WITHIN
        if young and self.process.poll() == 1 and "forbidden" in self.process.log().splitlines()[-1]:
            self.start()
        self.process.check()

    def freeze(self, seconds):
        self.proxy.freeze()
        self.thaw_at = max(self.thaw_at, time.monotonic() + seconds)

    def last_held_lease(self):
        renewals = (
            each for each in reversed(self.proxy.requests) if each.is_write and "/leases" in each.path
        )
        return next((each.at for each in renewals if each.code in (200, 201)), 0)

    def megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


class Faults:
    """The veteran is never killed, so that its memory tells. It is deposed by being cut off."""

    def __init__(self, sandbox, api, webhook, veteran, recruit, random):
        self.veteran = veteran
        self.recruit = recruit
        self._sandbox = sandbox
        self._api = api
        self._webhook = webhook
        self._hang = None
        self._random = random
        self._raises = cycle(random.sample([True, False], 2))
        self._done = Counter()
        self._rules = []
        self._outages = []

    @property
    def seats(self):
        return self.veteran, self.recruit

    @property
    def happened(self):
        """Only those that met a request are counted."""
        return self._done + Counter(name for name, rule, _ in self._rules if rule.fired)

    def tend(self, *, calm=False):
        """End the faults whose time is up, or all of them."""
        now = time.monotonic()
        for seat in self.seats:
            seat.check()
            if calm or now >= seat.thaw_at:
                seat.proxy.thaw()
        for _, rule, set_at in self._rules:
            if calm or now > set_at + _UNUSED_AFTER:
                rule.cancel()
        if calm:
            self.mend_webhook()

    def disturb(self):
        random = self._random
        seat = self._leader() if random.random() < 0.9 else random.choice(self.seats)
        proxy, chance = seat.proxy, random.random()
        if chance < 0.02:
            seat.freeze(random.uniform(0.2, 1.5))
            self._done["short freeze"] += 1
        elif chance < 0.08:
            if chance < 0.05:
                self._expect("watch cut in mid-line", proxy.cut_mid_line())
            else:
                self._expect("410", proxy.answer("WATCH", code=410))
            proxy.drop_watches()
        else:
            target = random.choice(
                [("POST", "/replicasets"), ("DELETE", "/replicasets"), ("*", "/status$"), ("*", "")]
                + [("PATCH", "/replicasets")] * 4
            )
            # A leader stops writing a fifth of the Lease before it ends. A write that is on its way
            # for longer than that can land in the next leader's term, which no Lease can prevent.
            seconds = random.uniform(0.05, seat.lease / 10)
            faults = {
                "reply dropped": lambda: proxy.drop_reply(*target),
                "request dropped": lambda: proxy.drop_request(*target),
                "delay": lambda: proxy.delay(*target, seconds=seconds),
                "429": lambda: proxy.answer(*target, code=429, retry_after=random.choice((None, 1))),
                "500": lambda: proxy.answer(*target, code=500),
                "500 after the write": lambda: proxy.answer(*target, code=500, forward=True),
            }
            name = random.choice(list(faults))
            self._expect(name, faults[name]())

    def depose_leader(self):
        if self._leader() is self.veteran:
            self.veteran.freeze(self.veteran.lease + 2)
            self._done["leader frozen past its Lease"] += 1
        else:
            self.recruit.kill()
            self.recruit.start()
            self._done["leader killed"] += 1

    def restart_api_server(self):
        with self._outage():
            self._sandbox.restart_api_server()
        self._done["API server killed"] += 1

    def back_up(self):
        return self._sandbox.back_up()

    def restore(self, backup):
        """Each way in turn. Returns the revision that etcd goes on from."""
        # A request that a frozen proxy kept through the restore would reach a cluster that it was not
        # meant for, which no controller can prevent.
        for seat in self.seats:
            seat.proxy.thaw()
        raised = next(self._raises)
        with self._outage():
            revision = self._sandbox.restore(backup, raised=raised)
        self._done[f"etcd restored, revision {'raised' if raised else 'fallen'}"] += 1
        return revision

    def hang_webhook(self):
        self._hang = self._webhook.hang()
        self._done["webhook hung"] += 1
        return self._hang

    def mend_webhook(self):
        if self._hang:
            self._hang.mend(let_through=self._random.random() < 0.5)
        self._hang = None

    def forbidden(self):
        """The requests that RBAC refused, but for those to a server that had yet to read its roles."""
        refused = (each for seat in self.seats for each in seat.proxy.requests if each.code == 403)
        return [each for each in refused if not any(start < each.at < end for start, end in self._outages)]

    @contextmanager
    def _outage(self):
        began = time.monotonic()
        yield
        self._outages.append((began - _UNUSED_AFTER, time.monotonic()))
        self._finish_deletions()

    def _finish_deletions(self):
        """Deleting a pod with no node takes two writes, and a snapshot or a kill can come between them.

        A real cluster has a pod garbage collector for that. Here it would also take the pods of the
        simulated node, which has no Node object.
        """
        for pod in map(Object, self._api.list(PODS, fieldSelector="spec.nodeName=")):
            if pod.terminating:
                self._api.delete(PODS, pod["metadata"]["namespace"], pod.name, gracePeriodSeconds=0)
                self._done["pod left half deleted"] += 1

    def _leader(self):
        return max(self.seats, key=Seat.last_held_lease)

    def _expect(self, name, rule):
        self._rules.append((name, rule, time.monotonic()))
