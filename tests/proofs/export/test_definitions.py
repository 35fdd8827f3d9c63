from regretcheck import LEARNERS, Algorithm
from regretcheck.notation import G, exp, lam, ln
from regretcheck.proofs.export.definitions import Definition


def test_a_start_at_the_centre_is_kept_when_it_is_inherited():
    derived = Algorithm("derived", base=LEARNERS["ogd"].using(start="centre"))
    assert Definition.from_json(Definition(derived).to_json()).algorithm.from_centre


def test_a_term_that_looks_like_an_earlier_releases_power_stays_as_it_is():
    for statement in exp(G * ln(lam)) > 0, lam**G > 0:
        assert Definition.from_json(Definition(None, statement).to_json()).statement is statement
    assert "as_written" not in Definition(None, G > 0).to_json()
