"""The erratum of `verify --latex`: what is false, why, and what holds in its place."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from regretcheck.core.games.gamefile import game_to_line
from regretcheck.explanation import first_failing
from regretcheck.proofs.catalogue import PAPER
from regretcheck.proofs.printing import Printer
from regretcheck.reports.page import versions
from regretcheck.verification import Verification, completed

# pdfLaTeX knows none of the symbols that the titles and notes use.
_SYMBOLS = {
    "α": r"\alpha", "β": r"\beta", "γ": r"\gamma", "δ": r"\delta", "η": r"\eta", "λ": r"\lambda",
    "μ": r"\mu", "π": r"\pi", "Π": r"\Pi", "Σ": r"\Sigma", "Φ": r"\Phi", "∇": r"\nabla",
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "⪯": r"\preceq", "<": "<", ">": ">", "±": r"\pm",
    "−": "-", "·": r"\cdot", "⊙": r"\odot", "√": r"\surd", "‖": r"\|", "|": "|", "∈": r"\in",
    "⟨": r"\langle", "⟩": r"\rangle", "⌈": r"\lceil", "⌉": r"\rceil", "½": r"\frac12",
    "²": "^2", "₂": "_2", "ˢ": "^s", "ᵀ": r"^\top", "⁻": "^-", "¹": "^1", "\\": r"\backslash",
}  # fmt: skip
_ESCAPES = {
    **{symbol: rf"\ensuremath{{{macro}}}" for symbol, macro in _SYMBOLS.items()},
    **{special: "\\" + special for special in "&%$#_{}"},
    "^": r"\^{}",
    "~": r"\~{}",
    "η̂": r"\ensuremath{\hat\eta}",
    '"': r"\char34{}",
}
_SCRIPT = r"[_^](?:\{[^{}]*\}|[0-9A-Za-zη])"


def escaped(text: str) -> str:
    """Prose as LaTeX. An index, as in A_t or x_{t+1}^η, is set as one."""

    def translated(found: re.Match[str]) -> str:
        if re.fullmatch(f"(?:{_SCRIPT})+", found[0]):
            return "$" + "".join(_SYMBOLS.get(c, c) + " " for c in found[0]) + "$"
        return _ESCAPES.get(found[0], found[0])

    return re.sub(f"(?:{_SCRIPT})+|η̂|.", translated, text)


def erratum(verification: Verification) -> str:
    """Statements and steps that the verification left out are checked now."""
    verification, printer = completed(verification), Printer(latex=True)
    findings = {finding.id: finding for finding in verification}
    refuted = [f for f in verification if f.verdict == "refuted" and f.claim.kind != "cited"]
    ambiguous = [f for f in verification if f.verdict == "ambiguous"]
    shown = {id for finding in refuted for id in (finding.id, *finding.claim.repairs)}
    shown |= {claim.id for f in ambiguous for claim in (f.claim, *f.claim.other_readings)}
    environment = Environment(
        "<%", "%>", "<<", ">>", "<#", "#>",
        loader=PackageLoader("regretcheck.reports"),
        undefined=StrictUndefined,
        trim_blocks=True,
    )  # fmt: skip
    environment.filters["text"] = lambda value: escaped(str(value))
    environment.filters["game"] = game_to_line
    return environment.get_template("erratum.tex.jinja").render(
        paper=PAPER,
        verification=verification,
        findings=findings,
        refuted=refuted,
        ambiguous=ambiguous,
        latex={id: printer(findings[id].claim.formula) for id in findings if id in shown},
        definitions=printer.definitions(),
        first_failing=lambda f: first_failing(f, verification.ledger),
        versions=versions(),
    )
