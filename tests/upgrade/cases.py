"""The states in which an upgrade may find a rollout, and how to bring a Deployment into each.

A Deployment is named for its case and its kind, as in `aborted-native`.
"""

from concurrent.futures import ThreadPoolExecutor

from controller.model.resources import KINDS, REPLICA_SETS
from tests.support import manifests
from tests.support.deployments import Deployment
from tests.support.rollouts import set_policy, wait_failed, wait_held

MANUAL_STEPS = [{"partition": 3}, {"partition": 2}, {"partition": 1}]

SETTLED = ("at-rest", "manual-step", "partition", "aborted", "rolled-back", "retried")
WITH_CLOCK = ("timed-step", "deadline", "deadline-with-rollback")
"""A hold or a deadline is running."""

DELETED = "aborted-and-deleted"
ORDERS = {
    "order-promote": ("promote",),
    "order-promote-full": ("promote", "--full"),
    "order-abort": ("abort",),
    "order-retry": ("retry",),
}
"""These commands are given, as that ReplicaSet is deleted, while no controller runs."""


def names_of(*cases):
    return [f"{case}-{kind}" for case in cases for kind in KINDS]


def case_of(web):
    return web.name.rpartition("-")[0]


def only(deployments, *cases):
    found = [web for web in deployments if case_of(web) in cases]
    assert len(found) == len(names_of(*cases))
    return found


def in_parallel(function, items):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(function, items))


def create(api, namespace, cli, cases, seconds=3600):
    """Each case on both kinds, under the controller that is running. Every clock lasts for `seconds`."""

    def create_one(name):
        kind = KINDS[name.rpartition("-")[2]]
        manifest = manifests.deployment(name, replicas=4, kind=kind, strategy=manifests.rolling(1, 0))
        web = Deployment.create(api, kind, namespace, manifest).wait_complete()
        _begin(web, cli, seconds)
        return web

    return in_parallel(create_one, names_of(*cases))


def delete_aborted_replica_set(web):
    web.api.delete(REPLICA_SETS, web.namespace, web.replica_set("v2").name)


def wait_clock_ended(web):
    match case_of(web):
        case "timed-step":
            wait_held(web, v1=2, v2=2)
        case "deadline":
            wait_failed(web, v1=4, bad=1)
        case "deadline-with-rollback":
            wait_failed(web, v1=4, bad=0)


def _begin(web, cli, seconds):
    match case := case_of(web):
        case "at-rest":
            web.roll("v2")
        case "partition":
            wait_held(set_policy(web, partition="50%").update("v2"), v1=2, v2=2)
        case "timed-step":
            _hold(web, [{"partition": 3, "hold": f"{seconds}s"}, {"partition": 2}])
        case "deadline" | "deadline-with-rollback":
            set_policy(web, autoRollback=case == "deadline-with-rollback")
            web.update("bad", progressDeadlineSeconds=seconds).wait_sizes(v1=4, bad=1)
        case "rolled-back":
            set_policy(web, autoRollback=True).update("bad", progressDeadlineSeconds=1)
            wait_failed(web, v1=4, bad=0)
        case "first-step" | "order-promote" | "order-promote-full" | "order-abort":
            _hold(web)
        case "manual-step":
            cli("promote", _hold(web).name)
            wait_held(web, v1=2, v2=2)
        case "aborted" | "aborted-and-deleted" | "aborted-and-replaced" | "order-retry":
            _abort(web, cli)
        case "retried":
            cli("retry", _abort(web, cli).name)
            wait_held(web, v1=3, v2=1)
        case _:
            raise ValueError(f"{case} is not a case")


def _hold(web, steps=MANUAL_STEPS):
    return wait_held(set_policy(web, steps=steps).update("v2"), v1=3, v2=1)


def _abort(web, cli):
    cli("abort", _hold(web).name)
    # The other counts are the same as during the hold, so only this one shows that the status has caught up.
    return wait_failed(web, v1=4, v2=0).wait(
        lambda now: not now.count("updatedReplicas"), "to count no new pod"
    )
