"""`list --watch`: a summary of each rollout, again after every change."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NoReturn

from controller.kube.client import ApiClient
from controller.kube.errors import Unanswered
from controller.model.deployment import Deployment
from controller.model.resources import KINDS
from controller.views.lookup import left_out, select_each
from controller.views.moves import read_move
from controller.views.results import Move, RolloutSummary, State
from controller.views.rollout import RolloutView
from controller.views.watched import WatchedRollouts


@dataclass(frozen=True)
class ListedRollout(RolloutSummary):
    gone: Literal["deleted", "unselected"] | None  # why this is the last that is said of it


async def follow_list(
    api: ApiClient,
    *,
    all_namespaces: bool,
    labels: str | None,
    on_list: Callable[[Sequence[ListedRollout]], None],
    on_warning: Callable[[str], None],
) -> NoReturn:
    namespace = None if all_namespaces else api.namespace
    # Fail as `list` does on a bad selector, no rights or no server. A watch would keep trying.
    if not (await select_each(api, namespace, labels))[0]:
        on_warning(f"there is no Deployment{' with these labels' if labels else ''} yet; waiting for one")
    watched = WatchedRollouts(api, namespace, KINDS.values())
    rows: dict[str, _Row] = {}  # by uid
    async with watched.running(labels=labels):
        while True:
            await watched.next_change()
            kinds = watched.deployments.values()
            present = {uid: each for kind in kinds for uid, each in kind.by_uid.items()}
            refusals = [kind.refusal for kind in kinds if kind.refusal]
            if refusals and all(kind.refusal or kind.absent for kind in kinds):
                raise refusals[0]
            for refusal in refusals:
                on_warning(left_out(refusal))
            by_key = {each.key: each for each in present.values()}
            for uid, each in present.items():
                with suppress(Unanswered):
                    rows[uid] = _row(watched, each, await read_move(api, each, by_key), rows.get(uid))
            gone = []
            for uid in rows.keys() - present.keys():
                if last := await _last_word(api, rows[uid], labels):
                    gone.append(last)
                    del rows[uid]
            # The sort is stable, so a deleted Deployment comes before a new one of its name.
            listed = [*gone, *(row.summary for uid, row in rows.items() if uid in present)]
            on_list(sorted(listed, key=lambda each: (each.namespace, each.name, each.api_version)))


@dataclass(frozen=True)
class _Row:
    deployment: Deployment
    summary: ListedRollout
    at_rest_with: list[str] | None  # the versions for which the summary holds, however much time passes


def _row(watched: WatchedRollouts, deployment: Deployment, move: Move | None, earlier: _Row | None) -> _Row:
    replica_sets = watched.replica_sets.selected_by(deployment)
    policies = watched.policies_for(deployment)
    versions = [deployment.metadata.resource_version, *(rs.metadata.resource_version for rs in replica_sets)]
    versions += (each.metadata.resource_version for each in policies or ())
    # Most are at rest, and there may be thousands.
    if earlier and earlier.at_rest_with == versions and not move:
        return earlier
    view = RolloutView(deployment, replica_sets, (), move, policies)
    if view.lacks_pods:
        view.pods = watched.pods_of(deployment)
    at_rest = view.state is State.COMPLETE and not (view.lacks_pods or move)
    return _Row(deployment, ListedRollout(**vars(view.summary()), gone=None), versions if at_rest else None)


async def _last_word(api: ApiClient, row: _Row, labels: str | None) -> ListedRollout | None:
    """Ask whether it still exists. A watch reports one that has lost the labels as deleted too."""
    try:
        body = await api.find(*row.deployment.key) if labels else None
    except Unanswered:
        return None
    if body and body["metadata"]["uid"] == row.deployment.metadata.uid:
        return replace(row.summary, gone="unselected")
    deleted = replace(row.summary, state=State.DELETING, message="it was deleted", causes=(), move=None)
    return replace(deleted, gone="deleted")
