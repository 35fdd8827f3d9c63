"""How long the search takes to refute each false statement of the casebook, unaided.

    python benchmarks/casebook.py

Each run is a new process with an empty cache, so its time includes all compiling. The exit code is
1 unless each statement falls within the budget on nine of ten seeds, and no true bound does.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

EXAMPLES = Path(__file__).parents[1] / "examples"
BUDGET, SEEDS = 20, 10
FALSE = [
    "adam.py:theorem-4.1",
    "adam.py:lemma-10.3",
    "adam.py:lemma-10.4",
    "adabound.py:theorem-4",
    "amsgrad.py:telescoping",
    "mukkamala_hein.py:theorem-2.1",
    "mukkamala_hein.py:corollary-3.1",
]


def command(*words: object) -> tuple[dict, float]:
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        finished = subprocess.run(
            [Path(sys.executable).with_name("regretcheck"), *map(str, words), "--json"],
            cwd=folder,
            env=os.environ | {"NUMBA_CACHE_DIR": folder},
            capture_output=True,
        )
        return json.loads(finished.stdout), time.monotonic() - start


def seconds_to_refute(claim: str, seed: int) -> float:
    path = EXAMPLES / "casebook" / claim
    result, seconds = command("search", path, "--budget", BUDGET, "--seed", seed)
    is_refuted = result["outcome"] == "refuted" and not result["about_program"]
    return seconds if is_refuted else float("inf")


def main() -> int:
    print("| Statement | Within 20 s | Median | Slowest |\n|---|--:|--:|--:|")
    fewest = SEEDS
    for claim in FALSE:
        times = [seconds_to_refute(claim, seed) for seed in range(SEEDS)]
        count = sum(seconds <= BUDGET for seconds in times)
        print(f"| `{claim}` | {count} | {median(times):.1f} | {max(times):.1f} |", flush=True)
        fewest = min(fewest, count)
    result, seconds = command("verify", EXAMPLES / "true_bounds.py", "--budget", BUDGET)
    refuted = [it["id"] for it in result["claims"] if it["witness"]]
    print(f"\nTrue bounds: {len(result['claims'])} in {seconds:.0f} s, with a witness: {refuted}")
    return int(fewest < SEEDS - 1 or bool(refuted))


if __name__ == "__main__":
    sys.exit(main())
