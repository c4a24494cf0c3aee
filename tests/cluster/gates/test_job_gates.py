import pytest

from controller.model import names
from controller.model.resources import CRON_JOBS, JOBS
from tests.support import manifests
from tests.support.commands import InProcess
from tests.support.gates import job, wait_measured, wait_stopped, wait_trouble
from tests.support.objects import Object
from tests.support.waiting import eventually, wait_for

pytestmark = pytest.mark.beyond_builtin

TWICE = [{"weight": 50, "hold": "0s"}] * 2


@pytest.fixture
def cron_job(admin, namespace):
    """The image says how its Jobs end: see tests/support/prometheus.py."""

    def create(name, image, *, suspend=True):
        template = {"spec": manifests.template(name, image, restartPolicy="Never")["spec"]}
        jobs = {"spec": {"backoffLimit": 0, "ttlSecondsAfterFinished": 0, "template": template}}
        spec = {"schedule": "@yearly", "suspend": suspend, "jobTemplate": jobs}
        admin.create(CRON_JOBS, namespace, {"metadata": {"name": name}, "spec": spec})

    yield create
    admin.delete(JOBS, namespace, propagationPolicy="Background")


@pytest.fixture
def jobs(admin, namespace):
    return lambda gate: [
        Object(each) for each in admin.list(JOBS, namespace, labelSelector=f"{names.GATE}={gate}")
    ]


def made(audit, prefix):
    creates = (write for write in audit.writes() if (write.resource, write.verb) == ("jobs", "create"))
    return [write.name for write in creates if write.name.startswith(prefix) and not write.rejected]


def test_a_job_runs_once_for_each_step_and_attempt(start, gated, cron_job, jobs, audit, sandbox, namespace):
    cron_job("works", "v1")
    cron_job("fails", "crash")
    stable = [gated("good", "v1", job("works"), steps=TWICE), gated("bad", "v1", job("fails"), steps=TWICE)]
    start()
    good, bad = (each.wait_complete().update("v2") for each in stable)

    assert good.wait_complete().sizes() == {"v1": 0, "v2": 2}
    assert len(set(made(audit, "good-"))) == len(made(audit, "good-")) == 2
    eventually(lambda: jobs("works"), [])

    cause = wait_stopped(bad)["cause"]
    (failed,) = jobs("fails")  # It stays for its log.
    assert f"failed (BackoffLimitExceeded); see `kubectl logs -n {namespace} job/{failed.name}`" in cause
    assert failed["spec"]["ttlSecondsAfterFinished"] == 3600
    assert [owner["uid"] for owner in failed.owners] == [bad.replica_set("v2").uid]
    InProcess(sandbox.kubeconfig, namespace)("retry", "bad")
    wait_for(lambda: len(jobs("fails")) == 2, "a Job for the second attempt")


def test_a_job_is_told_its_release_outlives_a_leader_and_ends_with_the_release(
    start, gated, cron_job, jobs, audit, admin, namespace, sandbox
):
    web, lost = gated("web", "v1", job("smoke")), gated("lost", "v1", job("removed"))
    cron_job("removed", "bad")
    first = start()
    lost.wait_complete().update("v2")
    wait_trouble(web.wait_complete().update("v2"), "smoke", "there is no CronJob smoke")
    web.wait_condition("ReplicaFailure", "True", "GateUnusable")
    cron_job("smoke", "bad", suspend=False)
    wait_trouble(web, "smoke", "must have `suspend: true`")
    admin.patch(CRON_JOBS, namespace, "smoke", {"spec": {"suspend": True}})
    name = wait_measured(web, "smoke", lambda found: "job" in found, "to make its Job")["job"]

    (running,), (canary,) = jobs("smoke"), web.pods("v2")
    told = {
        each["name"]: each["value"] for each in running["spec"]["template"]["spec"]["containers"][0]["env"]
    }
    assert told == {
        "ROLLWRIGHT_NAMESPACE": namespace,
        "ROLLWRIGHT_NAME": "web",
        "ROLLWRIGHT_REVISION": "2",
        "ROLLWRIGHT_STABLE_REVISION": "1",
        "ROLLWRIGHT_HASH": canary.labels["pod-template-hash"],
        "ROLLWRIGHT_ATTEMPT": "2",
        "ROLLWRIGHT_STEP": "1",
        "ROLLWRIGHT_PODS": canary.name,
        "ROLLWRIGHT_POD_IPS": canary.status["podIP"],
    }

    removed = wait_measured(lost, "removed", lambda found: "job" in found, "to make its Job")["job"]
    first.terminate()
    first.wait()
    admin.delete(JOBS, namespace, removed, propagationPolicy="Background")
    start()
    wait_trouble(lost, "removed", "was deleted before it ended")
    assert (made(audit, "web-"), made(audit, "lost-")) == ([name], [removed])
    assert [each.uid for each in jobs("smoke")] == [running.uid]

    InProcess(sandbox.kubeconfig, namespace)("abort", "web")
    eventually(lambda: jobs("smoke"), [])
