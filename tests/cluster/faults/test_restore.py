"""etcd is restored from a backup under running controllers, which must follow the restored specs."""

from contextlib import ExitStack, closing

import pytest

from controller.model.resources import KINDS, LEASES, NAMESPACES, PODS, REPLICA_SETS
from tests.support import manifests
from tests.support.api import Api
from tests.support.cli import install_kind
from tests.support.deployments import Deployment
from tests.support.objects import Object
from tests.support.proxy import FaultProxy
from tests.support.sandbox import ExtendedSandbox
from tests.support.service_accounts import confine_rollwright
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.xdist_group("restore")]

RAISED, FALLEN, RISEN_AGAIN = "raised and compacted", "fallen", "fallen and risen again"
UNDONE = "undone"
OUTLASTS_A_RESTORE = 600


@pytest.fixture(scope="module")
def cluster():
    """A sandbox of its own, since a restore would take back what other tests rely on."""
    with ExtendedSandbox() as running:
        confine_rollwright(running)
        install_kind(running)
        yield running


@pytest.fixture
def api(cluster):
    with closing(Api(cluster)) as client:
        yield client


@pytest.fixture
def home(api):
    """The namespace of the Lease and of the Deployments."""
    name = Object(api.create(NAMESPACES, None, {"metadata": {"generateName": "restore-"}})).name
    yield name
    for resource in (*KINDS.values(), REPLICA_SETS, PODS):
        api.delete(resource, name, gracePeriodSeconds=0)


@pytest.fixture
def pair(cluster, home):
    """A leader and a standby for the whole cluster, each as its process and its proxy."""
    with ExitStack() as stack:
        users = "rollwright", "rollwright-2"
        links = [stack.enter_context(FaultProxy(cluster.kubeconfig_for(user))) for user in users]

        def start(link, says):
            flags = "--native", "--builtin-is-off", f"--lease-duration={OUTLASTS_A_RESTORE}"
            process = cluster.start_rollwright(*flags, "--system-namespace", home, kubeconfig=link.kubeconfig)
            stack.callback(end, process)
            process.wait_until(lambda: says in process.log())
            return process, link

        yield start(links[0], "started"), start(links[1], "standing by")


def end(process):
    """Refusals in its log are no fault here: an API server that is starting forbids everything."""
    process.kill()
    print(f"--- {process.log_file.name}\n{process.log()}")
    assert "Traceback (most recent call last)" not in process.log()


class Team:
    """Deployments of one kind. Each is named for what happens to it between the backup and the restore."""

    def __init__(self, api, kind, namespace, prefix):
        self._place = api, kind, namespace
        self._prefix = prefix
        names = "rolled", "reverted", "replaced", "deleted", "pending"
        self.rolled, self.reverted, self.replaced, self.deleted, self.pending = map(self._create, names)
        self.interrupted = self._create("interrupted")
        self._at_rest = self.rolled, self.reverted, self.replaced

    def prepare(self):
        self.reverted.wait_complete().roll("v2")
        for each in (*self._at_rest, self.deleted, self.pending, self.interrupted):
            each.wait_complete()

    def leave_work(self):
        """The backup holds these changes, and no answer to them. After the restore no event repeats them."""
        self.pending.update("v2")
        self.deleted.scale(3)
        self.interrupted.scale(3)
        self._before = self._footprint()

    def go_on(self):
        self.rolled.update(UNDONE, replicas=5)
        self.interrupted.wait_complete().update(UNDONE)
        self.reverted.update("v1")
        self.deleted.delete()
        self.replaced.delete()
        self.added = self._create("added", UNDONE)
        self._create("replaced", UNDONE)
        for each in (*self._at_rest, self.pending, self.added):
            each.wait_complete()

    def check_restored(self):
        self.pending.wait_sizes(v1=0, v2=2).wait_complete()
        self.deleted.wait_sizes(v1=3).wait_complete()
        # The leader may wait out its create in doubt, which takes half a minute. Its status says so.
        assert set(self.interrupted.wait_observed().sizes()) == {"v1"}
        self.rolled.settle()
        assert self._footprint() == self._before
        for each in self._at_rest:
            found = each.get()
            counts = [found.count(field) for field in ("replicas", "updatedReplicas", "availableReplicas")]
            assert counts == [2, 2, 2]
            assert found.count("observedGeneration") == found["metadata"]["generation"]
        api, _, namespace = self._place
        assert api.list(REPLICA_SETS, namespace, labelSelector=f"app={self.added.app}") == []
        assert self.added.pods() == []

    def check_a_later_change(self):
        """It gets the generation that the undone change had."""
        for each in self._at_rest:
            each.update("v3")
        self.rolled.wait_sizes(v1=0, v3=2).wait_complete()
        self.reverted.wait_sizes(v1=0, v2=0, v3=2).wait_complete()
        self.replaced.wait_sizes(v1=0, v3=2).wait_complete()
        assert self.rolled.revisions() == {"v1": 1, "v3": 2}

    def _footprint(self):
        """A resize changes a ReplicaSet's generation, even one that is taken back."""
        return {
            each.name: (each.pod_uids(), {rs.uid: rs["metadata"]["generation"] for rs in each.replica_sets()})
            for each in self._at_rest
        }

    def _create(self, name, image="v1"):
        _, kind, _ = self._place
        return Deployment.create(
            *self._place, manifests.deployment(f"{self._prefix}-{name}", image, kind=kind)
        )


def undo_some_work(cluster, api, home, links, how):
    """Returns the teams, after the restore. The links record only what is sent from the restore on."""
    teams = [Team(api, kind, home, name) for name, kind in KINDS.items()]
    for team in teams:
        team.prepare()
    links[0].freeze()
    for team in teams:
        team.leave_work()
    backup = cluster.back_up()
    lost = links[0].drop_request(
        "POST", "/replicasets$", times=None, where=lambda r: b"interrupted" in r.body
    )
    links[0].thaw()
    for team in teams:
        team.go_on()
    for team in teams:
        team.rolled.settle()
    wait_for(lambda: len({r.json()["metadata"]["name"] for r in lost.hits}) == len(teams), "creates in doubt")

    reached = cluster.etcd.revision()
    for link in links:
        link.requests.clear()
        if how == RISEN_AGAIN:
            link.go_down()
    restored = cluster.restore(backup, raised=how == RAISED)
    lost.cancel()
    assert (restored > reached) == (how == RAISED)
    if how == RISEN_AGAIN:
        write_past(api, home, reached)
    return teams


def write_past(api, namespace, revision):
    """With objects of every watched kind, so that the server takes any older version for its own."""
    bodies = {
        kind: manifests.deployment("busy", replicas=0, kind=kind, paused=True) for kind in KINDS.values()
    }
    bodies[REPLICA_SETS] = manifests.replica_set("busy", replicas=0, app="none")
    versions = {}
    for resource, body in bodies.items():
        api.list(resource, namespace, resourceVersion="0")  # This starts the watch cache of a custom kind.
        versions[resource] = Object(api.create(resource, namespace, body)).version
    while min(versions.values()) <= revision:
        for resource, version in versions.items():
            label = {"metadata": {"labels": {"after": str(version)}}}
            versions[resource] = Object(api.patch(resource, namespace, "busy", label)).version


def replace_leader(api, home, leader):
    """Its Lease is released by hand, because it is too long to wait for."""
    leader.check()
    leader.kill()
    api.patch(LEASES, home, "rollwright", {"spec": {"holderIdentity": None}})


def undone_writes(link):
    """The writes that made a ReplicaSet of the undone image, if only for a moment."""
    return [w for w in link.writes("/replicasets") if f"app:{UNDONE}".encode() in w.body and w.code == 201]


@pytest.mark.parametrize("how", [RAISED, FALLEN, RISEN_AGAIN])
def test_the_leader_follows_the_restored_specs_and_so_does_its_successor(cluster, api, home, pair, how):
    (leader, first), (standby, second) = pair
    teams = undo_some_work(cluster, api, home, [first, second], how)
    if how == RISEN_AGAIN:
        first.come_up()
        second.come_up()

    for team in teams:
        team.check_restored()
    assert undone_writes(first) == []
    assert "started" not in standby.log()
    teams[0].check_a_later_change()

    replace_leader(api, home, leader)
    teams[1].check_restored()
    teams[1].check_a_later_change()
    for team in teams:
        assert team.interrupted.wait_complete().sizes() == {"v1": 3}
    assert undone_writes(first) + undone_writes(second) == []


def test_a_standby_that_is_the_first_to_see_the_restored_cluster_follows_it(cluster, api, home, pair):
    (leader, first), (standby, second) = pair
    teams = undo_some_work(cluster, api, home, [first, second], RISEN_AGAIN)
    replace_leader(api, home, leader)
    second.come_up()
    wait_for(lambda: "started" in standby.log(), "the standby to take over")

    for team in teams:
        team.check_restored()
    for team in teams:
        team.check_a_later_change()
    assert undone_writes(second) == []
