"""The shipped guards for a whole cluster.

They are never removed from a sandbox that goes on to use them: the API server would stop its cache of
apps/v1 parameters for good.
"""

from contextlib import contextmanager

from controller.files.shipped import GUARDS, shipped_objects
from controller.model.resources import CUSTOM, KINDS, NATIVE
from tests.support import manifests
from tests.support.api import Refused
from tests.support.controllers import review
from tests.support.kube import resource_of
from tests.support.waiting import wait_for

OF_A_RELEASE = {
    "labels": {"app.kubernetes.io/managed-by": "Helm"},
    "annotations": {"meta.helm.sh/release-name": "shop"},
}


def install_guards(api):
    """Returns once they are in force. No Deployment controller may be running."""
    for body in shipped_objects(GUARDS):
        api.create(resource_of(api, body), None, body)
    wait_until_guards_see_all(api)


def wait_until_guards_see_all(api):
    """Makes a pair that each policy refuses. A cache that has the pair has all that came before it."""
    name = api.create(NATIVE, "default", _probe(NATIVE, generateName="probe-"))["metadata"]["name"]
    api.create(CUSTOM, "default", _probe(CUSTOM, name=name))
    for kind in KINDS.values():
        api.patch(kind, "default", name, {"status": {"replicas": 1, "readyReplicas": 1}}, "status")
    for kind in KINDS.values():
        wait_for(lambda kind=kind: refusal(api.delete, kind, "default", name), f"the guard of {kind}")
    wait_for(lambda: refusal(api.create, NATIVE, "default", _probe(NATIVE, name=name)), "Helm's guard")
    for kind in KINDS.values():
        api.delete(kind, "default", name, propagationPolicy="Orphan")


def _probe(kind, **metadata):
    return manifests.deployment(kind=kind) | {"metadata": OF_A_RELEASE | metadata}


def refusal(write, *arguments, **query):
    """What a guard says to a dry run of this write, or None."""
    try:
        write(*arguments, dryRun="All", **query)
    except Refused as refused:
        if "ValidatingAdmissionPolicy" in refused.message:
            return refused.message
        if refused.code != 409:  # Admission comes before the check that the name is free.
            raise
    return None


@contextmanager
def both_controllers(sandbox):
    """As on a managed cluster: the built-in controller serves apps/v1, and rollwright the custom kind."""
    processes = [sandbox.start_builtin(tuned=True), sandbox.start_rollwright("--no-leader-elect")]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
    review(processes[1])
