"""torch's AdaGrad as a subject: regretcheck test examples/torch_adagrad.py:Adagrad --as adagrad"""

import torch


class Adagrad:
    boxes_only = True  # torch does not project; clipping is the projection onto a box

    def __init__(self, problem):
        self.domain = problem.domain
        self.x = torch.tensor(self.domain.project([0.0] * problem.dimension), dtype=torch.float64)
        self.optimizer = torch.optim.Adagrad([self.x], lr=problem.D / 2**0.5)

    def predict(self):
        return self.x.tolist()

    def update(self, gradient):
        self.x.grad = torch.tensor(gradient)
        self.optimizer.step()
        self.x.copy_(torch.tensor(self.domain.project(self.x.numpy())))
