"""Whether a policy may use the endpoints that it names. This is checked at rest too, before it matters."""

from collections.abc import Iterator

from controller.model import conditions
from controller.model.actions import Obstacle
from controller.model.endpoints import RECEIVERS, EndpointType, UnusableEndpoint
from controller.model.gates import Job
from controller.plan.identity.context import RolloutContext


def obstacles(context: RolloutContext) -> Iterator[Obstacle]:
    """For the gates that a release has to pass."""
    if problems := list(_of_gates(context, dry_run=False)):
        yield Obstacle(conditions.ENDPOINT_UNAVAILABLE, ". ".join(problems))


def warning(context: RolloutContext) -> str | None:
    """For receivers and dry runs. No release depends on those, so they are no obstacle."""
    problems = list(_of_gates(context, dry_run=True))
    for name in context.deployment.policy.notify:
        problems += _problem(context, "notify", name, *RECEIVERS)
    return ". ".join(problems) or None


def _of_gates(context: RolloutContext, *, dry_run: bool) -> Iterator[str]:
    for gate in context.deployment.policy.gates:
        if gate.dry_run == dry_run and not isinstance(check := gate.check, Job):
            type_ = EndpointType.PROMETHEUS if gate.kind.is_metric else EndpointType.WEBHOOK
            yield from _problem(context, f"gate {gate.name}", check.endpoint, type_)


def _problem(context: RolloutContext, user: str, name: str, *types: EndpointType) -> Iterator[str]:
    if endpoints := context.snapshot.endpoints:
        try:
            endpoints.find(name, context.deployment.metadata.namespace, *types)
        except UnusableEndpoint as error:
            yield f"{user}: {error}"
