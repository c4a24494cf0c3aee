"""The controllers that are compared."""

from typing import NamedTuple

from controller.model.resources import CUSTOM, NATIVE, Resource
from controller.sandbox.cluster import Sandbox
from controller.sandbox.processes import Process

LEASES_IN = "default"  # It has no other Leases.


class Contender(NamedTuple):
    name: str
    kind: Resource
    is_builtin: bool = False
    tuned: bool = False
    flags: tuple[str, ...] = ()  # more for `rollwright run`

    @property
    def user(self) -> str:
        """As in the audit log."""
        return "builtin" if self.is_builtin else "rollwright"

    def start(self, cluster: Sandbox, *, elected: bool) -> Process:
        """`elected` turns on its own leader election, with the default timing."""
        if self.is_builtin:
            election = ("--leader-elect=true", f"--leader-elect-resource-namespace={LEASES_IN}")
            return cluster.start_builtin(*(election if elected else ()), tuned=self.tuned)
        return cluster.start_rollwright(
            *(("--native", "--builtin-is-off") if self.kind == NATIVE else ()),
            f"--system-namespace={LEASES_IN}" if elected else "--no-leader-elect",
            *self.flags,
        )


SHIPPED = Contender("built-in, as shipped", NATIVE, is_builtin=True)
TUNED = Contender("built-in, tuned", NATIVE, is_builtin=True, tuned=True)
OURS = Contender("rollwright", NATIVE)
OURS_CUSTOM = Contender("rollwright, custom kind", CUSTOM)
CONTENDERS = (SHIPPED, TUNED, OURS, OURS_CUSTOM)
