"""Run the whole zoo on several seeds: every faulty learner must fail, every correct one pass.

python -m benchmarks.zoo [SEED...]
"""

import sys

from tests.property_tests.conformance.running import sit
from tests.property_tests.conformance.zoo.correct import CORRECT
from tests.property_tests.conformance.zoo.faulty import FAULTY
from tests.property_tests.conformance.zoo.misread import MISREAD


def wrong_verdicts(seed: int) -> int:
    wrong = 0
    for subject in MISREAD + FAULTY + CORRECT:
        precision = getattr(subject, "precision", "float64")
        report = sit(subject, subject.learner, precision=precision, seed=seed)
        right = report.verdict == ("passed" if subject in CORRECT else "failed")
        wrong += not right
        failed = ", ".join(check.name for check in report.checks if check.status == "failed")
        detail = f"fails {failed} in game {report.games}"
        detail = detail if failed else f"{report.compared / report.rounds:.1%} of rounds compared"
        print(f"{seed} {'ok' if right else 'WRONG':6}{subject.__name__:30}{detail}", flush=True)
    return wrong


if __name__ == "__main__":
    seeds = list(map(int, sys.argv[1:])) or range(5)
    wrong = sum(map(wrong_verdicts, seeds))
    print(
        f"{len(MISREAD + FAULTY)} faulty and {len(CORRECT)} correct learners "
        f"on {len(seeds)} seeds: {wrong} wrong verdicts"
    )
    sys.exit(wrong > 0)
