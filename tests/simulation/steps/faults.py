"""What goes wrong by itself."""

from dataclasses import dataclass

from controller.model.resources import REPLICA_SETS
from tests.simulation.objects import image_of, put
from tests.simulation.steps.catalogue import OTHER, pick, step


@step("fault", 2, count=(1, 1, 3), seconds=(0.5, 10))
def pods_fail(world, count, seconds):
    ready = [pod for pod in world.workloads.everything() if pod.ready_since and not pod.terminating]
    for pod in world.rng.sample(ready, min(count, len(ready))):
        world.workloads.fail(pod, seconds)
    return ready


@step("fault", 2, times=(1, 4), every=(1, 10))
def evict(world, times, every):
    """A drain, or a node under pressure. Each pod's replacement is healthy."""
    if live := [pod for pod in world.workloads.everything() if not pod.terminating]:
        world.workloads.evict(world.rng.choice(live))
    if times > 1:
        world.loop.call_later(every, evict, world, times - 1, every)
    return live


@step("fault", 1, which=(0, 1, 1, 1))
def withdraw_image(world, which):
    """Its pods go on running, but no new one starts."""
    if rs := pick(world, which):
        world.workloads.withdrawn.add(image_of(rs["spec"]["template"]))
    return rs


_TARGETS = ("any", "replicaset", "replicaset", "create")


_CUT_OFF = (0, 0, 0, 6)


@dataclass(slots=True, eq=False)
class Armed:
    """A fault that lies in wait for a write."""

    fault: str
    target: str
    skip: int
    seconds: float = 0
    cut_off: float = 0

    def strikes(self, method, path):
        self.skip -= {"any": True, "replicaset": "replicasets" in path, "create": method == "POST"}[
            self.target
        ]
        return self.skip < 0


@step("fault", 4, target=_TARGETS, skip=(0, 0, 1, 2), seconds=(0, 0.5, 4))
def crash_after_write(world, **when):
    world.armed.append(Armed("crash", **when))


@step("fault", 4, target=_TARGETS, skip=(0, 0, 1, 2), cut_off=_CUT_OFF)
def lose_reply(world, **when):
    world.armed.append(Armed("lost reply", **when))


@step("fault", 4, target=_TARGETS, skip=(0, 0, 1, 2), seconds=(0.05, 0.3, 2, 10), cut_off=_CUT_OFF)
def delay_write(world, **when):
    world.armed.append(Armed("late write", **when))


@step("fault", 1, seconds=(0.3, 2, 12))
def outage(world, seconds):
    world.cut_off(seconds)


@step("fault", 4, of=("replicasets", "replicasets", "deployments"), seconds=(0.3, 2, 10))
def stale_cache(world, of, seconds):
    if stream := _stream(world, of):
        stream.stalled_until = world.loop.time() + seconds
        world.expect_change_in(seconds)
    return stream


@step("fault", 1, of=("replicasets", "deployments"))
def relist(world, of):
    if stream := _stream(world, of):
        stream.relist()
    return stream


@step("fault", 3, seconds=(1, 5))
def stale_status(world, seconds):
    world.workloads.stalled_until = world.loop.time() + seconds
    return True


@step("fault", 2, restart=(False, True))
def garble_messages(world, restart):
    """As if a version with other wording had written them."""
    conditions = world.deployment and world.deployment["status"].get("conditions")
    if not conditions:
        return None
    garbled = [each | {"message": each["message"][::-1]} for each in conditions]
    if restart:
        world.crash(1)
    asked = put(world.deployment, ("status", "conditions"), garbled)
    return world.server.update_status(world.server.kind, asked, OTHER)


def _stream(world, plural):
    return (
        world.process
        and world.process.streams[REPLICA_SETS if plural == "replicasets" else world.server.kind]
    )
