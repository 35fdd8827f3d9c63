"""Testing a live subject, and following a failure to a small saved game and a diagnosis."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from regretcheck.core.games.gamefile import game_to_json, game_to_text
from regretcheck.core.learners.faults import Misbehaved
from regretcheck.core.learners.kinds import usual_kinds
from regretcheck.core.learners.stepwise import Factory
from regretcheck.core.output import write_anew
from regretcheck.proofs.errors import InputError
from regretcheck.property_tests.conformance import epsilon
from regretcheck.property_tests.conformance.checks import Standard
from regretcheck.property_tests.conformance.diagnosis import diagnose
from regretcheck.property_tests.conformance.examination import Examination, Options
from regretcheck.property_tests.conformance.games import Case
from regretcheck.property_tests.conformance.report import Failure, Fault, Report, Tally
from regretcheck.property_tests.conformance.sandbox import OutOfTime
from regretcheck.property_tests.conformance.shrink import shrink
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
    with Examination(subject, standard, options, only) as examination:
        tally = examination.conduct()
    inquiry = Inquiry(subject, examination.standard, options)
    failure = inquiry.explain(tally, examination.lost)
    for kind in usual_kinds(standard.learner):
        if kind not in examination.catalogue.kinds:
            inquiry.notes.append(f"it takes no {kind.kind}, so no projection onto one was tested")
    if printed := examination.worker.printed_bytes:
        inquiry.notes.append(f"it printed {printed:,} bytes beside its answers")
    report = replace(
        tally.report(subject.name, standard.learner.name, standard.precision.name, options.seed),
        failure=failure,
        diagnosis=tuple(inquiry.diagnosis),
        notes=tuple(inquiry.notes),
        output=examination.worker.output,
    )
    return epsilon.annotate(report, examination.standard)


_SECONDS = 20  # for each process that an inquiry starts
_EVIDENCE_ROUNDS = 100


@dataclass
class Inquiry:
    subject: Subject
    standard: Standard
    options: Options
    diagnosis: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def explain(self, tally: Tally, subject_is_lost: bool) -> Failure | None:
        if not (check := tally.first_failed):
            return None
        case, fault = tally.faults[check]
        if case is None:
            return Failure(check, fault, command=self._command(self.options))
        if subject_is_lost and check == "runs":
            return self._saved(check, fault, replace(case, rounds=fault.round or 1))
        smallest = self._smallest(check, case, fault)
        if smallest is None:
            self.diagnosis.append(
                "the game passes in a fresh process, so state survives from one game to the next, "
                "or the runs are random"
            )
            return Failure(check, fault, case.name, command=self._command(self.options))
        if "agrees" in tally.faults and not subject_is_lost:
            departing = smallest[0] if check == "agrees" else tally.faults["agrees"][0]
            self._diagnose(departing or case, case)
        return self._saved(check, smallest[1], smallest[0])

    def _examination(self, only: Case | None = None) -> Examination:
        limit = min(self.options.time_limit, _SECONDS + self.options.timeout)
        options = replace(self.options, progress=None, fail_fast=False, time_limit=limit)
        return Examination(self.subject, self.standard, options, only, settled=True)

    def _smallest(self, check: str, case: Case, fault: Fault) -> tuple[Case, Fault] | None:
        """A game that fails by itself in a fresh process, as the printed command will play it."""
        failing = [(case, fault)]
        with self._examination() as examination, suppress(Misbehaved, OutOfTime):

            def fails(simpler: Case) -> Fault | None:
                if self.standard.learner.needs_curvature and not simpler.game.lam:
                    return None
                outcome = examination.outcomes(simpler, {check, "repeats"}).get(check)
                if not isinstance(outcome, Fault):
                    return None
                failing[1:] = [(simpler, outcome)]
                return outcome

            shrink(case, fault, fails)
        for candidate, its_fault in reversed(failing):
            with self._examination(replace(candidate, varied=True)) as examination:
                tally = examination.conduct()
            if check in tally.faults:
                return candidate, tally.faults[check][1]
            if tally.stopped:
                return candidate, its_fault
        return None

    def _diagnose(self, departing: Case, original: Case) -> None:
        with self._examination() as examination, suppress(Misbehaved, OutOfTime):
            examination.get_acquainted()
            others = [replace(original, rounds=min(original.rounds, _EVIDENCE_ROUNDS))]
            others += examination.catalogue.evidence()
            failing, *evidence = map(examination.play, [departing, *others])
            self.diagnosis += diagnose(failing, evidence)

    def _saved(self, check: str, fault: Fault, case: Case) -> Failure:
        game = replace(case.game, claim=None, learner=None, bound=None)  # it is no witness
        content = game_to_json(game)
        failure = Failure(check, fault, case.name, content, case.rounds)
        if self.options.out is None:
            return replace(failure, command=self._command(self.options))
        digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:10]
        try:
            path = write_anew(Path(self.options.out, f"{check}-{digest}.json"), game_to_text(game))
        except InputError as error:
            self.notes.append(f"the failing game could not be saved: {error}")
            return replace(failure, command=self._command(self.options))
        rounds = case.rounds if case.rounds < case.game.horizon else None
        command = self._command(replace(self.options, game=path, rounds=rounds, fail_fast=False))
        return replace(failure, file=str(path), command=command)

    def _command(self, options: Options) -> str | None:
        arguments = self.subject.arguments
        if arguments is None or not isinstance(options.game, str | Path | None):
            return None
        return options.command(arguments, self.standard.learner.name)
