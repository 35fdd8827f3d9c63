"""Correct learners cut into small methods, so that a fault is one override."""

import math

import numpy as np


class Paper:
    learner = "paper"

    def __init__(self, problem):
        self.problem, self.t = problem, 0
        self.G, self.D, self.delta = problem.G, problem.D, problem.delta
        i = np.arange(self.expert_count(problem.horizon))
        self.eta = self.grid(i)[:, None]
        self.weights = self.prior(i)
        self.points = np.tile(self.start(), (len(i), 1))
        self.v = np.zeros_like(self.points)

    def expert_count(self, T):
        return math.ceil(math.log2(T) / 2) + 1

    def grid(self, i):
        return 2.0**-i / (5 * self.G * self.D)

    def prior(self, i):
        return 1 / ((i + 1) * (i + 2))

    def start(self):
        return self.problem.domain.project(np.zeros(self.problem.dimension))

    def predict(self):
        tilted = self.weights * self.eta[:, 0]
        return tilted @ self.points / tilted.sum()

    def update(self, gradient):
        self.t += 1
        offsets = self.points - self.predict()
        self.reweigh(self.surrogates(gradient, offsets))
        slopes = self.slopes(gradient, offsets)
        A = self.metric(slopes)
        targets = self.points - self.alpha() * slopes / A
        self.points = np.array([self.project(z, a) for z, a in zip(targets, A, strict=True)])

    def surrogates(self, g, offsets):
        return (self.eta * offsets * g + (self.eta * self.G * offsets) ** 2).sum(axis=1)

    def reweigh(self, surrogates):
        self.weights = self.weights * np.exp(-surrogates)
        self.weights /= self.weights.sum()

    def slopes(self, g, offsets):
        return self.eta * g + 2 * (self.eta * self.G) ** 2 * offsets

    def metric(self, slopes):
        self.v += slopes**2
        return self.v + self.delta

    def alpha(self):
        return 1 / (4 * self.eta**2)

    def project(self, z, a):
        return self.problem.domain.project(z, a)


class Repaired(Paper):
    learner = "repaired"

    def alpha(self):
        return 1


class Ogd:
    learner = "ogd"

    def __init__(self, problem):
        self.problem, self.t = problem, 0
        self.x = problem.domain.project(np.zeros(problem.dimension))

    def predict(self):
        return self.x.copy()

    def update(self, gradient):
        self.t += 1
        self.x = self.problem.domain.project(self.x - self.rate(self.t) * gradient)

    def rate(self, t):
        return self.problem.D / (self.problem.G * np.sqrt(t))


class AdaGrad:
    learner = "adagrad"

    def __init__(self, problem):
        self.domain, self.eta = problem.domain, problem.D / math.sqrt(2)
        self.x = self.domain.project(np.zeros(problem.dimension))
        self.v = np.zeros(problem.dimension)

    def predict(self):
        return self.x.copy()

    def update(self, gradient):
        H = self.metric(gradient)
        step = np.divide(gradient, H, out=np.zeros_like(H), where=H > 0)
        self.x = self.domain.project(self.x - self.eta * step, H)

    def metric(self, g):
        self.v += g**2
        return np.sqrt(self.v)


class Amsgrad:
    learner = "amsgrad"

    def __init__(self, problem):
        self.domain, self.step, self.t = problem.domain, problem.D / 2, 0
        self.x = self.domain.project(np.zeros(problem.dimension))
        self.m, self.v, self.peak = np.zeros((3, problem.dimension))

    def predict(self):
        return self.x.copy()

    def state(self):
        return {"m": self.m, "v": self.v, "peak": self.peak}

    def update(self, gradient):
        self.t += 1
        self.m = self.mean(gradient)
        self.v = 0.999 * self.v + 0.001 * gradient**2
        H = self.metric()
        step = np.divide(self.m, H, out=np.zeros_like(H), where=H > 0)
        self.x = self.domain.project(self.x - self.step / np.sqrt(self.t) * step, H)

    def mean(self, gradient):
        return 0.9 * self.m + 0.1 * gradient

    def metric(self):
        return np.sqrt(self.largest())

    def largest(self):
        self.peak = np.maximum(self.peak, self.v)
        return self.peak
