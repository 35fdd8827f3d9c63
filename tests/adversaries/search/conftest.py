from pathlib import Path

import pytest


@pytest.fixture
def learners_file():
    return Path(__file__).with_name("learners.py")
