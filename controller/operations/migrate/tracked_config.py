"""What a move means for tracked configuration, and for Reloader's annotations."""

from dataclasses import replace

from controller.errors import Failure
from controller.model.config_policy import is_secret, reloader_annotations, reloader_patterns
from controller.model.config_template import stamp_of, with_stamp, without_stamp
from controller.model.deployment import Deployment
from controller.model.policy import NO_POLICY
from controller.model.replica_set import ReplicaSet
from controller.model.resources import CUSTOM
from controller.operations.migrate.checks import Review
from controller.operations.migrate.state import Migration
from controller.plan.identity.wanted_config import tracked_objects
from controller.views.config import is_not_tracked


def as_served_by(deployment: Deployment, serving: ReplicaSet) -> Deployment:
    """With the effective template that keeps these pods, which is the one that rollwright would choose."""
    base = without_stamp(deployment.template)
    return replace(deployment, template=with_stamp(base, stamp_of(serving.template)))


def check_builtin_keeps_pods(migration: Migration) -> None:
    source, serving = migration.source.deployment, migration.serving
    if (
        serving
        and (stamp := stamp_of(serving.template))
        and source.template.digest != serving.template.digest
    ):
        raise Failure(
            f"the built-in controller would restart its pods, which rollwright has tied to a version of "
            f"{', '.join(stamp)}. First remove `config` from its policy, and any Reloader annotation, and "
            f"run `rollwright restart {source.name} -n {source.metadata.namespace}`; or, if rollwright "
            "serves apps/v1 here, pass --builtin-is-off"
        )


def review_reloader(source: Deployment, review: Review) -> None:
    """Reloader cannot see the custom kind."""
    patterns = reloader_patterns(
        reloader_annotations(source.metadata.annotations, source.template.annotations)
    )
    if patterns:
        review.objections.append(
            f"Reloader would stop restarting it, and rollwright takes names in place of patterns such as "
            f"{patterns[0]!r}"
        )
    if objects := _by_reloader(source):
        needs = "--track-config" + ", and `install --track-secrets`" * any(map(is_secret, objects))
        review.notes.append(f"rollwright takes over from Reloader, for which the controller needs {needs}")


def check_reloader_is_replaced(target: Deployment) -> None:
    """Only its controller knows whether it has the flag, and says so in the status of the paused copy."""
    if is_not_tracked(target) and (objects := _by_reloader(target)):
        raise Failure(
            f"Reloader would stop restarting it for {', '.join(objects)}; start the controller with "
            "--track-config, or pass --force to move it all the same"
        )


def _by_reloader(deployment: Deployment) -> list[str]:
    return list(tracked_objects(replace(deployment, resource=CUSTOM, policy=NO_POLICY)))
