import subprocess
import sys

from regretcheck.commands import terminal


def test_a_log_gets_progress_only_from_a_long_run(monkeypatch, capsys):
    with terminal.progress_bar("Checking") as report:
        report(1, 4)
        monkeypatch.setattr(terminal, "SECONDS_BETWEEN_LINES", -1)
        report(2, 4)
    assert capsys.readouterr() == ("", "Checking: 50%\n")


def test_the_command_line_starts_without_any_numerics():
    script = "import sys, regretcheck.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "typer" in loaded.split()
    assert not {"numpy", "numba", "sympy", "flint", "matplotlib"} & set(loaded.split())
