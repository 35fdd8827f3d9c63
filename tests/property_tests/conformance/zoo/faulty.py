"""Slips of the kinds that real implementations have had. Each must fail the check it `fails`."""

from typing import ClassVar

import numpy as np

from tests.property_tests.conformance.zoo.plain import AdaGrad, Amsgrad, Ogd, Paper, Repaired

# An ε that should not be there.


class EpsilonInMetric(Paper):
    fails = "agrees"

    def metric(self, slopes):
        return super().metric(slopes) + 1e-12


class EpsilonInAverage(Repaired):
    fails = "agrees"

    def predict(self):
        tilted = self.weights * self.eta[:, 0]
        return tilted @ self.points / (tilted.sum() + 1e-15)


class EpsilonScaledByCorrection(AdaGrad):
    fails, t = "agrees", 0

    def metric(self, g):
        self.t += 1
        return super().metric(g) + 1e-8 * np.sqrt(1 - 0.999**self.t)


# The accumulator.


class AccumulatorStartsAtDelta(Repaired):
    fails = "agrees"

    def metric(self, slopes):
        return super().metric(slopes) + self.delta


class AccumulatesMagnitudes(AdaGrad):
    fails = "agrees"

    def metric(self, g):
        self.v += np.abs(g)
        return self.v.copy()


class AccumulatorInSingle(Repaired):
    fails = "agrees"

    def metric(self, slopes):
        self.v = np.float64(np.float32(self.v + slopes**2))
        return self.v + self.delta


class AccumulatorIsCapped(Repaired):
    fails = "agrees"

    def metric(self, slopes):
        return np.minimum(super().metric(slopes), self.delta + 100 / self.D**2)


# The step counter.


class CounterSticksLate(Ogd):
    fails = "agrees"

    def rate(self, t):
        return super().rate(min(t, 8000))


class RestartsLate(Paper):
    fails = "agrees"

    def metric(self, slopes):
        if self.t % 5000 == 0:
            self.v[:] = 0
        return super().metric(slopes)


class SkipsZeroGradients(Ogd):
    fails = "agrees"

    def update(self, gradient):
        if gradient.any():
            super().update(gradient)


class AtMostTenExperts(Repaired):
    fails = "agrees"

    def expert_count(self, T):
        return min(10, super().expert_count(T))


# Coordinates.


class ReversedMetric(Paper):
    fails = "agrees"

    def project(self, z, a):
        return super().project(z, a[::-1].copy())


class DropsCoordinatesPastSixteen(Repaired):
    fails = "agrees"

    def surrogates(self, g, offsets):
        return super().surrogates(g[:16], offsets[:, :16])


class FirstBlockOnly(Ogd):
    fails = "agrees"

    def update(self, gradient):
        super().update(gradient * (np.arange(len(gradient)) < 2048))


class SkipsAGroupOnSparseGradients(AdaGrad):
    fails = "agrees"

    def update(self, gradient):
        super().update(gradient * (len(gradient) == 1 or gradient.all()))


class GradientBufferIsNotCleared(Ogd):
    fails, buffer = "agrees", 0

    def update(self, gradient):
        self.buffer = gradient + self.buffer * (np.arange(len(gradient)) > 0)
        super().update(self.buffer)


class MaximumIsNotStored(Amsgrad):
    fails = "agrees"

    def largest(self):
        return np.maximum(self.peak, self.v)


class EpsilonEntersTheState(Amsgrad):
    fails = "agrees"

    def largest(self):
        self.v += 1e-16
        return super().largest()


class SkipsZeroCoordinates(Repaired):
    fails = "agrees"

    def slopes(self, g, offsets):
        return super().slopes(g, offsets) * (g != 0)


# Signs.


class PullHasWrongSign(Paper):
    fails = "agrees"

    def slopes(self, g, offsets):
        return super().slopes(g, -offsets)


# Projections.


class NeverProjects(Repaired):
    fails = "agrees"

    def project(self, z, a):
        return z


class BallAtTheOrigin(Paper):
    fails = "feasible"

    def project(self, z, a):
        center = np.array(getattr(self.problem.domain, "center", 0), float)
        return super().project(z + center, a) - center


class InverseNorm(Repaired):
    fails = "agrees"

    def project(self, z, a):
        return super().project(z, 1 / a)


class ProjectsSlightlyInside(Paper):
    fails = "agrees"

    def project(self, z, a):
        x = super().project(z, a)
        return x + 1e-6 * (np.array(getattr(self.problem.domain, "center", x), float) - x)


# Overflow and underflow.


class WeightsUnderflow(Repaired):
    """Shifts each loss by a constant, which is harmless until the weights all reach 0."""

    fails = "finite"

    def reweigh(self, surrogates):
        self.weights = self.weights * np.exp(-surrogates - 0.24)


class DividesZeroByZero(AdaGrad):
    fails = "finite"

    def update(self, gradient):
        H = self.metric(gradient)
        self.x = self.x - self.eta * gradient / H
        if np.isfinite(self.x).all():
            self.x = self.domain.project(self.x, H)


class WeightsHaveAFloor(Paper):
    fails = "agrees"

    def reweigh(self, surrogates):
        super().reweigh(surrogates)
        self.weights = np.maximum(self.weights, 1e-8)


class ClipsHugeGradients(Paper):
    fails = "agrees"

    def update(self, gradient):
        super().update(np.clip(gradient, -1e6, 1e6))


# State.


class SharesItsCounter(Ogd):
    fails, rounds = "isolated", 0

    def __init__(self, problem):
        super().__init__(problem)
        SharesItsCounter.rounds = 0

    def rate(self, t):
        SharesItsCounter.rounds += 1
        return super().rate(SharesItsCounter.rounds)


class SharesABufferOfItsShape(Paper):
    fails = "isolated"
    buffers: ClassVar = {}

    def __init__(self, problem):
        super().__init__(problem)
        self.v = self.buffers.setdefault(self.v.shape, self.v)
        self.v[:] = 0


class RemembersTheLastGame(Ogd):
    fails, played = "repeats", 0

    def rate(self, t):
        RemembersTheLastGame.played += 1
        return super().rate(RemembersTheLastGame.played)


class Jitters(Repaired):
    fails = "repeats"

    def alpha(self):
        return 1 + 1e-4 * np.random.default_rng().random()


class ScalesTheCallersGradient(Ogd):
    fails = "arrays"

    def update(self, gradient):
        self.t += 1
        gradient *= self.rate(self.t)
        self.x = self.problem.domain.project(self.x - gradient)


class KeepsTheCallersGradient(Ogd):
    fails, pending = "arrays", None

    def update(self, gradient):
        self.pending = gradient

    def predict(self):
        if self.pending is not None:
            super().update(self.pending)
            self.pending = None
        return super().predict()


class OverwritesItsLastPlay(Ogd):
    fails = "arrays"

    def predict(self):
        return self.x

    def update(self, gradient):
        self.t += 1
        self.x[:] = self.problem.domain.project(self.x - self.rate(self.t) * gradient)


class ResumesWithoutItsAccumulator(Repaired):
    fails = "pickles"

    def __getstate__(self):
        return {**vars(self), "v": np.zeros_like(self.v)}


FAULTY = [c for c in list(globals().values()) if isinstance(c, type) and hasattr(c, "fails")]
