"""The rounds of a counterexample as a small table, which a reader can check by hand."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from regretcheck.adversaries.replaying import Replay
from regretcheck.core.compiler.evaluation import Model
from regretcheck.core.compiler.evaluation.numbers import Numbers
from regretcheck.core.numbers.digits import certain_digits
from regretcheck.proofs.errors import InputError, Undecided
from regretcheck.proofs.kernel.terms import VECTOR, Term
from regretcheck.proofs.notation import t

DIGITS, MOST_COORDINATES = 4, 3


class RoundsTable(NamedTuple):
    """The columns are terms in t. A cell is empty where the run has no such value."""

    columns: list[Term]
    rows: dict[int, list[str]]

    def lines(self) -> list[str]:
        cells = [["t", *map(str, self.columns)], *([str(n), *it] for n, it in self.rows.items())]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def rounds_table(example: Replay, sequences: Iterable[Term], rounds: Iterable[int]) -> RoundsTable:
    """Each of the `sequences` is a function of the round."""
    assert example.run is not None
    model, width, sequences = Model.of(example.run), example.game.dimension, [*sequences]
    numbers = Numbers(model)

    def cell(term: Term) -> str:
        shown = range(1, min(width, MOST_COORDINATES) + 1)
        try:
            parts = [*map(term, shown)] if term.sort == VECTOR else [term]
            values = [np.ravel(numbers.rounded(numbers(it)))[0] for it in parts]
        except (InputError, Undecided):
            return ""
        if not all(abs(float(it)) < np.inf for it in values):
            return ""
        texts = [certain_digits(it, DIGITS) for it in values]
        return (
            texts[0] if len(texts) == 1 else f"({', '.join(texts)}{', ...' * (width > len(shown))})"
        )

    with model.arithmetic.precision(), np.errstate(all="ignore"):
        rows = {n: [cell(it(n)) for it in sequences] for n in rounds}
    return RoundsTable([it(t) for it in sequences], rows)
