"""Times whole processes in turn, so that a busy moment on the machine falls on all of them alike."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

# A child starts with its parent's peak memory, so that is read through a launcher which is as small as can be.
_LAUNCHER = """import os, sys
child = os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:])
print(os.wait4(child, 0)[2].ru_maxrss, file=sys.stderr)"""


@dataclass(frozen=True)
class Call:
    words: Sequence[str]
    cwd: Path
    stdin: Callable[[], bytes] = bytes
    says: bytes = b""
    """Text that the output must hold, so that a quick failure cannot pass for speed."""
    exits: tuple[int, ...] = (0,)


@dataclass(frozen=True)
class Figures:
    seconds: float
    megabytes: float


def measure(calls: Sequence[Call], rounds: int, env: dict[str, str]) -> list[Figures]:
    """Medians. Two first runs are not timed: one warms the caches, and the next gives the peak memory."""
    peaks = [_peak(call, env) for call in (*calls, *calls)][len(calls) :]
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for call, taken in zip(calls, times, strict=True):
            data, start = call.stdin(), time.perf_counter()
            done = subprocess.run(call.words, cwd=call.cwd, env=env, input=data, capture_output=True)
            taken.append(time.perf_counter() - start)
            if done.returncode not in call.exits or call.says not in done.stdout:
                sys.exit(f"{' '.join(call.words)} gave exit {done.returncode}: {(done.stderr or done.stdout)[:500]!r}")
    return [Figures(statistics.median(taken), peak) for taken, peak in zip(times, peaks, strict=True)]


def _peak(call: Call, env: dict[str, str]) -> float:
    command = [sys.executable, "-IS", "-c", _LAUNCHER, *call.words]
    done = subprocess.run(command, cwd=call.cwd, env=env, input=call.stdin(), capture_output=True, check=True)
    return int(done.stderr.split()[-1]) / (1 << 20 if os.uname().sysname == "Darwin" else 1 << 10)
