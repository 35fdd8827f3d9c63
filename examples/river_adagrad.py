"""river's AdaGrad as a subject: regretcheck test examples/river_adagrad.py:AdaGrad --as adagrad"""

from river import optim


class AdaGrad:
    boxes_only = True  # river does not project; clipping is the projection onto a box

    def __init__(self, problem):
        self.domain = problem.domain
        self.x = self.domain.project([0.0] * problem.dimension)
        self.optimizer = optim.AdaGrad(lr=problem.D / 2**0.5)

    def predict(self):
        return list(self.x)

    def update(self, gradient):
        stepped = self.optimizer.step(dict(enumerate(self.x)), dict(enumerate(gradient)))
        self.x = self.domain.project(list(stepped.values()))
