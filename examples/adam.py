"""Adam has linear regret, and AMSGrad does not (Reddi, Kale and Kumar).

The search is told nothing of their counterexample. From the command line:

    regretcheck search --learner examples/adam.py:Adam --bound "10*G*D*sqrt(T)" --fix G=4,D=2
"""

import numpy as np


class Adam:
    """With the step a/√t, and β₁ = 0."""

    a, beta2 = 0.5, 1 / 17

    def __init__(self, problem):
        self.domain, self.t = problem.domain, 0
        self.x = problem.domain.project(np.zeros(problem.dimension))
        self.v = self.scale = np.zeros(problem.dimension)

    def predict(self):
        return self.x

    def update(self, g):
        self.t += 1
        self.v = self.beta2 * self.v + (1 - self.beta2) * g * g
        self.scale = self.rescale(np.sqrt(self.v))
        step = self.a / self.t**0.5 * g / (self.scale + 1e-12)
        self.x = self.domain.project(self.x - step, self.scale)

    def rescale(self, root):
        return root


class AMSGrad(Adam):
    def rescale(self, root):
        return np.maximum(self.scale, root)


if __name__ == "__main__":
    from regretcheck import search

    for learner in Adam, AMSGrad:
        print(search(learner=learner, bound="10*G*D*sqrt(T)", fix={"G": 4, "D": 2}, budget=20))
