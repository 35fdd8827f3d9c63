"""Fuzz the layer between equations, runs and hypotheses for a while.

python -m benchmarks.fuzzing SECONDS [FIRST SEED]
"""

import os
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from tempfile import TemporaryDirectory

from tests.fuzzing.fuzzer import fuzz

SEEDS = 300  # for each process, since the caches of terms only grow
COMPILED = 100  # one algorithm in so many also runs as machine code


def some_seeds(first: int) -> Counter:
    tally = Counter()
    for seed in range(first, first + SEEDS):
        try:
            tally += fuzz(seed, compiles=seed % COMPILED == 0)
        except Exception as error:
            print(f"seed {seed}: {error!r}"[:300], flush=True)
            tally["findings"] += 1
    return tally


if __name__ == "__main__":
    seconds, first = float(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    started, seed, games = time.monotonic(), first, Counter()
    with TemporaryDirectory() as cache, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        os.environ["NUMBA_CACHE_DIR"] = cache
        while time.monotonic() < started + seconds:
            games += pool.submit(some_seeds, seed).result()
            seed += SEEDS
    print(f"Seeds {first} to {seed - 1} in {time.monotonic() - started:.0f} s: {dict(games)}")
    sys.exit(bool(games["findings"]))
