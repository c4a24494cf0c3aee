"""What a ReplicaSet records of the configuration that its pods were started with.

A stamp cannot be added to a template without restarting the pods. So an annotation of the ReplicaSet has
the rest: the objects that were first tracked after it was made, an undo's choice, and the keys.
"""

from contextlib import suppress
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from controller.model import names
from controller.model.config_policy import is_secret
from controller.model.config_template import RECENT, Entries, Entry, stamp_of, valid
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet

_LONGEST_WITH_KEYS = 16 * 1024


class _Record(msgspec.Struct, frozen=True):
    uid: str  # of the Deployment
    template: str  # Tools copy annotations from one object to another, and a stray copy is void.
    objects: dict[str, Entry]


def exists(rs: ReplicaSet) -> bool:
    return names.CONFIG in rs.metadata.annotations


def read(deployment: Deployment, rs: ReplicaSet) -> Entries:
    stamp, record = stamp_of(rs.template), _decode(rs.metadata.annotations.get(names.CONFIG, ""))
    if record is None or record.template != rs.made_for:
        return stamp
    # A restore gives a Secret a new uid, and so a new digest. It gives the Deployment one too.
    is_restored = record.uid != deployment.metadata.uid
    return {
        name: entry
        for name, entry in {**stamp, **record.objects}.items()
        if not (is_restored and is_secret(name))
    }


def annotation(deployment: Deployment) -> dict[str, str]:
    """For the ReplicaSet of the effective template."""
    entries = dict(deployment.effective.entries) if deployment.effective else {}
    if not entries:
        return {}
    record = _Record(deployment.metadata.uid, deployment.template.digest, entries)
    text = msgspec.json.encode(record, order="sorted")
    if len(text) > _LONGEST_WITH_KEYS:
        without_keys = {name: replace(entry, keys=None) for name, entry in entries.items()}
        text = msgspec.json.encode(replace(record, objects=without_keys), order="sorted")
    return {names.CONFIG: text.decode()}


@lru_cache(RECENT)
def _decode(text: str) -> _Record | None:
    with suppress(msgspec.DecodeError, RecursionError):
        record = msgspec.json.decode(text, type=_Record)
        return replace(record, objects=dict(valid(record.objects)))
    return None
