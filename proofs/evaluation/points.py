"""The points of C at which a statement about every point is tried.

They are chosen in floats and then made rational points of C, so a poor choice can miss a
violation but never invent one.
"""

import numpy as np

from regretcheck.core.arithmetic import FLOAT64, Array
from regretcheck.core.domains import Domain
from regretcheck.core.errors import InputError
from regretcheck.core.run import Run
from regretcheck.proofs.evaluation.model import Model
from regretcheck.proofs.evaluation.numbers import (
    DEPTHS,
    Numbers,
    along,
    index_for,
    instance,
    spanning,
)
from regretcheck.proofs.kernel.terms import VECTOR, Term, abstract

MOST_SAMPLED_AXES = 4


def sample_points(model: Model) -> Array:
    """The best fixed point, and the extreme points along a few directions."""
    run = _run(model)
    axes = np.eye(run.game.dimension)[:MOST_SAMPLED_AXES]
    directions = np.vstack([axes, np.ones_like(axes[:1])])
    extremes = [run.game.domain.farthest(sign * a) for a in directions for sign in (1, -1)]
    return np.vstack([run.comparator, _in_domain(run, np.array(extremes))])


def worst_points(numbers: Numbers, u: Term, comparison: Term) -> Array:
    """For each value of the outer indices: the best fixed point, and the u that is worst for the
    comparison. That is exact where its gap is c + ⟨b, u⟩ − q‖u‖², as in all the paper's statements.
    """
    run = _run(numbers.model)
    dimension, domain = run.game.dimension, run.game.domain
    middle, step = np.array(run.comparator, float), float(run.game.D)
    offsets = step * np.vstack([np.zeros(dimension), np.eye(dimension), -np.eye(dimension)])
    probe = index_for(VECTOR, comparison.free - {u}, "probe", u)
    numbers.known[probe] = along(
        probe, run.arithmetic.array(middle) + run.arithmetic.array(offsets)
    )
    left, right = instance(abstract(u, comparison), probe).args
    gaps = spanning(probe, numbers.rounded(numbers(left - right)), len(offsets))

    changes = gaps[1:] - gaps[0]
    scale = abs(changes).sum(axis=0)
    changes = np.nan_to_num((changes / np.where(scale > 0, scale, 1)).astype(float))
    ahead, behind = np.moveaxis(changes[:dimension], 0, -1), np.moveaxis(changes[dimension:], 0, -1)
    slopes, bends = (ahead - behind) / 2, -(ahead + behind).mean(axis=-1)
    cases = zip(slopes.reshape(-1, dimension), bends.ravel(), strict=True)
    worst = np.array([_peak(domain, middle, step, slope, bend) for slope, bend in cases])
    shape = (*[1] * (DEPTHS[u] - DEPTHS[probe]), *slopes.shape)
    return np.stack(np.broadcast_arrays(run.comparator, _in_domain(run, worst).reshape(shape)))


def _peak(domain: Domain, middle: Array, step: float, slope: Array, bend: float) -> Array:
    return domain.project(middle + step * slope / bend) if bend > 1e-9 else domain.farthest(slope)


def _in_domain(run: Run, points: Array) -> Array:
    if run.arithmetic == FLOAT64:
        return points
    return run.arithmetic.array([run.game.domain.snap(point) for point in points])


def _run(model: Model) -> Run:
    if model.run is None:
        raise InputError("a statement about every point of C needs a run of its own")
    return model.run
