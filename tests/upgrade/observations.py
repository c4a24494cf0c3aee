"""What must come through an upgrade unchanged, seen from outside the controller."""

import json
import time
from contextlib import contextmanager
from datetime import datetime

from controller.model.resources import KINDS, PODS, REPLICA_SETS
from tests.support.deployments import BARRIER, barrier
from tests.support.objects import Object
from tests.support.waiting import wait_for
from tests.upgrade import cases

_FIELDS = ("revision", "state", "awaits", "paused", "aborted", "replicas", "step", "deadline")
_STEP_FIELDS = ("number", "of", "newPods", "heldSince", "endsAt")

_LATENESS = 12
"""How many seconds a busy machine may take to act on a clock that has run out."""


def summaries(cli):
    """Name -> where `rollwright list` says that its rollout stands."""
    return {item["name"]: summary(item) for item in json.loads(cli("list", "-o", "json"))}


def summary(item):
    """The released fields of `status` or `list` that tell the step, the clocks and the outcome."""
    step = item["step"] and {field: item["step"][field] for field in _STEP_FIELDS}
    return {field: item[field] for field in _FIELDS} | {"step": step}


def clock_end(summary):
    """When its deadline or its hold ends, as Unix time; None if neither is running."""
    text = summary["deadline"] or (summary["step"] or {}).get("endsAt")
    return text and datetime.fromisoformat(text).timestamp()


def settle(api, namespace):
    """Return once the controller has had its turn at every Deployment, and nothing further happens."""

    def versions():
        return {each.uid: each.version for each in _list(api, namespace, *KINDS.values(), REPLICA_SETS, PODS)}

    def still():
        before = versions()
        for kind in KINDS.values():
            barrier(api, kind, namespace)
        return versions() == before

    wait_for(still, "the namespace to come to rest")


@contextmanager
def undisturbed(api, namespace):
    """No pod starts or stops, and no ReplicaSet is sized. One may be made, if it is and stays empty."""

    def pods():
        return {pod.name for pod in _list(api, namespace, PODS)}

    def replica_sets():
        # The generation betrays a size that was changed and changed back.
        found = _list(api, namespace, REPLICA_SETS)
        return {(rs.name, rs.uid): (rs["metadata"]["generation"], rs.size) for rs in found}

    pods_before, before = pods(), replica_sets()
    yield
    settle(api, namespace)
    sized = {key: state for key, state in replica_sets().items() if state != before.get(key, (1, 0))}
    assert not sized, f"these were sized, and have this generation and size: {sized}"
    changed = pods() ^ pods_before
    assert not changed, f"these pods started or stopped: {sorted(changed)}"


def failures(api, namespace):
    """Name -> the reason of ReplicaFailure, for each Deployment that has that condition."""
    conditions = {web.name: web.condition("ReplicaFailure") for web in _list(api, namespace, *KINDS.values())}
    return {name: condition["reason"] for name, condition in conditions.items() if condition}


def assert_clocks_end_on_time(deployments, ends):
    """`ends` maps each name to a Unix time. A controller must be at work already."""
    began, seen_at = time.time(), {}

    def all_ended():
        for web in deployments:
            if web.name not in seen_at and _clock_has_ended(web):
                seen_at[web.name] = time.time()
        return len(seen_at) == len(deployments)

    wait_for(all_ended, "every hold and deadline to end")
    for web in deployments:
        end, seen = ends[web.name], seen_at[web.name]
        # The commands round a time up to the second.
        assert end - 1 <= seen <= max(end, began) + _LATENESS, f"{web.name} was off by {seen - end:+.0f} s"
        cases.wait_clock_ended(web)


def _clock_has_ended(web):
    if cases.case_of(web) == "timed-step":
        return web.sizes() != {"v1": 3, "v2": 1}
    return web.condition("Progressing") == ("False", "ProgressDeadlineExceeded")


def _list(api, namespace, *resources):
    found = (Object(item) for resource in resources for item in api.list(resource, namespace))
    return [each for each in found if not each.name.startswith(BARRIER)]
