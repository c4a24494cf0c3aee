"""A standby takes over from its caches, and never acts on what is stale in them."""

import pytest

from controller.model.resources import KINDS, REPLICA_SETS
from tests.support import manifests
from tests.support.deployments import Deployment
from tests.support.proxy import FaultProxy
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.usefixtures("_custom_kind")]

SHORT, NEVER_RUNS_OUT = 4, 3600


@pytest.fixture
def links(sandbox):
    """The proxies of the leader and of the standby."""
    with (
        FaultProxy(sandbox.kubeconfig_for("rollwright")) as first,
        FaultProxy(sandbox.kubeconfig_for("rollwright-2")) as second,
    ):
        yield first, second


@pytest.fixture
def start(links, own_controllers, namespace):
    def start(link, says, duration=NEVER_RUNS_OUT):
        process = own_controllers.run(
            *("--native", "--builtin-is-off", "-n", namespace, "--system-namespace", namespace),
            f"--lease-duration={duration}",
            kubeconfig=link.kubeconfig,
        )
        process.wait_until(lambda: says in process.log())
        watched = [resource.path(namespace) for resource in (*KINDS.values(), REPLICA_SETS)]
        process.wait_until(lambda: all(link.seen("WATCH", path) for path in watched))
        return process

    return start


@pytest.fixture
def both(admin, namespace):
    """Creates a Deployment of each kind."""
    return lambda name: [
        Deployment.create(admin, kind, namespace, manifests.deployment(f"{name}-{word}", kind=kind))
        for word, kind in KINDS.items()
    ]


@pytest.mark.parametrize("signal", ["SIGTERM", "SIGKILL"])
def test_a_takeover_makes_no_list_of_everything(start, links, both, signal):
    leader = start(links[0], "started", SHORT if signal == "SIGKILL" else NEVER_RUNS_OUT)
    webs = [web.wait_complete() for web in both("web")]
    start(links[1], "standing by")
    listed = [request for request in links[1].requests if request.is_full_list]
    assert listed

    leader.stop() if signal == "SIGTERM" else leader.kill()
    for web in webs:
        web.roll("v2")

    assert [request for request in links[1].requests if request.is_full_list] == listed


@pytest.mark.parametrize("behind", ["deployments", "replicasets", "deployments|replicasets"])
def test_a_standby_whose_watches_are_behind_does_not_act_on_its_stale_view(start, links, both, behind):
    first, second = links
    leader = start(first, "started")
    start(second, "standing by")
    groups = [both(name) for name in ("rolled", "deleted", "withdrawn", "emptied", "due")]
    rolled, deleted, withdrawn, emptied, due = ([web.wait_complete() for web in group] for group in groups)

    # The standby sees three changes that the leader cannot make.
    def is_kept_from_leader(request):
        names = b"withdrawn-", b"emptied-", b"due-"
        return request.is_write and any(name in request.path.encode() + request.body for name in names)

    first.answer(code=403, times=None, where=is_kept_from_leader)
    for group, change in ((withdrawn, {"image": "v2"}), (emptied, {"replicas": 0}), (due, {"replicas": 3})):
        for web in group:
            web.update(**change)
    for web in due:
        path, version = web.kind.path(web.namespace), web.get().version
        wait_for(lambda: second.watched_up_to(path) >= version, "the standby to hear")  # noqa: B023

    # It misses that two of them are taken back, and all that the leader does next.
    second.hold_events(f"/({behind})$")
    for web in withdrawn + emptied:
        web.update("v1", replicas=2)
    for web in deleted:
        web.delete()
    for web in rolled:
        web.roll("v2")
    wait_for(lambda: not any(web.pods() for web in deleted), "the garbage collector")
    rolled[0].settle()
    pods = [web.pod_uids() for web in rolled + withdrawn + emptied]

    leader.stop()
    for web in due:
        wait_for(lambda: web.sizes() == {"v1": 3}, "the standby to do what is due")  # noqa: B023
    second.release_events()
    for web in rolled + withdrawn + emptied + due:
        web.wait_complete()
    for web in due:
        web.settle()

    assert [web.pod_uids() for web in rolled + withdrawn + emptied] == pods
    writes = [
        write
        for write in second.writes("/replicasets")
        if b"barrier-" not in write.path.encode() + write.body
    ]
    assert [write for write in writes if "/due-" not in write.path] == []
