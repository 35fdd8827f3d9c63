"""Run the whole zoo on several seeds: every faulty learner must fail, every correct one pass.

python -m benchmarks.zoo [SEED...]
"""

import sys

from regretcheck import check_learner
from tests.conformance.zoo.correct import CORRECT
from tests.conformance.zoo.faulty import FAULTY
from tests.conformance.zoo.misread import MISREAD


def wrong_verdicts(seed: int) -> int:
    wrong = 0
    for subject in MISREAD + FAULTY + CORRECT:
        precision = getattr(subject, "precision", "float64")
        report = check_learner(
            subject, subject.learner, seed=seed, precision=precision, fail_fast=True
        )
        right = report.verdict == ("passed" if subject in CORRECT else "failed")
        wrong += not right
        failure = report.failure
        detail = (
            f"{failure.check} in {failure.found_in}, {failure.rounds} rounds" if failure else ""
        )
        detail = detail or f"{report.compared / report.rounds:.1%} of the rounds compared"
        print(
            f"{seed} {'ok' if right else 'WRONG':6}{subject.__name__:30}{detail}", *report.diagnosis
        )
    return wrong


if __name__ == "__main__":
    seeds = list(map(int, sys.argv[1:])) or range(5)
    wrong = sum(map(wrong_verdicts, seeds))
    print(
        f"{len(MISREAD + FAULTY)} faulty and {len(CORRECT)} correct learners "
        f"on {len(seeds)} seeds: {wrong} wrong verdicts"
    )
    sys.exit(wrong > 0)
