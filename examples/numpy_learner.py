"""The paper's learner in plain NumPy.

regretcheck test examples/numpy_learner.py:Paper --as paper
regretcheck test examples/numpy_learner.py:Repaired --as repaired
"""

import math

import numpy as np


class Paper:
    def __init__(self, problem):
        self.G, self.delta, self.domain = problem.G, problem.delta, problem.domain
        i = np.arange(math.ceil(math.log2(problem.horizon) / 2) + 1)
        self.eta = 2.0**-i / (5 * problem.G * problem.D)
        self.weights = 1 / ((i + 1) * (i + 2))
        start = self.domain.project(np.zeros(problem.dimension))
        self.points = np.tile(start, (len(i), 1))
        self.v = np.zeros_like(self.points)

    def step_size(self, eta):
        return 1 / (4 * eta**2)

    def experts(self):
        return self.points.copy()

    def predict(self):
        tilted = self.weights * self.eta
        return tilted @ self.points / tilted.sum()

    def update(self, gradient):
        offsets = self.points - self.predict()
        curvature = (self.eta * self.G) ** 2
        surrogates = self.eta * (offsets @ gradient) + curvature * (offsets**2).sum(axis=1)
        self.weights = self.weights * np.exp(-surrogates)
        self.weights /= self.weights.sum()

        eta = self.eta[:, None]
        slopes = eta * gradient + 2 * curvature[:, None] * offsets
        self.v += slopes**2
        A = self.v + self.delta
        targets = self.points - self.step_size(eta) * slopes / A
        self.points = np.array([self.domain.project(z, a) for z, a in zip(targets, A, strict=True)])


class Repaired(Paper):
    def step_size(self, eta):
        return 1
