#!/usr/bin/env python3
"""Draws docs/images/cost.svg from the tables of docs/performance.md. Run it from the repository's root."""
import math
import pathlib
import re

SIZES = [84, 1_000, 10_000, 60_000]
# The first cell of a table's row, its label in the plot and its colour.
SERIES = [
    ("Tick, sun moved", "Station, sun moving", "#b8860b"),
    ("Dense lattice", "Pipes: lattice", "#6a3d9a"),
    ("Asparagus rocket", "Flow: asparagus", "#c0392b"),
    ("Pumped rings", "Pipes: rings", "#1f78b4"),
]
LEFT, RIGHT, TOP, BOTTOM = 70, 480, 20, 290


def microseconds(page: str, row: str) -> list[float]:
    line = next(line for line in page.splitlines() if line.startswith(f"| {row} |"))
    cells = line.split("|")[2:2 + len(SIZES)]
    return [float(re.findall(r"[\d.]+", cell)[0]) * (1000 if "ms" in cell else 1) for cell in cells]


def x_of(size: int) -> float:
    return round(LEFT + (RIGHT - LEFT) * math.log(size / SIZES[0], SIZES[-1] / SIZES[0]), 1)


def y_of(time: float) -> float:
    return round(BOTTOM - (BOTTOM - TOP) * (math.log10(time) + 2) / 6, 1)


def main() -> None:
    page = pathlib.Path("docs/performance.md").read_text()
    shapes = ['<rect width="640" height="340" fill="white"/>']
    for power, label in enumerate(["10 ns", "0.1 µs", "1 µs", "10 µs", "0.1 ms", "1 ms", "10 ms"], -2):
        y = y_of(10 ** power)
        shapes.append(f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#ddd"/><text x="{LEFT - 8}" y="{y + 4}" text-anchor="end">{label}</text>')
    shapes += [f'<text x="{x_of(size)}" y="{BOTTOM + 20}" text-anchor="middle">{size:,}</text>' for size in SIZES]
    shapes.append(f'<text x="{(LEFT + RIGHT) / 2}" y="{BOTTOM + 40}" text-anchor="middle">Time of a tick, against parts or pipes</text>')
    for row, label, colour in SERIES:
        times = microseconds(page, row)
        points = " ".join(f"{x_of(size)},{y_of(time)}" for size, time in zip(SIZES, times))
        shapes.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        shapes.append(f'<text x="{RIGHT + 8}" y="{y_of(times[-1]) + 4}" fill="{colour}">{label}</text>')
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 340" width="640" font-family="sans-serif" font-size="13">'
    pathlib.Path("docs/images/cost.svg").write_text("\n".join([opening, *shapes, "</svg>\n"]))


if __name__ == "__main__":
    main()
