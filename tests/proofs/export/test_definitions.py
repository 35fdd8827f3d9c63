from regretcheck import LEARNERS, Algorithm
from regretcheck.proofs.export.definitions import Definition


def test_a_start_at_the_centre_is_kept_when_it_is_inherited():
    derived = Algorithm("derived", base=LEARNERS["ogd"].using(start="centre"))
    assert Definition.from_json(Definition(derived).to_json()).algorithm.from_centre
