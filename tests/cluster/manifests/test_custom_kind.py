"""What only the custom kind has to prove: that the rest of a cluster works with it, and that a template
which no server has checked does no harm."""

import json

import pytest

from controller.model.resources import CUSTOM, PODS, Resource
from tests.support import manifests
from tests.support.api import Api, Refused
from tests.support.cli import rollwright
from tests.support.deployments import Deployment
from tests.support.migration import HPAS, autoscaler
from tests.support.objects import Object
from tests.support.sandbox import ExtendedSandbox
from tests.support.waiting import wait_for

BUDGETS = Resource("policy", "v1", "poddisruptionbudgets", "PodDisruptionBudget")

pytestmark = pytest.mark.beyond_builtin
custom = pytest.mark.parametrize("kind", ["custom"], indirect=True)


def with_container(image="v1", **fields):
    template = manifests.template("web", image)
    template["spec"]["containers"][0] |= fields
    return template


def reads_green(found):
    """What kstatus, and so Flux and Helm 4, make of a kind that they do not know."""
    flagged = any(found.condition(type_).get("status") == "True" for type_ in ("Reconciling", "Stalled"))
    return found.status["observedGeneration"] == found["metadata"]["generation"] and not flagged


@custom
def test_kubectl_and_the_real_autoscaler_scale_it(deploy, kubectl, admin, namespace):
    web = deploy().wait_complete()
    kubectl("scale", "rwd/web", "--replicas=1")
    web.wait_sizes(v1=1)
    admin.create(HPAS, namespace, autoscaler(CUSTOM, min_replicas=3))
    web.wait_sizes(v1=3)
    admin.delete(HPAS, namespace)


@custom
@pytest.mark.parametrize("limit", [{"maxUnavailable": 1}, {"minAvailable": "50%"}], ids=json.dumps)
def test_a_disruption_budget_allows_one_eviction_and_refuses_the_next(deploy, admin, namespace, limit):
    # Pods get ready only when told to, so the replacement stays unready.
    web = deploy(image="bad").wait_sizes(bad=2)
    first, second = web.pods()
    web.heal(first, second)
    spec = {"selector": {"matchLabels": {"app": "web"}}, **limit}
    admin.create(BUDGETS, namespace, {"metadata": {"name": "web"}, "spec": spec})
    wait_for(lambda: Object(admin.get(BUDGETS, namespace, "web")).count("disruptionsAllowed"), "the budget")

    def evict(pod):
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.name}}
        admin.request("POST", PODS.path(namespace, pod.name, "eviction"), eviction)

    evict(first)
    with pytest.raises(Refused, match="429: Cannot evict pod as it would violate"):
        evict(second)


@custom
@pytest.mark.parametrize(
    "strategy", [manifests.rolling(0, 1), manifests.RECREATE], ids=["rolling", "recreate"]
)
def test_a_template_that_the_server_refuses_is_reported_and_stops_no_pod(deploy, strategy):
    web = deploy(strategy=strategy).wait_complete()
    mistakes = {
        'unknown field "spec.template.spec.containers[0].imagePulPolicy"': {"imagePulPolicy": "Always"},
        'Unsupported value: "Sometimes"': {"imagePullPolicy": "Sometimes"},
        "cannot unmarshal string": {"args": "--verbose"},
        "quantities must match": {"resources": {"limits": {"memory": "1 gig"}}},
    }
    with web.record() as seen:
        for servers_words, mistake in mistakes.items():
            web.update(template=with_container(**mistake))
            found = web.wait_condition("Stalled", "True", "ReplicaSetCreateError").get()
            assert servers_words in found.condition("Stalled")["message"]
        web.settle()
    assert (seen.pods_stopped, seen.replica_sets_created) == ([], [])
    assert not any(map(reads_green, seen.deployments))
    assert reads_green(web.roll("v2").get())


@custom
@pytest.mark.parametrize(
    "strategy", [manifests.rolling(0, 1), manifests.RECREATE], ids=["rolling", "recreate"]
)
def test_spelling_out_a_default_or_respelling_a_quantity_is_no_rollout(deploy, strategy):
    def limited(memory, cpu, **fields):
        return with_container(resources={"limits": {"memory": memory, "cpu": cpu}}, **fields)

    web = deploy(template=limited("1Gi", "500m"), strategy=strategy).wait_complete()
    with web.record() as seen:
        for template in (
            limited(1073741824, 0.5),
            limited("1024Mi", "0.5", imagePullPolicy="IfNotPresent"),
            limited("1Gi", "500m", env=[]),
        ):
            assert reads_green(web.update(template=template).wait_complete().get())
        web.settle()
    assert (seen.pods_stopped, seen.pods_started, seen.replica_sets_created) == ([], [], [])
    assert web.revisions() == {"v1": 1}


@custom
def test_a_bad_deploy_never_reads_green(deploy):
    web = deploy().wait_complete()
    wait_for(lambda: reads_green(web.get()), "a good deploy to read green")
    with web.record() as seen:
        web.update("bad", progressDeadlineSeconds=1)
        web.wait_condition("Stalled", "True", "ProgressDeadlineExceeded")
    assert any(each.condition("Reconciling") for each in seen.deployments)
    assert not any(map(reads_green, seen.deployments))


def test_a_controller_with_nothing_to_serve_says_what_to_do_and_serves_the_kind_once_it_exists():
    with ExtendedSandbox() as empty:
        controller = empty.start_rollwright("--no-leader-elect")
        wait_for(lambda: "nothing to serve" in controller.log(), "the advice")
        assert all(advice in controller.log() for advice in ("rollwright install", "--native"))
        unmovable = rollwright("migrate", "web", "--kubeconfig", empty.kubeconfig)
        assert (unmovable.returncode, "not installed" in unmovable.stderr) == (1, True)

        assert rollwright("install", "--crds-only", "--kubeconfig", empty.kubeconfig).returncode == 0

        admin = Api(empty)
        Deployment.create(admin, CUSTOM, "default", manifests.deployment(kind=CUSTOM)).wait_complete()
        admin.close()
