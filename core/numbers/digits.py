"""Printing a number with no digit that its enclosure leaves in doubt."""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction

import flint

from regretcheck.core.numbers.arithmetic import Arb, Number, ends

LARGEST_EXPONENT = 2**18


def certain_digits(number: Number, most: int = 10) -> str:
    """The number rounded to at most that many digits, on which all of its enclosure agrees.

    Where not one digit is certain, as for a ball around 0, this gives the midpoint ± the radius.
    """
    if not _is_writable(number):  # With a radius, and without writing out one like exp(1e30).
        return str(Arb(64).number(number).str(most))
    low, high = ends(number)
    for digits in range(most, 0, -1):
        if (rounded := _rounded(low, digits)) == _rounded(high, digits):
            return _written(rounded, digits)
    middle = _rounded((low + high) / 2, 1) if low * high > 0 else Decimal(0)
    radius = max(high - Fraction(middle), Fraction(middle) - low)
    return f"{_written(middle, 1)} ± {_written(_rounded(radius, 1, 'ROUND_UP'), 1)}"


def telling_digits(left: Number, right: Number, most: int = 10) -> tuple[str, str]:
    """Both numbers, with more digits where that many would hide that they differ."""
    shown = certain_digits(left, most), certain_digits(right, most)
    is_hidden = shown[0] == shown[1] and _differ(left, right)
    return telling_digits(left, right, 2 * most) if is_hidden else shown


def _differ(left: Number, right: Number) -> bool:
    if not (_is_writable(left) and _is_writable(right)):
        return False
    (a, b), (c, d) = ends(left), ends(right)
    return b < c or d < a


def _is_writable(number: Number) -> bool:
    if not isinstance(number, flint.arb):
        return abs(number) < math.inf
    exponents = (part.man_exp()[1] for part in (number.mid(), number.rad()))
    return number.is_finite() and all(abs(exponent) < LARGEST_EXPONENT for exponent in exponents)


def _rounded(value: Fraction, digits: int, rounding: str = "ROUND_HALF_EVEN") -> Decimal:
    context = Context(digits, rounding, MIN_EMIN, MAX_EMAX)
    return context.divide(value.numerator, value.denominator).normalize(context)


def _written(value: Decimal, digits: int) -> str:
    """The value as text, with an exponent where plain notation would pad with unknown zeros."""
    return format(value, "f" if -5 < value.adjusted() < digits else "e")
