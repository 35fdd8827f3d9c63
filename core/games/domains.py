"""The decision set C: a box or a ball, in exact rationals."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from regretcheck.core.compiler.jit import compiled
from regretcheck.core.compiler.projection import project_onto_ball
from regretcheck.core.numbers.arithmetic import FLOAT64, Array
from regretcheck.proofs.errors import InputError
from regretcheck.proofs.rationals import Exact, approximately, positive, rational

MAX_DIMENSION = 100_000

Point = tuple[Fraction, ...]


def exact_point(values: Iterable[Exact], name: str) -> Point:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list of numbers, one for each coordinate")
    coordinates = tuple(values)
    if not 1 <= len(coordinates) <= MAX_DIMENSION:
        raise InputError(
            f"{name} has {len(coordinates)} coordinates: it takes from 1 to {MAX_DIMENSION}"
        )
    return tuple(rational(value, name) for value in coordinates)


@dataclass(frozen=True, init=False)
class Box:
    """The points with lower ≤ x ≤ upper in every coordinate."""

    lower: Point
    upper: Point
    kind: ClassVar[str] = "box"

    def __init__(self, lower: Iterable[Exact], upper: Iterable[Exact]) -> None:
        object.__setattr__(self, "lower", exact_point(lower, "lower"))
        object.__setattr__(self, "upper", exact_point(upper, "upper"))
        if len(self.lower) != len(self.upper):
            raise InputError(
                f"unequal dimensions: lower has {len(self.lower)} coordinates "
                f"and upper has {len(self.upper)}"
            )
        for j, (low, high) in enumerate(self._sides(), 1):
            if low > high:
                raise InputError(
                    f"the box is empty: in coordinate {j}, lower = {approximately(low)} "
                    f"is above upper = {approximately(high)}"
                )

    @property
    def dimension(self) -> int:
        return len(self.lower)

    @property
    def squared_diameter(self) -> Fraction:
        return _squared_norm(high - low for low, high in self._sides())

    def contains(self, point: Iterable[Exact]) -> bool:
        """Decided exactly."""
        pairs = zip(_exact(point, self), self._sides(), strict=True)
        return all(low <= x <= high for x, (low, high) in pairs)

    def project(self, point: ArrayLike, weights: ArrayLike | None = None) -> Array:
        """The nearest point in the norm of diag(weights). On a box the weights do not matter."""
        lower, upper = self._floats
        return np.minimum(np.maximum(_vector(point, self), lower), upper)

    def distance(self, point: ArrayLike) -> float:
        """How far a float point is from the box, up to rounding."""
        return math.hypot(*(point - self.project(point)))

    def snap(self, point: Iterable[Exact]) -> Point:
        """A rational point of the box next to the given one."""
        pairs = zip(_exact(point, self), self._sides(), strict=True)
        return tuple(min(max(x, low), high) for x, (low, high) in pairs)

    def farthest(self, direction: ArrayLike) -> Array:
        """A point of the box at which ⟨direction, x⟩ is largest."""
        lower, upper = self._floats
        return np.where(_vector(direction, self) > 0, upper, lower)

    def _sides(self) -> Iterable[tuple[Fraction, Fraction]]:
        return zip(self.lower, self.upper, strict=True)

    @cached_property
    def _floats(self) -> tuple[Array, Array]:
        return FLOAT64.array(self.lower), FLOAT64.array(self.upper)


@dataclass(frozen=True, init=False)
class Ball:
    """The points with ‖x − center‖ ≤ radius."""

    center: Point
    radius: Fraction
    kind: ClassVar[str] = "ball"

    def __init__(self, center: Iterable[Exact], radius: Exact) -> None:
        object.__setattr__(self, "center", exact_point(center, "center"))
        object.__setattr__(self, "radius", positive(radius, "radius"))

    @property
    def dimension(self) -> int:
        return len(self.center)

    @property
    def squared_diameter(self) -> Fraction:
        return 4 * self.radius**2

    def contains(self, point: Iterable[Exact]) -> bool:
        """Decided exactly."""
        return _squared_norm(self._offset(point)) <= self.radius**2

    def project(self, point: ArrayLike, weights: ArrayLike | None = None) -> Array:
        """The nearest point in the norm of diag(weights). A zero weight is the limit from above."""
        nearest = _vector(point, self)
        metric = np.ones(self.dimension) if weights is None else _vector(weights, self)
        if metric.min() < 0:
            raise InputError("the weights of a projection must not be negative")
        metric /= metric.max() or 1
        compiled(project_onto_ball)(nearest, metric, *self._floats, np.empty(self.dimension))
        return nearest

    def distance(self, point: ArrayLike) -> float:
        """How far a float point is from the ball, up to rounding."""
        center, radius = self._floats
        return max(math.hypot(*(_vector(point, self) - center)) - radius, 0.0)

    def snap(self, point: Iterable[Exact]) -> Point:
        """A rational point of the ball next to the given one."""
        offset = self._offset(point)
        squared = _squared_norm(offset) / self.radius**2
        excess = 1 if squared <= 1 else Fraction(math.isqrt(int(squared * 4**60)) + 1, 2**60)
        return tuple(c + z / excess for c, z in zip(self.center, offset, strict=True))

    def farthest(self, direction: ArrayLike) -> Array:
        """A point of the ball at which ⟨direction, x⟩ is largest."""
        center, radius = self._floats
        vector = _vector(direction, self)
        return center + radius * (vector / (math.hypot(*vector) or 1))

    def _offset(self, point: Iterable[Exact]) -> list[Fraction]:
        return [x - c for x, c in zip(_exact(point, self), self.center, strict=True)]

    @cached_property
    def _floats(self) -> tuple[Array, float]:
        return FLOAT64.array(self.center), FLOAT64.number(self.radius)


Domain = Box | Ball


def _squared_norm(vector: Iterable[Fraction]) -> Fraction:
    return sum((x * x for x in vector), Fraction())


def _exact(point: Iterable[Exact], domain: Domain) -> Point:
    exact = exact_point(point, "the point")
    if len(exact) != domain.dimension:
        raise InputError(f"expected {domain.dimension} coordinates, not {len(exact)}")
    return exact


def _vector(values: ArrayLike, domain: Domain) -> Array:
    vector = np.array(values, dtype=float, ndmin=1)
    if vector.shape != (domain.dimension,):
        raise InputError(f"expected {domain.dimension} coordinates, not the shape {vector.shape}")
    return vector
