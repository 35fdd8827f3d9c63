"""Checked proofs, certified counterexamples and conformance tests for regret bounds.

This file runs at every import, so each public name is loaded when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regretcheck.core.errors import InputError as InputError
    from regretcheck.core.errors import Undecided as Undecided
    from regretcheck.explanation import explain as explain
    from regretcheck.proofs.catalogue import CLAIMS as CLAIMS
    from regretcheck.proofs.claims import Claim as Claim
    from regretcheck.proofs.export.coq import export_coq as export_coq
    from regretcheck.proofs.export.data import export_proofs as export_proofs
    from regretcheck.proofs.export.data import load_proofs as load_proofs
    from regretcheck.property_tests.conformance.for_pytest import (
        conformance_tests as conformance_tests,
    )
    from regretcheck.property_tests.conformance.suite import check_learner as check_learner
    from regretcheck.property_tests.conformance.suite import check_program as check_program
    from regretcheck.property_tests.conformance.traces import check_trace as check_trace
    from regretcheck.property_tests.conformance.vectors import write_vectors as write_vectors
    from regretcheck.verification import verify as verify

_HOMES = {
    "InputError": "core.errors",
    "Undecided": "core.errors",
    "export_coq": "proofs.export.coq",
    "export_proofs": "proofs.export.data",
    "load_proofs": "proofs.export.data",
    "verify": "verification",
    "explain": "explanation",
    "CLAIMS": "proofs.catalogue",
    "Claim": "proofs.claims",
    "check_learner": "property_tests.conformance.suite",
    "check_program": "property_tests.conformance.suite",
    "check_trace": "property_tests.conformance.traces",
    "conformance_tests": "property_tests.conformance.for_pytest",
    "write_vectors": "property_tests.conformance.vectors",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
