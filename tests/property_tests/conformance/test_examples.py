import subprocess

import pytest

from regretcheck import check_learner, check_program
from tests.property_tests.conformance.running import EXAMPLES

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("c") / "learner"
    flags = ["-O2", "-std=c11", "-Wall", "-Werror"]
    subprocess.run(["gcc", *flags, "-o", path, EXAMPLES / "learner.c", "-lm"], check=True)
    return path


@pytest.mark.parametrize("learner", ["paper", "repaired"])
def test_the_c_example(program, learner):
    report = check_program([program, learner], learner)
    assert report.passed, str(report)
    skipped = {check.name for check in report.checks if check.status == "skipped"}
    assert skipped == {"isolated", "arrays", "pickles"}


def test_a_program_gets_a_diagnosis(program):
    report = check_program([program], "repaired", fail_fast=True)
    assert report.diagnosis == ("matches the learner `paper`",)


@pytest.mark.parametrize(
    ("subject", "words"),
    [("torch_adagrad.py:Adagrad", "1e-10 outside"), ("river_adagrad.py:AdaGrad", "1e-08 inside")],
)
def test_a_library_is_recognised_as_adagrad(subject, words):
    report = check_learner(f"{EXAMPLES}/{subject}", "adagrad", timeout=60)
    assert report.passed, str(report)
    assert words in report.convention.description
