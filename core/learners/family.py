"""How each built-in learner starts: its experts and their constants, in the units of `Frame`."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from regretcheck.core.games.frame import Frame
from regretcheck.core.numbers.arithmetic import Arithmetic, Array

Settings = Mapping[str, Fraction]


class Experts(NamedTuple):
    """Arrays that broadcast to [K], after any axis of games. Fractions are rounded later."""

    alpha: Any
    eta: Any = (1,)
    prior: Any = (1,)
    delta: Any = 0
    # Where the first M experts keep a matrix, it starts as diagonal[m]·I.
    diagonal: Any = ()


def grid_size(horizon: int) -> int:
    """k + 1, for k = ⌈½log₂T⌉."""
    return ((int(horizon) - 1).bit_length() + 1) // 2 + 1


def prior(horizon: int) -> Array:
    """The weights as the paper prints them. They sum to 1/3."""
    size = grid_size(horizon)
    c = 1 + Fraction(1, size)
    return np.array([c / (3 * (i + 1) * (i + 2)) for i in range(size)])


def _grid(frame: Frame) -> Array:
    """ηGD for each expert."""
    return np.array([Fraction(1, 5 * 2**i) for i in range(grid_size(frame.horizon))])


def _like(frame: Frame, value: Any) -> Array:
    """Exact constants as Fractions or floats, whichever the frame holds."""
    return np.asarray(value, frame.G.dtype)


def paper(frame: Frame, settings: Settings, arithmetic: Arithmetic) -> Experts:
    eta = _grid(frame)
    alpha = (frame.G * frame.D / _like(frame, eta)) ** 2 / 4
    return Experts(alpha, eta, prior(frame.horizon), frame.delta)


def repaired(frame: Frame, settings: Settings, arithmetic: Arithmetic) -> Experts:
    return Experts(1, _grid(frame), prior(frame.horizon), frame.delta)


def repaired_sadam(frame: Frame, settings: Settings, arithmetic: Arithmetic) -> Experts:
    # A surrogate has gradients up to 7ηG/5 and modulus 2η²G², so its G²/λ is 49/50.
    alpha = Fraction(49, 50) * _sadam_factor(settings)
    delta = _like(frame, settings["delta"]) * frame.D**2 if "delta" in settings else frame.delta
    return Experts(alpha, _grid(frame), prior(frame.horizon), delta)


def ogd(frame: Frame, settings: Settings, arithmetic: Arithmetic) -> Experts:
    return Experts(1)


def ogd_strong(frame: Frame, settings: Settings, arithmetic: Arithmetic) -> Experts:
    return Experts(1 / frame.lam)


def adagrad(frame: Frame, settings: Settings, arithmetic: Arithmetic) -> Experts:
    return Experts(arithmetic.sqrt(Fraction(1, 2)))


def sadam(frame: Frame, settings: Settings, arithmetic: Arithmetic) -> Experts:
    """Also SC-RMSProp, which has β₁ = 0, and SC-AdaGrad, which has γ = 1 as well."""
    delta = _like(frame, settings["delta"]) / frame.G**2 if "delta" in settings else frame.delta
    return Experts(_like(frame, _sadam_factor(settings)) / frame.lam, delta=delta)


def ons(frame: Frame, settings: Settings, arithmetic: Arithmetic) -> Experts:
    # βGD = ½·min{1/4, aGD}, and the losses are exp-concave with a = λ/G².
    inverse = np.maximum(2 / frame.lam, _like(frame, Fraction(8)))
    return Experts(inverse, diagonal=inverse**2)


def metagrad(frame: Frame, settings: Settings, arithmetic: Arithmetic) -> Experts:
    eta = _grid(frame)
    return Experts(1, eta, prior(frame.horizon), diagonal=np.ones(len(eta)))


def maler(frame: Frame, settings: Settings, arithmetic: Arithmetic) -> Experts:
    eta, weights = _grid(frame), prior(frame.horizon)
    # ONS with a = 1 and gradients up to 7/(25D) has β = ½·min{25/28, 1}.
    inverse = np.full(len(eta), Fraction(56, 25))
    convex_eta = arithmetic.sqrt(Fraction(1, 4 * int(frame.horizon)))
    return Experts(
        alpha=[*inverse, *(1 / (2 * eta**2)), 1 / convex_eta],
        eta=[*eta, *eta, convex_eta],
        prior=[*weights, *weights, Fraction(1, 3)],
        diagonal=inverse**2,
    )


def _sadam_factor(settings: Settings) -> Fraction:
    return (2 - settings.get("gamma", Fraction(1))) / (1 - settings.get("beta1", Fraction()))
