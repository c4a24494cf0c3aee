"""`make helm-orders`."""

import multiprocessing
import re
import time
from collections import Counter
from contextlib import closing, redirect_stdout
from functools import partial

import click

from tests.helm.cluster import managed_cluster
from tests.helm.orders import every_order, play, prepared_helm
from tests.support.api import Api

READY_AFTER = 1  # Longer than the garbage collector needs, or new pods could hide the loss of the old.


@click.command()
@click.option("--only", metavar="TEXT", default="", help="Orders whose name has this, such as helm4:plain.")
@click.option("--guards/--no-guards", default=True, help="Without them, it must find outages.")
@click.option("--jobs", type=click.IntRange(1), default=10, show_default=True, help="Releases at once.")
def main(only, guards, jobs):
    """Run every order of three Helm and `migrate` commands, and fail if a service has no ready pod."""
    orders = [order for order in every_order() if only in str(order)]
    if not orders:
        raise click.UsageError(f"no order has {only!r} in its name; one is {every_order()[1]}")
    began, endings, failed = time.monotonic(), Counter(), 0
    for done, (order, outcome) in enumerate(outcomes(orders, guards, jobs), 1):
        endings.update(zip(order.commands, map(_shortened, outcome.endings), strict=True))
        if outcome.outages:
            failed += 1
            click.echo(f"{order}: no ready pod of {', '.join(outcome.outages)}", err=True)
        if done % 50 == 0:
            click.echo(f"{done} of {len(orders)} orders, {time.monotonic() - began:.0f} s", err=True)
    for (command, ending), number in sorted(endings.items()):
        click.echo(f"{number:5} {command}: {ending}")
    if failed:
        raise click.ClickException(f"{failed} of {len(orders)} orders left a service with no ready pod")
    click.echo(f"No service was without a ready pod: {len(orders)} orders, {time.monotonic() - began:.0f} s.")


def outcomes(orders, guards, jobs):
    # The controller's log is printed at the end, and is of use only under pytest.
    with redirect_stdout(None), managed_cluster(ready_after=READY_AFTER, guards=guards) as sandbox:
        helms = {major: prepared_helm(major, sandbox, sandbox.folder / f"helm{major}") for major in (3, 4)}
        _forked.update(connect=partial(Api, sandbox), helms=helms)
        with multiprocessing.get_context("fork").Pool(jobs) as pool:
            yield from pool.imap_unordered(_play, orders)


_forked = {}
"""What the workers inherit, since a sandbox cannot be pickled."""


def _play(order):
    with closing(_forked["connect"]()) as api:
        try:
            return order, play(order, api, _forked["helms"][order.helm])
        except AssertionError as error:
            error.add_note(f"in the order {order}")
            raise


def _shortened(ending):
    return re.sub(r"\b(web|api)\b", "SERVICE", ending)[:200]


main()
