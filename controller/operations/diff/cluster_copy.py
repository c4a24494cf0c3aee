"""A copy in memory of a Deployment and of what it rolls out with, on which writes can be tried."""

from copy import deepcopy
from dataclasses import replace

import jsonpatch
import msgspec

from controller.kube.writes import json_patch
from controller.model.config_objects import ConfigObjects, Copy
from controller.model.replica_set import ReplicaSet
from controller.model.resources import REPLICA_SETS, Json
from controller.model.rollout_policy import Policies
from controller.model.writes import Create, Patch, Write
from controller.plan.snapshot import Answers, Snapshot
from controller.views.lookup import LiveDeployment


class ClusterCopy:
    def __init__(self, target: LiveDeployment, replica_sets: list[Json], policies: Policies) -> None:
        self.policies = policies
        self.config: ConfigObjects | None = None  # None if the controller tracks no configuration
        self.by_name: dict[str, ReplicaSet] = {}
        self._target = LiveDeployment(deepcopy(target.body), target.deployment)
        self._bodies: dict[str, Json] = {}
        self._candidates: dict[str, ReplicaSet] = {}
        for body in replica_sets:
            self.put(body)
        # Suppose that a pod which is unavailable today stays so, unless it is of the declared template.
        self._unhealthy = {name for name, rs in self.by_name.items() if rs.available < rs.size}

    def snapshot(self, answers: Answers) -> Snapshot:
        return Snapshot(
            self._target.deployment,
            list(self._candidates.values()),
            self.by_name,
            answers,
            policies=self.policies,
            tracks_config=self.config is not None,
        )

    def put(self, body: Json) -> None:
        rs = ReplicaSet.decode(msgspec.json.encode(body))
        self._bodies[rs.name], self.by_name[rs.name] = body, rs
        owner = rs.metadata.controller
        if not owner or (owner["kind"], owner["name"]) == ("Deployment", self._target.deployment.name):
            self._candidates[rs.name] = rs

    def delete(self, name: str) -> None:
        del self._bodies[name], self.by_name[name], self._candidates[name]

    def patch(self, patch: Patch) -> None:
        body = self._bodies[patch.name] if patch.resource == REPLICA_SETS else self._target.body
        body.setdefault("status", {})
        apply_changes(body, patch)
        if any(path[0] == "spec" for path in patch.changes):
            body["metadata"]["generation"] += 1
        if patch.resource == REPLICA_SETS:
            self.put(body)
        else:
            self._target = LiveDeployment.of(patch.resource, body)

    def write_copy(self, write: Write) -> None:
        """Create, adopt or delete the copy of a ConfigMap."""
        assert self.config
        copies = {each.name: each for each in self.config.copies or ()}
        match write:
            case Create():
                created = Copy.decode(msgspec.json.encode(write.body))
                copies[write.name] = replace(created, content=self.config.sources[created.of])
            case Patch():
                owners = write.changes["metadata", "ownerReferences"]
                metadata = msgspec.structs.replace(write.seen, owner_references=owners)
                copies[write.name] = replace(copies[write.name], metadata=metadata)
            case _:
                del copies[write.name]
        self.config = self.config._replace(copies=list(copies.values()))

    def start_and_stop_pods(self, owned: list[ReplicaSet]) -> bool:
        """What the ReplicaSet controller does at once. Returns whether there was anything to do."""
        late = [rs for rs in owned if not rs.observed or rs.status.replicas != rs.size]
        late += [rs for rs in owned if rs.status.terminating_replicas and rs not in late]
        for rs in late:
            self._report(rs, rs.available)
        return bool(late)

    def make_pods_available(self, owned: list[ReplicaSet], current: ReplicaSet | None) -> bool:
        starting = [
            rs for rs in owned if rs.available < rs.size and (rs is current or rs.name not in self._unhealthy)
        ]
        for rs in starting:
            self._report(rs, rs.size)
        return bool(starting)

    def _report(self, rs: ReplicaSet, available: int) -> None:
        counts = {"replicas": rs.size, "readyReplicas": available, "availableReplicas": available}
        self.put(self._bodies[rs.name] | {"status": {"observedGeneration": rs.metadata.generation, **counts}})


def apply_changes(body: Json, patch: Patch) -> None:
    """Nobody else writes to a copy, so the guards are left out."""
    changes = [operation for operation in json_patch(patch) if operation["op"] != "test"]
    jsonpatch.apply_patch(body, deepcopy(changes), in_place=True)
