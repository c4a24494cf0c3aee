"""Which changes a move carries over, which it refuses, and which budgets it warns of."""

import msgspec
import pytest

from controller.model.migration import COPY, COPY_OF, ROLE, SOURCE, TWIN
from controller.model.names import LAST_APPLIED, PARTITION, RELEASE, REVISION
from controller.model.replica_set import ReplicaSet
from controller.model.resources import CUSTOM, NATIVE
from controller.operations.migrate.changes import (
    REPLICAS,
    SETTINGS,
    TEMPLATE,
    ChangeWouldBeLost,
    check_changes,
    find_changes,
)
from controller.operations.migrate.notes import relative_limit
from controller.operations.migrate.state import Migration
from controller.views.lookup import LiveDeployment
from tests.support import manifests

PODS = ReplicaSet.decode(msgspec.json.encode(manifests.replica_set("web-1")))


def side(kind, role=None, record=None, **declared):
    defaulted = {"strategy": {"type": "RollingUpdate"}}  # The server stores none without it.
    body = manifests.deployment(kind=kind, **defaulted | declared)
    labels = {key: value for key, value in ((ROLE, role), (COPY_OF, record)) if value}
    body["metadata"] |= {"namespace": "shop", "labels": labels}
    body["spec"] |= {"paused": True} if role else {}
    return LiveDeployment.of(kind, body)


def move(source, target=None, *, pods_moved=False):
    return Migration(source, target, *(([], [PODS]) if pods_moved else ([PODS], [])), [])


FIRST = find_changes(move(side(NATIVE))).record
SECOND = find_changes(move(side(NATIVE, replicas=3), side(CUSTOM, COPY, FIRST))).record
NOTE = {"note": "new"}


def halfway(source=None, target=None):
    return move(side(NATIVE, SOURCE, FIRST, **source or {}), side(CUSTOM, COPY, FIRST, **target or {}))


def finished(source=None, target=None, record=FIRST):
    return move(side(NATIVE, SOURCE, record, **source or {}), side(CUSTOM, **target or {}), pods_moved=True)


ROWS = {
    "the source is scaled": (halfway({"replicas": 3}), [REPLICAS], []),
    "the source is annotated": (halfway({"annotations": NOTE}), [SETTINGS], []),
    "the target keeps its own": (halfway({}, {"replicas": 3, "image": "v2"}), [], []),
    "each side changes another part": (halfway({"image": "v2"}, {"replicas": 3}), [TEMPLATE], []),
    "both change alike": (halfway({"replicas": 3}, {"replicas": 3}), [], []),
    "both change differently": (halfway({"replicas": 3}, {"replicas": 4}), [], [REPLICAS]),
    "what controllers and kubectl note is no change": (
        halfway({"annotations": {REVISION: "2", RELEASE: "x", LAST_APPLIED: "{}"}}),
        [],
        [],
    ),
    "each kind spells the same settings its own way": (
        halfway(
            {"annotations": {PARTITION: "1"}, "strategy": manifests.rolling("25%", 1)},
            {
                "rollout": {"partition": 1},
                "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": 1}},
                "minReadySeconds": 0,
            },
        ),
        [],
        [],
    ),
    "scaled up, carried over, and scaled back": (
        move(side(NATIVE, SOURCE, FIRST), side(CUSTOM, COPY, SECOND, replicas=3)),
        [REPLICAS],
        [],
    ),
    "going back, the later record counts": (
        move(side(CUSTOM, COPY, SECOND), side(NATIVE, SOURCE, FIRST, replicas=3)),
        [REPLICAS],
        [],
    ),
    "a twin takes only the count": (
        move(side(NATIVE), side(CUSTOM, replicas=5, image="v2")),
        [REPLICAS],
        [],
    ),
    "a twin has its own template, and the source gets a third": (
        move(side(NATIVE, SOURCE, FIRST, image="v3"), side(CUSTOM, TWIN, FIRST, image="v2")),
        [],
        [TEMPLATE],
    ),
    "the target is in charge, and goes its way": (finished({}, {"image": "v2"}), [], []),
    "the source is changed too late": (finished({"image": "v2"}), [], [TEMPLATE]),
    "a changed source is not overwritten on the way back": (
        move(side(CUSTOM), side(NATIVE, SOURCE, FIRST, replicas=0)),
        [],
        [REPLICAS],
    ),
    "an earlier version left the source": (finished({}, {"image": "v2"}, record=None), [], []),
    "an earlier version left a stale copy": (
        move(side(NATIVE, image="v2"), side(CUSTOM, COPY, "0123456789abcdef")),
        [TEMPLATE],
        [],
    ),
}


@pytest.mark.parametrize(("migration", "carried", "stranded"), ROWS.values(), ids=ROWS)
def test_changes(migration, carried, stranded):
    found = find_changes(migration)
    assert (found.carried, found.stranded) == (carried, stranded)


def test_a_refusal_names_the_fields_and_not_their_values():
    one, other = ({"image": word, "annotations": {"token": word}} for word in ("secret1", "secret2"))
    with pytest.raises(
        ChangeWouldBeLost, match=r"template \(.*image\), .*metadata.annotations.token"
    ) as raised:
        check_changes(halfway(one, other))
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("budget", "limit"),
    [
        ({"selector": {"matchLabels": {"app": "web"}}, "maxUnavailable": 0}, "maxUnavailable 0"),
        ({"selector": {}, "minAvailable": "50%"}, "minAvailable 50%"),
        ({"selector": {}, "minAvailable": 2}, None),
        (
            {"selector": {"matchExpressions": [{"key": "db", "operator": "Exists"}]}, "maxUnavailable": 1},
            None,
        ),
        ({"maxUnavailable": 1}, None),
    ],
    ids=["a-maximum", "a-percentage-of-all-pods", "an-integer", "other-pods", "no-pods"],
)
def test_budgets(budget, limit):
    assert relative_limit(budget, {"app": "web"}) == limit
