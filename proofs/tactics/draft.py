"""A proof while it is being written: its lines, its open scopes, and what is known in them."""

from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import replace

from regretcheck.proofs.kernel.replay import Proof, Step
from regretcheck.proofs.kernel.rules import RULES
from regretcheck.proofs.kernel.terms import Operand, Term, abstract, coerce, implies


class Draft:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.formulas: list[Term] = []
        self.known: ChainMap[Term, int] = ChainMap()
        self._openings: dict[int, int] = {}  # for each `close`, the line that opened its scope

    def write(self, step: Step, formula: Term) -> int:
        """Add a line, unless its formula is known. The halves of a conjunction become known too."""
        if formula in self.known and step.rule != "assume":
            return self.known[formula]
        line = self.known[formula] = self._append(step, formula)
        if formula.op == "and":
            self.infer("left", [line])
            self.infer("right", [line])
        return line

    def infer(self, rule: str, lines: Sequence[int], *terms: Term) -> int:
        formula = RULES[rule].infer(*(self.formulas[line] for line in lines), *terms)
        return self.write(Step(rule, tuple(lines), terms), formula)

    def certify(self, goal: Term, summands: Sequence[tuple[Operand, Sequence[int]]]) -> int:
        data = tuple((coerce(multiplier), tuple(lines)) for multiplier, lines in summands)
        return self.write(Step("certificate", terms=(goal,), summands=data), goal)

    def show(self, line: int) -> int:
        self.steps[line] = replace(self.steps[line], shown=True)
        return line

    def scope(self, opening: Term, body: Callable[[int], int]) -> int:
        """Fix a variable or assume a formula, run the body with that line, and close the scope."""
        fixes = opening.op == "variable"
        self.known = self.known.new_child()
        try:
            enter = self._append if fixes else self.write
            start = enter(Step("fix" if fixes else "assume", terms=(opening,)), opening)
            last = body(start)
        finally:
            self.known = self.known.parents
        inner = self.formulas[last]
        formula = Term("forall", abstract(opening, inner)) if fixes else implies(opening, inner)
        self._openings[len(self.steps)] = start
        return self.write(Step("close", (last,)), formula)

    def _append(self, step: Step, formula: Term) -> int:
        self.steps.append(step)
        self.formulas.append(formula)
        return len(self.steps) - 1

    def finish(self, last: int) -> Proof:
        """The lines that the last one needs, renumbered. Dead ends are left out."""
        needed = {last}
        for line in range(last, -1, -1):
            if line in needed:
                step = self.steps[line]
                needed.update(step.lines, *(lines for _, lines in step.summands))
                if step.rule == "close":
                    needed.add(self._openings[line])
        number = {line: position for position, line in enumerate(sorted(needed))}

        def renumbered(step: Step) -> Step:
            summands = tuple((m, tuple(number[n] for n in lines)) for m, lines in step.summands)
            return replace(step, lines=tuple(number[n] for n in step.lines), summands=summands)

        return Proof(self.formulas[last], tuple(renumbered(self.steps[line]) for line in number))
