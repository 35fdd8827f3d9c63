"""Python's operators on what the kernel does not take as it is: decimals, vectors and exponents."""

import operator
from fractions import Fraction
from typing import Any

from regretcheck.proofs.exact import exact_value
from regretcheck.proofs.kernel.terms import (
    COMPARISONS,
    INT,
    REAL,
    Operand,
    Term,
    binary,
    coerce,
    quotient,
)
from regretcheck.proofs.notation import (
    Glyph,
    abbreviation,
    at,
    coordinates,
    decimal,
    exp,
    is_vector,
    ln,
    maximum,
    pointwise,
    pow2,
    sqrt,
)

LONGEST_PRODUCT = 100  # a larger exponent goes through exp and ln


def written(op: str, *operands: Any) -> Term:
    if op in COMPARISONS and any(map(is_vector, operands)):
        return coordinates(lambda j: binary(op, *(at(operand, j) for operand in operands)))
    special: dict[str, Any] = {"div": quotient, "pow": raised, "neg": operator.neg, "abs": absolute}
    return pointwise(special.get(op) or (lambda a, b: binary(op, a, b)), *operands)


def equal(left: Any, right: Any) -> Term:
    """An equation between numbers, or between vectors in every coordinate."""
    return written("eq", left, right)


@abbreviation(Glyph("abs", r"\operatorname{abs}"), REAL)
def absolute(a: Term) -> Term:
    return maximum(a, -a)


@abbreviation(Glyph("pow", r"\operatorname{pow}"), REAL, INT)
def power(b: Term, n: Term) -> Term:
    """bⁿ for b ≥ 0 and n ≥ 0. The factor b·(1/b) is 1, or 0 where b is."""
    return b * (1 / b) * exp(n * ln(b)) + (1 - b * (1 / b)) * maximum(0, 1 - n)


def raised(base: Operand, exponent: Operand) -> Term:
    """A power. Whole and half powers stay algebraic, so they are exact and allow a base of 0."""
    number = exact_value(exponent) if isinstance(exponent, Term) else decimal(exponent)
    if number is None or Fraction(number).denominator > 2 or abs(number) > LONGEST_PRODUCT:
        if exact_value(coerce(base)) == 2:
            return pow2(exponent)
        is_whole = isinstance(exponent, Term) and exponent.sort == INT and number is None
        return power(base, exponent) if is_whole else exp(coerce(exponent) * ln(base))
    count, halves = Fraction(abs(number)).as_integer_ratio()
    product = (sqrt(base) if halves == 2 else coerce(base)) ** count if count else coerce(1)
    return product if number >= 0 else 1 / product
