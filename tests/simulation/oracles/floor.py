"""Invariant 3's floor: no policy keeps too few pods available while a revision that works could add some."""

from tests.simulation.objects import name, size
from tests.simulation.oracles.evidence import FLOOR, Violation


def is_kept(view, stable, newest, share, *, stopped):
    """At rest, under a split that gives `share` pods to the newest revision."""
    available, works = sum(map(view.available, view.owned)), view.world.workloads.works
    if not stopped and size(newest) < share and works(newest):
        raise Violation(FLOOR, f"{name(newest)} gets no room for its {share} pods")
    if available >= view.bounds[0]:
        return
    for rs, could_add in ((stable, True), (newest, share > 0 and not stopped)):
        if could_add and works(rs):
            raise Violation(
                FLOOR, f"{available} of {view.bounds[0]} pods are available, though {name(rs)} works"
            )
