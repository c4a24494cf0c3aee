"""Pods as a real kubelet reports them, for tests in memory. Times are seconds since START."""

from controller.model.meta import format_time
from tests.support.snapshots import START

NO_CONFIG_MAP = 'MountVolume.SetUp failed for volume "config" : configmap "app" not found'


def at(seconds):
    return format_time(START + seconds)


def pod(state=None, *, created=0, since=None, ready=False, restarts=0, last=None, events=(), **status):
    """`events` are pairs of a reason and a message, the latest first."""
    condition = {"type": "Ready", "status": str(ready), "lastTransitionTime": at(since or created)}
    container = {"name": "app", "restartCount": restarts, "state": state, "lastState": last or {}}
    return {
        "metadata": {"name": "pod", "creationTimestamp": at(created)},
        "status": {
            "phase": "Running",
            "conditions": [condition],
            "containerStatuses": [container] * bool(state),
        }
        | status,
        "warnings": [
            {"metadata": {"name": "event"}, "involvedObject": {}, "reason": reason, "message": message}
            for reason, message in events
        ],
    }


def running(started=0):
    return {"running": {"startedAt": at(started)}}


def waiting(reason, message=""):
    return {"waiting": {"reason": reason, "message": message}}


def exited(code=3, reason="Error", *, when=0, after=3, **more):
    times = {"startedAt": at(when - after), "finishedAt": at(when)}
    return {"terminated": {"exitCode": code, "reason": reason, **times, **more}}


def healthy(created=0):
    return pod(running(created), created=created, ready=True)


def crashing(restarts=2, **how):
    return pod(waiting("CrashLoopBackOff"), restarts=restarts, last=exited(**how))


def restarted(started, restarts=1, **how):
    """It is ready again."""
    return pod(running(started), since=started, ready=True, restarts=restarts, last=exited(**how))


def unpullable(created=0):
    return pod(waiting("ImagePullBackOff", "Back-off pulling image"), created=created, phase="Pending")


def unmounted(message=NO_CONFIG_MAP):
    return pod(waiting("ContainerCreating"), events=[("FailedMount", message)], phase="Pending")


def unschedulable(created=0):
    scheduled = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "0/3 nodes"}
    return pod(created=created, phase="Pending", conditions=[scheduled])


def evicted():
    return pod(exited(137), phase="Failed", reason="Evicted", message="Usage of EmptyDir exceeds the limit. ")
