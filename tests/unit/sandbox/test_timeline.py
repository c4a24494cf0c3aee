"""What the simulated kubelet reports, and when. Times are seconds since the pod was created."""

from itertools import islice

import msgspec
import pytest

from controller.model.meta import format_time, parse_time
from controller.sandbox.pods import RESTARTS, TROUBLE, SimulatedPod
from controller.sandbox.timeline import timeline

CREATED = 1_700_000_000


def play(*tags, count=30, at=0, after=None, annotations=None, restart="Always", **options):
    metadata = {"name": "web", "namespace": "shop", "uid": "u", "creationTimestamp": format_time(CREATED)}
    metadata["annotations"] = annotations or {}
    containers = [{"name": f"c{index}", "image": f"web:{tag}"} for index, tag in enumerate(tags)]
    spec = {"containers": containers, "restartPolicy": restart}
    pod = msgspec.convert({"metadata": metadata, "spec": spec}, SimulatedPod)
    reports = timeline(pod, pod.troubles(), CREATED + at, after and after.state, **options)
    return list(islice(reports, count))


def seconds(timestamp):
    return parse_time(timestamp) - CREATED


def container(report, index=0):
    return report.status["containerStatuses"][index]


def ready(report):
    (condition,) = report.status["conditions"]
    return condition["status"] == "True", seconds(condition["lastTransitionTime"])


def line(report):
    """Time, phase, state, restarts and events."""
    ((state, detail),) = container(report)["state"].items()
    word = "Ready" if ready(report)[0] else detail.get("reason", state)
    code = f":{detail['exitCode']}" if state == "terminated" else ""
    events = "".join(f" {event['reason']}*{event['count']}" for event in report.events)
    restarts = container(report)["restartCount"]
    return f"{report.at - CREATED:g} {report.status['phase']} {word}{code} {restarts}{events}"


TIMELINES = {
    "v1": ["0 Running Ready 0"],
    "2.0-bad": ["0 Running running 0"],
    "missing": ["0 Pending ImagePullBackOff 0"],
    "evicted": ["0 Running running 0", "3 Failed Error:137 0 Evicted*1"],
    "crash": [
        "0 Running CrashLoopBackOff 3 BackOff*1",
        "40 Running Error:1 4",
        "41 Running CrashLoopBackOff 4 BackOff*2",
        "120 Running Error:1 5",
        ...,
    ],
    "flaky": [
        "0 Running Ready 0",
        "3 Running Error:3 0",
        "4 Running Ready 1",
        "7 Running Error:3 1",
        "8 Running CrashLoopBackOff 1 BackOff*1",
        "17 Running Ready 2",
        ...,
    ],
    "probe": [
        "0 Running running 0",
        "1 Running running 0 Unhealthy*1",
        "2 Running running 0 Unhealthy*2",
        "3 Running Completed:0 0 Unhealthy*3 Killing*1",
        "4 Running running 1",
        ...,
    ],
    "noexec": [
        "0 Running StartError:128 0 Failed*1",
        "1 Running StartError:128 1 Failed*2",
        "2 Running CrashLoopBackOff 1 BackOff*1",
        "11 Running StartError:128 2 Failed*3",
        ...,
    ],
    "unmounted": [
        "0 Pending ContainerCreating 0 FailedMount*1",
        "10 Pending ContainerCreating 0 FailedMount*2",
        ...,
    ],
    "unconfigured": ["0 Pending CreateContainerConfigError 0 Failed*1", ...],
}


@pytest.mark.parametrize("tag", TIMELINES)
def test_a_word_in_the_tag_picks_the_timeline(tag):
    lines, expected = [line(report) for report in play(tag)], TIMELINES[tag]
    if len(lines) > len(expected):
        lines[len(expected) - 1 :] = [...]
    assert lines == expected


def test_the_back_off_doubles_up_to_five_minutes():
    states = [container(report)["state"] for report in play("flaky", count=23)]
    waits = [state["waiting"]["message"].split()[1] for state in states if "waiting" in state]
    assert waits == ["10s", "20s", "40s", "1m20s", "2m40s", "5m0s", "5m0s"]


def test_timestamps_say_when_each_thing_happened():
    reports = play("flaky", count=6)
    assert [ready(report)[1] for report in reports] == [0, 3, 4, 7, 7, 17]
    assert {seconds(report.status["startTime"]) for report in reports} == {0}
    assert seconds(container(reports[-1])["state"]["running"]["startedAt"]) == 17
    ended = [container(report)["lastState"]["terminated"] for report in reports[2:]]
    runs = [(seconds(each["startedAt"]), seconds(each["finishedAt"])) for each in ended]
    assert runs == [(0, 3), (0, 3), (4, 7), (4, 7)]


def test_a_container_that_never_started_has_the_epoch_as_its_start():
    ended = container(play("noexec")[2])["lastState"]["terminated"]
    assert (ended["startedAt"], seconds(ended["finishedAt"])) == ("1970-01-01T00:00:00Z", 1)
    assert "executable file not found" in ended["message"]


def test_a_repeated_event_is_one_object_and_a_report_has_no_two_of_one_name():
    first, last = (report.events for report in play("probe")[1:4:2])
    assert first[0]["metadata"] == last[0]["metadata"] != last[1]["metadata"]
    assert (seconds(last[0]["firstTimestamp"]), seconds(last[0]["lastTimestamp"])) == (1, 3)
    assert [event["type"] for event in last] == ["Warning", "Normal"]
    assert len({event["metadata"]["name"] for event in play("noexec", "noexec")[0].events}) == 2


def test_a_live_pod_that_turns_flaky_keeps_its_times_until_it_exits():
    (healthy,) = play("v1")
    same, exited = play("v1", count=2, at=60, after=healthy, annotations={TROUBLE: "flaky"})
    assert same.status == healthy.status
    assert (ready(exited), seconds(container(exited)["state"]["terminated"]["startedAt"])) == ((False, 63), 0)


def test_a_recovered_pod_keeps_its_restarts_and_its_last_exit():
    (report,) = play("v1", at=50, after=play("crash")[1])
    assert (line(report), ready(report)) == ("50 Running Ready 4", (True, 50))
    assert seconds(container(report)["lastState"]["terminated"]["finishedAt"]) == 40


def test_an_unschedulable_pod_starts_when_it_gets_a_node():
    (report,) = play("bad", at=50, after=play("unschedulable")[0])
    assert (seconds(report.status["startTime"]), ready(report)) == (50, (False, 50))


def test_a_flaky_pod_can_be_kept_unready():
    assert {ready(report) for report in play("flaky", never_ready=True)} == {(False, 0)}


def test_a_misspelt_trouble_leaves_it_to_the_image():
    assert play("bad", annotations={TROUBLE: "crush"}) == play("bad")


def test_each_container_has_its_own_trouble():
    assert len(play("v1", "v2")) == 1
    reports = play("v1", "flaky", count=3)
    assert [ready(report) for report in reports] == [(True, 0), (False, 3), (True, 4)]
    assert container(reports[0]) == container(reports[2])


def test_a_trouble_of_the_whole_pod_stops_every_container_and_has_one_event():
    report = play("v1", "unmounted")[0]
    assert container(report, 0)["state"] == container(report, 1)["state"]
    (event,) = report.events
    assert (event["count"], "fieldPath" in event["involvedObject"]) == (1, False)


def test_an_evicted_pod_stays_failed():
    evicted = play("evicted")[-1]
    assert (evicted.status["reason"], play("v1", after=evicted)) == ("Evicted", [])


def test_one_evicted_replica_leaves_fewer_than_100_pods_in_a_day():
    at = 0
    for _ in range(99):
        at = play("evicted", at=at, evicting_for=at)[-1].at - CREATED
    assert at > 24 * 3600


@pytest.mark.parametrize(
    ("tags", "restart", "expected"),
    [
        ("v1", "Never", ["0 Succeeded Completed:0 0"]),
        ("v1", "OnFailure", ["0 Succeeded Completed:0 0"]),
        ("crash", "Never", ["0 Failed Error:1 0"]),
        ("flaky", "Never", ["0 Running Ready 0", "3 Failed Error:3 0"]),
        ("v1 flaky", "Never", ["0 Running Completed:0 0", "3 Failed Completed:0 0"]),
        ("bad", "Never", ["0 Running running 0"]),
        ("crash", "OnFailure", TIMELINES["crash"][:2]),
    ],
)
def test_the_pod_of_a_job_ends_as_its_restart_policy_says(tags, restart, expected):
    assert [line(report) for report in play(*tags.split(), restart=restart, count=2)] == expected


def test_a_container_is_killed_once_for_each_rise_of_the_annotation():
    (running,) = play("v1")
    reports = play("v1", at=10, after=running, annotations={RESTARTS: "1"})
    assert [line(report) for report in reports] == ["10 Running Error:137 0", "11 Running Ready 1"]
    (later,) = play("v1", at=20, after=reports[-1], annotations={RESTARTS: "1"})
    assert later.status == reports[-1].status
