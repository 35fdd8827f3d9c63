"""A theory: named hypotheses and the lemmas proved from them, on top of a more general theory."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from regretcheck.proofs.kernel.replay import Kernel, Proof
from regretcheck.proofs.kernel.terms import Term, require
from regretcheck.proofs.tactics.reasoning import DRAFT, Fact, Reason, cited, prove
from regretcheck.proofs.tactics.routine import Citation, Routine

if TYPE_CHECKING:
    from regretcheck.proofs.algorithms.algorithm import Algorithm

Script = Callable[..., Reason]


@dataclass(frozen=True)
class Lemma:
    statement: Term
    script: Script
    background: tuple[Citation, ...]  # only what came before it, so that no proof is circular

    @cached_property
    def proof(self) -> Proof:
        draft = Routine(self.background)
        token = DRAFT.set(draft)
        try:
            return draft.finish(prove(self.statement, self.script).line)
        finally:
            DRAFT.reset(token)


class Theory:
    """`learner` names the algorithm that the hypotheses are meant to describe, by default the
    parent's. It is only a label: `verify` checks it against them.
    """

    def __init__(self, parent: Theory | None = None, learner: str | None = None) -> None:
        self.learner: str | None = learner or (parent.learner if parent else None)
        is_same = parent is not None and self.learner == parent.learner
        self.algorithm: Algorithm | None = parent.algorithm if parent and is_same else None
        # The hypotheses that come from its equations, and the parameters that they leave free.
        self.derived: frozenset[Term] = parent.derived if parent and is_same else frozenset()
        self.over: frozenset[Term] = parent.over if parent and is_same else frozenset()
        self._lineage: list[Theory] = [*(parent._lineage if parent else []), self]
        self._hypotheses: dict[str, Term] = {}
        self._lemmas: dict[str, Lemma] = {}
        self._background: list[Citation] = []

    @staticmethod
    def of_algorithm(
        algorithm: Algorithm, parent: Theory, derived: Mapping[str, Term], over: frozenset[Term]
    ) -> Theory:
        theory = Theory(parent, algorithm.name)
        for name, formula in derived.items():
            theory.hypothesis(name, formula)
        theory.algorithm, theory.over = algorithm, over
        theory.derived = parent.derived.union(derived.values())
        return theory

    @property
    def hypotheses(self) -> dict[str, Term]:
        return {name: h for theory in self._lineage for name, h in theory._hypotheses.items()}

    @property
    def lemmas(self) -> dict[str, Lemma]:
        return {name: lemma for theory in self._lineage for name, lemma in theory._lemmas.items()}

    def hypothesis(self, name: str, formula: Term, evident: bool = False) -> Callable[..., Fact]:
        """Assume a formula. An `evident` one discharges side conditions without being cited."""
        require(name not in self.hypotheses, f"there is already a hypothesis {name}")
        self._hypotheses[name] = formula
        return self._citable(Citation("hypothesis", name, formula), evident)

    def cite(self, name: str) -> Callable[..., Fact]:
        """A hypothesis by its name, for a script to call."""
        require(
            name in self.hypotheses,
            f"there is no hypothesis {name}: there are {', '.join(self.hypotheses)}",
        )
        return cited(Citation("hypothesis", name, self.hypotheses[name]))

    def lemma(
        self, statement: Term, name: str = "", evident: bool = False
    ) -> Callable[[Script], Callable[..., Fact]]:
        """Decorate a script. The result cites the lemma in later scripts."""

        def register(script: Script) -> Callable[..., Fact]:
            title = name or script.__name__.replace("_", "-")
            require(title not in self.lemmas, f"there is already a lemma {title}")
            background = tuple(c for theory in self._lineage for c in theory._background)
            self._lemmas[title] = Lemma(statement, script, background)
            return self._citable(Citation("lemma", title, statement), evident)

        return register

    def _citable(self, citation: Citation, evident: bool) -> Callable[..., Fact]:
        if evident:
            self._background.append(citation)
        return cited(citation)

    def proof(self, name: str) -> Proof:
        lemmas = self.lemmas
        require(name in lemmas, f"there is no lemma {name}")
        return lemmas[name].proof

    def kernel(self) -> Kernel:
        """A kernel that knows this theory's hypotheses and no others."""
        return Kernel(self.hypotheses, self.proof)
