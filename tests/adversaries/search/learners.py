"""Users' learners, sound and broken. Tests load them as classes and as FILE.py:NAME."""

import os
import time

import numpy as np


class Descent:
    """`ogd`, as a float program."""

    def __init__(self, problem):
        self.problem, self.t = problem, 0
        self.x = problem.domain.project(np.zeros(problem.dimension))

    def predict(self):
        return self.x

    def update(self, gradient):
        self.t += 1
        self.x = self.problem.domain.project(self.x - self.step() * gradient)

    def step(self):
        return self.problem.D / (self.problem.G * self.t**0.5)


class Strong(Descent):
    """It divides by zero at λ = 0."""

    def step(self):
        return 1 / (self.problem.lam * self.t)


class Chatty(Descent):
    def step(self):
        print("stepping")
        return super().step()


class Raises(Descent):
    def step(self):
        return [1, 1, 1, 1][self.t - 1] * super().step()


class PlaysNaN(Descent):
    def predict(self):
        return self.x * (np.nan if self.t == 2 else 1)


class NeverProjects(Descent):
    def update(self, gradient):
        self.t += 1
        self.x = self.x - self.step() * gradient


class JustOutside(Descent):
    """It stays 1e-10 below the interval [0, 1], which the slack allows."""

    def predict(self):
        return [-1e-10]


class Hangs(Descent):
    def step(self):
        time.sleep(600)


class Crashes(Descent):
    def step(self):
        os._exit(1)


class FixedStep(Descent):
    def step(self):
        return self.problem.D / self.problem.G / self.problem.horizon**0.5


class SingleFixedStep(FixedStep):
    """It computes in float32, and answers in float64."""

    def update(self, gradient):
        super().update(gradient)
        self.x = self.x.astype(np.float32).astype(float)


class Bettor:
    """Its plays are of order 1, however large the domain is."""

    def __init__(self, problem):
        self.G, self.t, self.wealth = problem.G, 0, 1.0
        self.x = self.coins = np.zeros(problem.dimension)

    def predict(self):
        return self.x

    def update(self, gradient):
        self.t += 1
        self.wealth -= gradient @ self.x / self.G
        self.coins = self.coins - gradient / self.G
        self.x = self.coins / (self.t + 1) * self.wealth


class Leader(Descent):
    """It plays against the sign of the summed gradients, so a rounding can carry it across C."""

    total = 0

    def update(self, gradient):
        self.total = self.total + gradient
        self.x = -np.sign(self.total)
