#!/usr/bin/env python3
"""Runs every `sh` block of the README and docs/ from the repository's root, runs every `json` block as a scenario, and
checks the links between the pages. Arguments name the pages, if not all.

A `sh` block is left out if the line before it is `<!-- run by SCRIPT -->`, for a script in .ci/ that runs the same
commands itself. The `rust` blocks are doctests, and .ci/bindings runs those in C and C#.
"""
import os
import pathlib
import re
import subprocess
import sys

BLOCK = re.compile(r"(?:<!-- run by (\S+) -->\n)?^```(sh|json)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:|#)([^)#]+)")


def faults(page: pathlib.Path) -> list[str | None]:
    """For each block and link, what is wrong with it, or None."""
    text = page.read_text()
    target = pathlib.Path("target").resolve()
    settings = {"PATH": f"{target / 'release'}{os.pathsep}{os.environ['PATH']}", "CARGO_INSTALL_ROOT": str(target / "installed")}
    found: list[str | None] = []
    for script, language, body in BLOCK.findall(text):
        if script:
            found.append(None if pathlib.Path(script).is_file() else f"there is no {script}")
            continue
        commands, given = (body, "") if language == "sh" else ("ullage run /dev/stdin --ticks 50", body)
        done = subprocess.run(["bash", "-euo", "pipefail", "-c", commands], env={**os.environ, **settings},
                              input=given, capture_output=True, text=True)
        found.append(f"{body}{done.stderr[-2000:]}" if done.returncode else None)
    return found + [None if (page.parent / link).exists() else f"{link} is missing" for link in LINK.findall(text)]


def main() -> int:
    manual = [pathlib.Path("README.md"), *sorted(pathlib.Path("docs").glob("*.md"))]
    pages = [pathlib.Path(name) for name in sys.argv[1:]] or manual
    results = [(page, fault) for page in pages for fault in faults(page)]
    failures = [f"{page}: {fault}" for page, fault in results if fault]
    print(*failures, f"docs: {len(results) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
