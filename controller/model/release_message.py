"""The Progressing message in which format 1 kept a release. This is the only code that reads a message.

We write one message in that form, for a stopped release. It is the second copy of the stop for a
format 1 controller that takes over, and for ourselves where an older CRD or `kubectl replace` drops ours.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

from controller.model import release_labels
from controller.model.deployment import Deployment
from controller.model.release import Best, Release
from controller.model.replica_set import ReplicaSet
from controller.model.timestamp import Timestamp
from hashing import name_with_hash

_MESSAGE = re.compile(
    r"Revision \d{1,19} \((?P<replica_set>\S+)\)(?:, retry (?P<retries>\d{1,9}))?, begun (?P<started>\S+)"
    r"(?:, at best (?P<ready>\d{1,10}) ready and (?P<available>\d{1,10}) available)?"
    r"(?:, (?P<leftovers>\d{1,10}) of earlier canaries left)?: "
    r"(?:(?P<done>rolled out)|(?P<aborted>aborted on request)"
    r"|(?P<failed>no progress within the deadline, so))?"
)
# The built-in controller spells its hash with these ten characters alone.
_BUILTIN_NAME = re.compile(r".*-[4-9bcdf]+")
_ANOTHER_TEMPLATE = ""


def encode_stop(revision: int, replica_set: str, release: Release, detail: str) -> str:
    """Format 1 wrote whole seconds, so the milliseconds mark the message as ours."""
    return f"Revision {revision} ({replica_set}), begun {release.started}: {detail}"


def decode(deployment: Deployment, owned: Sequence[ReplicaSet], *, ours_too: bool) -> Release | None:
    """Its attempt is 0, since format 1 did not count them."""
    match = _MESSAGE.match((deployment.condition("Progressing") or {}).get("message") or "")
    is_ours = match and "." in match["started"]
    if not match or (is_ours and not ours_too):
        return None
    started = None
    with suppress(ValueError):
        started = Timestamp.parse(match["started"])
    is_stopped = is_ours or match["aborted"] or match["failed"]
    counts = (int(match[count] or 0) for count in ("ready", "available", "leftovers"))
    return Release(
        template=_template_of(match["replica_set"], deployment, owned),
        attempt=0,
        started=started,
        retries=int(match["retries"] or 0),
        best=Best(*counts) if match["ready"] or match["done"] else None,
        outcome=release_labels.stop(on_request=bool(match["aborted"])) if is_stopped else None,
    )


def _template_of(name: str, deployment: Deployment, owned: Sequence[ReplicaSet]) -> str:
    declared = deployment.template
    if rs := next((rs for rs in owned if rs.name == name), None):
        return rs.made_for or rs.template.digest
    # The ReplicaSet is gone, and the spec may have changed since. A name that the built-in controller
    # gave says nothing about that, and it is safer to keep a stop than to lose one.
    same_name = name == name_with_hash(deployment.name, declared.hash(deployment.collision_count))
    is_declared = deployment.observed or same_name or _BUILTIN_NAME.fullmatch(name)
    return declared.digest if is_declared else _ANOTHER_TEMPLATE
