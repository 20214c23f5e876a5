#!/usr/bin/env python3
"""Fails when an instruction count is more than 5% over benches/instructions.tsv. --update rewrites that file."""
import json
import pathlib
import subprocess
import sys

FIGURES = pathlib.Path("benches/instructions.tsv")
ALLOWED_RISE = 0.05
BENCH = "cargo bench -p ullage-benches --features instructions --bench instructions -- --output-format=json"


def measure() -> dict[str, int]:
    output = subprocess.run(BENCH.split(), check=True, stdout=subprocess.PIPE, text=True).stdout
    counts: dict[str, int] = {}
    for summary in map(json.loads, output.splitlines()):
        metrics = summary["profiles"][0]["summaries"]["total"]["summary"]["Callgrind"]["Ir"]["metrics"]
        # "Both" is this run's figure and the last run's.
        count = metrics["Left"] if "Left" in metrics else metrics["Both"][0]
        name = summary["module_path"].removeprefix("instructions::").replace("::", "/")
        counts[f"{name}/{summary['id']}"] = count["Int"]
    return counts


def main(arguments: list[str]) -> int:
    counts = measure()
    if arguments == ["--update"]:
        FIGURES.write_text("".join(f"{name}\t{count}\n" for name, count in sorted(counts.items())))
    committed = {name: int(count) for name, count in map(str.split, FIGURES.read_text().splitlines())}
    failed = 0
    for name in sorted(counts.keys() | committed.keys()):
        count, figure = counts.get(name, 0), committed.get(name, 0)
        good = 0 < count <= figure * (1 + ALLOWED_RISE)
        failed += not good
        print(f"{name:64} {count:>10} committed {figure:>10} {'' if good else 'FAILED'}")
    print(f"instructions: {len(counts.keys() | committed.keys()) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
