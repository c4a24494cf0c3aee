"""The rollout policy and the records of a rollout, read without the controller's help."""

import json
from typing import NamedTuple

from tests.simulation.objects import OUR_PREFIX, REVISION, annotations, labels

_FIELDS = {"partition": "partition", "steps": "steps", "auto-rollback": "autoRollback"}


class Policy(NamedTuple):
    partition: int | str | None = None
    steps: tuple = ()
    auto_rollback: bool = False
    malformed: bool = False


def read_policy(deployment):
    values = dict(deployment["spec"].get("rollout") or {})
    for key, text in annotations(deployment).items():
        if key.startswith(OUR_PREFIX):
            try:
                field = _FIELDS[key.removeprefix(OUR_PREFIX)]
                value = text if text.endswith("%") else json.loads(text)
            except (KeyError, ValueError):
                return Policy(malformed=True)
            if values.setdefault(field, value) != value:
                return Policy(malformed=True)
    splits = ("partition" in values) + ("steps" in values)
    if splits + (deployment["spec"]["strategy"]["type"] == "Recreate") > 1:
        return Policy(malformed=True)
    return Policy(values.get("partition"), tuple(values.get("steps", ())), values.get("autoRollback", False))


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


def issued_revision(rs):
    texts = (label(rs, "revision"), annotations(rs).get(REVISION))
    return max((int(text) for text in texts if text and text.isdigit()), default=0)


def names_its_revision(rs, text):
    return text is not None and text in (str(issued_revision(rs)), label(rs, "revision"))


def read_record(rs):
    if rs is None or not names_its_revision(rs, label(rs, "rollout-of")):
        return Record()
    held_since = label(rs, "held-since")
    return Record(
        int(label(rs, "steps-done") or 0),
        held_since and int(held_since) / 1000,
        bool(label(rs, "fully-promoted")),
        bool(label(rs, "aborted")),
    )


def step_at(policy, record):
    going = not record.promoted and not record.aborted and record.steps_done < len(policy.steps)
    return policy.steps[record.steps_done] if going else None


def new_pods_allowed(policy, record, replicas):
    if record.aborted or record.promoted:
        return 0 if record.aborted else replicas
    partition = (step_at(policy, record) or {"partition": policy.partition or 0})["partition"]
    if isinstance(partition, int):
        return max(0, replicas - partition)
    share = 100 - int(partition[:-1])
    return max(share * replicas // 100, int(share > 0 and replicas > 1))
