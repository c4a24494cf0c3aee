"""What a release's record says of how it ended, and of who steered it."""

from datetime import UTC, datetime

from controller.model.pod import Cause
from controller.model.release import Release, Result
from controller.views.results import CommandSummary, ReleaseOutcome

ABORTED = "Aborted"  # the reason of a cause that is in the words of `abort --reason`


def outcome_of(release: Release | None) -> ReleaseOutcome | None:
    if release is None or (verdict := release.verdict) is None:
        return None
    reason, cause = verdict.reason or None, verdict.cause or None
    return ReleaseOutcome(verdict.result.value, moment(verdict.time), verdict.by, reason, cause, verdict.gate)


def commands_of(release: Release | None) -> tuple[CommandSummary, ...]:
    return tuple(
        CommandSummary(
            each.command,
            moment(each.time),
            each.by,
            tuple(each.overrode.split(", ") if each.overrode else ()),
        )
        for each in (release.commands if release else ())
    )


def recorded_cause(release: Release) -> Cause | None:
    """Why it failed or was aborted. This outlives the pods that showed it."""
    verdict = release.verdict
    if verdict is None or verdict.result not in (Result.ABORTED, Result.FAILED) or not verdict.detail:
        return None
    return Cause(verdict.reason or ABORTED, verdict.cause)


def moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
