"""The time and memory of a warm `verify`, and the time of `--help`, beside Python's own start.

python benchmarks/verify_speed.py
"""

import os
import subprocess
import sys
import time
from pathlib import Path

REGRETCHECK = str(Path(sys.executable).with_name("regretcheck"))
COMMANDS = {
    "python": [sys.executable, "-c", ""],
    "--help": [REGRETCHECK, "--help"],
    "verify": [REGRETCHECK, "verify"],
    "verify --steps": [REGRETCHECK, "verify", "--steps"],
}


def measured(command: list[str]) -> tuple[float, float]:
    """Seconds on the clock, and the peak memory in MB."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


if __name__ == "__main__":
    best = {name: min(measured(command) for _ in range(3)) for name, command in COMMANDS.items()}
    for name, (seconds, megabytes) in best.items():
        ratio = seconds / best["python"][0]
        print(f"{name:16}{seconds:6.2f} s{megabytes:6.0f} MB{ratio:7.0f} times Python's start")
