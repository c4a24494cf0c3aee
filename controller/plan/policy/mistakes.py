"""What in a policy is valid, but probably not what its author meant."""

from collections.abc import Iterator
from itertools import pairwise

from controller.model import names
from controller.model.deployment import Deployment


def likely_mistakes(deployment: Deployment) -> Iterator[str]:
    for number, (one, following) in enumerate(pairwise(deployment.policy.steps), 1):
        if following.share(deployment.replicas) < one.share(deployment.replicas):
            between = f"from step {number} to step {number + 1}"
            if following.partition is None:
                yield f"the weight falls {between}, so pods move back to the stable revision"
            else:
                yield (
                    f"the partition rises {between}, so pods move back to the stable revision. A partition "
                    "counts the pods that stay old; for the share of new pods, write `weight`"
                )
            break
    for gate in deployment.policy.gates:
        steps = [step for step in deployment.policy.steps if step.has_gate(gate.name)]
        if not steps:
            yield f"gate {gate.name} never runs, because no step names it"
        elif (
            gate.kind.is_metric
            and deployment.replicas
            and not all(deployment.split(step).new for step in steps)
        ):
            yield (
                f"gate {gate.name} cannot pass in a step that has no new pod to measure; "
                "name that step's gates, as in `gates: []`"
            )
    if misplaced := sorted(key for key in deployment.template.annotations if key.startswith(names.PREFIX)):
        yield (
            f"{', '.join(misplaced)} has no effect on the pod template; "
            "move it to the Deployment's own metadata.annotations"
        )
