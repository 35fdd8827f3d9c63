import pytest

from tests.property_tests.conformance.mutation import caught_by, mutants


@pytest.mark.full
def test_every_mutant_that_is_not_equivalent_is_caught():
    different = [mutant for mutant in mutants() if not mutant.equivalence]
    assert len(different) > 400
    assert [mutant.description for mutant in different if not caught_by(mutant)] == []
