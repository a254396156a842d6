"""Draws the figures that `--json` wrote: `python -m bench.speed.plot FILE > docs/images/speed.svg`."""

import json
import sys
from pathlib import Path
from statistics import median

PANELS = {
    "Added time to first token, ms": "added time to first token, ms",
    "First token of 100 turns at once, p95, s": "100 turns: p95 first token, s",
    "CPU for 1,000 tokens at 30 turns, ms": "30 turns: CPU for 1,000 tokens, ms",
    "CPU for 1,000 tokens at 100 turns, ms": "100 turns: CPU for 1,000 tokens, ms",
}
WIDTH, HEIGHT, LABEL, LONGEST = 380, 84, 90, 230
COLOURS = ("#1f6f5c", "#9a9a9a")


def panel(title, values):
    yield f'<text y="12" font-weight="600">{title}</text>'
    for row, (name, value) in enumerate(values.items()):
        y, length = 22 + 22 * row, LONGEST * value / max(values.values())
        yield f'<text y="{y + 13}">{name}</text>'
        yield f'<rect x="{LABEL}" y="{y}" width="{length:.0f}" height="17" fill="{COLOURS[row]}"/>'
        yield f'<text x="{LABEL + length + 6:.0f}" y="{y + 13}">{value:.{int(value < 20)}f}</text>'


if __name__ == "__main__":
    products = json.loads(Path(sys.argv[1]).read_text())
    size = f'width="{2 * WIDTH + 20}" height="{2 * HEIGHT + 20}"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">')
    print(f'<rect {size} fill="white"/>')
    for at, (title, key) in enumerate(PANELS.items()):
        parts = panel(title, {name: median(figures[key]) for name, figures in products.items()})
        place = f"{16 + at % 2 * WIDTH} {16 + at // 2 * HEIGHT}"
        print(f'<g transform="translate({place})">{"".join(parts)}</g>')
    print("</svg>")
