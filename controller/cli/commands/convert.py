"""`rollwright convert`: manifests of one kind of Deployment in, those of the other out."""

import sys

import click

from controller.cli.options import filename_option
from controller.cli.render.terminal import warn
from controller.errors import Failure
from controller.model.resources import KINDS, Resource

to_option = click.option(
    "--to",
    type=click.Choice(list(KINDS), case_sensitive=False),
    default="custom",
    show_default=True,
    callback=lambda _context, _parameter, word: KINDS.get(word),
    help="custom is rollwright.dev/v1alpha1, and native is apps/v1.",
)


@click.command("convert")
@filename_option
@to_option
def command(filename: str, to: Resource) -> None:
    """Print a file with its Deployments changed to the other kind. Needs no cluster.

    HorizontalPodAutoscalers and KEDA ScaledObjects that point at those Deployments are changed with
    them. Every other byte stays as it was, so this also serves as a Helm post-renderer. It warns
    of what will work differently on the custom kind.
    """
    from controller.files.conversion import convert
    from controller.files.reader import read_file

    file = read_file(filename)
    conversion = convert(file, to)
    warn(*file.warnings, *conversion.warnings)
    try:
        # Not through sys.stdout, whose buffer would fail a second time as Python exits.
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            output.write(conversion.content)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Failure(f"cannot write the output: {error.strerror}") from None
