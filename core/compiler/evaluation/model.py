"""What each symbol of the setting stands for on a run, or on a batch of runs."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from regretcheck.core.compiler.evaluation.rewriting import prepared
from regretcheck.core.games.domains import Box
from regretcheck.core.games.game import Game, Problem
from regretcheck.core.learners.family import grid_size
from regretcheck.core.learners.loading import keeps_squares
from regretcheck.core.learners.stepwise import Factory
from regretcheck.core.numbers.arithmetic import FLOAT64, Arithmetic, Array
from regretcheck.core.runs.batch import Batch, Outcomes
from regretcheck.core.runs.run import Run
from regretcheck.proofs.errors import InputError
from regretcheck.proofs.kernel.terms import INT, REAL, VECTOR, Term, abstract, fresh, total
from regretcheck.proofs.notation import (
    binding,
    coordinates,
    d,
    dot,
    in_C,
    norm2,
    spine,
    symbol,
)
from regretcheck.proofs.paper.algorithm import alpha, eta, expert, grad_s, k, pi, v
from regretcheck.proofs.setting import (
    D,
    G,
    T,
    best,
    delta,
    distance2,
    f,
    g,
    grad_f,
    lam,
    regret,
    squares,
    x,
)
from regretcheck.proofs.tactics import Theory

curvature, linear = symbol("curvature", INT, REAL), symbol("linear", INT, VECTOR)
lower, upper, center = (symbol(name, VECTOR) for name in ("lower", "upper", "center"))
radius = symbol("radius", REAL)


class Table(NamedTuple):
    """A symbol's values: an axis an argument, counted from `origin`, and one for the games."""

    values: Array
    origin: tuple[int, ...]


@dataclass(frozen=True)
class Model:
    """`values` holds exact numbers, arrays over the games, and tables. A symbol that is not there
    is replaced by its entry in `definitions`.
    """

    arithmetic: Arithmetic
    values: Mapping[Term, Any]
    definitions: Mapping[Term, Callable[..., Term]]
    run: Run | None = None
    incomplete: frozenset[Term] = frozenset()  # the symbols whose tables have unknown entries

    @property
    def bits(self) -> int:
        """The precision of the plays, which for a float program is not that of the arithmetic."""
        if self.run and self.run.transcript:
            return 1 - int(math.log2(self.run.spacing))
        return self.arithmetic.bits

    @staticmethod
    def of_constants(game: Game | Problem, arithmetic: Arithmetic) -> Model:
        sizes = {d: game.dimension, T: game.horizon, k: grid_size(game.horizon) - 1}
        constants = {G: game.G, D: game.D, lam: game.lam, delta: game.delta}
        return Model(arithmetic, sizes | {n: Fraction(value) for n, value in constants.items()}, {})

    @staticmethod
    def of(run: Run, theory: Theory | None = None, experts: Array | None = None) -> Model:
        """The model of a run. For a program that shows its experts' points [T, k + 1, d], the
        theory's own equations supply η, α, the prior, ∇s and v.
        """
        game = run.game
        values = {**Model.of_constants(game, run.arithmetic).values}
        values[regret(best)] = np.array([run.regret], run.arithmetic.dtype)

        def put(name: Term, array: Array | None, *origin: int, rounds_first: bool = False) -> None:
            if array is not None:
                values[name] = Table(
                    (array.swapaxes(0, 1) if rounds_first else array)[..., None], origin
                )

        put(best, run.comparator, 1)
        if "eta" in run.final:
            values[k] = len(run.final["eta"]) - 1
        put(eta, run.final.get("eta"), 0)
        put(alpha, run.final.get("alpha"), 0)
        has_squares = keeps_squares(run.learner) and not run.transcript
        if "v" in run.final and (has_squares or "eta" in run.final):
            values |= _final_squares(run.final["v"][..., None], game.horizon)
        record = dict(run.record or {})
        if "x" in record and "x" in run.final:
            record["x"] = np.vstack([record["x"][: game.horizon], run.final["x"]])
        for name, key in (x, "x"), (g, "g"), (linear, "linear"):
            put(name, record.get(key), 1, 1)
        put(curvature, record.get("curvature"), 1)
        shown = record.get("experts") if experts is None else run.arithmetic.array(experts)
        put(expert, shown, 0, 1, 1, rounds_first=True)
        put(grad_s, record.get("surrogate_gradient"), 0, 1, 1, rounds_first=True)
        put(pi, record.get("weights"), 0, 1, rounds_first=True)
        if "experts" in record:
            put(v, record.get("v"), 0, 0, 1, rounds_first=True)
        elif has_squares:
            put(squares, record.get("v"), 0, 1)

        domain, definitions = game.domain, {**LOSSES, **_SUMS, **_defined_by(theory)}
        if isinstance(domain, Box):
            put(lower, run.arithmetic.array(domain.lower), 1)
            put(upper, run.arithmetic.array(domain.upper), 1)
        else:
            put(center, run.arithmetic.array(domain.center), 1)
            values[radius] = domain.radius
        definitions[in_C] = _in_box if isinstance(domain, Box) else _in_ball
        return Model(run.arithmetic, values, definitions, run)

    @staticmethod
    def of_batch(batch: Batch, outcomes: Outcomes, horizon: int, theory: Theory) -> Model:
        """The model of many games at once, for statements that need no record."""
        values: dict[Term, Any] = {d: batch.linear.shape[-1], T: horizon, k: grid_size(horizon) - 1}
        columns = {G: batch.G, D: batch.D, lam: batch.lam, delta: batch.delta}
        values |= {name: np.atleast_1d(column) for name, column in columns.items()}
        values[regret(best)] = outcomes.regret
        if outcomes.v is not None:
            values |= _final_squares(np.moveaxis(outcomes.v, 0, -1), horizon)
        return Model(FLOAT64, values, _defined_by(theory))

    def meaning(self, head: Term, arguments: list[Term]) -> Term:
        if head not in self.definitions:
            raise InputError(f"the statement speaks of {head}, which this run does not show")
        return _expanded(self.definitions[head], *arguments)


@cache
def _expanded(definition: Callable[..., Term], *arguments: Term) -> Term:
    return definition(*arguments)


def _final_squares(array: Array, horizon: int) -> dict[Term, Table]:
    if array.ndim == 3:
        return {v: Table(array[:, None], (0, horizon, 1))}
    return {squares: Table(array[None], (horizon, 1))}


def _in_box(y: Term) -> Term:
    return coordinates(lambda j: (lower(j) <= y(j)) & (y(j) <= upper(j)))


def _in_ball(y: Term) -> Term:
    return distance2(y, center) <= radius**2


LOSSES: dict[Term, Callable[..., Term]] = {
    f: lambda t, y: curvature(t) / 2 * norm2(y) + dot(linear(t), y),
    grad_f: lambda t, y, j: curvature(t) * y(j) + linear(t, j),
}
_SUMS: dict[Term, Callable[..., Term]] = {
    v: lambda i, t, j: total(1, t, lambda tau: grad_s(i, tau, j) ** 2),
    squares: lambda t, j: total(1, t, lambda tau: g(tau, j) ** 2),
}


@cache
def _defined_by(theory: Theory | None) -> dict[Term, Callable[..., Term]]:
    """The theory's equations for η, α, the prior and ∇s, each as a function."""
    definitions: dict[Term, Callable[..., Term]] = {}
    for formula in theory.hypotheses.values() if theory else ():
        names = []
        while formula.op == "forall":
            name, _, _, formula = binding(formula)
            names.append(name)
        if formula.op == "eq":
            (head, arguments), value = spine(formula.args[0]), formula.args[1]
            for name in reversed(names):
                value = abstract(name, value)
            if head in (eta, alpha, grad_s) and arguments == names:
                definitions[head] = value.__call__
            elif head is pi and arguments[:-1] == names:
                definitions[head] = _first_round_only(value)
    return definitions


def _first_round_only(prior: Term) -> Callable[[Term, Term], Term]:
    def weight(i: Term, t: Term) -> Term:
        if t.op != "number" or t.label[0] != 1:
            raise InputError("the statement speaks of the weights, which this run does not show")
        return prior(i)

    return weight


def needs_record(statement: Term, learner: str | Factory) -> bool:
    """Whether a statement speaks of more than the regret and this learner's final state."""
    return _speaks_of_rounds(prepared(statement), keeps_squares(learner))


@cache
def _speaks_of_rounds(term: Term, has_squares: bool) -> bool:
    if term is regret(best):
        return False
    if term.op == "lambda":
        return _speaks_of_rounds(term(fresh(term.label)), has_squares)
    head, arguments = spine(term)
    if head is v or (head is squares and has_squares):
        return arguments[head is v :][:1] != [T]
    per_round = head in (x, g, f, grad_f, expert, grad_s, pi, squares)
    return per_round or any(_speaks_of_rounds(part, has_squares) for part in term.args)
