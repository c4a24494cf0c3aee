"""The rollout policy and the records of a rollout, read without the controller's help."""

import json
import math
from typing import NamedTuple

from tests.simulation.objects import OUR_PREFIX, RELEASE, REVISION, annotations, labels

_FIELDS = {
    "partition": "partition",
    "steps": "steps",
    "auto-rollback": "autoRollback",
    "fail-fast": "failFast",
    "rollback-window": "rollbackWindow",
}


class Policy(NamedTuple):
    partition: int | str | None = None
    steps: tuple = ()
    auto_rollback: bool = False
    fail_fast: bool = False
    rollback_window: int = 0
    gates: tuple = ()
    traffic: dict | None = None
    blue_green: bool = False
    config: dict | None = None
    malformed: bool = False

    @property
    def has_route(self):
        return "httpRoute" in (self.traffic or {})


def has_own_policy(deployment):
    is_annotated = any(key.startswith(OUR_PREFIX) for key in annotations(deployment))
    return is_annotated or bool(deployment["spec"].get("rollout"))


def selecting(deployment, policies):
    """The RolloutPolicies that apply to it."""
    has = labels(deployment).items()
    found = [each for each in policies if each["spec"]["selector"].get("matchLabels", {}).items() <= has]
    return [] if not found or has_own_policy(deployment) else found


def read_policy(deployment, policies):
    if len(shared := selecting(deployment, policies)) > 1:
        return Policy(malformed=True)
    values = dict(shared[0]["spec"] if shared else deployment["spec"].get("rollout") or {})
    for key, text in annotations(deployment).items():
        if key.startswith(OUR_PREFIX):
            try:
                field = _FIELDS[key.removeprefix(OUR_PREFIX)]
                value = text if text.endswith("%") else json.loads(text)
            except (KeyError, ValueError):
                return Policy(malformed=True)
            if values.setdefault(field, value) != value:
                return Policy(malformed=True)
    blue_green, limits = values.get("blueGreen"), deployment["spec"]["strategy"].get("rollingUpdate", {})
    if blue_green is not None:
        preview = {"weight": 0} | {key: blue_green[key] for key in blue_green.keys() & {"hold"}}
        values["steps"] = preview, {"weight": 100, "hold": blue_green.get("keepOld"), "gates": []}
    lacks_room = "traffic" in values and deployment["spec"]["replicas"] and not limits.get("maxSurge")
    if lacks_room if blue_green is None else "traffic" not in values:
        return Policy(malformed=True)
    splits = ("partition" in values) + ("steps" in values)
    if splits + (deployment["spec"]["strategy"]["type"] == "Recreate") > 1 or (
        "gates" in values and not splits
    ):
        return Policy(malformed=True)
    return Policy(
        values.get("partition"),
        tuple(values.get("steps", ())),
        *(values.get(field, False) for field in ("autoRollback", "failFast", "rollbackWindow")),
        tuple(values.get("gates", ())),
        values.get("traffic"),
        blue_green is not None,
        values.get("config"),
    )


def is_metric(gate):
    return "threshold" in gate


def check_of(gate):
    return gate.get("threshold") or gate.get("webhook") or gate["job"]


def seconds(duration):
    return int(duration.removesuffix("s"))


def label(rs, key):
    return labels(rs).get(OUR_PREFIX + key)


def stable_mark(rs):
    mark = label(rs, "stable") or ""
    return int(mark) if mark.isdigit() else 0


class Record(NamedTuple):
    steps_done: int = 0
    held_since: float | None = None
    promoted: bool = False
    aborted: bool = False
    noted_step: dict | None = None  # the step that it is at, as the list had it
    attempt: int = 0
    outcome: dict | None = None


def issued_revision(rs):
    texts = (label(rs, "revision"), annotations(rs).get(REVISION))
    return max((int(text) for text in texts if text and text.isdigit()), default=0)


def names_its_revision(rs, text):
    return text is not None and text in (str(issued_revision(rs)), label(rs, "revision"))


def read_record(rs):
    if rs is None:
        return Record()
    stored = json.loads(annotations(rs).get(RELEASE, "{}"))
    record = Record(attempt=stored.get("attempt", 0), outcome=stored.get("outcome") or stored.get("failure"))
    if names_its_revision(rs, label(rs, "rollout-of")):
        held_since = label(rs, "held-since")
        record = record._replace(
            steps_done=int(label(rs, "steps-done") or 0),
            held_since=held_since and int(held_since) / 1000,
            promoted=bool(label(rs, "fully-promoted")),
            aborted=bool(label(rs, "aborted")),
        )
    position = stored.get("position") or {}
    return (
        record._replace(noted_step=position["step"]) if position.get("index") == record.steps_done else record
    )


def pods_stay(record):
    return record.aborted and bool((record.outcome or {}).get("podsStay"))


def step_at(policy, record):
    if record.promoted or record.aborted or not policy.steps:
        return None
    if record.noted_step and "hold" not in record.noted_step:
        return record.noted_step
    return policy.steps[record.steps_done] if record.steps_done < len(policy.steps) else None


def split(policy, record, replicas, surge):
    """The new pods that are allowed, and the stable ones that are kept."""
    if record.aborted or record.promoted:
        return (0, replicas) if record.aborted else (replicas, 0)
    step = step_at(policy, record) or {"partition": policy.partition or 0}
    if "weight" in step and policy.blue_green:
        return replicas, replicas
    if "weight" in step and policy.has_route and replicas:
        new, kept = (math.ceil(share * replicas / 100) for share in (step["weight"], 100 - step["weight"]))
        return max(1, new), kept
    if "weight" in step and replicas == 1 and 0 < step["weight"] < 100:
        return int(surge > 0), 1
    if "weight" in step:
        new = min(math.ceil(step["weight"] * replicas / 100), max(0, replicas - (step["weight"] < 100)))
    elif isinstance(step["partition"], int):
        new = max(0, replicas - step["partition"])
    else:
        share = 100 - int(step["partition"][:-1])
        new = max(share * replicas // 100, int(share > 0 and replicas > 1))
    return new, replicas - new
