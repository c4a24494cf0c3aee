"""The RolloutPolicies that would be in force once a file is applied."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from controller.errors import Failure
from controller.files.reader import Manifest, ManifestFile
from controller.kube.client import ApiClient
from controller.kube.discovery import is_served
from controller.kube.errors import Refused
from controller.model.policy import Policy
from controller.model.resources import POLICIES
from controller.model.rollout_policy import RolloutPolicy
from controller.operations.diff.dry_apply import namespace_of
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.policy import with_policy_in_force
from controller.views.lookup import LiveDeployment
from controller.views.policies import Listed, list_policies

HIDDEN = "you cannot read RolloutPolicies, so any that is not in the file is left out"


class FilePolicies:
    """A policy in the file replaces the cluster's one of that name. It is read here, and never sent."""

    def __init__(self, api: ApiClient, file: ManifestFile, namespace_flag: str | None) -> None:
        self._api = api
        self._listed: dict[str, Listed] = {}
        self._in_file: dict[tuple[str, str], RolloutPolicy] = {}
        for manifest in policy_manifests(file):
            name = manifest.require(str, "metadata", "name")
            namespace = namespace_of(manifest, namespace_flag) or api.namespace
            metadata, spec = {"name": name, "namespace": namespace}, manifest.require(dict, "spec")
            body = msgspec.json.encode({"metadata": metadata, "spec": spec})
            self._in_file[namespace, name] = RolloutPolicy.decode(body)

    @property
    def namespaces(self) -> list[str]:
        return [namespace for namespace, _ in self._in_file]

    @property
    def problems(self) -> list[str]:
        return [each.policy.problem for each in self._in_file.values() if each.policy.problem]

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

    async def changes_that_of(self, live: LiveDeployment) -> bool:
        namespace = live.deployment.metadata.namespace
        before, after = await self.before(namespace) or (), await self.after(namespace)
        return _policy_of(live, before) != _policy_of(live, after)


def policy_manifests(file: ManifestFile) -> list[Manifest]:
    kind = POLICIES.api_version, POLICIES.kind
    return [each for each in file.manifests if (each.body["apiVersion"], each.body["kind"]) == kind]


def _policy_of(live: LiveDeployment, found: Sequence[RolloutPolicy]) -> Policy:
    return with_policy_in_force(live.deployment, found).policy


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
        yield HIDDEN
