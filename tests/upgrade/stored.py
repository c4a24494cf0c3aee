"""The fixtures in format-1/: what the release stored, saved from one cluster and loaded into another."""

import json
import re
import shutil
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import yaml

from controller.model.resources import KINDS, REPLICA_SETS
from tests.support.deployments import Deployment
from tests.support.objects import Object
from tests.support.waiting import wait_for
from tests.upgrade.observations import clock_end
from tests.upgrade.versions import RELEASE

FOLDER = Path(__file__).with_name("format-1")
PULLED = FOLDER / "pulled"

_SERVER = "https://cluster.invalid"
_SET_BY_SERVER = ("namespace", "resourceVersion", "creationTimestamp")
_TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
_HELD_SINCE = re.compile(r'(?<="rollwright\.dev/held-since": ")\d+')


class Loaded(NamedTuple):
    web: Deployment
    summary: dict
    """What the released `list` said of it, with the times shifted like all others."""


def save(web, summary):
    fixture = {
        "savedAt": datetime.now(UTC).strftime(_TIME_FORMAT),
        "summary": _OneLine(summary),
        "deployment": _to_save(web.get()),
        "replicaSets": [_to_save(rs, without=("status",)) for rs in web.replica_sets()],
    }
    text = yaml.dump(fixture, Dumper=_Dumper, sort_keys=False, width=10_000)
    (FOLDER / f"{web.name}.yaml").write_text(f"# Stored by {RELEASE}. Written by `make fixtures`.\n{text}")


def save_pulled(sandbox, folder):
    shutil.copytree(folder, PULLED)
    for side_file in PULLED.glob(".rollwright/*"):
        side_file.write_text(side_file.read_text().replace(sandbox.server, _SERVER))


def load(api, namespace, name, clock_ends_at=None):
    """Create a fixture's objects, with their pods. No Deployment controller may be running.

    Every stored time moves by one offset: so that the fixture was saved just now or, if a clock is running
    and `clock_ends_at` is given, so that it ends then.
    """
    fixture = yaml.load((FOLDER / f"{name}.yaml").read_text(), yaml.CSafeLoader)
    if clock_ends_at and (end := clock_end(fixture["summary"])):
        offset = clock_ends_at - end
    else:
        offset = time.time() - datetime.fromisoformat(fixture["savedAt"]).timestamp()
    fixture = _shifted(fixture, int(offset))

    kind, saved = KINDS[name.rpartition("-")[2]], Object(fixture["deployment"])
    assert saved.observed
    web = Deployment.create(api, kind, namespace, _to_create(saved))
    created = web.get()
    web.patch({"status": saved.status | {"observedGeneration": created["metadata"]["generation"]}}, "status")
    _restore_managers(api, kind, namespace, saved)

    replica_sets = json.loads(json.dumps(fixture["replicaSets"]).replace(saved.uid, created.uid))
    for rs in replica_sets:
        api.create(REPLICA_SETS, namespace, _to_create(rs))
    wait_for(lambda: all(map(_has_its_pods, web.replica_sets())), f"the pods of {name}")
    for rs in replica_sets:
        _restore_managers(api, REPLICA_SETS, namespace, rs)
    return Loaded(web, fixture["summary"])


def load_pulled(sandbox, deployments, folder):
    """The pulled folder, as if it had come from these Deployments."""
    shutil.copytree(PULLED, folder)
    for web in deployments:
        side_file, metadata = folder / ".rollwright" / f"{web.name}.base", web.get()["metadata"]
        origin = {key: metadata[key] for key in ("namespace", "uid", "resourceVersion")}
        saved = json.loads(side_file.read_text().replace(_SERVER, sandbox.server))
        side_file.write_text(json.dumps(saved | origin))


def _shifted(fixture, seconds):
    def shift(match):
        return (datetime.fromisoformat(match[0]) + timedelta(seconds=seconds)).strftime(_TIME_FORMAT)

    text = _TIME.sub(shift, json.dumps(fixture))
    return json.loads(_HELD_SINCE.sub(lambda match: str(int(match[0]) + 1000 * seconds), text))


def _to_save(body, without=()):
    metadata = _without(body["metadata"], *_SET_BY_SERVER)
    for field in ("managedFields", "ownerReferences"):
        if field in metadata:
            metadata[field] = [_OneLine(entry) for entry in metadata[field]]
    spec = {key: _OneLine(value) if isinstance(value, dict) else value for key, value in body["spec"].items()}
    return _without(body, *without) | {"metadata": metadata, "spec": spec}


def _to_create(body):
    metadata = _without(body["metadata"], "uid", "generation", "managedFields")
    return _without(body, "status") | {"metadata": metadata}


def _restore_managers(api, resource, namespace, saved):
    """A create makes its sender the manager of every field, so the saved managers are put back after it."""
    name, managers = saved["metadata"]["name"], saved["metadata"]["managedFields"]
    patch = [{"op": "replace", "path": "/metadata/managedFields", "value": managers}]
    restored = api.patch(resource, namespace, name, patch)["metadata"]["managedFields"]
    assert all(entry in restored for entry in managers), f"the managers of {name} are {restored}"


def _has_its_pods(rs):
    available = 0 if rs.image == "bad" else rs.size
    return rs.observed and (rs.count("replicas"), rs.count("availableReplicas")) == (rs.size, available)


def _without(mapping, *keys):
    return {key: value for key, value in mapping.items() if key not in keys}


class _OneLine(dict):
    """A mapping that is written on one line."""


class _Dumper(yaml.SafeDumper):
    def represent_one_line(self, mapping):
        return self.represent_mapping("tag:yaml.org,2002:map", mapping, flow_style=True)


_Dumper.add_representer(_OneLine, _Dumper.represent_one_line)
