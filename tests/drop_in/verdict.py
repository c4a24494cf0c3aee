"""Finds where the kinds differ, and ties each difference to a row of docs/reference/custom-kind.md."""

from collections import Counter
from typing import NamedTuple

from tests.drop_in.charts import HELM_3, SERVER_SIDE

BAD_TEMPLATE = "A pod template that apps/v1 refuses"
REPEAT = "A repeated key in a list"
MISSPELT = "A field that does not exist"
SHARED_KEY = "Items that apps/v1 cannot tell apart"
PULL_POLICY = "`imagePullPolicy` left out"
LEFTOVER = "What an earlier manifest left behind"
NULL_VALUE = "A null in a map, under Helm 3"
EMPTY_PROTOCOL = "An empty `protocol`, under server-side apply"
PAUSED_EDIT = "A paused edit prunes nothing"  # The controllers differ, so it is in differences.md.
EMPTIED = "A mapping that becomes `{}`"
FIRST_UPGRADE = "Helm 3's first upgrade after a move"

# What `convert` or `migrate` must have said by then. None is for what one manifest alone does not show.
WARNINGS = {
    BAD_TEMPLATE: None,
    REPEAT: "which the custom kind refuses",
    MISSPELT: "is no known field",
    SHARED_KEY: "takes the list as it is written",
    PULL_POLICY: "imagePullPolicy",
    NULL_VALUE: "is null: Helm 3 keeps it",
    EMPTY_PROTOCOL: "has an empty protocol",
    PAUSED_EDIT: None,
    LEFTOVER: None,
    EMPTIED: None,
    FIRST_UPGRADE: "Helm 3 drops any other change",
}
_STALLS = {"unknown field": MISSPELT, "Duplicate value": SHARED_KEY}
_SPEC_DEFAULTS = {"paused": False, "minReadySeconds": 0}
_LIMITS = {"maxSurge": "25%", "maxUnavailable": "25%"}


class Verdict(NamedTuple):
    releases: Counter  # by what became of them
    explained: Counter  # by row
    unexplained: list


def judge(stories):
    verdict = Verdict(Counter(), Counter(), [])
    for story in stories:
        _judge_story(story, verdict)
    return verdict


def _judge_story(story, verdict):
    said, their_last, our_last = "", None, None
    accepted = stored = None  # The last manifest that apps/v1 took, and that the custom kind did.
    for number, release in enumerate(story.releases):
        theirs, ours = release.theirs, release.ours
        said += release.warnings
        theirs_rolled, ours_rolled = theirs.replica_set != their_last, ours.replica_set != our_last
        found = list(_differences(story.tool, release, theirs_rolled, ours_rolled))
        if story.tool == HELM_3 and release.follows_move and release.manifest != accepted and not ours_rolled:
            found = [(FIRST_UPGRADE, "the change is dropped")]
        elif story.tool == SERVER_SIDE and _is_emptied_to_invalid(release, accepted, stored):
            found = [(row or EMPTIED, what) for row, what in found]
        if story.tool == SERVER_SIDE and WARNINGS[EMPTY_PROTOCOL] in said:
            found = [
                (EMPTY_PROTOCOL if "ports" in what and not theirs.refusal else row, what)
                for row, what in found
            ]
        for row, what in found:
            if row and (WARNINGS[row] or "") in said:
                verdict.explained[row] += 1
            else:
                unwarned = f", with no warning of '{row}'" if row else ""
                verdict.unexplained.append(f"{story.name}, {story.tool}, release {number}: {what}{unwarned}")
        fate = "refused by apps/v1" if theirs.refusal else "rolled" if theirs_rolled else "did not roll"
        verdict.releases[fate if release.converted else "before the move"] += 1
        if any(row != BAD_TEMPLATE for row, _ in found):
            return  # From here on the two have different pasts.
        their_last, our_last = theirs.replica_set, ours.replica_set
        accepted = accepted if theirs.refusal else release.manifest
        stored = stored if ours.refusal else release.manifest
    _judge_refused_move(story, verdict)


def _is_emptied_to_invalid(release, *earlier):
    return not release.fresh and any(_has_emptied(before, release.manifest) for before in earlier)


def _has_emptied(before, after):
    if isinstance(before, dict) and isinstance(after, dict):
        return (before and not after) or any(
            _has_emptied(before.get(key), part) for key, part in after.items()
        )
    return isinstance(before, list) and isinstance(after, list) and any(map(_has_emptied, before, after))


def _judge_refused_move(story, verdict):
    for refusal in story.unmoved:
        if "Duplicate value" in refusal or WARNINGS[REPEAT] in refusal:
            verdict.explained[REPEAT] += 1
        elif WARNINGS[MISSPELT] in refusal:
            verdict.explained[MISSPELT] += 1
        elif not (story.releases[-1].theirs.spec.get("paused") and "it is paused" in refusal):
            verdict.unexplained.append(f"{story.name}, {story.tool}: {refusal}")


def _differences(tool, release, theirs_rolled, ours_rolled):
    """(the row that explains it or None, what differs)"""
    theirs, ours = release.theirs, release.ours
    if theirs.refusal and ours.refusal:
        return
    if theirs.refusal:
        if release.fresh and not ours.stall and (_is_as_declared(release) or ours.spec.get("paused")):
            yield LEFTOVER, "only apps/v1 refuses"
        else:
            held = not ours_rolled and (ours.stall or ours.spec.get("paused"))
            yield BAD_TEMPLATE if held else None, f"only apps/v1 refuses: {theirs.refusal}"
    elif ours.refusal:
        yield (
            REPEAT if "Duplicate value" in ours.refusal else None,
            f"only the custom kind refuses: {ours.refusal}",
        )
    elif ours.stall:
        row = next((row for words, row in _STALLS.items() if words in ours.stall), None)
        yield row, f"stalled: {ours.stall}"
    else:
        for path, their_value, our_value in _changes(_meaning(theirs.spec), _meaning(ours.spec)):
            yield None, f"spec {path} is {our_value}, not {their_value}"
        changes = list(_changes(theirs.template, ours.template))
        for path, their_value, our_value in changes:
            yield (
                _row_for(tool, release, path, their_value, our_value),
                f"{path} is {our_value}, not {their_value}",
            )
        if not changes and theirs_rolled != ours_rolled:
            yield None, f"only {'apps/v1' if theirs_rolled else 'the custom kind'} rolls"


def _row_for(tool, release, path, theirs, ours):
    if tool == SERVER_SIDE and (theirs, ours) == ({}, None) and path[-1] == "securityContext":
        return EMPTIED  # An empty one means the same as none.
    if not path and theirs is None and release.theirs.spec.get("paused"):
        return PAUSED_EDIT if release.theirs.spec["revisionHistoryLimit"] == 0 else None
    if tool == HELM_3 and theirs is None and _stands_for_null(ours):
        return NULL_VALUE
    if not _is_as_declared(release, path):
        return None
    if "imagePullPolicy" in path:
        return PULL_POLICY
    if {"serviceAccount", "serviceAccountName"} & set(path):
        return LEFTOVER
    if {"ports", "hostAliases", "imagePullSecrets", "topologySpreadConstraints"} & set(path):
        return SHARED_KEY
    return None


def _is_as_declared(release, within=()):
    """A create keeps the key of a null in a map, and a patch removes it, on both kinds."""
    return all(
        ours is None and _stands_for_null(fresh)
        for path, fresh, ours in _changes(release.fresh, release.ours.template)
        if path[: len(within)] == within[: len(path)]
    )


def _stands_for_null(value):
    return all(map(_stands_for_null, value.values())) if isinstance(value, dict) else value in ("", "0")


def _meaning(spec):
    """apps/v1 stores defaults and drops what is empty, and the custom kind does neither."""
    spec = {field: value for field, value in spec.items() if value not in (None, _SPEC_DEFAULTS.get(field))}
    strategy = {"type": spec["strategy"]["type"] or "RollingUpdate"}
    if strategy["type"] == "RollingUpdate":
        strategy |= _LIMITS | (spec["strategy"].get("rollingUpdate") or {})
    return spec | {"strategy": strategy, "selector": {k: v for k, v in spec["selector"].items() if v}}


def _changes(theirs, ours, path=()):
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in sorted(theirs.keys() | ours.keys()):
            yield from _changes(theirs.get(key), ours.get(key), (*path, key))
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for index, pair in enumerate(zip(theirs, ours, strict=True)):
            yield from _changes(*pair, (*path, index))
    elif theirs != ours:
        yield path, theirs, ours
