"""One cause for one trouble, in the runtime's words, however the kubelet happens to report it."""

import msgspec

from controller.model.pod import Cause, Pod
from tests.support.pods import (
    NO_CONFIG_MAP,
    crashing,
    evicted,
    exited,
    healthy,
    pod,
    restarted,
    running,
    unmounted,
    unschedulable,
    waiting,
)
from tests.support.snapshots import START, table

CRASH = Cause("CrashLoopBackOff", "container app: exited with code 3 (Error)")
PROBE = "Startup probe failed: connection refused"
KILLED = Cause("CrashLoopBackOff", f"container app: killed by its probe: {PROBE}")
PROBE_EVENTS = [("BackOff", "Back-off restarting failed container"), ("Unhealthy", PROBE)]
PULL = 'Failed to pull image "web:v2": not found'
NO_IMAGE = Cause("ImagePullBackOff", f"container app: {PULL}")
NO_EXECUTABLE = 'exec: "serve": executable file not found in $PATH'


@table(
    ("body", "cause"),
    {
        "a healthy pod": (healthy(), None),
        "a pod that is starting": (pod(waiting("ContainerCreating")), None),
        "a crash loop that backs off": (crashing(), CRASH),
        "a crash loop that has just exited": (pod(exited()), CRASH),
        "a crash loop that is ready between two crashes": (restarted(90), CRASH),
        "a container that has recovered": (restarted(60), None),
        "a restart after a long run, as when a node boots": (restarted(90, after=3600), None),
        "the end of its log is left out": (crashing(message="password=hunter2"), CRASH),
        "killed by its probe": (pod(exited(0, "Completed"), events=PROBE_EVENTS), KILLED),
        "the same, while it runs again": (
            pod(running(0), restarts=1, last=exited(0, "Completed"), events=PROBE_EVENTS),
            KILLED,
        ),
        "a crash is not blamed on the probe that it also fails": (pod(exited(), events=PROBE_EVENTS), CRASH),
        "nor is running out of memory": (
            pod(exited(137, "OOMKilled"), events=PROBE_EVENTS),
            Cause("CrashLoopBackOff", "container app: exited with code 137 (OOMKilled)"),
        ),
        "no executable": (
            crashing(code=128, reason="StartError", message=NO_EXECUTABLE),
            Cause("CrashLoopBackOff", f"container app: cannot start: {NO_EXECUTABLE}"),
        ),
        "a pull that has just failed": (pod(waiting("ErrImagePull", PULL)), NO_IMAGE),
        "a pull that backs off": (
            pod(waiting("ImagePullBackOff", "Back-off"), events=[("Failed", PULL)]),
            NO_IMAGE,
        ),
        "a missing ConfigMap volume": (unmounted(), Cause("FailedMount", NO_CONFIG_MAP)),
        "a volume that came in the end": (pod(running(), events=[("FailedMount", NO_CONFIG_MAP)]), None),
        "an eviction": (evicted(), Cause("Evicted", "Usage of EmptyDir exceeds the limit.")),
        "no node": (unschedulable(), Cause("Unschedulable", "0/3 nodes")),
        "an init container that has done its work": (
            pod(running(), initContainerStatuses=[{"name": "setup", "state": exited(0, "Completed")}]),
            None,
        ),
        "an init container that fails": (
            pod(waiting("PodInitializing"), initContainerStatuses=[{"name": "app", "state": exited()}]),
            CRASH,
        ),
    },
)
def test_the_trouble_of_a_pod(body, cause):
    assert msgspec.json.decode(msgspec.json.encode(body), type=Pod).trouble(START + 100) == cause
