"""The surge and availability bounds, for any sizes and percentages, with status that may lag."""

import math
from dataclasses import replace
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.snapshots import RECREATE, Scene, Set

quick = settings(max_examples=250, derandomize=True, deadline=None, database=None)

counts = st.integers(0, 12) | st.integers(0, 100_000)
surges = st.integers(0, 5) | counts | st.integers(0, 300).map("{}%".format)
unavailabilities = st.integers(0, 5) | counts | st.integers(0, 100).map("{}%".format)


def bounds(replicas, surge, unavailable):
    """The floor and the ceiling, as the Kubernetes documentation defines them."""

    def pods(amount):
        return amount if isinstance(amount, int) else Fraction(int(amount[:-1]), 100) * replicas

    up, down = math.ceil(pods(surge)), math.floor(pods(unavailable))
    return replicas - (down if up or down else 1), replicas + up


@st.composite
def replica_sets(draw, replicas):
    """Its status may count pods that a shrink has given up and, until it is observed, any number."""
    size = draw(st.integers(0, replicas + 2) | st.integers(0, 3 * replicas + 2))
    available = draw(st.just(size) | st.integers(0, size))
    observed = draw(st.sampled_from((True, True, True, False)))
    reported = available
    if available == size or not observed:
        reported += draw(st.just(0) | st.integers(0, replicas + 2))
    former = draw(st.none() | st.integers(1, 3 * replicas + 2))
    return Set(
        size, available, former and (former, former + draw(st.integers(0, former))), reported, observed
    )


@st.composite
def situations(draw):
    replicas = draw(counts)
    images = [f"old{number}" for number in range(draw(st.integers(0, 3)))] + ["new"] * draw(st.booleans())
    return replicas, {image: draw(replica_sets(replicas)) for image in images}


def resizes(sets, **spec):
    """The sets before and after each change of size in one pass."""
    for key, size in Scene(sets, **spec).reconcile().resizes:
        before, old = sets, sets.get(key, Set())
        new = replace(old, size=size, available=min(size, old.available), sized_for=None, observed=False)
        sets = sets | {key: new}
        yield before, sets


def total(sets):
    return sum(rs.size for rs in sets.values())


def available(sets):
    return sum(rs.available for rs in sets.values())


@quick
@given(situations(), surges, unavailabilities, st.booleans())
def test_no_write_raises_the_sizes_above_the_ceiling(situation, surge, unavailable, paused):
    replicas, sets = situation
    _, ceiling = bounds(replicas, surge, unavailable)
    for before, after in resizes(
        sets, replicas=replicas, surge=surge, unavailable=unavailable, paused=paused
    ):
        assert total(after) <= max(ceiling, total(before))
        assert all(
            rs.size <= replicas for image, rs in after.items() if rs.size > before.get(image, Set(0, 0)).size
        )


@quick
@given(situations(), surges, unavailabilities, st.booleans())
def test_no_write_lowers_the_available_pods_below_the_floor(situation, surge, unavailable, paused):
    replicas, sets = situation
    floor, _ = bounds(replicas, surge, unavailable)
    for before, after in resizes(
        sets, replicas=replicas, surge=surge, unavailable=unavailable, paused=paused
    ):
        assert available(after) >= min(floor, available(before))


@quick
@given(situations(), st.booleans())
def test_recreate_starts_no_pod_while_another_template_has_any(situation, paused):
    replicas, sets = situation
    for before, after in resizes(sets, replicas=replicas, strategy=RECREATE, paused=paused):
        if total(after) > total(before):
            others = [rs for image, rs in after.items() if rs == before.get(image)]
            assert not any(rs.size or rs.reported or not rs.observed for rs in others)
            assert total(after) <= replicas


@settings(quick, max_examples=100)
@given(
    st.integers(0, 12).flatmap(lambda n: st.tuples(st.just(n), st.lists(replica_sets(n), max_size=3))),
    surges,
    unavailabilities,
)
def test_a_rollout_ends_from_anywhere_if_new_pods_become_available(situation, surge, unavailable):
    replicas, old = situation
    sets = {f"bad{number}": rs for number, rs in enumerate(old)}
    web = Scene(sets, replicas=replicas, surge=surge, unavailable=unavailable).settle()
    assert web.sizes()["new"] == sum(web.sizes().values()) == replicas
