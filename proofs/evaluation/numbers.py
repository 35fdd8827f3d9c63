"""The values of numeric terms, for all values of their indices at once.

Each index has an axis of its own, counted from the right; the last axis is that of the games.
Rational values stay exact, because no enclosure ever decides ⌈log₂(256)/2⌉ or G = 1.
"""

import math
import operator
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from regretcheck.core.arithmetic import Array, ends
from regretcheck.core.errors import InputError, Undecided
from regretcheck.proofs.evaluation.model import Model, Table
from regretcheck.proofs.kernel.terms import INT, Sort, Term, fresh
from regretcheck.proofs.notation import spine
from regretcheck.proofs.paper.algorithm import expert
from regretcheck.proofs.setting import D, x

Value = Any  # an int or a Fraction, or an array of integers or of the run's numbers
DEPTHS: dict[Term, int] = {}  # of each index: its axis is −2 − depth
RING: dict[str, Any] = {op: getattr(operator, op) for op in ("add", "sub", "mul", "neg")}
MOST_KEPT = 4096  # larger arrays are computed again, so that memory stays near the record's
LARGEST_EXACT_POWER = 4096


class Undefined(InputError):
    """A term has no value on this game, as with 1/λ at λ = 0."""


@cache
def index_for(sort: Sort, free: frozenset[Term], *identity: object) -> Term:
    """A variable on the first axis that none of these variables uses."""
    name = fresh(sort)
    DEPTHS[name] = 1 + max((DEPTHS[other] for other in free), default=-1)
    return name


@cache
def instance(function: Term, argument: Term) -> Term:
    return function(argument)


def along(name: Term, values: Array) -> Array:
    """Lay the first axis of the values along the variable's own."""
    return values.reshape(len(values), *[1] * (DEPTHS[name] + 1), *values.shape[1:])


def spanning(name: Term, value: Array, length: int) -> Array:
    """The value, with the variable's axis in front at full length."""
    shape = np.broadcast_shapes(np.shape(value), (length, *[1] * (DEPTHS[name] + 1)))
    return np.broadcast_to(value, shape)


def gather(array: Array, positions: Array, axis: int) -> Array:
    """`take_along_axis` on the first or the last axis, with broadcasting of the others."""
    array, positions = np.moveaxis(array, axis, -1), np.asarray(positions)[..., None]
    rank = max(array.ndim, positions.ndim)
    array, positions = (a.reshape((1,) * (rank - a.ndim) + a.shape) for a in (array, positions))
    return np.take_along_axis(array, positions, -1)[..., 0]


class Numbers:
    def __init__(self, model: Model) -> None:
        self.model, self.arithmetic = model, model.arithmetic
        self.known: dict[Term, Value] = dict(model.values)
        self._sizes: dict[Term, Array] = {}

    def __call__(self, term: Term) -> Value:
        if term in self.known:
            return self.known[term]
        value = self._compute(term)
        if term.op == "sum" or np.size(value) <= MOST_KEPT:
            self.known[term] = value
        return value

    def rounded(self, value: Value) -> Array:
        """An exact value or an array of integers, in the run's arithmetic."""
        if isinstance(value, np.ndarray) and value.dtype.kind != "i":
            return value
        return self.arithmetic.array(np.atleast_1d(np.asarray(value, dtype=object)))

    def size(self, term: Term) -> Array:
        """What the term would be if nothing in it cancelled: the scale of its rounding error."""
        if term in self._sizes:
            return self._sizes[term]
        size = self._size(term)
        if term.op == "sum" or size.size <= MOST_KEPT:
            self._sizes[term] = size
        return size

    def _size(self, term: Term) -> Array:
        if term.op in ("add", "sub"):
            return self.size(term.args[0]) + self.size(term.args[1])
        if term.op == "mul":
            return self._product(term, *map(self.size, term.args))
        if term.op == "neg":
            return self.size(term.args[0])
        if term.op == "apply" and spine(term)[0] not in self.known:
            return self.size(self.model.meaning(*spine(term)))
        if spine(term)[0] in (x, expert):
            # A point that should be 0 is off by some roundings of D, which the slack must cover.
            floor = self.rounded(Fraction(64, 2 ** (self.arithmetic.bits // 3)))
            return abs(self(term)) + floor * self.rounded(self(D))
        if term.op == "sum" and term not in self.model.values:
            return self.rounded(self._sum(term, self.size))
        return abs(self.rounded(self(term))) + (term.op in ("ln", "log2"))

    def _compute(self, term: Term) -> Value:
        if term.op == "number":
            return int(term.label[0]) if term.sort == INT else term.label[0]
        if term.op == "sum":
            return self._sum(term, self)
        if term.op in ("apply", "symbol"):
            return self._look_up(*spine(term))
        distinct = {arg: self(arg) for arg in dict.fromkeys(term.args)}
        values = [distinct[arg] for arg in term.args]
        if not any(isinstance(value, np.ndarray) for value in values):
            exact = _exactly(term, *values)
            if exact is not None:
                return exact
        elif term.sort == INT and term.op in RING:
            return RING[term.op](*values)
        if term.op == "mul":
            return self._product(term, *map(self.rounded, values))
        return self._approximately(term.op, *map(self.rounded, values))

    def _product(self, term: Term, a: Array, b: Array) -> Array:
        """In the kernel's logic 1/0 is some real number, so 0/0 is 0. AdaGrad's step meets that."""
        if term.args[1].op != "inv":
            return a * b
        by_zero = self.rounded(self(term.args[1].args[0])) == 0
        return np.where(by_zero & (a == 0), a, a * b) if by_zero.any() else a * b

    def _approximately(self, op: str, a: Array, *others: Array) -> Value:
        number = self.arithmetic
        if op in RING:
            return RING[op](a, *others)
        match op:
            case "inv":
                return 1 / np.where(a == 0, self.rounded(math.nan), a)
            case "log2":
                return number.log(a) / number.log(self.rounded(2))
            case "pow2":
                return number.exp(a * number.log(self.rounded(2)))
            case "ceil":
                return np.ceil(a) if number.dtype is float else np.frompyfunc(self._ceil, 1, 1)(a)
            case "real":
                return a
        functions: dict[str, Any] = {"exp": number.exp, "ln": number.log, "sqrt": number.sqrt}
        return (functions | {"max": number.maximum, "min": number.minimum})[op](a, *others)

    def _ceil(self, number: Any) -> Any:
        if not abs(number) < 2**LARGEST_EXACT_POWER:
            return self.arithmetic.number(math.nan)
        low, high = map(math.ceil, ends(number))
        return self.arithmetic.number(low if low == high else math.nan)

    def _look_up(self, head: Term, arguments: list[Term]) -> Value:
        if head not in self.known:
            return self(self.model.meaning(head, arguments))
        table, indices = self.known[head], [self(argument) for argument in arguments]
        is_table = isinstance(table, Table)  # else a vector that a quantifier ranges over
        origin, shape = (table.origin, table.values.shape) if is_table else ((1,), table.shape[-1:])
        positions = [np.asarray(n) - start for n, start in zip(indices, origin, strict=True)]
        if any(np.any((n < 0) | (n >= end)) for n, end in zip(positions, shape, strict=False)):
            raise InputError(f"the statement speaks of {head} at an index that the run lacks")
        if not is_table:
            return gather(table, positions[0], -1)
        return table.values[(*positions, np.arange(shape[-1]))]

    def indices(self, name: Term, low: Term, high: Term) -> Array:
        """Let the variable run from `low` to the largest value of `high`."""
        if isinstance(first := self(low), np.ndarray) or np.asarray(self(high)).dtype.kind != "i":
            raise Undecided(f"the range {low}..{high} is beyond the evaluator")
        values = np.arange(first, np.max(self(high), initial=first - 1) + 1)
        self.known[name] = along(name, values)
        return values

    def _sum(self, term: Term, evaluate: Any) -> Value:
        low, high, summand = term.args
        name = index_for(INT, term.free, low, high)
        count = len(self.indices(name, low, high))
        if count == 0:
            return Fraction(0)
        summands = spanning(name, self.rounded(evaluate(instance(summand, name))), count)
        if not isinstance(self(high), np.ndarray):
            return summands.sum(axis=0)
        start = np.broadcast_to(self.rounded(0), summands[:1].shape)
        partial = np.concatenate([start, summands.cumsum(axis=0)])
        return gather(partial, np.maximum(self(high) - self(low) + 1, 0), 0)


def _exactly(term: Term, a: Fraction, *others: Fraction) -> Fraction | int | None:
    """The term's value at rational arguments, if that is rational too."""
    op = term.op
    if (op == "inv" and a == 0) or (op in ("ln", "log2") and a <= 0) or (op == "sqrt" and a < 0):
        raise Undefined(f"{term} is undefined")
    if op in RING:
        return RING[op](a, *others)
    top, bottom = a.as_integer_ratio()
    match op:
        case "real":
            return Fraction(a)
        case "inv":
            return 1 / a
        case "ceil":
            return math.ceil(a)
        case "max" | "min":
            return (max if op == "max" else min)(a, *others)
        case "sqrt" if (root := Fraction(math.isqrt(top), math.isqrt(bottom))) ** 2 == a:
            return root
        case "log2" if (top * bottom).bit_count() == 1:
            return Fraction(top.bit_length() - bottom.bit_length())
        case "pow2" if bottom == 1 and abs(top) <= LARGEST_EXACT_POWER:
            return Fraction(2) ** top
        case "ln" if a == 1:
            return Fraction(0)
        case "exp" if a == 0:
            return Fraction(1)
    return None
