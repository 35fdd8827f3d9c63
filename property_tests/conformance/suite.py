"""Testing a live subject: a Python class or factory, or a program."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from regretcheck.core.learners.stepwise import Factory
from regretcheck.proofs.errors import InputError
from regretcheck.property_tests.conformance import conventions
from regretcheck.property_tests.conformance.cases import Case
from regretcheck.property_tests.conformance.checks import Standard
from regretcheck.property_tests.conformance.failures import Inquiry
from regretcheck.property_tests.conformance.options import Options
from regretcheck.property_tests.conformance.report import Report
from regretcheck.property_tests.conformance.sitting import Sitting
from regretcheck.property_tests.conformance.subjects import ProgramSubject, PythonSubject, Subject


def check_learner(subject: str | Factory, learner: str, **options: Any) -> Report:
    """Test whether a class, a factory or "FILE.py:NAME" is the built-in `learner`.

    The options are the fields of `Options`. The subject runs in a process of its own.
    """
    if not isinstance(subject, str) and not callable(subject):
        raise InputError(
            "the subject is a class or a function that takes a problem, not an instance"
        )
    return _check(PythonSubject(subject), learner, Options(**options))


def check_program(command: str | Sequence[str | Path], learner: str, **options: Any) -> Report:
    """Test whether a program that speaks JSON lines is the built-in `learner`. No shell runs."""
    return _check(ProgramSubject.parse(command), learner, Options(**options))


def _check(subject: Subject, learner: str, options: Options) -> Report:
    standard = Standard.of(learner, options.precision)
    only = Case.given(options.game, options.rounds, standard.learner) if options.game else None
    with Sitting(subject, standard, options, only) as sitting:
        tally = sitting.sit()
    inquiry = Inquiry(subject, sitting.standard, options)
    failure = inquiry.explain(tally, sitting.lost)
    if sitting.catalogue.boxes_only:
        inquiry.notes.append("it takes boxes only, so no projection onto a ball was tested")
    if printed := sitting.worker.printed_bytes:
        inquiry.notes.append(f"it printed {printed:,} bytes beside its answers")
    report = replace(
        tally.report(subject.name, standard.learner.name, standard.precision.name, options.seed),
        failure=failure,
        diagnosis=tuple(inquiry.diagnosis),
        notes=tuple(inquiry.notes),
        output=sitting.worker.output,
    )
    return conventions.annotate(report, sitting.standard)
