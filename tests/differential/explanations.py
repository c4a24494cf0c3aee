"""The deliberate differences that the sequences can meet. Each is named as in docs/reference/differences.md.

An explanation says both when the controllers may differ and what rollwright must then have done.
"""

from collections import defaultdict

from controller.model.names import CHANGE_CAUSE
from tests.differential.outcomes import THE_DEPLOYMENT, UNDER_WAY, is_bad

EXPLANATIONS = defaultdict(list)
"""For each aspect of an outcome, pairs of a name and a test of (ours before, theirs, ours)."""


def explains(aspect, name):
    def register(fits):
        EXPLANATIONS[aspect].append((name, fits))
        return fits

    return register


@explains("sizes", "Only the new RS grows")
def _(before, theirs, ours):
    new = ours.spec.template
    return (
        new != before.spec.template
        and ours.spec.replicas > before.total - before.sizes.get(new, 0)
        and is_bad(new)
        and _within_bounds(before, ours)
        and all(size <= before.sizes.get(old, 0) for old, size in ours.sizes.items() if old != new)
    )


@explains("sizes", "A pause adds no pods")
def _(before, theirs, ours):
    unscaled = ours.spec.paused and ours.spec.replicas == before.spec.replicas
    return unscaled and ours.sizes == before.sizes and theirs.total == ours.spec.ceiling


@explains("sized_for", "A pause adds no pods")
def _(before, theirs, ours):
    unscaled = ours.spec.paused and ours.spec.replicas == before.spec.replicas
    return unscaled and ours.sized_for == before.sized_for


@explains("sizes", "Unavailable pods go first")
def _(before, theirs, ours):
    return (
        ours.spec.replicas < before.spec.replicas
        and len(before.sizes) > 1
        and _within_bounds(before, ours)
        and ours.available >= theirs.available
    )


def _within_bounds(before, ours):
    spec = ours.spec
    return spec.replicas <= ours.total <= spec.ceiling and ours.available >= min(before.available, spec.floor)


@explains("revisions", "Pruning in mid-rollout")
def _(before, theirs, ours):
    pruned = theirs.revisions.keys() - ours.revisions.keys()
    return (
        ours.revisions.items() < theirs.revisions.items()
        and is_bad(ours.spec.template)
        and len(ours.revisions) > ours.spec.history_limit
        and not pruned & ours.sizes.keys()
    )


@explains("revisions", "The last good revision stays")
def _(before, theirs, ours):
    kept = ours.revisions.keys() - theirs.revisions.keys()
    return (
        len(kept) == 1
        and not is_bad(*kept)
        and len(ours.revisions) == len(theirs.revisions)
        and _numbered_alike(theirs, ours)
    )


@explains("revisions", "A paused edit prunes nothing")
def _(before, theirs, ours):
    waiting = ours.spec.paused and ours.spec.template not in ours.revisions
    one_more = len(ours.revisions) == len(theirs.revisions) + 1 == ours.spec.history_limit + 1
    return waiting and one_more and _numbered_alike(theirs, ours)


@explains("sizes", "A paused edit prunes nothing")
def _(before, theirs, ours):
    nothing_left_to_scale = ours.spec.paused and not theirs.revisions
    return nothing_left_to_scale and list(ours.sizes.values()) == [ours.spec.replicas]


@explains("revisions", "A rollback makes no RS")
@explains("revision", "A rollback makes no RS")
def _(before, theirs, ours):
    abandoned = before.spec.template
    return (
        before.spec.rollback_pending
        and ours.spec.template != abandoned
        and abandoned not in before.revisions.keys() | ours.revisions.keys()
        and ours.revisions[ours.spec.template][0] == ours.revision >= before.revision
    )


def _numbered_alike(theirs, ours):
    return all(
        theirs.revisions.get(template, number) == number for template, number in ours.revisions.items()
    )


@explains("annotations", "Removals follow")
def _(before, theirs, ours):
    return ours.annotations.items() < theirs.annotations.items() and all(
        (THE_DEPLOYMENT, key) not in theirs.annotations and (key != CHANGE_CAUSE or on == ours.spec.template)
        for on, key in theirs.annotations.keys() - ours.annotations.keys()
    )


@explains("conditions", "Only a new best is progress")
def _(before, theirs, ours):
    resumed = ours.conditions == theirs.conditions | {"Progressing": ("Unknown", "DeploymentResumed")}
    return resumed and theirs.conditions["Progressing"][1] == UNDER_WAY and is_bad(ours.spec.template)


@explains("conditions", "Success needs a pod")
def _(before, theirs, ours):
    under_way = ours.conditions == theirs.conditions | {"Progressing": ("True", UNDER_WAY)}
    claims_success = theirs.conditions["Progressing"][1] == "NewReplicaSetAvailable"
    return under_way and claims_success and not before.total and not ours.available
