"""A statement on a run: whether it holds, and the expert, round and point that decide it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from regretcheck.core.arithmetic import Array, Number
from regretcheck.proofs.evaluation.formulas import Formulas
from regretcheck.proofs.evaluation.model import Model
from regretcheck.proofs.evaluation.numbers import DEPTHS, Undefined, spanning
from regretcheck.proofs.kernel.terms import COMPARISONS, VECTOR, Term
from regretcheck.proofs.notation import Binding, spine
from regretcheck.proofs.printing import Printer

Positions = dict[int, int]  # along each axis of an index, by its depth
ROLES = {"i": "expert", "t": "round", "j": "coordinate"}


@dataclass(frozen=True)
class Case:
    """One comparison, at given values of the variables in it. Numbers are the run's, or exact."""

    where: dict[str, Any]  # "expert", "round", "coordinate", or a variable's letter
    comparison: str
    left: Number
    right: Number


@dataclass(frozen=True)
class Assessment:
    """`inapplicable` means that the game fails a premise of the statement, which `reason` names.

    Only in Arb is `violated` certain, and there a tie is `undecided`. `case` is the worst one, or
    where one of several would do, the one that comes nearest to holding.
    """

    outcome: Literal["holds", "violated", "undecided", "inapplicable"]
    margin: float
    case: Case | None = None
    reason: str = ""

    @property
    def ratio(self) -> float:
        return ratio(self.margin)


def ratio(margin: float) -> float:
    """The left side over the right at that margin, where both are positive."""
    return 1 + margin if margin <= 0 else 1 / (1 - margin) if margin < 1 else math.inf


def assess(statement: Term, model: Model, slack: float | None = None) -> Assessment:
    """`slack` is how far a comparison may fail, relative to the size of its terms, before that
    counts. By default it is 0 in Arb, and otherwise 2^(−2·bits/3).
    """
    return _assess(statement, Formulas(model, slack))


def assess_all(statements: Iterable[Term], model: Model) -> list[Assessment]:
    """`assess` for each statement. What they have in common is computed once."""
    formulas = Formulas(model)
    return [_assess(statement, formulas) for statement in statements]


def _assess(statement: Term, formulas: Formulas) -> Assessment:
    with formulas.model.arithmetic.precision(), np.errstate(all="ignore"):
        try:
            truth = formulas(statement)
        except Undefined as error:
            return Assessment("inapplicable", -math.inf, reason=str(error))
        margin, descent = float(truth.margin.item()), _Descent(formulas)
        case = descent.find(statement)
    if margin == -math.inf:
        return Assessment("inapplicable", margin, reason=descent.unmet)
    if truth.false.item():
        return Assessment("violated", margin, case)
    return Assessment("holds" if truth.true.item() else "undecided", margin, case)


def screen(statement: Term, model: Model) -> Array:
    """The margin alone, for each game of the model: −∞ if it is inapplicable, NaN if undecided."""
    with model.arithmetic.precision(), np.errstate(all="ignore"):
        try:
            truth = Formulas(model)(statement)
        except Undefined:
            return np.array([-math.inf])
    return np.where(truth.true | truth.false, truth.margin, math.nan)


class Profile(NamedTuple):
    """Both sides of the deciding comparison along one index, with the others at their worst."""

    role: str
    indices: list[int]
    left: list[float]
    right: list[float]


def profile(statement: Term, model: Model) -> Profile:
    """Along the first index that has several values, for a plot. Its role is "" if none has."""
    descent = _Descent(Formulas(model))
    with model.arithmetic.precision(), np.errstate(all="ignore"):
        descent.find(statement)
        role, name, indices = next(iter(descent.ranges), ("", None, [0]))
        sides: tuple[list[float], list[float]] = [], []
        for position in range(len(indices)):
            if name is not None:
                descent.positions[DEPTHS[name]] = position
            for side, value in zip(sides, descent.sides(), strict=True):
                side.append(float(value))
    return Profile(role, indices, *sides)


@cache
def _printed(formula: Term, quantifiers: tuple[Binding, ...]) -> str:
    """On a short game, printing a comparison takes as long as computing it."""
    printer = Printer()
    for opened in quantifiers:
        printer.introduce(opened)
    return printer(formula)


class _Descent:
    """Walks from a formula down to the comparison that decides it."""

    def __init__(self, formulas: Formulas) -> None:
        self.formulas, self.printer = formulas, Printer()
        self.path: tuple[Binding, ...] = ()
        self.positions: Positions = {}
        self.where: dict[str, Any] = {}
        self.ranges: list[tuple[str, Term, list[int]]] = []
        self.values: list[Any] = []
        self.unmet = "it ranges over nothing"

    def find(self, formula: Term) -> Case | None:
        if formula.op in COMPARISONS:
            self.values = [self.formulas.numbers(side) for side in formula.args]
            return Case(self.where, _printed(formula, self.path), *self.sides())
        if formula.op == "apply":
            return self.find(self.formulas.model.meaning(*spine(formula)))
        if formula.op in ("forall", "exists"):
            opened, count = self.formulas.open(formula)
            if count == 0:
                return None
            self._choose(opened, count, np.argmax if formula.op == "forall" else np.argmin)
            return self.find(opened.body)
        if formula.op == "implies":
            premise, conclusion = formula.args
            if self._here(self.formulas(premise).false):
                self.unmet = f"it needs {_printed(premise, self.path)}"
                return None
            return self.find(conclusion)
        pick = max if formula.op == "and" else min
        return self.find(
            pick(formula.args, key=lambda part: self._here(self.formulas(part).badness))
        )

    def sides(self) -> list[Number]:
        return [self._here(value) for value in self.values]

    def _choose(self, opened: Binding, count: int, pick: Any) -> None:
        name = opened.name
        badness = spanning(name, self.formulas(opened.body).badness, count)
        self.positions = {n: at for n, at in self.positions.items() if n != DEPTHS[name]}
        self.positions[DEPTHS[name]] = int(pick(self._here(np.moveaxis(badness, 0, -1), 1)))
        self.printer.introduce(opened)
        self.path += (opened,)
        if name in opened.body.free:
            letter, values = self.printer.names[name], self.formulas.numbers.known[name]
            value = self._here(values, name.sort == VECTOR)
            self.where[ROLES.get(letter, letter)] = list(value) if name.sort == VECTOR else value
            if opened.bounds and count > 1:
                self.ranges.append((ROLES.get(letter, letter), name, values.ravel().tolist()))

    def _here(self, array: Any, trailing: int = 0) -> Any:
        """The entry at the positions chosen so far. `trailing` axes are left whole."""
        if isinstance(array, int | Fraction):
            return array
        lengths = array.shape[: array.ndim - trailing]
        depths = range(len(lengths) - 2, -2, -1)
        entry = array[
            tuple(self.positions.get(n, 0) % size for n, size in zip(depths, lengths, strict=True))
        ]
        return entry.item() if isinstance(entry, np.generic) else entry
