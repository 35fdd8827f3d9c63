"""The few operations that differ between number types. Each names its float form first."""

import math

import mpmath
from flint import arb, ctx

from regretcheck.core.compiler.jit import on_floats
from regretcheck.core.numbers.arithmetic import Number


# Floats this small would turn denormal, which is slow, and count for nothing in a sum with 1.
@on_floats(lambda x: 0.0 if x < -600 else math.exp(x))
def exp(x: Number) -> Number:
    return x.exp() if type(x) is arb else mpmath.exp(x)


@on_floats(lambda x: math.sqrt(x))
def sqrt(x: Number) -> Number:
    """The root of a number that is known not to be negative."""
    return x.nonnegative_part().sqrt() if type(x) is arb else mpmath.sqrt(x)


def _clip_float(x: float, lower: float, upper: float) -> float:
    # In this order NaN passes through, and the processor's min and max instructions apply.
    x = lower if x < lower else x
    return upper if x > upper else x


@on_floats(_clip_float)
def clip(x: Number, lower: Number, upper: Number) -> Number:
    if type(x) is arb and not lower <= x <= upper:
        return upper if x >= upper else lower if x <= lower else x.max(lower).min(upper)
    return lower if x < lower else upper if x > upper else x


@on_floats(lambda x: x)
def midpoint(x: Number) -> Number:
    """An exact number near x."""
    return x.mid() if type(x) is arb else x


@on_floats(lambda x: 2.0**-52)
def roundoff(x: Number) -> Number:
    """The relative spacing of numbers of the type of x."""
    return arb(2) ** (1 - ctx.prec) if type(x) is arb else +mpmath.eps


@on_floats(lambda x: 0.0 if abs(x) < 1e-300 else x)
def flush(x: Number) -> Number:
    """x, but a float that decays for ever stops at 0 and not among the slow denormals."""
    return x
