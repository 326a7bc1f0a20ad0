"""Times whole processes in turn, so that a busy moment on the machine falls on all of them alike."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

# A child starts with its parent's peak memory, so that is read through a launcher which is as small as can be.
_LAUNCHER = """import os, sys
child = os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:])
print(os.wait4(child, 0)[2].ru_maxrss, file=sys.stderr)"""
_CONVERSATIONS = itertools.count()
_PYTHON_PROGRAMS = ("python", "rulewalk", "agents-md-debugger")


@dataclass(frozen=True)
class Call:
    words: Sequence[str]
    cwd: Path
    stdin: Callable[[], bytes] = bytes
    says: bytes = b""
    """Text that the output must hold, so that a quick failure cannot pass for speed."""
    exits: tuple[int, ...] = (0,)
    variables: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Figures:
    """One call's seconds in each round, on the clock and of CPU, and its peak memory."""

    clock: Sequence[float]
    cpu: Sequence[float]
    megabytes: float

    @property
    def seconds(self) -> float:
        return statistics.median(self.clock)

    @property
    def cpu_seconds(self) -> float:
        return statistics.median(self.cpu)

    def ratio_to(self, baseline: Figures) -> float:
        """The median of each round's ratio. Two medians could come from a fast spell and a slow one."""
        return statistics.median(ours / theirs for ours, theirs in zip(self.clock, baseline.clock, strict=True))


@dataclass(frozen=True)
class Row:
    """One line of the table: a call, the call that it is compared with, and its limits."""

    work: str
    call: Call
    beside: str
    baseline: Call
    limit: float | None = None
    """On the ratio of their times. A limit of 10, for ten times the input, is on the ratio of their memory too."""
    megabytes: float | None = None
    rounds: int = 41
    cpu_seconds: float | None = None


BARE = "`python -c pass`", Call(["python", "-c", "pass"], Path(__file__).parent)
"""A row's `beside` and `baseline`, for a limit in multiples of Python's own start."""


def first_edit(root: Path, path: str, says: bytes) -> Call:
    """The hook before an edit, in a new conversation each time."""

    def event() -> bytes:
        session = f"{os.getpid()}-{next(_CONVERSATIONS)}"
        tool = {"tool_name": "Edit", "tool_input": {"file_path": str(root / path)}}
        return json.dumps({"session_id": session, "cwd": str(root), "hook_event_name": "PreToolUse"} | tool).encode()

    return Call(["rulewalk", "hook", "claude"], root, event, says)


def without_cache(call: Call) -> Call:
    """The same call, with the parsed files that rulewalk keeps deleted before each run."""

    def stdin() -> bytes:
        shutil.rmtree(call.cwd / ".git" / "rulewalk", ignore_errors=True)
        return call.stdin()

    return replace(call, stdin=stdin)


def measure(calls: Sequence[Call], rounds: int, env: dict[str, str]) -> list[Figures]:
    """Two first runs are not timed: one warms the caches, and the next gives the peak memory."""
    peaks = [_peak(call, env) for call in (*calls, *calls)][len(calls) :]
    with _on_one_core(calls):
        runs = [[_timed(call, env) for call in calls] for _ in range(rounds)]
    figures = []
    for peak, times in zip(peaks, zip(*runs, strict=True), strict=True):
        clock, cpu = zip(*times, strict=True)
        figures.append(Figures(clock, cpu, peak))
    return figures


@contextlib.contextmanager
def _on_one_core(calls: Sequence[Call]) -> Iterator[None]:
    """A shared machine's cores differ in speed, and two calls that take turns tend to keep one each.

    A native peer may work on several cores, so beside one nothing is pinned. Nor is it on macOS, which cannot.
    """
    is_compared = len(calls) > 1 and all(call.words[0] in _PYTHON_PROGRAMS for call in calls)
    if not is_compared or not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _timed(call: Call, env: dict[str, str]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    data = call.stdin()
    start, cpu_start = time.perf_counter(), _cpu_of_children()
    done = subprocess.run(call.words, cwd=call.cwd, env=env | call.variables, input=data, capture_output=True)
    taken = time.perf_counter() - start, _cpu_of_children() - cpu_start
    if done.returncode not in call.exits or call.says not in done.stdout + done.stderr:
        sys.exit(f"{' '.join(call.words)[:200]} gave exit {done.returncode}: {(done.stderr or done.stdout)[:500]!r}")
    return taken


def _cpu_of_children() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _peak(call: Call, env: dict[str, str]) -> float:
    command = [sys.executable, "-IS", "-c", _LAUNCHER, *call.words]
    done = subprocess.run(
        command, cwd=call.cwd, env=env | call.variables, input=call.stdin(), capture_output=True, check=True
    )
    return int(done.stderr.split()[-1]) / (1 << 20 if os.uname().sysname == "Darwin" else 1 << 10)
