"""AMSGrad, written once. Try:

regretcheck explain examples/amsgrad.py:amsgrad --code
regretcheck search examples/amsgrad.py:bounded --budget 5
regretcheck search --learner examples/amsgrad.py:amsgrad:b1=0 --bound "G*D*sqrt(T)"
"""

from regretcheck.notation import *

amsgrad = Algorithm("amsgrad")
a, b1, b2 = amsgrad.parameters(a=D / 2, b1=0.9, b2=0.999)
amsgrad.requires(0 < a, 0 <= b1, b1 < 1, 0 < b2, b2 < 1)
m, v, peak = amsgrad.vectors("m v peak")
amsgrad.define(m(t), b1 * m(t - 1) + (1 - b1) * g(t))
amsgrad.define(v(t), b2 * v(t - 1) + (1 - b2) * g(t) ** 2)
amsgrad.define(peak(t), maximum(peak(t - 1), v(t)))
amsgrad.define(x(t + 1), project(x(t) - a / sqrt(t) * m(t) / sqrt(peak(t)), sqrt(peak(t))))

BOUNDED = amsgrad.claim(
    "bounded", rounds(lambda t: coordinates(lambda j: peak(t, j) <= G**2)), over=(b1, b2)
)
