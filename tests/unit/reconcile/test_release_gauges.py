"""Which Deployments have series of their own, and how many."""

from controller.model.actions import Phase
from controller.model.deployment import Key
from controller.model.release import Release, Verb
from controller.model.resources import CUSTOM, NATIVE
from controller.reconcile.tracker import TrackedRollout
from tests.support.canaries import TWO_STEPS, stable, steer, with_policy
from tests.support.snapshots import START, table
from tests.support.tracking import Tracked, gauge_samples

WEB = {"deployment_namespace": "test", "deployment": "web", "kind": "native"}


def held(web, **policy):
    return with_policy(web, **policy or {"steps": TWO_STEPS}).roll("v2")


def blocked_scaling(web):
    web.refuses = lambda write: write.name != "web"
    return web.update(replicas=6).settle()


@table(
    ("story", "expected"),
    {
        "at rest": (lambda web: web.roll("v2"), None),
        "scaling": (lambda web: web.update(replicas=6).reconcile(), None),
        "blocked scaling": (blocked_scaling, None),
        "paused at rest": (lambda web: web.update(paused=True).settle(), None),
        "scaling while paused": (lambda web: web.update(paused=True, replicas=6).reconcile(), None),
        "releasing": (lambda web: web.roll("bad"), ("progressing", "")),
        "paused with a new template": (lambda web: web.update(paused=True).roll("v2"), ("paused", "")),
        "a manual step": (held, ("holding", "promotion")),
        "a timed step": (lambda web: held(web, steps=[{"partition": 2, "hold": "1h"}]), ("holding", "time")),
        "a partition": (lambda web: held(web, partition=2), ("holding", "partition")),
        "aborted": (lambda web: steer(held(web), Verb.ABORT), ("failed", "")),
        "past the deadline": (lambda web: web.roll("bad").reconcile(at=1000), ("failed", "")),
        "scaling blocked past the deadline": (
            lambda web: blocked_scaling(web).reconcile(1000),
            ("failed", ""),
        ),
    },
)
def test_series(story, expected):
    tracked = Tracked(stable())
    story(tracked.scene)
    phases = [WEB | {"phase": expected[0], "awaits": expected[1]}] if expected else []
    assert [each.labels for each in tracked.samples("release_phase")] == phases
    assert [each.labels for each in tracked.samples("release_start_time_seconds")] == [WEB] * len(phases)


@table("served", {"a standby": [], "left to the built-in controller": [CUSTOM]})
def test_a_deployment_that_is_not_served_has_no_series(served):
    tracked = Tracked(stable())
    held(tracked.scene)
    tracked.served = served
    assert tracked.samples("release_phase") == []


@table(
    ("before", "change"),
    {
        "releasing": (lambda web: web, lambda web: web.roll("bad")),
        "the next step": (held, lambda web: steer(web, Verb.PROMOTE)),
        "a partition": (lambda web: web, lambda web: held(web, partition=2)),
        "a pause in a hold": (held, lambda web: web.update(paused=True).settle()),
        "an abort": (held, lambda web: steer(web, Verb.ABORT)),
        "a missed deadline": (lambda web: web.roll("bad"), lambda web: web.settle()),
    },
)
def test_a_phase_keeps_its_start_through_passes_and_a_change_of_leader(before, change):
    tracked = Tracked(stable())
    web = before(tracked.scene)
    web.now = 1000
    change(web).reconcile(at=1100)
    [first] = tracked.samples("release_phase_start_time_seconds")
    tracked.tracker.forget()
    web.reconcile(at=1200)
    assert tracked.samples("release_phase_start_time_seconds") == [first]
    assert 1000 < first.value - START < 1020


def test_the_cap_keeps_failed_then_held_deployments_in_a_stable_order():
    def many(prefix, count, phase, awaits=None, kind=NATIVE):
        rollout = TrackedRollout(Release("", 1), 1, phase, START, ended=False, active=True, awaits=awaits)
        return {Key(kind, "shop", f"{prefix}{n:03}"): rollout for n in range(count)}

    rollouts = (
        many("a", 7, Phase.PROGRESSING)
        | many("b", 5, Phase.HOLDING, "partition")
        | many("c", 300, Phase.HOLDING, "promotion")
        | many("d", 300, Phase.FAILED)
        | many("not-served", 9, Phase.FAILED, kind=CUSTOM)
    )
    kept = {f"c{n:03}" for n in range(200)} | {f"d{n:03}" for n in range(300)}
    for order in rollouts, dict(reversed(rollouts.items())):
        for name in "release_phase", "release_phase_start_time_seconds", "release_start_time_seconds":
            assert {each.labels["deployment"] for each in gauge_samples(order, [NATIVE], name)} == kept
    omitted = {
        each.labels["phase"]: each.value for each in gauge_samples(rollouts, [NATIVE], "releases_omitted")
    }
    assert omitted == {"failed": 0, "holding": 105, "progressing": 7, "paused": 0}
