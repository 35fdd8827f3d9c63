import sys

import pytest

from regretcheck import cli, verify


@pytest.fixture(scope="session")
def everything():
    return verify(steps=True)


@pytest.fixture
def command(monkeypatch, capsys):
    """Run the command line in this process. Gives the exit code, the output and the errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["regretcheck", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run
