"""Quicker ways through the suite, for tests."""

from pathlib import Path

from regretcheck.property_tests.conformance.checks import Standard
from regretcheck.property_tests.conformance.examination import Examination, Options
from regretcheck.property_tests.conformance.games import Catalogue
from regretcheck.property_tests.conformance.subjects import PythonSubject

EXAMPLES = Path(__file__).parents[3] / "examples"


def sit(subject, learner, cases=Catalogue.suite, precision="float64", **options):
    """The checks of a run that stops at its first failing game, with no shrinking."""
    standard, options = Standard.of(learner, precision), Options(fail_fast=True, **options)
    with Examination(PythonSubject(subject), standard, options) as examination:
        return examination.conduct(cases).report("subject", learner, precision, options.seed)


def small_game(name="ball", needs_curvature=False):
    return next(c.game for c in Catalogue(0, needs_curvature).general() if c.name == name)
