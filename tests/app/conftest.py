import pytest

from regretcheck import verify


@pytest.fixture(scope="session")
def everything():
    return verify(steps=True)
