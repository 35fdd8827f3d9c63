"""Loading games of about 53 MB, and running one whose losses have long denominators.

python benchmarks/large_games.py
"""

import json
import random
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from verify_speed import REGRETCHECK, measured

rng = random.Random(0)
# The rounds, the dimension, and how a number is written.
LARGE = {
    "17 digits, d = 10": (220_000, 10, lambda: rng.uniform(-1, 1)),
    "17 digits, d = 1": (1_000_000, 1, lambda: rng.uniform(-1, 1)),
    "6 digits, d = 100": (50_000, 100, lambda: round(rng.uniform(-1, 1), 6)),
}


def write_game(path: Path, rounds: int, d: int, number: Callable[[], object]) -> None:
    """A loss at a time, since a child's peak memory starts at that of this process."""
    domain = json.dumps({"kind": "box", "lower": [-1] * d, "upper": [1] * d})
    with path.open("w") as file:
        file.write(f'{{"domain": {domain}, "G": {d + 1}, "D": {2 * d}, "lambda": 0, "losses": [')
        for t in range(rounds):
            loss = {"curvature": 0.01, "linear": [number() for _ in range(d)]}
            file.write(",\n" * bool(t) + json.dumps(loss))
        file.write("]}")


def long_fraction() -> str:
    return f"{rng.randrange(-(10**299), 10**299)}/{rng.randrange(10**299, 10**300)}"


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        path = Path(folder, "game.json")
        for name, shape in LARGE.items():
            write_game(path, *shape)
            (plain, _), (seconds, megabytes) = (
                measured([sys.executable, "-c", script, str(path)])
                for script in (
                    "import json, sys; json.load(open(sys.argv[1]))",
                    "import regretcheck, sys; regretcheck.load_game(sys.argv[1])",
                )
            )
            size, ratio = path.stat().st_size / 1e6, seconds / plain
            print(f"{name}, {size:.0f} MB: {seconds:.1f} s, {megabytes:.0f} MB, {ratio:.0f} × json")
        times = []
        for rounds in 1000, 1000, 10_000:  # The first run may compile.
            write_game(path, rounds, 1, long_fraction)
            times.append(measured([REGRETCHECK, "run", str(path), "--learner", "ogd"])[0])
        print(
            f"300-digit denominators: {times[2] / times[1]:.1f} times as long for 10 times as many"
        )
