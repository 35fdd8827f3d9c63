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
