"""`set image`: changes the images of a Deployment's containers, as `kubectl set image` does."""

from collections.abc import Mapping

from controller.errors import BadInput
from controller.kube.client import ApiClient
from controller.kube.errors import NotFound
from controller.model.resources import Json
from controller.model.writes import Patch, Path
from controller.operations.author import sign
from controller.operations.deploy_tool import drift_warnings
from controller.operations.update import PAUSED, TEMPLATE, Update, UpdateResult, update
from controller.views.lookup import LiveDeployment, Reference
from controller.views.rollout import context_of

EVERY_CONTAINER = "*"
_PAUSED = "it is paused, so no pod is replaced until `rollwright resume`"


def check_images(images: Mapping[str, str]) -> None:
    """The server would store an image with a space in it, and only the new pods would fail."""
    if not isinstance(images, Mapping) or not images:
        raise BadInput("images must map at least one container to its image, as in {'web': 'nginx:1.28'}")
    for container, image in images.items():
        if not all(isinstance(word, str) and word.isprintable() for word in (container, image)) or not (
            container and image and not {" ", "="} & set(image)
        ):
            pair = f"{container}={image}"
            raise BadInput(f"{pair!r} is not a container and its image, such as web=nginx:1.28")


async def set_image(
    api: ApiClient, reference: Reference, images: Mapping[str, str], *, dry_run: bool
) -> UpdateResult:
    """`images` is by container, and has passed `check_images`. A container's own name wins over `*`."""

    async def prepare(target: LiveDeployment) -> Update:
        deployment, template = target.deployment, target.deployment.template.decode()
        containers = _containers(template)
        names = [container["name"] for container in containers.values()]
        if unknown := [
            name for name in images if name not in names and (name != EVERY_CONTAINER or not names)
        ]:
            raise NotFound(
                f"{target} has no container {' or '.join(map(repr, unknown))}; "
                f"it has {', '.join(names) or 'none'}. Nothing was written to it."
            )
        patch, changed = Patch(deployment.resource, deployment.metadata), []
        patch.relies_on[PAUSED] = target.body["spec"].get("paused")  # The warning must be true when stored.
        for path, container in containers.items():
            image = images.get(container["name"], images.get(EVERY_CONTAINER))
            if image not in (None, container.get("image")):
                patch.changes[*path, "image"] = container["image"] = image
                changed.append(f"{container['name']}={image}")
        if not changed:
            return Update(
                f"already has {'that image' if len(images) == 1 else 'those images'}; nothing to do"
            )
        await sign(api, patch, context_of(deployment, ()), "set image", template)
        warnings = (_PAUSED,) * deployment.paused + drift_warnings(
            str(target), deployment.metadata, going_back=False
        )
        return Update(f"image updated: {', '.join(changed)}", patch, warnings=warnings)

    return await update(api, reference, prepare, dry_run=dry_run)


def _containers(template: Json) -> dict[Path, Json]:
    """Skip what is malformed. The server does not validate the custom kind's template."""
    spec = template.get("spec")
    return {
        (*TEMPLATE, "spec", field, index): container
        for field in ("containers", "initContainers")
        if isinstance(spec, dict) and isinstance(spec.get(field), list)
        for index, container in enumerate(spec[field])
        if isinstance(container, dict) and isinstance(container.get("name"), str)
    }
