"""Your own learner and your own bounds: a formula, one on the gradients, and one a round."""

import numpy as np

from regretcheck import search
from regretcheck.notation import D, G, T, distance2, g, norm2, over_rounds, sqrt, steps, x


class FixedStep:
    def __init__(self, problem):
        self.domain, self.step = problem.domain, problem.D / problem.G / problem.horizon**0.5
        self.x = self.domain.project(np.zeros(problem.dimension))

    def predict(self):
        return self.x

    def update(self, gradient):
        self.x = self.domain.project(self.x - self.step * gradient)


if __name__ == "__main__":
    print(search(learner=FixedStep, bound="G*D*sqrt(T)", games=1000))
    needs_adaptive_steps = 2 * D * sqrt(over_rounds(lambda t: norm2(g(t))))
    print(search(learner=FixedStep, bound=needs_adaptive_steps, games=1000))
    too_slow = steps(lambda t: distance2(x(t + 1), x(t)) <= D**2 * norm2(g(t)) / (2 * G**2 * T))
    print(search(too_slow, learner=FixedStep, games=1000))
