import subprocess

import numpy as np
import pytest

from regretcheck import (
    Box,
    Game,
    InputError,
    Loss,
    check_learner,
    check_program,
    from_optax,
    from_river,
)
from tests.property_tests.conformance.running import EXAMPLES

pytestmark = pytest.mark.outside


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("c") / "learner"
    flags = ["-O2", "-std=c11", "-Wall", "-Werror"]
    subprocess.run(["gcc", *flags, "-o", path, EXAMPLES / "learner.c", "-lm"], check=True)
    return path


@pytest.mark.parametrize("learner", ["paper", "repaired"])
@pytest.mark.one_in(2)
def test_the_c_example(program, learner):
    report = check_program([program, learner], learner)
    assert report.passed, str(report)
    skipped = {check.name for check in report.checks if check.status == "skipped"}
    assert skipped == {"isolated", "arrays", "pickles"}


@pytest.mark.full
def test_a_program_gets_a_diagnosis(program):
    report = check_program([program], "repaired", fail_fast=True)
    assert report.diagnosis == ("matches the learner `paper`",)


@pytest.mark.parametrize(
    ("subject", "words"),
    [("river_adagrad.py:AdaGrad", "1e-08 inside"), ("torch_adagrad.py:Adagrad", "1e-10 outside")],
)
@pytest.mark.one_in(2)
def test_a_library_is_recognised_as_adagrad(subject, words):
    report = check_learner(f"{EXAMPLES}/{subject}", "adagrad", timeout=60)
    assert report.passed, str(report)
    assert words in report.convention.description


@pytest.mark.parametrize(
    ("subject", "reference"),
    [
        ("SGD", "ogd:step=0.001,decay=0"),
        ("Adagrad", "adagrad:step=0.01,eps=1e-10"),
        ("RMSprop", "rmsprop:step=0.01,decay=0,beta2=0.99,eps=1e-8"),
        ("Adam", "adam:step=0.001,decay=0,eps=1e-8"),
        ("AMSGrad", "amsgrad:step=0.001,decay=0,eps=1e-8,corrected=1"),
        ("AsItComes", "adam:step=0.001,decay=0,eps=1e-8"),
        ("optax_adagrad", "adagrad:step=0.1,v0=0.1,eps_root=1e-7"),
        ("optax_adam", "adam:step=0.001,decay=0,eps=1e-8"),
        ("river_adagrad", "adagrad:step=0.1,eps_root=1e-8"),
    ],
)
@pytest.mark.one_in(3)
def test_an_optimiser_of_a_library_passes_with_its_default_constants(subject, reference):
    report = check_learner(f"{EXAMPLES}/libraries.py:{subject}", reference, timeout=60)
    assert report.passed, str(report)
    assert report.compared > 0.9 * report.rounds


@pytest.mark.full
def test_the_constants_of_a_library_are_found_after_the_caller_has_used_jax():
    import jax
    import optax

    jax.numpy.ones(3).sum().block_until_ready()
    report = check_learner(from_optax(optax.adam(1e-3)), "adam", fail_fast=True, timeout=60)
    assert report.passes_with == "--as adam:decay=0,eps=1e-8,step=1e-3"


@pytest.mark.outside
def test_rivers_nesterov_plays_the_point_that_it_looks_ahead_to():
    import river.optim

    nesterov = from_river(river.optim.NesterovMomentum(lr=0.1, rho=0.9))
    learner = nesterov(Game(Box([-9], [9]), 1, 18, 0, losses=[Loss(0, [1], 2)]).problem)
    for expected in -0.1 - 0.9 * 0.1, -0.29 - 0.9 * 0.19:
        learner.update(np.ones(1))
        assert learner.predict() == pytest.approx([expected])


@pytest.mark.outside
def test_no_option_of_a_built_optimiser_is_dropped():
    import optax
    import river.optim

    problem = Game(Box([-9], [9]), 1, 18, 0, losses=[Loss(0, [1])]).problem
    (learner := from_river(river.optim.SGD(0.01), lr=0.5)(problem)).update(np.ones(1))
    assert learner.predict() == [-0.5]
    with pytest.raises(TypeError, match="rate"):
        from_river(river.optim.SGD(0.01), rate=0.5)(problem)
    with pytest.raises(InputError, match="cannot take learning_rate"):
        from_optax(optax.sgd(0.01), learning_rate=0.5)
