"""How the pods are to be split between the stable revision and the declared one."""

from dataclasses import dataclass

from controller.model.deployment import Deployment, resolve_amount
from controller.model.policy import Step
from controller.model.release import RolloutRecord
from controller.model.replica_set import ReplicaSet


@dataclass(frozen=True, slots=True)
class Split:
    """There is none in a first rollout, in a return to the stable revision, or at rest."""

    stable: ReplicaSet
    kept: int  # pods that stay on the stable revision
    new: int  # pods that may run the declared template
    step: Step | None  # the step that the rollout is at

    @staticmethod
    def of(deployment: Deployment, stable: ReplicaSet, record: RolloutRecord) -> "Split":
        policy, replicas = deployment.policy, deployment.replicas
        step, partition = None, policy.partition
        if record.aborted:
            partition = replicas
        elif record.fully_promoted:
            partition = None
        elif record.steps_done < len(policy.steps):
            step = policy.steps[record.steps_done]
            partition = step.partition
        kept = pods_kept(partition or 0, replicas)
        return Split(stable, kept, replicas - kept, step)

    def targets(self, current: ReplicaSet) -> dict[ReplicaSet, int]:
        """The stable revision comes first, and so gets the room to grow first."""
        return {rs: size for rs, size in ((self.stable, self.kept), (current, self.new)) if size}


def pods_kept(partition: int | str, replicas: int) -> int:
    """75% of 10 keeps 8. 95% of 10 keeps only 9, so that there is a canary; 50% of 1 keeps it."""
    kept = min(replicas, resolve_amount(partition, replicas, round_up=True))
    if isinstance(partition, str) and partition != "100%" and replicas > 1:
        return min(kept, replicas - 1)
    return kept
