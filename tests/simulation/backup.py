"""A backup of etcd. The pods, and what the oracles know of the past, go back with it."""

from copy import deepcopy

from tests.simulation.steps import traffic


class Backup:
    def __init__(self, world):
        self._world = world
        self._stored = world.server.back_up()
        oracles = world.oracles
        parts = world.workloads, oracles, oracles.stops, oracles.freshness, oracles.gating, oracles.config
        self._parts = [
            (part, deepcopy({key: getattr(part, key) for key in part.BACKED_UP})) for part in parts
        ]

    def restore(self, *, raised):
        world = self._world
        present = list(world.server.replica_sets.values())
        world.server.restore(self._stored, raised=raised)
        for part, fields in self._parts:
            vars(part).update(deepcopy(fields))
        world.workloads.start_again()
        world.oracles.config.note_sources()
        if world.setup.routed:
            world.gateway.start_again()
            world.oracles.requests.restored()
            world.loop.call_later(10, traffic.create_what_is_missing, world)
        world.oracles.freshness.restored(present)
        world.oracles.unanswered.forget_the_specs()
