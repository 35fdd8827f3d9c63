"""Optimisers of torch, optax and river as subjects, with their default constants.

    regretcheck test examples/libraries.py:Adam --as adam:step=0.001,decay=0,eps=1e-8

With `--as adam` alone the test fails, and prints those constants.
"""

import optax
import river.optim
import torch

from regretcheck import from_optax, from_river, from_torch

SGD = from_torch(torch.optim.SGD)
Adagrad = from_torch(torch.optim.Adagrad)
RMSprop = from_torch(torch.optim.RMSprop)
Adam = from_torch(torch.optim.Adam)
AMSGrad = from_torch(torch.optim.Adam, amsgrad=True)
AsItComes = from_torch(torch.optim.Adam, projects=False)

optax_adagrad = from_optax(optax.adagrad(0.1))
optax_adam = from_optax(optax.adam, learning_rate=0.001)

river_adagrad = from_river(river.optim.AdaGrad())
