import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from regretcheck.cli import main


@pytest.fixture
def learners_file():
    return Path(__file__).with_name("learners.py")


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run `regretcheck ...` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["regretcheck", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run
