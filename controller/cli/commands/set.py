"""`rollwright set image`: a new image, in kubectl's syntax."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from controller.cli.commands.update import run_update
from controller.cli.options import complete_name, connection_options, dry_run_option, selector_option
from controller.errors import BadInput

if TYPE_CHECKING:
    from controller.views.targets import Targets


@click.group("set")
def command() -> None:
    """Change a Deployment's template."""


@command.command("image")
@click.argument("words", metavar="[NAME]... CONTAINER=IMAGE...", nargs=-1, shell_complete=complete_name)
@selector_option
@click.option("--all", "everything", is_flag=True, help="Every Deployment in the namespace.")
@dry_run_option
@connection_options
def image(words: tuple[str, ...], labels: str | None, everything: bool, **arguments: Any) -> None:
    """Change the images of containers and init containers. The container `*` is every one.

    A Deployment that lacks a named container is left as it is. With -l or --all, `deploy` or `rwd` in
    place of the names keeps to that kind.

    \b
        rollwright set image deploy/web web=nginx:1.28 sidecar=envoy:1.31
        rollwright set image -l app=shop '*=shop:v2'
    """
    from controller.operations.set_image import set_image

    targets, images = parse_words(words, labels, everything=everything)
    run_update(set_image, targets=targets, images=images, **arguments)


def parse_words(
    words: Sequence[str], labels: str | None, *, everything: bool
) -> tuple["Targets", dict[str, str]]:
    from controller.operations.set_image import check_images
    from controller.views.lookup import KIND_SPELLINGS
    from controller.views.targets import Targets

    names = [word for word in words if "=" not in word]
    if len(names) == len(words) or list(words[: len(names)]) != names:
        raise BadInput("end with CONTAINER=IMAGE for each container, as in `set image web web=nginx:1.28`")
    images: dict[str, str] = {}
    for container, _, image in (word.partition("=") for word in words[len(names) :]):
        if images.setdefault(container, image) != image:
            raise BadInput(f"the container {container!r} is given two images: keep one")
    check_images(images)
    selects = everything or labels is not None
    if kind := KIND_SPELLINGS.get(names[0].lower()) if selects and len(names) == 1 else None:
        names = []
    if everything and (names or labels is not None):
        raise BadInput("--all is every Deployment in the namespace: leave out --all, or the names and -l")
    return (Targets() if everything else Targets.parse(names, labels))._replace(kind=kind), images
