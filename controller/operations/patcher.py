"""Sends a command's guarded patches, and tracks whether one without an answer may have been stored."""

import re
from functools import partial

import msgspec

from controller.kube.client import JSON_PATCH, ApiClient
from controller.kube.errors import Conflict, Refused, Unanswered
from controller.kube.retry import retrying
from controller.kube.writes import json_patch
from controller.model.resources import Json
from controller.model.writes import Patch

# Before it says what is wrong with a patched object, the server quotes all of it.
_QUOTED_OBJECT = re.compile(r'^.*?patch: Invalid value: "(?:[^"\\]|\\.)*": ')


class Patcher:
    def __init__(self, api: ApiClient, *, dry_run: bool, attempts: int = 4) -> None:
        self._api = api
        self._dry_run = dry_run
        self._attempts = attempts
        self.in_doubt = False  # A write got no answer, so a guard may have failed on its own effect.

    @property
    def what_was_written(self) -> str:
        return "A write got no answer, and may have been stored." if self.in_doubt else "Nothing was written."

    async def send(self, patch: Patch) -> Json | None:
        """The object as patched, or None if a guard did not hold."""
        # Validate strictly. The server would otherwise drop a misspelt field silently.
        params = {"fieldValidation": "Strict", "dryRun": "All" if self._dry_run else None}
        path, body = patch.resource.path(patch.namespace, patch.name, patch.subresource), json_patch(patch)
        request = partial(self._api.request, "PATCH", path, params=params, body=body, content_type=JSON_PATCH)
        try:
            reply = await retrying(request, attempts=self._attempts, on_retry=self._note)
        except Conflict:
            return None
        except Refused as error:
            message = _QUOTED_OBJECT.sub("the result is invalid: ", error.message)
            raise Refused(message, code=error.code) from None
        except Unanswered as error:
            self._note(error)
            raise Unanswered(f"{str(error).rstrip('.')}. {self.what_was_written}", sent=error.sent) from None
        return msgspec.json.decode(reply, type=Json)

    def _note(self, error: Unanswered) -> None:
        self.in_doubt |= error.sent and not self._dry_run
