"""Correct code as its authors might write it, each in a setting or with constants of its own."""

import numpy as np

from tests.property_tests.conformance.zoo.plain import AdaGrad, Ogd


class OwnStep(Ogd):
    options = "--as 'ogd:step=D/(3*G)'"

    def rate(self, t):
        return super().rate(t) / 3


class StepForTheHorizon(Ogd):
    options = "--as 'ogd:decay=0,step=D/(G*sqrt(T))'"

    def rate(self, t):
        return super().rate(self.problem.horizon)


class StepAndEpsilon(AdaGrad):
    options, boxes_only = "--as adagrad:eps=1e-10,step=0.01", True

    def __init__(self, problem):
        super().__init__(problem)
        self.eta = 0.01

    def metric(self, g):
        return super().metric(g) + 1e-10


class AccumulatorStarts(AdaGrad):
    options = "--as adagrad:step=D,v0=0.1"

    def __init__(self, problem):
        super().__init__(problem)
        self.eta, self.v = problem.D, self.v + 0.1


class FromTheCentreOfABall(Ogd):
    options, balls_only = "--as ogd:start=centre", True

    def __init__(self, problem):
        super().__init__(problem)
        self.x = np.array(problem.domain.center, float)


class NeverProjects(Ogd):
    options = "--as ogd:decay=0,step=1e-3 --no-projection"

    def update(self, gradient):
        self.x = self.x - 0.001 * gradient


class DecayingDamping(AdaGrad):
    learner, options = "sc-adagrad", "--as sc-adagrad:alpha=0.01,delta=0.1,xi1=0.1"

    def __init__(self, problem):
        super().__init__(problem)
        self.eta = 0.01

    def metric(self, g):
        self.v += g**2
        return self.v + 0.1 * np.exp(-0.1 * self.v)


class SAdamOfItsAuthors(Ogd):
    learner, options, m, v = "sadam", "--as sadam:alpha=0.01,delta=0.01,nu=1", 0, 0

    def update(self, gradient):
        self.t += 1
        self.m = 0.9 * self.m + 0.1 * gradient
        self.v = self.v + 0.9 / self.t * (gradient**2 - self.v)
        A = self.v + 0.01 / self.t
        self.x = self.problem.domain.project(self.x - 0.01 / self.t * self.m / A, A)


WITH_OWN_CONSTANTS = [it for it in list(globals().values()) if hasattr(it, "options")]


class WithASolver(Ogd):
    """Its projection is right to 1e-9."""

    def update(self, gradient):
        super().update(gradient)
        self.x = self.x + 1e-9 * np.sin(self.t + np.arange(len(gradient)))


class WithABarrier(Ogd):
    """Its projection is pulled a little towards the middle, as an interior-point method's is."""

    def update(self, gradient):
        super().update(gradient)
        self.x = self.x + 1e-9 * (np.array(self.problem.domain.middle, float) - self.x)


class NearlyOgd(Ogd):
    """Its gradients are a hundred-thousandth too long."""

    def update(self, gradient):
        super().update(1.00001 * gradient)


class Newton(Ogd):
    def __init__(self, problem):
        super().__init__(problem)
        self.A = 0.5 * np.eye(problem.dimension)

    def update(self, gradient):
        self.A = self.A + np.outer(gradient, gradient)
        target = self.x - 0.25 * np.linalg.solve(self.A, gradient)
        self.x = self.problem.domain.project(target, self.A)


class Ftrl(Ogd):
    """FTRL-Proximal with an ℓ₁ term."""

    projects, z, n = False, 0, 0

    def update(self, gradient):
        grown = self.n + gradient**2
        self.z = self.z + gradient - (np.sqrt(grown) - np.sqrt(self.n)) / 0.1 * self.x
        self.n = grown
        self.x = -np.sign(self.z) * self.shrunk() * 0.1 / (1 + np.sqrt(grown))

    def shrunk(self):
        return np.maximum(abs(self.z) - 0.01, 0)


class Centred(Ogd):
    """RMSProp with a variance, which rounding can take below 0."""

    m = v = 0

    def update(self, gradient):
        self.m, self.v = 0.6 * self.m + 0.4 * gradient, 0.6 * self.v + 0.4 * gradient**2
        H = np.sqrt(self.v - self.m**2) + self.problem.G
        self.x = self.problem.domain.project(self.x - self.problem.D * gradient / H, H)
