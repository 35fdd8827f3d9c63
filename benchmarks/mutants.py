"""Mutate correct learners mechanically. A survivor that is not equivalent shows a gap.

python -m benchmarks.mutants
"""

import sys
from collections import Counter

from tests.property_tests.conformance.mutation import caught_by, mutants

if __name__ == "__main__":
    fates: Counter[str] = Counter()
    for mutant in mutants():
        if check := caught_by(mutant):
            fates[f"caught by `{check}`"] += 1
        else:
            fates["equivalent" if mutant.equivalence else "missed"] += 1
            print(f"{mutant.description}\n    {mutant.equivalence or 'MISSED'}", flush=True)
    print(f"{fates.total()} mutants:", ", ".join(f"{n} {fate}" for fate, n in fates.most_common()))
    sys.exit(fates["missed"] > 0)
