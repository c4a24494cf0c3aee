"""A message about a release, for the receivers in `notify`. See docs/reference/endpoints.md."""

from enum import StrEnum

import msgspec

from controller.model.resources import Json


class Milestone(StrEnum):
    STARTED = "started"
    WAITING = "waiting"
    SUCCEEDED = "succeeded"
    FAILED = "failed"


class Notice(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    receivers: tuple[str, ...]  # names of endpoints
    id: str  # the same if it is sent again
    event: Milestone
    time: str
    api_version: str
    namespace: str
    name: str
    revision: int
    attempt: int
    images: tuple[str, ...]
    title: str
    message: str
    step: int | None = None
    steps: int | None = None
    reason: str | None = None
    cause: str | None = None
    gate: str | None = None
    by: str | None = None
    commands: tuple[str, ...] = ()  # ready to paste, the likeliest first

    def as_json(self) -> Json:
        """What a webhook gets. No receiver learns of the others."""
        fields: Json = msgspec.to_builtins(self)
        del fields["receivers"]
        return fields
