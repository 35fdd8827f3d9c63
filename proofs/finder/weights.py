"""Weights with which columns add up to a target. HiGHS picks the columns, in floats, and their
weights are then solved for exactly.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

from regretcheck.proofs.finder.clock import TimeIsUp, seconds_left
from regretcheck.proofs.tactics.combination import Stuck, fraction, solved

Entries = dict[Any, Fraction]  # by their rows
NEGLIGIBLE = 1e-11
LARGEST = 10**15  # HiGHS takes no larger coefficient


class Column(NamedTuple):
    entries: Entries
    cost: float
    signed: bool = False  # its weight may be negative


def weighed(columns: Sequence[Column], target: Entries) -> dict[int, Fraction] | None:
    """The weights that are not 0, by their columns' positions, at the least cost."""
    chosen = _chosen(columns, target)
    exact = None if chosen is None else solved([columns[n].entries for n in chosen], target)
    if chosen is None or exact is None:
        return None
    weights = {n: fraction(weight) for n, weight in zip(chosen, exact, strict=True) if weight}
    return weights if all(w > 0 or columns[n].signed for n, w in weights.items()) else None


def _chosen(columns: Sequence[Column], target: Entries) -> list[int] | None:
    import highspy

    if not target:
        return []
    ways = [(n, sign) for n, it in enumerate(columns) for sign in (1, -1)[: 1 + it.signed]]
    rows = {row: n for n, row in enumerate(target)}
    program = highspy.HighsLp()
    matrix = program.a_matrix_
    matrix.index_ = [rows.setdefault(row, len(rows)) for n, _ in ways for row in columns[n].entries]
    matrix.start_ = [0, *accumulate(len(columns[n].entries) for n, _ in ways)]
    matrix.value_ = [sign * _float(c) for n, sign in ways for c in columns[n].entries.values()]
    program.num_col_, program.num_row_ = len(ways), len(rows)
    program.col_cost_ = [columns[n].cost for n, _ in ways]
    program.col_lower_, program.col_upper_ = [0.0] * len(ways), [highspy.kHighsInf] * len(ways)
    program.row_lower_ = program.row_upper_ = [_float(target.get(row, 0)) for row in rows]

    solver = highspy.Highs()
    solver.silent()
    solver.setOptionValue("solver", "simplex")  # It ends at a vertex, and repeats exactly.
    solver.setOptionValue("time_limit", seconds_left())
    solver.passModel(program)
    solver.run()
    if solver.getModelStatus() == highspy.HighsModelStatus.kTimeLimit:
        raise TimeIsUp
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    values = solver.getSolution().col_value
    return [n for (n, _), value in zip(ways, values, strict=True) if value > NEGLIGIBLE]


def _float(number: Fraction | int) -> float:
    top, bottom = number.as_integer_ratio()
    if abs(top) > LARGEST * bottom:
        raise Stuck("a number in it is too large for the finder")
    return top / bottom
