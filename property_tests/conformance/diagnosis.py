"""Naming a mistake: the plays are held against references that make it on purpose."""

from collections.abc import Sequence

from regretcheck.core.learners.faults import Misbehaved
from regretcheck.proofs.catalogue import LEARNERS
from regretcheck.proofs.errors import InputError
from regretcheck.property_tests.conformance.checks import Played
from regretcheck.property_tests.conformance.misreadings import misreadings
from regretcheck.property_tests.conformance.reference import Reference
from regretcheck.property_tests.conformance.tolerance import PRECISIONS, Departure, Precision

_LATEST = 1000  # a misreading shows long before this round
_AFTER = 100  # the rounds after a departure that a misreading must explain too


def diagnose(failing: Played, others: Sequence[Played]) -> list[str]:
    """The known mistakes that explain a departure from the reference, and the other games too."""
    standard, departure = failing.standard, failing.compare(failing.yardstick).departure
    if departure is None or departure.round > _LATEST:
        return []
    opening, failing = failing.first(departure.round), failing.first(departure.round + _AFTER)

    def explains(reference: Reference, precision: Precision = standard.precision) -> bool:
        try:
            there = opening.against(reference, precision).expected[-1, 0, departure.coordinate - 1]
            if precision == standard.precision and _is_farther(there, departure):
                return False
            first = failing.compare(failing.against(reference, precision))
            if first.departure or first.compared < departure.round:
                return False
            return not any(p.compare(p.against(reference, precision)).departure for p in others)
        except (InputError, Misbehaved, ZeroDivisionError):  # that learner cannot play these games
            return False

    slips = ((f"the reference with {name}", it) for name, it in misreadings(standard.reference))
    learners = (
        (f"the learner `{name}`", Reference(other, on_trial=True))
        for name, other in LEARNERS.items()
        if other != standard.learner
    )
    for candidates in slips, learners:
        if found := [f"matches {name}" for name, reference in candidates if explains(reference)]:
            return found
    # A lack of digits shows in most games, and a fault that happens to be small in few.
    departing = sum(bool(p.compare(p.yardstick).departure) for p in others)
    if 2 * departing >= len(others) and explains(standard.reference, PRECISIONS["float32"]):
        return [
            "matches the reference to float32 precision only. If it computes or prints so few "
            "digits, pass --precision float32; if not, look for a small constant such as an ε"
        ]
    return []


def _is_farther(value: float, departure: Departure) -> bool:
    """A quick way to rule a misreading out, without running its twins."""
    gap = abs(departure.expected - departure.actual)
    return not abs(value - departure.actual) < gap - departure.tolerance / 2
