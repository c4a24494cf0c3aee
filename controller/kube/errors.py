"""The API server's answers, sorted by what the caller should do next."""

import re

import msgspec

from controller.errors import Failure
from controller.model.resources import Json

_LONGEST_LINE = 2000
_LONGEST_FOREIGN_BODY = 200

# All that the server says when a JSON Patch does not fit the object; it does not name the operation.
_PATCH_DID_NOT_APPLY = "the server rejected our request due to an error in our request"

# Admission runs before storage, so after these the request is known to have changed nothing.
_ADMISSION_FAILED = re.compile(r"failed calling webhook|admission webhook|AdmissionPolicy|denied request")
# Admission could not decide: a webhook is down, or the server has yet to load a quota, a policy's
# parameters or its own caches. Only the words tell these from a denial.
_UNDECIDED = re.compile(
    r"^Internal error occurred: failed calling webhook|is forbidden: status unknown for quota"
    r"|is forbidden: not yet ready to handle request|not yet synced to use for admission$"
)


class ApiError(Failure):
    """A request that did not succeed. `code` is 0 if no HTTP answer came."""

    def __init__(
        self,
        message: str,
        *,
        code: int = 0,
        reason: str = "",
        details: Json | None = None,
        retry_after: float | None = None,
        sent: bool = True,
    ) -> None:
        super().__init__(brief_line(message))
        self.message = message
        self.code = code
        self.reason = reason
        self.details: Json = details or {}
        self.retry_after = retry_after
        self.sent = sent


class NotFound(ApiError):
    """The object, its namespace or its whole kind does not exist."""


class AlreadyExists(ApiError):
    """The name is taken."""


class Conflict(ApiError):
    """A lost race: the object is no longer as the write assumed. Read it again."""


class Expired(ApiError):
    """The server cannot serve this resource version or continue token. List again."""


class Refused(ApiError):
    """Nothing was stored, for RBAC, validation, quota or policy. Unless Undecided, someone must act."""


class Undecided(Refused):
    """Admission failed to reach a verdict, as while a webhook is down. The same request may pass later."""


class Unauthorized(ApiError):
    """The server does not accept the credentials."""


class Unanswered(ApiError):
    """The outcome is unknown: unless `sent` is false, the request may have taken effect, or may yet."""


class _Cause(msgspec.Struct):
    reason: str = ""
    field: str = ""


class _Details(msgspec.Struct, rename="camel"):
    causes: list[_Cause] = []
    retry_after_seconds: float | None = None


class _ServerStatus(msgspec.Struct):
    message: str
    code: int = 0
    reason: str = ""
    details: Json | None = None


def brief_line(text: str) -> str:
    """Text from a server or a plugin as one line of bounded length, with control characters removed."""
    line = " ".join(
        "".join(char if char.isprintable() else " " for char in text[: 2 * _LONGEST_LINE]).split()
    )
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "..."


def from_answer(code: int, body: bytes, *, request: str, retry_after: str | None = None) -> ApiError:
    """The error for an unsuccessful answer. A watch's error event has no HTTP code: pass 0."""
    try:
        status = msgspec.json.decode(body, type=_ServerStatus)
        details = msgspec.convert(status.details or {}, _Details)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        # Not a Status: a proxy's page, or the plain text for an unknown path or a throttled request.
        text = body[:_LONGEST_FOREIGN_BODY].decode(errors="replace").strip()
        status, details = _ServerStatus(f"cannot {request}: HTTP {code} {text}".rstrip()), _Details()
    code = code or status.code
    kind = _classify(code, status, details)
    message = status.message
    if kind is Unauthorized:
        message = f"cannot {request}: the API server rejects the credentials; log in again or renew them"
    elif message == _PATCH_DID_NOT_APPLY and kind is Conflict:
        message = f"cannot {request}: the object has changed since it was read"
    elif kind is NotFound and not (status.details or {}).get("name"):
        message = f"cannot {request}: the server has no such resource"
    wait = float(retry_after) if retry_after and retry_after.isdecimal() else details.retry_after_seconds
    sent = code != 429  # A throttled request was turned away before any work on it.
    return kind(message, code=code, reason=status.reason, details=status.details, retry_after=wait, sent=sent)


def _classify(code: int, status: _ServerStatus, details: _Details) -> type[ApiError]:
    # A webhook picks its own code, so its denial could pass for a lost race or a missing object.
    if status.message.startswith("admission webhook "):
        return Unanswered if code == 429 else Refused
    if _UNDECIDED.search(status.message):
        return Undecided
    if code == 401:
        return Unauthorized
    if code == 404:
        return NotFound
    if code == 409:
        return AlreadyExists if status.reason == "AlreadyExists" else Conflict
    if code == 410 or any(cause.reason == "ResourceVersionTooLarge" for cause in details.causes):
        return Expired
    if code == 422 and _lost_a_race(status, details):
        return Conflict
    if code == 500 and _ADMISSION_FAILED.search(status.message):
        return Refused
    return Refused if 300 <= code < 500 and code not in (408, 429) else Unanswered


def _lost_a_race(status: _ServerStatus, details: _Details) -> bool:
    return status.message == _PATCH_DID_NOT_APPLY or any(
        cause.field == "metadata.uid" for cause in details.causes
    )
