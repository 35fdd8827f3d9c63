"""What every decision set C offers. A new kind is one file, and an entry in `kinds`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from regretcheck.core.games.regions import Bounded
from regretcheck.core.numbers.arithmetic import Arithmetic, Array
from regretcheck.proofs.errors import InputError
from regretcheck.proofs.kernel.terms import INT, VECTOR, Term
from regretcheck.proofs.notation import symbol
from regretcheck.proofs.rationals import Exact, rational

MAX_DIMENSION = 100_000

Point = tuple[Fraction, ...]
row = symbol("row of C", INT, VECTOR)  # row(1) and row(2) are the `rows` of a `Shape`


class Projections(NamedTuple):
    """Kernels that move a point into C, given its `rows`. Where each coordinate is clipped by
    itself, `weighted` is None.
    """

    weighted: Callable[..., None] | None
    in_matrix: Callable[..., None]


class Shape(Protocol):
    """A domain as arrays, all Fractions or all floats. In a batch they have a leading axis."""

    def __iter__(self) -> Iterator[Array]: ...

    @property
    def projections(self) -> Projections: ...

    def rows(self) -> Array:
        """Two vectors that describe it, as an array [2, d]."""

    def bounds(self) -> tuple[Array, Array]:
        """The corners of the least box that holds it."""

    def moved(self, origin: Array, unit: Array) -> "Shape":
        """The set of the points (x − origin)/unit."""

    def minimiser(self, loss: Array, arithmetic: Arithmetic) -> Array:
        """Where the loss [*linear, curvature] is least. With Fractions, each case is exact."""

    def region(self, arithmetic: Arithmetic) -> Bounded: ...

    @staticmethod
    def membership(y: Term) -> Term:
        """y ∈ C, as a formula in `row`."""


@dataclass(frozen=True, init=False)
class Domain(ABC):
    """A closed convex set in exact rationals. Its fields are the keys of its JSON."""

    kind: ClassVar[str]

    @property
    @abstractmethod
    def middle(self) -> Point: ...

    @property
    def dimension(self) -> int:
        return len(self.middle)

    @property
    @abstractmethod
    def squared_diameter(self) -> Fraction: ...

    @abstractmethod
    def shape(self, dtype: Any = object) -> Shape: ...

    @abstractmethod
    def project(self, point: ArrayLike, weights: ArrayLike | None = None) -> Array:
        """The nearest point in the norm of diag(weights). A zero weight is the limit from above."""

    @abstractmethod
    def distance(self, point: ArrayLike) -> float:
        """How far a float point is from the set, up to rounding."""

    @abstractmethod
    def snap(self, point: Iterable[Exact]) -> Point:
        """A rational point of the set next to the given one, which is that one if it lies in it."""

    @abstractmethod
    def farthest(self, direction: ArrayLike) -> Array:
        """A point of the set at which ⟨direction, x⟩ is largest."""

    @abstractmethod
    def largest_gradient(self, curvature: Fraction, linear: Point) -> tuple[Fraction, Fraction]:
        """(a, b) such that the largest norm of this loss's gradient on the set is √a + b."""

    @abstractmethod
    def steepest(self, z: list[Fraction], c: Fraction) -> Fraction:
        """The largest s with ‖c·(x − middle) + s·z‖ ≤ 1 on the whole set, rounded down."""

    def contains(self, point: Iterable[Exact]) -> bool:
        """Decided exactly."""
        return self.snap(exact := self._exact(point)) == exact

    def with_points(self, change: Callable[[Point], Iterable[Exact]]) -> "Domain":
        """One of the same kind, with this change to each of the points that define it."""
        values = (getattr(self, field.name) for field in fields(self))
        return type(self)(*(change(it) if isinstance(it, tuple) else it for it in values))

    def to_json(self, number: Callable[[Fraction], Any]) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {"kind": self.kind} | {
            key: [*map(number, value)] if isinstance(value, tuple) else number(value)
            for key, value in values.items()
        }

    def _exact(self, point: Iterable[Exact]) -> Point:
        exact = exact_point(point, "the point")
        if len(exact) != self.dimension:
            raise InputError(f"expected {self.dimension} coordinates, not {len(exact)}")
        return exact

    def _vector(self, values: ArrayLike) -> Array:
        vector = np.array(values, dtype=float, ndmin=1)
        if vector.shape != (self.dimension,):
            raise InputError(f"expected {self.dimension} coordinates, not the shape {vector.shape}")
        return vector


def exact_point(values: Iterable[Exact], name: str) -> Point:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list of numbers, one for each coordinate")
    coordinates = tuple(values)
    if not 1 <= len(coordinates) <= MAX_DIMENSION:
        raise InputError(
            f"{name} has {len(coordinates)} coordinates: it takes from 1 to {MAX_DIMENSION}"
        )
    return tuple(rational(value, name) for value in coordinates)


def squared_norm(vector: Iterable[Fraction]) -> Fraction:
    return sum((x * x for x in vector), Fraction())
