"""The RolloutPolicies that would be in force once a file is applied."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from controller.errors import Failure
from controller.files.reader import ManifestFile
from controller.kube.client import ApiClient
from controller.kube.discovery import is_served
from controller.kube.errors import Refused
from controller.model.resources import POLICIES
from controller.model.rollout_policy import RolloutPolicy
from controller.operations.diff.dry_apply import namespace_of
from controller.plan.identity.context import RolloutContext
from controller.views.policies import Listed, list_policies


class FilePolicies:
    """A policy in the file replaces the cluster's one of that name. It is read here, and never sent."""

    def __init__(self, api: ApiClient, file: ManifestFile, namespace_flag: str | None) -> None:
        self._api = api
        self._listed: dict[str, Listed] = {}
        self._in_file: dict[tuple[str, str], RolloutPolicy] = {}
        for manifest in file.manifests:
            if (manifest.body["apiVersion"], manifest.body["kind"]) == (POLICIES.api_version, POLICIES.kind):
                name = manifest.require(str, "metadata", "name")
                namespace = namespace_of(manifest, namespace_flag) or api.namespace
                body = {
                    "metadata": {"name": name, "namespace": namespace},
                    "spec": manifest.require(dict, "spec"),
                }
                self._in_file[namespace, name] = RolloutPolicy.decode(msgspec.json.encode(body))

    async def before(self, namespace: str) -> Listed:
        if namespace not in self._listed:
            self._listed[namespace] = await list_policies(self._api, namespace)
            with suppress(Refused):
                if self._listed[namespace] is None and not await is_served(self._api, POLICIES):
                    self._listed[namespace] = ()
        return self._listed[namespace]

    async def after(self, namespace: str) -> list[RolloutPolicy]:
        listed = {(namespace, each.metadata.name): each for each in await self.before(namespace) or ()}
        return [each for (where, _), each in (listed | self._in_file).items() if where == namespace]


def check_is_known(title: str, before: RolloutContext, applied: Sequence[RolloutPolicy]) -> None:
    """For a user who cannot read policies. A preview without the one in the record would be wrong."""
    name = before.release.policy
    if name and all(each.metadata.name != name for each in applied):
        raise Failure(
            f"cannot preview {title}: it follows RolloutPolicy {name}, which you cannot read; "
            f"add that to the file, or ask for the right to list {POLICIES}"
        )


def policy_warnings(title: str, after: RolloutContext, *, are_hidden: bool) -> Iterator[str]:
    declared = after.snapshot.deployment
    if declared.has_own_policy:
        for each in after.policies.found:
            if each.selects(declared.metadata.labels):
                yield f"{title} has a policy of its own, so RolloutPolicy {each.metadata.name} does not apply"
    elif are_hidden:
        yield "you cannot read RolloutPolicies, so any that is not in the file is left out"
