"""Writes docs/guides/status.svg: `status --watch` during a real canary. `make picture` runs it."""

import subprocess
from html import escape
from itertools import groupby
from pathlib import Path

import yaml
from rich.console import Console
from rich.text import Text

from controller.sandbox.cluster import ALONE, ROLLWRIGHT, Sandbox
from controller.sandbox.pods import Delay
from tests.support.kubectl import Kubectl
from tests.support.terminal import Terminal

ROOT = Path(__file__).parents[2]
COMMAND = "rollwright status web --watch"
COLUMNS, CELL_WIDTH, CELL_HEIGHT, MARGIN = 80, 8.4, 19, 20

BACKGROUND, FOREGROUND, DIM = "#161b22", "#e6edf3", "#8b949e"
COLOURS = {1: "#ff7b72", 2: "#56d364", 3: "#e3b341", 4: "#79c0ff", 6: "#56d4dd"}
# Fonts leave gaps between these, so they are drawn.
SHADES = {"█": 1, "▓": 0.75, "▒": 0.5, "░": 0.25}
STROKES = {"├": "v{h}m0-{half}h{right}", "└": "v{half}h{right}", "─": "m-{right} {half}h{w}"}


def record():
    manifest = yaml.safe_load((ROOT / "manifests/examples/canary.yaml").read_text().replace("canary", "web"))
    manifest["spec"]["rollout"]["steps"] = [
        {"weight": 20, "hold": "10s"},
        {"weight": 40, "hold": "5m"},
        {"weight": 80},
    ]
    with Sandbox(ready_after=Delay(1, 3)) as sandbox:
        flags = ["--kubeconfig", sandbox.kubeconfig]
        kubectl = Kubectl(sandbox.kubectl, sandbox.kubeconfig)
        subprocess.run([*ROLLWRIGHT, "install", "--crds-only", *flags], check=True)
        sandbox.start_rollwright(*ALONE)
        kubectl("apply", "-f", "-", stdin=yaml.safe_dump(manifest))
        subprocess.run([*ROLLWRIGHT, "status", "web", "--timeout=2m", *flags], check=True)
        manifest["spec"]["template"]["spec"]["containers"][0]["image"] = "nginx:1.28"
        kubectl("apply", "-f", "-", stdin=yaml.safe_dump(manifest))
        with Terminal(*COMMAND.split()[1:], *flags, columns=COLUMNS, rows=30) as terminal:
            return terminal.frame(r"4m5[0-2]s left")


def draw(frame):
    lines = [Text.assemble(("$ ", "dim"), COMMAND), *Text.from_ansi(frame).split()]
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, len(lines) * CELL_HEIGHT + 2 * MARGIN
    shapes = (shape for row, line in enumerate(lines) for shape in _line(line, MARGIN + row * CELL_HEIGHT))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height}" '
        f'viewBox="0 0 {width:g} {height}" font-size="14" xml:space="preserve" '
        'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace">\n'
        f"<title>{COMMAND}, during a canary</title>\n"
        f'<rect width="100%" height="100%" rx="8" fill="{BACKGROUND}"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )


def _line(line, y):
    x = MARGIN
    for text, style, _ in line.render(Console()):
        colour = DIM if style and style.dim else FOREGROUND
        colour = COLOURS.get(style.color.number, colour) if style and style.color else colour
        for glyph, cells in groupby(text, lambda cell: cell if cell in SHADES | STROKES else None):
            run = "".join(cells)
            width = len(run) * CELL_WIDTH
            if glyph in SHADES:
                box = f'x="{x:g}" y="{y + 3}" width="{width:g}" height="{CELL_HEIGHT - 5}"'
                yield f'<rect {box} fill="{colour}" opacity="{SHADES[glyph]}"/>'
            elif glyph:
                path = STROKES[glyph].format(
                    h=CELL_HEIGHT, half=CELL_HEIGHT / 2, w=width, right=CELL_WIDTH / 2
                )
                yield f'<path d="M{x + CELL_WIDTH / 2:g} {y}{path}" stroke="{colour}" fill="none"/>'
            elif run.strip():
                weight = ' font-weight="bold"' if style and style.bold else ""
                place = f'x="{x:g}" y="{y + 14}" textLength="{width:g}"'
                # Browsers collapse plain spaces.
                words = escape(run).replace(" ", "\N{NO-BREAK SPACE}")
                yield f'<text {place} fill="{colour}"{weight}>{words}</text>'
            x += width


if __name__ == "__main__":
    (ROOT / "docs" / "guides" / "status.svg").write_text(draw(record()), encoding="utf-8")
