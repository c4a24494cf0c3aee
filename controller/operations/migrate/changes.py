"""What users and autoscalers change on either Deployment during a move. None of it may be lost.

Each paused side has a record, in a label, of what the source declared when the target last took from it.
A part that differs from the record has been changed on that side. The target keeps its own changes, and
takes those of the source. The move is refused where a change has nowhere to go: if both sides have
changed one part in different ways, or if one has changed after its namesake was put in charge.
"""

import hashlib
import re
from typing import NamedTuple

import msgspec

from controller.errors import Failure
from controller.files.conversion import as_kind
from controller.model import names
from controller.model.migration import COPY_OF, STAYS_PAUSED, TWIN, labels_for_role, role
from controller.model.resources import CUSTOM, NATIVE, Json, without_nulls
from controller.model.writes import Patch
from controller.operations.deploy_tool import argo_tracking_labels
from controller.operations.migrate.paused_copy import DEFAULT_LIMIT, copy_manifest, declared_part, needs_copy
from controller.operations.migrate.state import Migration
from controller.views.lookup import LiveDeployment
from hashing import differences, show_path

REPLICAS, TEMPLATE, SETTINGS = PARTS = ("replica count", "pod template", "settings")
_FIELDS = {REPLICAS: "replicas", TEMPLATE: "template"}
_MAX_NAMED = 3


class ChangeWouldBeLost(Failure):
    """Running the move again does not help. The message says what does."""


class _Record(NamedTuple):
    serial: int  # The two labels are written one after the other, and the higher is the later.
    digests: dict[str, str]  # by part

    def __str__(self) -> str:
        return ".".join([str(self.serial), *self.digests.values()])


class MoveChanges(NamedTuple):
    carried: list[str]  # the parts that the target has yet to take from the source
    stranded: list[str]  # the parts in which a change has nowhere to go
    record: str | None  # what each paused side is to record once the target has taken them


def find_changes(migration: Migration) -> MoveChanges:
    source = _digests(migration.source)
    target = _digests(migration.target) if migration.target else source
    records = filter(None, map(_record, (migration.source, migration.target)))
    last = max(records, key=lambda record: record.serial, default=None)
    if migration.target_in_charge and not last:
        return MoveChanges([], [], None)  # An earlier version made the move, and kept no record.
    if migration.pods_moved or (last and migration.target_role):
        base = last.digests if last else source
    else:  # A twin keeps what it declares, but for the count.
        base = source | {REPLICAS: target[REPLICAS]} if migration.twin else target

    carried, stranded = [], []
    for part in PARTS:
        if source[part] == target[part]:
            continue
        on_source, on_target = source[part] != base[part], target[part] != base[part]
        if (on_target and (on_source or needs_copy(migration))) or (on_source and migration.target_in_charge):
            stranded.append(part)
        elif on_source:
            carried.append(part)
    if not last or last.digests != source:
        last = _Record(last.serial + 1 if last else 1, source)
    return MoveChanges(carried, stranded, str(last))


def target_has_changed(migration: Migration) -> bool:
    record = _record(migration.target)
    return bool(migration.target and record and record.digests != _digests(migration.target))


def check_changes(migration: Migration) -> None:
    if not (stranded := find_changes(migration).stranded):
        return
    source, target = migration.source, migration.target
    assert target is not None
    what = ", ".join(_contrast(part, source, target) for part in stranded)
    if not migration.target_in_charge and not needs_copy(migration):
        raise ChangeWouldBeLost(
            f"{source} and {target} have both been changed during the move, and differ in {what}; "
            "make them the same with kubectl, and run this again"
        )
    idle, live = (source, target) if migration.target_in_charge else (target, source)
    raise ChangeWouldBeLost(
        f"{idle} has been changed, but the pods belong to {live}; they differ in {what}. Make that change "
        f"to {live} too, or drop it with `{migration.delete_command(idle)}`, and run this again"
    )


def carry(migration: Migration) -> Patch:
    """One write that gives the target the source's changes, records that, and pauses it if it is a twin."""
    assert migration.target is not None
    body, target = migration.target.body, migration.target.deployment
    carried, _, record = find_changes(migration)
    copy, metadata = copy_manifest(migration), target.metadata
    annotations = copy["metadata"].get("annotations", {})
    marks = labels_for_role(migration.target_role or TWIN, target) | {COPY_OF: record}
    spec = body["spec"] | {field: copy["spec"][field] for part, field in _FIELDS.items() if part in carried}
    wanted = {"labels": metadata.labels, "annotations": metadata.annotations}
    if SETTINGS in carried:
        declared = declared_part(migration.target)["metadata"]["annotations"]
        tracking = {key: metadata.labels[key] for key in argo_tracking_labels(metadata)}
        state = {key: value for key, value in metadata.annotations.items() if key not in declared}
        wanted = copy["metadata"] | {"labels": copy["metadata"]["labels"] | tracking}
        wanted["annotations"] = annotations | state
        spec = copy["spec"] | {field: spec[field] for field in _FIELDS.values()}
        marks[STAYS_PAUSED] = copy["metadata"]["labels"].get(STAYS_PAUSED)
    elif carried and not migration.twin and names.LAST_APPLIED in annotations:
        wanted["annotations"] = metadata.annotations | {names.LAST_APPLIED: annotations[names.LAST_APPLIED]}
    wanted["labels"] = without_nulls(wanted["labels"] | marks)

    patch = Patch(target.resource, metadata)
    patch.rely_on_spec()
    for field in ("labels", "annotations", "ownerReferences"):
        if field in wanted:
            patch.change(("metadata", field), body["metadata"].get(field), wanted[field] or None)
    for field in sorted({*spec, *body["spec"], "paused"} - {"selector"}):
        patch.change(("spec", field), body["spec"].get(field), field == "paused" or spec.get(field))
    return patch


def _record(side: LiveDeployment | None) -> _Record | None:
    label = side.deployment.metadata.labels.get(COPY_OF, "") if side and role(side.deployment) else ""
    if not (found := re.fullmatch(r"([0-9]{1,9})\.(\w+)\.(\w+)\.(\w+)", label)):
        return None
    return _Record(int(found[1]), dict(zip(PARTS, found.groups()[1:], strict=True)))


def _digests(side: LiveDeployment) -> dict[str, str]:
    """The same for both kinds. They are short, because a label holds 63 characters."""
    values = (side.deployment.replicas, side.deployment.template.digest, _settings(side))
    return {
        part: hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:16]
        for part, value in zip(PARTS, values, strict=True)
    }


def _settings(side: LiveDeployment) -> Json:
    """All else that it declares, without what only one kind fills in or spells its own way."""
    declared = without_nulls(as_kind(as_kind(declared_part(side), NATIVE), CUSTOM))
    metadata, spec = declared["metadata"], {"minReadySeconds": 0} | declared["spec"]
    for field in ("selector", *_FIELDS.values()):
        del spec[field]
    metadata.setdefault("annotations", {}).pop(names.LAST_APPLIED, None)
    strategy = spec.setdefault("strategy", {})
    defaults = dict.fromkeys(("maxSurge", "maxUnavailable"), DEFAULT_LIMIT)
    strategy["rollingUpdate"] = defaults | strategy.get("rollingUpdate", {})
    return {"metadata": metadata, "spec": spec}


def _contrast(part: str, source: LiveDeployment, target: LiveDeployment) -> str:
    """Of a template and of settings only names, since values may be secret."""
    one, other = source.deployment, target.deployment
    if part == REPLICAS:
        return f"the {part} ({source} has {one.replicas}, {target} has {other.replicas})"
    if part == TEMPLATE:
        fields = [
            show_path(each.path) for each in differences(one.template.decode(), other.template.decode())
        ]
    else:
        fields = _differing_keys(_settings(source), _settings(target))
    return f"the {part} ({', '.join(fields[:_MAX_NAMED])})"


def _differing_keys(one: object, other: object, *path: str) -> list[str]:
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return [".".join(path)] if one != other else []
    keys = sorted({*one, *other})
    return [found for key in keys for found in _differing_keys(one.get(key), other.get(key), *path, key)]
