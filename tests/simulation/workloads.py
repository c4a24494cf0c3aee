"""The rest of the cluster: a ReplicaSet controller that lags, pods, and a garbage collector."""

import math
from dataclasses import dataclass
from itertools import count

from controller.model.resources import (
    CONFIG_MAPS,
    ENDPOINT_SLICES,
    HTTP_ROUTES,
    REPLICA_SETS,
    SECRETS,
    SERVICES,
)
from tests.simulation.objects import (
    BROKEN_DATA,
    BROKEN_IMAGE,
    CONFIG,
    FLAKY_IMAGE,
    US,
    controller_uid,
    deleting,
    image_of,
    name,
    put,
    references,
    size,
    uid,
    version,
)
from tests.simulation.pods import Pod

_BACK_OFFS = (0.5, 10, 20)  # After these, a flaky pod stays down, so that the cluster comes to rest.
REPLICA_SET_CONTROLLER = "replicaset-controller"
GARBAGE_COLLECTOR = "garbage-collector"


@dataclass(slots=True)
class Loss:
    """An available pod that went through no fault of the controller's."""

    pod: Pod
    reported_in: int | None = None  # the first version of its ReplicaSet that tells


class Workloads:
    BACKED_UP = ("pods", "losses", "counted_when_grown", "_resized_by_others")

    def __init__(self, server, loop, rng, setup):
        self.pods = {}  # by the uid of their ReplicaSet
        self.losses = []
        self.counted_when_grown = {}  # the available pods that the plan for each last grow knew of
        self.had_troubled_pods = set()  # uids of ReplicaSets
        self.withdrawn = set()  # images that running pods keep, and new ones cannot pull
        self.acting_on = {}  # the version of each ReplicaSet that a sync under way has read
        self.failed_at = {}  # by the uid of a ReplicaSet, when a fault last took a pod of it
        self.on_pods = lambda: None
        self.stalled_until = 0.0
        self._server, self._loop, self._rng, self._setup = server, loop, rng, setup
        self._dirty = set()
        self._resized_by_others = {}
        self._numbers = count(1)
        self._collecting = False
        server.listeners.append(self._notice)

    def live(self, rs):
        return [pod for pod in self.pods.get(uid(rs), ()) if not pod.terminating]

    def everything(self):
        return [pod for pods in self.pods.values() for pod in pods]

    def works(self, rs):
        """Whether the pods that it has, and any more, get ready and stay so."""
        image = image_of(rs["spec"]["template"])
        is_broken = image in self.withdrawn or image.endswith((BROKEN_IMAGE, FLAKY_IMAGE))
        is_broken = is_broken or self._lacks_config(rs["spec"]["template"])
        return not is_broken and not any(pod.broken for pod in self.live(rs))

    def _lacks_config(self, template):
        for source, used in references(template).items():
            kind, _, plain = used.partition("/")
            stored = self._server.objects[SECRETS if kind == "secret" else CONFIG_MAPS].get(plain)
            if BROKEN_DATA in stored.get("data", {}).values() if stored else source != "configmap/extra":
                return True
        return False

    def stuck(self):
        """The uids of the ReplicaSets with a pod that has been unready for 20 s, in whole seconds."""
        unready = (pod for pod in self.everything() if pod.ready_since is None and not pod.terminating)
        long_ago = self._loop.time() - 19
        return frozenset(pod.owner_uid for pod in unready if (pod.unready_since or pod.created) < long_ago)

    def fail(self, pod, seconds):
        self.failed_at[pod.owner_uid] = self._loop.time()
        if pod.counted:
            self.losses.append(Loss(pod))
        pod.ready_since, pod.unready_since, pod.counted = None, self._loop.time(), False
        if seconds is not None:
            self._later(seconds, self._become_ready, pod)
        self._wake(pod.owner_name)

    def evict(self, pod):
        self.fail(pod, None)
        # A watch keeps its order, so the ReplicaSet controller hears of its own earlier deletions first.
        earlier = (each.in_cache_until for each in self.pods[pod.owner_uid] if each.terminating)
        self._terminate(pod, seen_after=max(earlier, default=0.0) - self._loop.time())

    def start_again(self):
        """After a restore, the controllers and kubelets take up what they find."""
        self.acting_on, self._dirty, self._collecting = {}, set(), False
        for pod in self.everything():
            if pod.terminating:
                self._later(self._setup.termination, self._end, pod)
            elif pod.ready_since is None:
                self._later(0.5, self._become_ready, pod)
            elif pod.flaky:
                self._later(3, self._crash, pod)
        for rs_name in self._server.replica_sets:
            self._wake(rs_name)
        self._collect_soon()

    def _later(self, seconds, call, *args):
        restores = self._server.restores
        self._loop.call_later(seconds, lambda: restores == self._server.restores and call(*args))

    def _notice(self, change):
        if change.actor == REPLICA_SET_CONTROLLER or change.resource == ENDPOINT_SLICES:
            return
        if change.resource in CONFIG:
            for pod in self.everything():
                if pod.lacks_config:
                    self._later(0.5, self._become_ready, pod)
        if change.resource == REPLICA_SETS and change.new:
            if change.actor != US and size(change.new) != size(change.old):
                self._resized_by_others[uid(change.new)] = change.version
            if change.old is None or change.old["spec"] != change.new["spec"]:
                self._wake(name(change.new))
            if controller_uid(change.new) in self._owners() and not deleting(change.new):
                return
        elif change.new and not deleting(change.new):
            return
        self._collect_soon()

    def _lag(self):
        return max(0.0, self.stalled_until - self._loop.time()) + self._setup.lag * self._rng.random()

    def _wake(self, rs_name):
        self.on_pods()
        rs = self._server.replica_sets.get(rs_name)
        if rs and uid(rs) in self.acting_on:
            self._dirty.add(uid(rs))
        elif rs:
            self.acting_on[uid(rs)] = rs
            self._later(self._lag(), self._sync, rs)

    def _sync(self, read):
        """Like the real one, it reports the pods as they were before it acted on what it read."""
        del self.acting_on[uid(read)]
        stored = self._server.replica_sets.get(name(read))
        if not stored or uid(stored) != uid(read):
            return
        status, live = self._status(read), self.live(read)
        if status["replicas"] > len(live):  # It waits to see its own deletions before it acts again.
            self._dirty.add(uid(read))
        elif not deleting(stored) and len(live) != size(read):
            self._dirty.add(uid(read))
            for _ in range(size(read) - len(live)):
                self._start(read)
            live.sort(key=lambda pod: (not pod.counted, pod.ready_since is None, pod.ready_since or 0))
            unforeseen = self._could_not_be_foreseen(read, stored)
            for pod in live[size(read) :]:
                if unforeseen and pod.counted:
                    self.losses.append(Loss(pod))
                self._terminate(pod)
        self._server.update_status(REPLICA_SETS, {**stored, "status": status}, REPLICA_SET_CONTROLLER)
        for loss in self.losses:
            lingers = loss.pod.counted and self._loop.time() <= loss.pod.in_cache_until
            if loss.pod.owner_uid == uid(read) and loss.reported_in is None and not lingers:
                loss.reported_in = version(self._server.replica_sets[name(read)])
        if uid(read) in self._dirty:
            self._dirty.remove(uid(read))
            self._wake(name(read))

    def _could_not_be_foreseen(self, read, stored):
        """A shrink that is taken back still costs pods: by someone else, or before a status counted them."""
        by_others = self._resized_by_others.get(uid(read), 0) > version(read)
        uncounted = self.counted_when_grown.get(uid(read), math.inf) <= size(read)
        return size(read) < size(stored) and (by_others or uncounted)

    def _status(self, rs):
        now, wait = self._loop.time(), rs["spec"].get("minReadySeconds", 0)
        live = [pod for pod in self.pods.get(uid(rs), ()) if now < pod.in_cache_until]
        ready = [pod for pod in live if pod.ready_since is not None]
        available = [pod for pod in ready if pod.ready_since + wait <= now]
        for pod in available:
            pod.counted = True
        if len(available) < len(ready):
            self._later(wait, self._wake, name(rs))
        status = {
            "observedGeneration": rs["metadata"]["generation"],
            "replicas": len(live),
            "readyReplicas": len(ready),
            "availableReplicas": len(available),
        }
        if self._setup.reports_terminating:
            status["terminatingReplicas"] = len(self.pods.get(uid(rs), ())) - len(live)
        return status

    def _start(self, rs):
        template, now = rs["spec"]["template"], self._loop.time()
        unpullable = image_of(template) in self.withdrawn
        pod = Pod(f"pod-{next(self._numbers)}", name(rs), uid(rs), template, now, unpullable)
        self.pods.setdefault(uid(rs), []).append(pod)
        if pod.unpullable or pod.flaky:
            self.had_troubled_pods.add(uid(rs))
        self._later(self._rng.choice((0.5, 0.5, 0.5, 1.5)), self._become_ready, pod)

    def _become_ready(self, pod):
        if pod.ready_since is None:
            pod.lacks_config = self._lacks_config(pod.template)
        if pod.lacks_config:
            self.had_troubled_pods.add(pod.owner_uid)
        if not pod.terminating and not pod.never_ready and pod.ready_since is None:
            pod.ready_since, pod.restarts, pod.crashed = self._loop.time(), pod.restarts + pod.crashed, False
            self._wake(pod.owner_name)
            if pod.flaky:
                self._later(3, self._crash, pod)

    def _crash(self, pod):
        if not pod.terminating and pod.ready_since is not None:
            pod.crashed = True
            self.fail(pod, _BACK_OFFS[pod.restarts] if pod.restarts < len(_BACK_OFFS) else None)

    def _terminate(self, pod, seen_after=0.0):
        if not pod.terminating:
            lag = max(seen_after, self._setup.lag * self._rng.random())
            pod.terminating, pod.in_cache_until = True, self._loop.time() + lag
            self._later(lag + self._setup.termination, self._end, pod)
            self.on_pods()

    def _end(self, pod):
        self.pods[pod.owner_uid].remove(pod)
        if self._setup.reports_terminating:
            self._wake(pod.owner_name)

    def _owners(self):
        return {"foreign", None, *map(uid, self._server.objects[self._server.kind].values())}

    def _collect_soon(self):
        if not self._collecting:
            self._collecting = True
            self._later(0.3 * self._rng.random(), self._collect)

    def _collect(self):
        """One write at a time, so that the controller can see every state in between."""
        self._collecting = False
        server, existing = self._server, set(map(uid, self._server.replica_sets.values()))
        for pod in self.everything():
            if pod.owner_uid not in existing:
                self._terminate(pod)
        for deployment in filter(deleting, server.objects[server.kind].values()):
            orphans = "orphan" in deployment["metadata"].get("finalizers", ())
            for resource in (REPLICA_SETS, SERVICES, HTTP_ROUTES) if orphans else ():
                for each in server.objects[resource].values():
                    if controller_uid(each) == uid(deployment):
                        server.update(
                            resource, put(each, ("metadata", "ownerReferences"), None), GARBAGE_COLLECTOR
                        )
                        self._collect_soon()
                        return
            server.delete(server.kind, name(deployment), GARBAGE_COLLECTOR)
            return
        for rs in server.replica_sets.values():
            if controller_uid(rs) not in self._owners() or (deleting(rs) and not self.pods.get(uid(rs))):
                server.delete(REPLICA_SETS, name(rs), GARBAGE_COLLECTOR)
                return
            if deleting(rs):
                for pod in self.live(rs):
                    self._terminate(pod)
                    self._wake(name(rs))
                self._collect_soon()
