"""Bugs put into the controller on purpose, to show that each oracle can fail."""

from typing import NamedTuple
from unittest import mock

from msgspec.structs import replace

from controller.gates.runner import GateRunner
from controller.kube import writes
from controller.model import release_codec, release_labels, steps
from controller.model.config_template import stamp_of
from controller.model.deployment import Deployment
from controller.model.gates import Gate
from controller.model.measurement import Measurement, Verdict
from controller.model.network import Route
from controller.model.replica_set import ReplicaSet
from controller.model.steps import Step
from controller.model.timestamp import Timestamp
from controller.plan.config import copies
from controller.plan.identity import (
    config,
    creation,
    matching,
    new_release,
    ownership,
    policy,
    position,
    revisions,
)
from controller.plan.identity.routing import Routing
from controller.plan.policy import fail_fast, gates, policy_reads, traffic, weights
from controller.plan.status import conditions, report
from controller.plan.strategy import recreate, room, sizing
from controller.reconcile import executor
from controller.reconcile.config_cache import ConfigCache
from controller.reconcile.executor import Executor
from controller.reconcile.unconfirmed import UnconfirmedWrite
from controller.runtime.cache import Cache, Feed
from controller.runtime.queue import WorkQueue
from tests.simulation.objects import REVISION
from tests.simulation.oracles.evidence import CONFIGURATION, FLOOR, PARTITION, RESTORE, TAKEOVER, UNANSWERED


class Bug(NamedTuple):
    invariant: int
    only: tuple  # the kinds of step that show it soonest; all, if empty
    owner: object
    attribute: str
    replacement: object

    def planted(self):
        return mock.patch.object(self.owner, self.attribute, self.replacement)


BUGS = {}


def bug(invariant, owner, attribute, *, only="", wrap=lambda function: function):
    """The function takes the place of `owner.attribute`, and gets the original as its first argument."""

    def register(function):
        original = getattr(owner, attribute)
        replacement = wrap(lambda *args, **kwargs: function(original, *args, **kwargs))
        BUGS[function.__name__] = Bug(invariant, tuple(only.split()), owner, attribute, replacement)

    return register


@bug(1, sizing, "note_replica_count")
def a_replica_set_that_admission_changed_is_drained(original, context):
    current = context.current
    if current and current.template.digest != context.deployment.template.digest:
        return sizing.resize(context, {current: current.size // 2})
    return original(context)


@bug(2, matching, "matches")
def only_equal_templates_match(_, deployment, rs, admitted=None):
    return rs.template.digest == deployment.template.digest


@bug(2, ownership, "claim")
def orphans_are_not_adopted(original, context, idle):
    context.orphans.clear()
    return original(context, idle)


@bug(3, Deployment, "max_pods", wrap=property)
def the_surge_is_one_too_many(original, deployment):
    return original.fget(deployment) + 1


@bug(3, ReplicaSet, "available", only="set_image set_image set_min_ready", wrap=property)
def ready_pods_are_counted_as_available(_, rs):
    return min(rs.status.ready_replicas, rs.size)


@bug(3, recreate, "_blocks", only="set_image change_strategy")
def recreate_ignores_terminating_pods(*_):
    return False


@bug(3, Executor, "_send", only="set_image scale lose_reply")
async def an_unanswered_write_is_forgotten(original, executor, action):
    try:
        return await original(executor, action)
    finally:
        executor._carryover.unconfirmed = None


@bug(3, Cache, "_is_news", only="set_image scale stale_cache")
def an_old_event_replaces_a_reply(*_):
    return True


@bug(4, revisions, "_last_issued")
def revisions_start_again_with_the_replica_sets(*_):
    return 0


@bug(5, writes, "json_patch")
def patches_are_not_guarded(original, patch):
    return [operation for operation in original(patch) if operation["op"] != "test"]


@bug(6, report, "count_pods")
def old_pods_are_counted_as_updated(original, context):
    counts = original(context)
    return counts | {"updatedReplicas": counts["replicas"]}


@bug(6, report, "_wake_at")
def no_timer_is_set_for_the_deadline(*_):
    return None


@bug(6, WorkQueue, "backoff", only="set_image refuse")
def a_failed_key_is_dropped(*_):
    return 1e9


@bug(7, conditions, "_with_times")
def conditions_get_a_new_time_on_every_pass(original, old, new, now):
    return original({} if new["type"] == "Available" else old, new, now)


@bug(PARTITION, steps, "pods_kept")
def the_partition_keeps_one_pod_too_few(original, *args):
    return max(0, original(*args) - 1)


@bug(PARTITION, Step, "seconds", only="set_image set_policy", wrap=property)
def a_hold_ends_at_once(original, step):
    return original.fget(step) and 0.0


@bug(8, release_codec, "read", only="set_policy set_image abort abort delete_replica_set")
def an_abort_is_lost_with_its_replica_set(original, deployment, owned, current):
    copies = original(deployment, owned, current)
    return copies if current else copies._replace(on_deployment=None)


@bug(8, release_codec, "write_replica_set", only="set_image abort abort add_replica_set")
def an_abort_is_lost_when_its_revision_is_renumbered(original, patch, deployment, release, *args):
    is_renumbered = ("metadata", "annotations", REVISION) in patch.changes
    return original(patch, deployment, replace(release, outcome=None) if is_renumbered else release, *args)


@bug(8, new_release, "_before_the_restart", only="set_image abort abort restart")
def a_restart_stamp_lifts_an_abort(*_):
    return None


@bug(FLOOR, room, "_gap", only="set_policy set_image scale")
def the_split_comes_before_availability(*_):
    return 0


@bug(FLOOR, room, "given_up", only="set_policy set_image set_image promote withdraw_image change_strategy")
def pods_that_cannot_start_keep_their_room(*_):
    return {}


@bug(PARTITION, position, "find_position", only="set_policy set_policy set_image promote")
def steps_are_counted_by_position_alone(_, deployment, release):
    return release.at_step(deployment.policy.steps, release.steps_done)


@bug(PARTITION, fail_fast, "is_on_probation", only="set_policy set_image")
def pods_that_crash_soon_become_stable(*_):
    return False


@bug(PARTITION, release_labels, "_names_its_revision", only="set_policy set_image promote garble_revision")
def a_step_is_lost_when_its_revision_is_changed(_, rs, revision):
    return revision == rs.claimed_revision


@bug(6, creation, "_replacements", only="resize_replica_set set_image")
def a_resize_counts_as_a_contest(original, context):
    return original(context) + sum(rs.metadata.generation - 1 for rs in context.owned)


@bug(RESTORE, Feed, "replace", only="set_image scale back_up restore")
def a_higher_version_wins_over_a_list(original, feed, *args):
    feed._during_list.listed.add(None)
    return original(feed, *args)


@bug(RESTORE, Feed, "distrust", only="set_image scale back_up restore")
def a_cache_is_trusted_until_its_own_list_begins(*_):
    return None


@bug(UNANSWERED, UnconfirmedWrite, "fence", only="set_image scale hang_writes")
def an_unanswered_write_is_repeated(_, unconfirmed, deployment):
    return unconfirmed.action


@bug(UNANSWERED, UnconfirmedWrite, "fence", only="set_image hang_writes")
def a_fence_does_more_than_its_label(original, unconfirmed, deployment):
    fence = original(unconfirmed, deployment)
    if isinstance(fence.write, writes.Patch):
        fence.write.annotate({"fenced": "yes"})
    return fence


@bug(3, UnconfirmedWrite, "fence", only="set_image scale delay_write hang_writes")
def a_late_write_is_not_fenced_off(*_):
    return None


@bug(UNANSWERED, executor, "_must_wait_for_a_late_create", only="set_image delay_write hang_writes")
def the_fence_of_a_create_is_pruned(*_):
    return False


@bug(TAKEOVER, Feed, "require", only="set_image scale take_over")
def a_standby_trusts_its_cache(*_):
    return None


@bug(TAKEOVER, Feed, "newest", only="set_image scale stale_cache take_over", wrap=property)
def the_note_leaves_out_the_replies(_, feed):
    return feed._watched_up_to


@bug(9, GateRunner, "_look", only="set_image set_image answer_gate")
async def a_new_attempt_inherits_passes(original, runner, running):
    passes, key = vars(runner).setdefault("passes", {}), (running.run.gate.name, running.run.step)
    found = passes.get(key) or await original(runner, running)
    if found and found.verdict is Verdict.PASSED and not running.run.gate.kind.is_metric:
        passes[key] = found
    return found


@bug(9, GateRunner, "_miss", only="set_image answer_gate")
def silence_passes(_, runner, *__):
    return Measurement(Verdict.PASSED, until=Timestamp(runner._clock()))


@bug(9, GateRunner, "_miss", only="set_image answer_gate")
def an_error_fails(*_):
    return Measurement(Verdict.FAILED)


@bug(9, gates, "_lets_step_end", only="set_image answer_gate")
def a_pass_from_early_in_the_hold_ends_the_step(_, gate, measurement, intent):
    return measurement.verdict is Verdict.PASSED


@bug(9, Gate, "timeout_seconds", only="set_image answer_gate", wrap=property)
def a_gate_times_out_early(original, gate):
    return original.fget(gate) / 2


@bug(9, gates, "cause_of_failure", only="set_image answer_gate")
def a_gate_never_times_out(original, status, now):
    return original(replace(status, timed_out=False), now)


@bug(7, gates, "_is_news", only="set_image answer_gate")
def every_sample_is_written(*_):
    return True


@bug(9, policy, "reason_to_hold", only="set_image delete_rollout_policies")
def a_deleted_policy_lets_the_release_go_on(*_):
    return None


@bug(9, policy_reads, "is_needed", only="hide_policies delete_rollout_policies")
def a_release_begins_from_the_cached_policies(*_):
    return False


@bug(10, Routing, "pods_in_use", only="set_image promote abort strike_traffic")
def pods_stop_as_soon_as_their_weight_is_gone(original, routing, rs):
    return original(routing, rs) if routing.load(rs.hash_label) else 0


@bug(10, Routing, "may_gain", only="set_image promote abort strike_traffic")
def a_backend_gets_weight_before_the_gateway_knows_its_pods(_, routing, hash_):
    return routing.serves(hash_)


@bug(10, traffic, "_new_pods_would_get_requests", only="set_image promote abort strike_traffic")
def new_pods_start_before_the_route_is_pinned(*_):
    return False


@bug(10, weights, "percent_for", only="set_image promote abort strike_traffic")
def one_pod_can_take_any_weight(_, pods, replicas):
    return 100 if pods else 0


@bug(10, Route, "is_accepted", only="set_image promote abort hinder_gateway", wrap=property)
def a_route_counts_as_accepted_when_it_is_written(*_):
    return True


@bug(CONFIGURATION, config._Resolver, "_may_begin", only="set_data")
def a_replica_set_is_made_before_its_copy(*_, **__):
    return True


@bug(CONFIGURATION, copies, "_needed", only="set_data")
def only_the_current_revision_keeps_its_copies(_, context, found):
    return {each.name for each in found if each.content.digest in context.deployment.config_maps.values()}


@bug(CONFIGURATION, ConfigCache, "outdate_all", only="set_data hinder_config_watch")
def a_change_during_a_broken_watch_is_missed(*_):
    return None


@bug(PARTITION, new_release, "_has_the_same_data", only="set_data set_steps")
def other_data_counts_as_a_restart(*_):
    return True


@bug(1, config._Resolver, "_differing", only="track")
def opting_in_restarts_the_pods(original, resolver, rs):
    stamp = stamp_of(rs.template)
    return original(resolver, rs) or tuple(resolver._wanted.keys() - stamp.keys())
