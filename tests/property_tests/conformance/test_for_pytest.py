import subprocess
import sys

import pytest

from regretcheck import conformance_tests
from regretcheck.property_tests.conformance.report import CHECKS
from tests.property_tests.conformance.running import small_game
from tests.property_tests.conformance.zoo import faulty, plain

GAME = small_game()

test_one_line_makes_a_test_for_each_check = conformance_tests(
    f"{plain.__file__}:Ogd", "ogd", game=GAME
)


def test_only_the_failed_check_fails(tmp_path_factory):
    test = conformance_tests(faulty.ScalesTheCallersGradient, "ogd", game=GAME)
    assert list(test.pytestmark[0].args[1]) == list(CHECKS)
    test("agrees", tmp_path_factory)
    with pytest.raises(pytest.skip.Exception, match="no experts"):
        test("experts", tmp_path_factory)
    with pytest.raises(pytest.fail.Exception, match=r"(?s)changed the caller's.*Game: "):
        test("arrays", tmp_path_factory)


def test_collection_loads_no_numerics():
    code = (
        "import sys, regretcheck; regretcheck.conformance_tests('a.py:A', 'ogd');"
        "sys.exit(any(name in sys.modules for name in ('numpy', 'numba', 'hypothesis')))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
