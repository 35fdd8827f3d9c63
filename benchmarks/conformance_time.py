"""The time of the default suite on the plain NumPy example, and the share that is the subject's.

python -m benchmarks.conformance_time
"""

import json
import resource
import subprocess
import sys
import time

from examples.numpy_learner import Paper
from regretcheck.property_tests.conformance.games import Catalogue

ARGUMENTS = ["test", "examples/numpy_learner.py:Paper", "--as", "paper", "--json"]


def children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def subject_alone() -> float:
    """The CPU time of playing the suite's games, with nothing checked."""
    games = [(case.game.problem, case.losses) for case in Catalogue(0).suite()]
    start = time.process_time()
    for problem, losses in games:
        learner = Paper(problem)
        for curvature, linear in zip(losses.curvature, losses.linear, strict=True):
            learner.update(curvature * learner.predict() + linear)
    return time.process_time() - start


if __name__ == "__main__":
    command = [sys.executable, "-c", "from regretcheck.cli import main; main()", *ARGUMENTS]
    subprocess.run([*command, "--time-limit", "5"], capture_output=True)  # compiles
    wall, cpu = time.perf_counter(), children_cpu()
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    wall, cpu = time.perf_counter() - wall, children_cpu() - cpu
    alone = subject_alone()
    print(f"{report['games']} games, {report['rounds']:,} rounds: {wall:.1f} s, {cpu:.1f} s of CPU")
    print(f"that is {cpu / alone:.1f} times the {alone:.1f} s that the subject needs by itself")
