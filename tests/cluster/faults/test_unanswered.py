"""A write to a ReplicaSet gets no answer, and the change that called for it is taken back meanwhile."""

import pytest

from controller.model.names import FENCE
from tests.support.api import Refused
from tests.support.deployments import barrier
from tests.support.proxy import FaultProxy
from tests.support.waiting import wait_for
from tests.support.webhook import CREATE, UPDATE

pytestmark = pytest.mark.beyond_builtin


def take_back(web, **spec):
    """Returns once the controller has heard of it."""
    web.update(**spec)
    barrier(web.api, web.kind, web.namespace)


@pytest.fixture
def web(deploy, own_controllers, namespace):
    """Served by a leader, whose writes time out with its Lease: after 4 s."""
    flags = "--native", "--builtin-is-off", "--lease-duration=5"
    own_controllers.run(*flags, "-n", namespace, "--system-namespace", namespace)
    return deploy().wait_complete().settle()


def mend(hang, tries):
    """The webhook works again for what comes after so many requests. Those time out."""
    hang.wait(tries)
    hang.mend()
    wait_for(lambda: len(hang.ended) == len(hang.began), "the requests to time out")


@pytest.mark.parametrize(("kind", "tries"), [("native", 1), ("custom", 2)], indirect=["kind"])
def test_a_scale_to_zero_that_hung_and_was_taken_back_restarts_no_pod(web, webhook, tries):
    hang = webhook.hang(UPDATE)
    with web.record() as seen:
        web.scale(0)
        hang.wait()
        take_back(web, replicas=2)
        mend(hang, tries)
        web.wait_complete().scale(3).wait_complete().settle()
    assert (len(seen.pods_stopped), len(seen.pods_started)) == (0, 1)


@pytest.mark.parametrize(("kind", "tries"), [("native", 2), ("custom", 1)], indirect=["kind"])
def test_a_create_that_hung_starts_no_pod_once_its_template_is_withdrawn(web, webhook, tries):
    hang = webhook.hang(CREATE)
    with web.record() as seen:
        web.update("withdrawn")
        hang.wait()
        take_back(web, image="v1")
        mend(hang, tries)
        web.wait_complete().scale(3).wait_complete().settle()
    assert ([pod.image for pod in seen.pods_started], len(seen.pods_stopped)) == (["v1"], 0)
    assert web.get().revision == web.replica_set("v1").revision == max(web.revisions().values())


@pytest.mark.native_only
@pytest.mark.parametrize(
    ("method", "change"),
    [("PATCH", {"replicas": 0}), ("POST", {"image": "withdrawn"})],
    ids=["shrink", "create"],
)
def test_a_lost_write_that_arrives_after_it_was_settled_is_refused(
    deploy, own_controllers, sandbox, admin, method, change
):
    with FaultProxy(sandbox.kubeconfig_for("rollwright")) as link:
        own_controllers.start(kubeconfig=link.kubeconfig)
        web = deploy(revisionHistoryLimit=0).wait_complete().settle()  # A prune would free the name.
        held = link.hold(method, "/replicasets", drop=True, where=lambda request: request.is_write)
        with web.record() as seen:
            web.update(**change)
            lost = held.wait()
            take_back(web, image="v1", replicas=2)
            held.release()
            web.wait_complete().settle()

            with pytest.raises(Refused) as refusal:
                admin.request(method, lost.path, lost.json(), lost.headers["Content-Type"], **lost.query)
    assert refusal.value.code in (409, 422)
    assert (seen.pods_stopped, seen.pods_started) == ([], [])


@pytest.mark.native_only
def test_a_page_of_a_proxy_in_place_of_a_reply_counts_as_no_answer(deploy, own_controllers, sandbox):
    with FaultProxy(sandbox.kubeconfig_for("rollwright")) as link:
        own_controllers.start(kubeconfig=link.kubeconfig)
        web = deploy().wait_complete().settle()
        link.answer("PATCH", "/replicasets", code=200)
        web.scale(3).wait_complete()
    assert web.replica_set("v1").labels[FENCE] == "1"
