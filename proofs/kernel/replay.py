"""Replaying a proof: numbered lines in nested scopes, each the result of one rule."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from regretcheck.proofs.kernel.axioms import AXIOMS
from regretcheck.proofs.kernel.certificates import certificate
from regretcheck.proofs.kernel.rules import RULES
from regretcheck.proofs.kernel.terms import PROP, Rejected, Term, abstract, implies, require


@dataclass(frozen=True)
class Step:
    """One line of a proof. `lines` are the positions of earlier ones.

    Beside the rules there are `axiom`, `hypothesis` and `lemma`, which cite by `name`; `fix` and
    `assume`, which open a scope; `close`, which ends one; and `certificate`.
    """

    rule: str
    lines: tuple[int, ...] = ()
    terms: tuple[Term, ...] = ()
    name: str = ""
    summands: tuple[tuple[Term, tuple[int, ...]], ...] = ()
    shown: bool = False  # for the printer: the proof's author wrote this line out


@dataclass(frozen=True)
class Proof:
    statement: Term
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Checked:
    """What a replay found: each line's formula, and all that the proof rests on at any depth."""

    statement: Term
    formulas: tuple[Term, ...]
    rests_on: frozenset[tuple[str, str]]  # ("axiom" | "hypothesis" | "lemma", name)

    def _repr_latex_(self) -> str:
        return self.statement._repr_latex_()


class Kernel:
    """Checks the proofs of a library, which may cite each other, under fixed hypotheses."""

    def __init__(self, hypotheses: Mapping[str, Term], library: Callable[[str], Proof]) -> None:
        self._given = {"axiom": AXIOMS, "hypothesis": dict(hypotheses)}
        self._library = library
        self._replays: dict[str, Checked] = {}
        self._in_progress: set[str] = set()

    def check(self, name: str, statement: Term) -> Checked:
        """Replay the proof of that name, which must prove exactly this statement."""
        replay = self.replay(name)
        require(replay.statement is statement, f"{name} proves another statement")
        return replay

    def replay(self, name: str) -> Checked:
        if name not in self._replays:
            require(name not in self._in_progress, f"the proof of {name} is circular")
            self._in_progress.add(name)
            try:
                self._replays[name] = self._replay(name, self._library(name))
            finally:
                self._in_progress.remove(name)
        return self._replays[name]

    def _replay(self, name: str, proof: Proof) -> Checked:
        sheet = _Sheet()
        rests_on: set[tuple[str, str]] = set()
        for number, step in enumerate(proof.steps):
            try:
                if step.rule in ("axiom", "hypothesis", "lemma"):
                    sheet.write(self._cite(step.rule, step.name, rests_on))
                else:
                    sheet.take(step)
            except Rejected as complaint:
                raise Rejected(f"{name}, line {number} ({step.rule}): {complaint}") from None
        require(not sheet.scopes, f"{name} leaves a scope open")
        require(sheet.line(len(proof.steps) - 1) is proof.statement, f"{name} ends elsewhere")
        return Checked(proof.statement, tuple(sheet.formulas), frozenset(rests_on))

    def _cite(self, kind: str, name: str, rests_on: set[tuple[str, str]]) -> Term:
        rests_on.add((kind, name))
        if kind == "lemma":
            lemma = self.replay(name)
            rests_on |= lemma.rests_on
            return lemma.statement
        require(name in self._given[kind], f"there is no {kind} {name}")
        formula = self._given[kind][name]
        require(not formula.free, f"the {kind} {name} has a free variable")
        return formula


class _Sheet:
    """The lines so far. Those of a closed scope can no longer be used."""

    def __init__(self) -> None:
        self.formulas: list[Term] = []
        self.usable: set[int] = set()
        self.fixed: set[Term] = set()
        self.scopes: list[tuple[str, int]] = []  # the rule and the line that opened each

    def line(self, number: int) -> Term:
        require(number in self.usable, f"line {number} cannot be used here")
        return self.formulas[number]

    def write(self, formula: Term) -> None:
        require(formula.sort == PROP, "a line is a formula")
        self._admit(formula)
        self.usable.add(len(self.formulas))
        self.formulas.append(formula)

    def _admit(self, term: Term) -> Term:
        require(type(term) is Term, "that is not a term")
        require(not term.loose and term.free <= self.fixed, "a variable is out of its scope")
        return term

    def take(self, step: Step) -> None:
        lines = [self.line(number) for number in step.lines]
        match step.rule, lines, step.terms:
            case "fix", [], [Term(op="variable") as name]:
                require(name not in self.fixed, "that variable is already fixed")
                self.fixed.add(name)
                self.scopes.append(("fix", len(self.formulas)))
                self.formulas.append(name)
            case "assume", [], [Term() as formula]:
                self.write(formula)
                self.scopes.append(("assume", len(self.formulas) - 1))
            case "close", [conclusion], [] if self.scopes:
                self._close(conclusion)
            case "certificate", [], [goal]:
                summands = [(self._admit(m), [*map(self.line, used)]) for m, used in step.summands]
                self.write(certificate(self._admit(goal), summands))
            case rule, _, terms if rule in RULES and RULES[rule][1:] == (len(lines), len(terms)):
                self.write(RULES[rule].infer(*lines, *map(self._admit, terms)))
            case _:
                raise Rejected("no rule takes these arguments")

    def _close(self, conclusion: Term) -> None:
        rule, start = self.scopes.pop()
        self.usable.difference_update(range(start, len(self.formulas)))
        opening = self.formulas[start]
        if rule == "fix":
            self.fixed.remove(opening)
            self.write(Term("forall", abstract(opening, conclusion)))
        else:
            self.write(implies(opening, conclusion))
