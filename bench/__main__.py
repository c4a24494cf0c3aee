"""`python -m bench`."""

import json
import os
import platform
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

import click
import psutil
import uvloop
from rich.progress import BarColumn, Progress, TimeElapsedColumn

from bench import chart, cold_start, config, latency, report, rollouts
from bench.arena import Arena, Note, open_arena
from bench.bad_neighbour import bad_neighbour
from bench.contenders import CONTENDERS, OURS_CUSTOM, SHIPPED, TUNED, Contender
from bench.crash_loop import crash_loop
from bench.growth import growth
from bench.hashes import hashes
from bench.profiles import PROFILES, Profile
from controller.cli.render.terminal import console
from controller.errors import Failure
from controller.sandbox.binaries import find_binaries

ON_A_CLUSTER: dict[str, Callable[[Arena, Note], Awaitable[None]]] = {
    "single": rollouts.single,
    "scattered": rollouts.scattered,
    "fleet": rollouts.fleet,
    "wide-fleet": rollouts.wide_fleet,
    "latency": latency.latency,
    "cold-start": cold_start.cold_start,
    "crash-loop": crash_loop,
    "growth": growth,
    "bad-neighbour": bad_neighbour,
    "shared-config": config.shared_config,
    "unused-config": config.unused_config,
}
WORKLOADS = (*ON_A_CLUSTER, "hashes")
OPTIONAL = {"shipped": SHIPPED, "tuned": TUNED, "custom": OURS_CUSTOM}


@click.command()
@click.option(
    "--profile", "profile_name", type=click.Choice(list(PROFILES)), default="quick", show_default=True
)
@click.option(
    "--only", type=click.Choice(WORKLOADS), multiple=True, help="Run this workload; may be repeated."
)
@click.option(
    "--repeats", type=click.IntRange(min=1), help="Runs for each contender, in place of the profile's."
)
@click.option(
    "--without",
    type=click.Choice(list(OPTIONAL)),
    multiple=True,
    help="Leave out this contender; may be repeated.",
)
@click.option("--alone", is_flag=True, help="Measure only rollwright on the native kind, as when tuning it.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default="build/bench", show_default=True
)
def main(
    profile_name: str,
    only: Sequence[str],
    repeats: int | None,
    without: Sequence[str],
    alone: bool,
    out: Path,
) -> None:
    """Measure rollwright and the built-in Deployment controller, and write results.json and chart.png."""
    profile = PROFILES[profile_name]
    profile = profile._replace(repeats=repeats or profile.repeats)
    left_out = [OPTIONAL[name] for name in (OPTIONAL if alone else without)]
    contenders = [contender for contender in CONTENDERS if contender not in left_out]
    results: report.Results = {}
    try:
        out.mkdir(parents=True, exist_ok=True)
        setting = {"machine": _machine(), "profile": profile._asdict()}

        def save() -> None:
            (out / "results.json").write_text(json.dumps(setting | {"results": results}, indent=1) + "\n")

        uvloop.run(_measure(only or WORKLOADS, profile, contenders, results, save))
    except (Failure, OSError) as error:
        sys.exit(f"error: {error}")
    chart.draw(results, out / "chart.png")
    click.echo(report.markdown(results).strip())


async def _measure(
    workloads: Sequence[str],
    profile: Profile,
    contenders: Sequence[Contender],
    results: report.Results,
    save: Callable[[], None],
) -> None:
    columns = ("{task.description}", BarColumn(), "{task.fields[last]}", TimeElapsedColumn())
    with Progress(*columns, console=console(stderr=True), refresh_per_second=1) as progress:
        bar = progress.add_task("", total=len(workloads), last="")

        def note(workload: str, who: str, figures: dict[str, float]) -> None:
            for figure, value in figures.items():
                results.setdefault(workload, {}).setdefault(who, {}).setdefault(figure, []).append(
                    round(value, 4)
                )
            save()
            progress.update(
                bar, advance=1 / (profile.repeats * max(4, len(contenders))), last=f"measured {who}"
            )

        arena: Arena | None = None
        async with AsyncExitStack() as stack:
            for done, workload in enumerate(workloads, start=1):
                progress.update(bar, description=workload, last="setting up")
                if not profile.one_cluster:
                    await stack.aclose()
                    arena = None
                if workload in ON_A_CLUSTER:
                    arena = arena or await stack.enter_async_context(open_arena(profile, contenders))
                    await ON_A_CLUSTER[workload](arena, partial(note, workload))
                else:
                    hashes(profile.templates, partial(note, workload))
                progress.update(bar, completed=done)


def _machine() -> dict[str, object]:
    return {
        "cores": os.cpu_count(),
        "memory_gib": round(psutil.virtual_memory().total / 2**30),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "kubernetes": "{}.{}".format(*find_binaries(None, None).version()),
    }


if __name__ == "__main__":
    main()
