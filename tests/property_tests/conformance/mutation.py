"""Mechanical mutants of correct learners, to measure what the suite misses."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.property_tests.conformance.equivalent_mutants import EQUIVALENT
from tests.property_tests.conformance.running import sit

ROOT = Path(__file__).parents[3]
# The file, the definition that is mutated, the class that is tested, and its learner.
TARGETS = [
    ("examples/numpy_learner.py", "Paper", "Paper", "paper"),
    ("tests/property_tests/conformance/zoo/plain.py", "Ogd", "Ogd", "ogd"),
    ("tests/property_tests/conformance/zoo/plain.py", "AdaGrad", "AdaGrad", "adagrad"),
    ("tests/property_tests/conformance/zoo/correct.py", "bisect_onto", "OwnProjection", "repaired"),
]
OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
}
COMPARISONS = {ast.Gt: [ast.GtE, ast.Lt], ast.Lt: [ast.LtE, ast.Gt], ast.LtE: [ast.Lt, ast.Gt]}
NAMES = {
    "ceil": ["floor"],
    "log2": ["log", "log10"],
    "exp": ["exp2"],
    "sqrt": ["abs", "cbrt"],
    "zeros": ["ones"],
    "zeros_like": ["ones_like"],
    "sum": ["mean", "max"],
    "min": ["max"],
    "max": ["min"],
    "G": ["D", "delta"],
    "D": ["G"],
    "delta": ["lam", "G"],
    "horizon": ["dimension"],
    "lower": ["upper"],
    "upper": ["lower"],
}


@dataclass(frozen=True)
class Mutant:
    description: str
    module: ast.Module
    tested: str
    learner: str

    def __call__(self, problem):
        if "_class" not in vars(self):
            names = {}
            exec(compile(self.module, "<mutant>", "exec"), names)
            vars(self)["_class"] = names[self.tested]
        learner = self._class(problem)
        learner.experts = None  # the plays alone must give it away
        return learner

    @property
    def equivalence(self):
        """Why this mutant is the same learner, if it is known to be."""
        changed = self.description.partition("  ->  ")[2]
        return next((why for why, lines in EQUIVALENT.items() if changed in lines), None)


def caught_by(mutant):
    """No method, since all that a mutant's class names would be sent to the subject's process."""
    checks = sit(mutant, mutant.learner, timeout=5).checks
    return next((check.name for check in checks if check.status == "failed"), None)


def mutants() -> Iterator[Mutant]:
    for file, mutated, tested, learner in TARGETS:
        module = ast.parse((ROOT / file).read_text())
        [definition] = [node for node in module.body if getattr(node, "name", "") == mutated]
        functions = [node for node in ast.walk(definition) if isinstance(node, ast.FunctionDef)]
        statements = [s for f in functions if f.name != "experts" for s in ast.walk(f)]
        for node in statements:
            for changed in _changes(node):
                # Seeding deepcopy's memo swaps that one node.
                tree = ast.fix_missing_locations(copy.deepcopy(module, {id(node): changed}))
                description = f"{mutated}: {_difference(module, tree)}"
                yield Mutant(description, tree, tested, learner)


def _difference(original, mutant):
    before, after = (ast.unparse(tree).splitlines() for tree in (original, mutant))
    old, new = next((a.strip(), b.strip()) for a, b in zip(before, after, strict=False) if a != b)
    return f"{old}  ->  {f'without {old}' if new == 'pass' else new}"


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _changes(node):
    match node:
        case ast.BinOp(left, op, right):
            yield from (_with(node, op=other()) for other in OPERATORS.get(type(op), []))
            yield from (left, right)
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Compare(ops=[op]):
            yield from (_with(node, ops=[other()]) for other in COMPARISONS.get(type(op), []))
        case ast.Constant(value) if type(value) in (int, float):
            yield from (ast.Constant(value + step) for step in (1, -1, 1e-6))
        case ast.Attribute(attr=name) if isinstance(node.ctx, ast.Load):
            yield from (_with(node, attr=other) for other in NAMES.get(name, []))
        case ast.Call(func, args):
            yield from args[:1]
            if len(args) > 1:
                yield _with(node, args=args[:-1])
            if isinstance(func, ast.Attribute) and not args:
                yield func.value
        case ast.AugAssign(target, op, value):
            yield from (_with(node, op=other()) for other in OPERATORS[type(op)])
            yield from (ast.Assign([target], value), ast.Pass())
        case ast.Assign():
            yield ast.Pass()
        case ast.FunctionDef(name="update", body=body):
            for n in range(len(body) - 1):
                yield _with(node, body=[*body[:n], body[n + 1], body[n], *body[n + 2 :]])
