"""Misreadings of the algorithm. The suite must fail each, and its diagnosis must say `named`."""

import math

import numpy as np

from tests.property_tests.conformance.zoo.plain import AdaGrad, Ogd, Paper, Repaired


class OneExpertShort(Paper):
    named = "k experts"

    def expert_count(self, T):
        return max(1, math.ceil(math.log2(T) / 2))


class NaturalLog(Repaired):
    named = "natural log"

    def expert_count(self, T):
        return math.ceil(math.log(T) / 2) + 1


class RoundsKDown(Paper):
    named = "k rounded down"

    def expert_count(self, T):
        return int(math.log2(T) / 2) + 1


class PlainAverage(Paper):
    named = "plain average"

    def predict(self):
        return self.weights @ self.points / self.weights.sum()


class UniformPrior(Repaired):
    named = "uniform prior"

    def prior(self, i):
        return np.ones(len(i))


class SquareRoot(Paper):
    named = "square root"

    def metric(self, slopes):
        return np.sqrt(super().metric(slopes))


class LossGradient(Paper):
    named = "the loss's gradient"

    def slopes(self, g, offsets):
        return g + 0 * offsets


class DropsTheTwo(Repaired):
    named = "2 dropped"

    def slopes(self, g, offsets):
        return self.eta * g + (self.eta * self.G) ** 2 * offsets


class AccumulatesLate(Paper):
    named = "after the step"

    def metric(self, slopes):
        before = self.v + self.delta
        self.v += slopes**2
        return before


class Euclidean(Paper):
    named = "a Euclidean projection"

    def project(self, z, a):
        return self.problem.domain.project(z)


class RadiusForD(Paper):
    named = "radius"

    def grid(self, i):
        return 2.0**-i / (5 * self.G * self.D / 2)


class ExponentSign(Repaired):
    named = "exponent"

    def reweigh(self, surrogates):
        super().reweigh(-surrogates)


class OtherLearner(Repaired):
    learner, named = "paper", "`repaired`"


class IgnoresDelta(Repaired):
    named = "δ = 1/D²"

    def __init__(self, problem):
        super().__init__(problem)
        self.delta = problem.D**-2


class StartsAtZero(Paper):
    named = "start at 0"

    def start(self):
        return np.zeros(self.problem.dimension)


class Ascends(Ogd):
    named = "sign"

    def rate(self, t):
        return -super().rate(t)


class StuckSchedule(Ogd):
    named = "never advances"

    def rate(self, t):
        return super().rate(1)


class CountsFromTwo(Ogd):
    named = "one ahead"

    def rate(self, t):
        return super().rate(t + 1)


class CountsCoordinates(Ogd):
    named = "once a coordinate"

    def rate(self, t):
        d = self.problem.dimension
        return super().rate((t - 1) * d + 1 + np.arange(d))


class HalvesLambda(Ogd):
    learner, named = "ogd-strong", "λ/2"

    def rate(self, t):
        return 2 / (self.problem.lam * t)


class OneAccumulator(AdaGrad):
    named = "one accumulator"

    def metric(self, g):
        self.v += g @ g
        return np.sqrt(self.v)


class AccumulatorStartsHigh(AdaGrad):
    named = "0.1"

    def metric(self, g):
        self.v += g**2
        return np.sqrt(self.v + 0.1)


MISREAD = [c for c in list(globals().values()) if isinstance(c, type) and hasattr(c, "named")]
