"""The benchmark: python benchmarks/run.py [GROUP]...

It builds synthetic repositories, installs this checkout's wheel and the peers from PyPI into a scratch environment,
and prints whole-process ratios, for every group of rows unless some are named. It exits 1 if a limit is missed.
It needs Linux or macOS, and about 3 GB of disk.
"""

from __future__ import annotations

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import venv
from dataclasses import replace
from pathlib import Path

import bookkeeping
import change_speed
import delivery_speed
import edit_speed
import growth
import pack_speed
import recall_speed
import repository_speed
import sealed_speed
import shared_keys
import stored_growth
import sync_speed
import workbench
from timing import Row, measure

PEERS = ("agents-md-debugger==0.1.1", "agnix==0.59.3", "godharness==0.1.8")

# A group is a module with `rows(scratch)`, which yields each `Row`. One that measures something other than a process
# has `report(scratch, env)` instead, which prints its own table and tells whether its limits hold.
GROUPS = {
    "edit": edit_speed,
    "delivery": delivery_speed,
    "bookkeeping": bookkeeping,
    "repository": repository_speed,
    "change": change_speed,
    "sync": sync_speed,
    "growth": growth,
    "stored": stored_growth,
    "packs": pack_speed,
    "recall": recall_speed,
    "records": shared_keys,
    "sealed": sealed_speed,
    "workbench": workbench,
}


def installed(scratch: Path) -> dict[str, str]:
    """The environment has no pip or setuptools, whose start-up hooks would slow the baseline and flatter the ratios."""
    folder, project = scratch / "environment", Path(__file__).resolve().parent.parent
    if not (scratch / "pip/bin/pip").exists():
        venv.create(folder, symlinks=True)
        venv.create(scratch / "pip", with_pip=True)
    pip = [str(scratch / "pip/bin/pip"), "--python", str(folder / "bin/python"), "install", "-q"]
    subprocess.run([*pip, f"{project}[semantic]", *PEERS], check=True)
    shutil.rmtree(scratch / "home", ignore_errors=True)
    (scratch / "home").mkdir()
    path = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
    return {"PATH": path, "HOME": str(scratch / "home"), **recall_speed.HUB_VARIABLES}


def run_group(name: str, scratch: Path, env: dict[str, str], options: argparse.Namespace) -> bool:
    """Prints the group's table, and tells whether every limit holds."""
    group = GROUPS[name]
    print(f"\n### {name}\n")
    if hasattr(group, "report"):
        return group.report(scratch, env)
    print(f"| Work | Time | Memory | Beside | Its time | Its memory | Ratio | Limit |\n{'|---' * 8}|")
    verdicts = [run_row(row, env, options.cpu) for row in group.rows(scratch) if options.only in row.work]
    return all(verdicts)


def run_row(row: Row, env: dict[str, str], by_cpu: bool) -> bool:
    ours, theirs = measure([row.call, row.baseline], row.rounds, env)
    if by_cpu:
        ours, theirs = (replace(one, clock=one.cpu) for one in (ours, theirs))
    ratio = ours.ratio_to(theirs)
    limits = [(ratio, row.limit, ""), (ours.cpu_seconds, row.cpu_seconds, " s"), (ours.megabytes, row.megabytes, " MB")]
    holds = all(figure <= limit for figure, limit, _ in limits if limit)
    if row.limit == 10 and ours.megabytes > theirs.megabytes * 10:
        holds = False
    verdict = ", ".join(f"{limit:g}{unit}" for _, limit, unit in limits if limit)
    if not holds:
        verdict += " MISSED"
    figures = [f"{one.seconds * 1000:,.0f} ms | {one.megabytes:.0f} MB" for one in (ours, theirs)]
    print(f"| {row.work} | {figures[0]} | {row.beside} | {figures[1]} | {ratio:.2f} | {verdict} |", flush=True)
    return holds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--only", default="", metavar="TEXT", help="run only the rows whose work has TEXT")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build in DIR, and reuse what is there")
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, which a busy machine disturbs less")
    options = parser.parse_args()
    if not set(options.groups) <= set(GROUPS):
        parser.error(f"a group is one of: {', '.join(GROUPS)}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = (options.keep or Path(folder)).resolve()
        env = installed(scratch)
        print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
        missed = [name for name in options.groups or GROUPS if not run_group(name, scratch, env, options)]
    if missed:
        sys.exit(f"\nA limit is missed in: {', '.join(missed)}")


if __name__ == "__main__":
    main()
