"""A checked proof, laid out for reading: the lines that its author wrote, without the routine."""

from collections.abc import Iterator
from dataclasses import dataclass

from regretcheck.proofs.kernel.replay import Checked, Proof, Step
from regretcheck.proofs.kernel.terms import Term
from regretcheck.proofs.notation import binding
from regretcheck.proofs.printing import Printer

CITATIONS = ("axiom", "hypothesis", "lemma")
METHODS = {
    "induction": "induction",
    "monotone": "summing",
    "cases": "cases",
    "absurd": "contradiction",
}


@dataclass(frozen=True)
class Line:
    """`verb` is "take" for a variable, "assume" for a premise, and "" for a derived line.

    In a found proof it may be any words. There a fact has the `multiplier` with which it counts.
    """

    number: int
    depth: int
    verb: str
    formula: str
    lines: tuple[int, ...] = ()
    cites: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    multiplier: str = ""

    @property
    def reason(self) -> str:
        grounds = [*self.methods, *self.cites, *(f"({number})" for number in self.lines)]
        return "" if self.verb else "by " + (", ".join(grounds) or "algebra")


def listing(proof: Proof, replay: Checked, printer: Printer) -> list[Line]:
    """The formulas are those that the kernel derived, not those that the script announced."""
    steps, formulas = proof.steps, replay.formulas
    closings = scopes(proof)
    numbers: dict[int, int] = {}
    lines: list[Line] = []
    open_until: list[int] = []
    for position, step in enumerate(steps):
        open_until = [end for end in open_until if end > position]
        place = len(lines) + 1, len(open_until)
        for opening, closing in closings.items():
            if closing == position:
                printer.names.pop(formulas[opening], None)
        if step.rule in ("fix", "assume"):
            end = closings[position]
            if not any(inner.shown for inner in steps[position + 1 : end]):
                continue
            if step.rule == "fix":
                text = printer.introduce(binding(formulas[end], formulas[position]))
                lines.append(Line(*place, "take", text))
            elif _is_guard(position, steps, formulas, closings):
                continue
            else:
                lines.append(Line(*place, "assume", printer(formulas[position])))
            open_until.append(end)
        elif step.shown and step.rule != "close":
            used, cites, methods = _grounds(position, steps, numbers)
            lines.append(Line(*place, "", printer(formulas[position]), used, cites, methods))
        else:
            continue
        numbers[position] = len(lines)
    return lines


def scopes(proof: Proof) -> dict[int, int]:
    """For each line that opens a scope, the line that closes it."""
    closings, stack = {}, []
    for position, step in enumerate(proof.steps):
        if step.rule in ("fix", "assume"):
            stack.append(position)
        elif step.rule == "close":
            closings[stack.pop()] = position
    return closings


def _is_guard(
    position: int, steps: tuple[Step, ...], formulas: tuple[Term, ...], closings: dict[int, int]
) -> bool:
    """Whether this assumption is the range of the variable fixed just before it."""
    if position == 0 or steps[position - 1].rule != "fix":
        return False
    opened = binding(formulas[closings[position - 1]])
    return opened.over_C or opened.bounds is not None


def _grounds(
    position: int, steps: tuple[Step, ...], numbers: dict[int, int]
) -> tuple[tuple[int, ...], tuple[str, ...], tuple[str, ...]]:
    """The listed lines, the citations and the methods that this line rests on directly."""
    lines, seen = set[int](), set[int]()
    cites, methods = dict[str, None](), dict[str, None]()
    pending = [(position, True)]
    while pending:
        at, is_argument = pending.pop()
        if at in numbers:
            lines.add(numbers[at])
        elif at not in seen:
            seen.add(at)
            step = steps[at]
            if step.rule in CITATIONS and is_argument and step.name != "inverse":
                cites[step.name] = None
            if step.rule in METHODS and is_argument:
                methods[METHODS[step.rule]] = None
            pending.extend((line, is_argument and main) for line, main in _premises(step))
    return tuple(sorted(lines)), tuple(cites), tuple(methods)


def _premises(step: Step) -> Iterator[tuple[int, bool]]:
    """Each line that a step uses, and whether it is part of the argument or a side condition."""
    for order, line in enumerate(step.lines):
        yield line, not (step.rule == "detach" and order == 1)
    for _, lines in step.summands:
        yield from ((line, len(lines) == 1) for line in lines)
