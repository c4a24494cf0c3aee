"""A user changes one side after a chosen write of a move, and then does what `migrate` advises."""

import re
from typing import NamedTuple

from controller.model.resources import Resource, other_kind
from controller.views.lookup import Reference
from tests.support.migration import HPAS, WORD_FOR, autoscaler, run_migrate
from tests.support.proxy import FaultProxy

# The deletion of the source comes after these, and ends the move.
WRITES = ("copy", "ping", "pause", "first-hand-over", "last-hand-over", "retarget", "resume")


class Case(NamedTuple):
    to: Resource
    after: str  # one of WRITES
    side: str  # source or target
    change: str  # scale or image
    then: str  # the run goes "on"; or it is interrupted, and the user will "finish" or go "back"

    def __str__(self):
        return "-".join([WORD_FOR[self.to], *self[1:]])


def attempt_with(web, to, after, call=None, *, interrupt=False):
    """Move a Deployment that has two ReplicaSets and an autoscaler. `call()` runs after that write."""

    def made():
        return sum(each.code is not None and each.code < 300 for each in proxy.writes())

    def after_write(request):
        if call and request.code < 300 and made() == count:
            call()

    count = WRITES.index(after) + 1
    with FaultProxy(web.kubeconfig) as proxy:
        proxy.after(times=None, where=lambda request: request.is_write, call=after_write)
        # As good as killed: no request of it gets through any more.
        proxy.answer(code=403, times=None, where=lambda _request: interrupt and made() >= count)
        result = run_migrate(proxy.kubeconfig, web.namespace, web.name, "--to", WORD_FOR[to], "--yes")
        assert made() >= count, result.stderr
    return result


def prepare(web, to, **kwargs):
    source = web.create(other_kind(to), **kwargs).wait_complete().roll("v2")
    web.api.create(HPAS, web.namespace, autoscaler(source.kind))
    return source


def assert_change_survives(web, case):
    """Returns the refusals on the way."""
    to, after, side, change, then = case

    def make(kind):
        if change == "scale":
            web[kind].patch({"spec": {"replicas": 3}}, "scale")
        else:
            web[kind].update("v3")

    def make_first():
        make(to if side == "target" else other_kind(to))

    prepare(web, to)
    end, refusals = other_kind(to) if then == "back" else to, []
    with web.native.record() as seen:
        result = attempt_with(web, to, after, make_first, interrupt=then != "on")
        if then != "on":
            web.let_controllers_act()
            result = web.attempt(end)
        while result.exit_code:
            refusals.append(result.stderr)
            assert len(refusals) <= 2, refusals
            if advice := re.search(r"Make that change to (\S+) too", result.stderr):
                make(Reference.parse(advice[1]).kind)
            else:
                assert re.search("let it finish|once it has rolled out", result.stderr), result.stderr
                web[other_kind(end)].wait_complete()
            result = web.attempt(end)
        moved = web[end].wait_complete()

    sizes = {"v1": 0, "v2": 3} if change == "scale" else {"v1": 0, "v2": 0, "v3": 2}
    assert (moved.sizes(), len(moved.replica_sets())) == (sizes, len(sizes))
    assert (len(seen.pods_started), len(seen.pods_stopped)) == ((1, 0) if change == "scale" else (2, 2))
    assert (moved.get().labels, moved.get()["spec"].get("paused")) == ({}, None)
    assert not web.find(other_kind(end))
    return refusals
