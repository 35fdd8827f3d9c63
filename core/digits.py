"""Printing a number with no digit that its enclosure leaves in doubt."""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction

from regretcheck.core.arithmetic import Number, ends


def certain_digits(number: Number, most: int = 10) -> str:
    """The number rounded to at most that many digits, on which all of its enclosure agrees.

    Where not one digit is certain, as for a ball around 0, this gives the midpoint ± the radius.
    """
    low, high = ends(number)
    for digits in range(most, 0, -1):
        if (rounded := _rounded(low, digits)) == _rounded(high, digits):
            return _written(rounded, digits)
    middle = _rounded((low + high) / 2, 1) if low * high > 0 else Decimal(0)
    radius = max(high - Fraction(middle), Fraction(middle) - low)
    return f"{_written(middle, 1)} ± {_written(_rounded(radius, 1, 'ROUND_UP'), 1)}"


def _rounded(value: Fraction, digits: int, rounding: str = "ROUND_HALF_EVEN") -> Decimal:
    context = Context(digits, rounding, MIN_EMIN, MAX_EMAX)
    return context.divide(value.numerator, value.denominator).normalize(context)


def _written(value: Decimal, digits: int) -> str:
    """With an exponent where plain notation would pad with zeros that are not known."""
    return format(value, "f" if -5 < value.adjusted() < digits else "e")
