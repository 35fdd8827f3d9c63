import json
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import regretcheck
from regretcheck import cli
from regretcheck.core.games.gamefile import save_game
from regretcheck.core.runs.play import play
from tests.core.examples import BALL, alternating, noisy, rescaled
from tests.core.learners.test_learners import MINE

GAME = noisy(BALL, rounds=9)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command on a game, and return its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)

    def command(*options, game=GAME):
        save_game(game, "game.json")
        monkeypatch.setattr(sys, "argv", ["regretcheck", "run", "game.json", *options])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return command


def test_the_output_names_the_learner_the_regret_and_the_method(run):
    code, output, _ = run()
    assert code == 0
    assert "repaired" in output and "certified" in output
    assert f"regret   {regretcheck.run(GAME).digits}\n" in output


def test_json_gives_a_number_or_under_bits_a_string(run):
    plain = json.loads(run("--json", "--learner", "paper")[1])
    precise = json.loads(run("--json", "--learner", "paper", "--bits", "200")[1])
    assert plain["regret"] == pytest.approx(play(GAME, "paper").regret, rel=1e-12)
    assert plain["regret"] == pytest.approx(float(precise["regret"]), rel=1e-14)
    assert len(precise["regret"]) > 55 and (plain["rounds"], plain["dimension"]) == (9, 3)


def test_json_keeps_a_regret_that_no_float_can_hold(run):
    regret = json.loads(run("--json", game=rescaled(GAME, "1e300", "1e300"))[1])["regret"]
    assert Fraction(regret) / 10**600 == Fraction(regretcheck.run(GAME).digits)


@pytest.mark.parametrize(
    ("labels", "learner"),
    [({"claim": "lemma-5"}, "paper"), ({"claim": "lemma-5", "learner": "ogd"}, "ogd")],
)
def test_a_witness_chooses_the_learner(run, labels, learner):
    assert json.loads(run("--json", game=replace(GAME, **labels))[1])["learner"] == learner


def test_a_file_that_a_game_names_runs_only_when_asked_for(run, tmp_path):
    (tmp_path / "mine.py").write_text(MINE + "\nprint('noise')\nopen('ran', 'w').close()")
    game = replace(GAME, learner="mine.py:Mine")
    code, _, errors = run(game=game)
    assert code == 2 and "never runs code" in errors and not (tmp_path / "ran").exists()
    code, output, _ = run("--learner", "mine.py:Mine", "--json", game=game)
    assert code == 0 and (tmp_path / "ran").exists()
    assert json.loads(output)["regret"] == pytest.approx(play(GAME, "ogd").regret)


@pytest.mark.parametrize(
    ("game", "options", "learner"),
    [
        (GAME, [], "repaired"),
        (GAME, ["--bits", "100"], "repaired"),
        (GAME, ["--learner", "mine.py:Mine"], "ogd"),
        (alternating(20_000), [], "repaired"),
    ],
)
def test_the_trace_holds_each_rounds_play_and_gradient(run, tmp_path, game, options, learner):
    (tmp_path / "mine.py").write_text(MINE)
    assert run("--trace", "trace.csv", *options, game=game)[0] == 0
    trace = np.genfromtxt("trace.csv", delimiter=",", names=True)
    record = play(game, learner, record=True).record
    assert len(trace.dtype.names) == 2 * game.dimension
    for j in range(game.dimension):
        np.testing.assert_allclose(trace[f"x{j + 1}"], record["x"][: game.horizon, j], atol=1e-14)
        np.testing.assert_allclose(trace[f"g{j + 1}"], record["g"][:, j], atol=1e-14)


def test_a_trace_replaces_a_file_only_under_force_and_only_when_it_is_whole(run, tmp_path):
    kept = tmp_path / "kept.csv"
    kept.write_text("precious")
    (tmp_path / "mine.py").write_text(MINE.replace("self.t += 1", "1 / 0"))
    assert run("--trace", "kept.csv")[0] == 2
    code, _, errors = run("--trace", "kept.csv", "--force", "--learner", "mine.py:Mine")
    assert code == 1 and "ZeroDivisionError" in errors and "round 1" in errors
    assert kept.read_text() == "precious" and not list(tmp_path.glob(".draft*"))
    assert run("--trace", "kept.csv", "--force")[0] == 0
    assert kept.read_text().startswith("x1,x2,x3,g1,g2,g3\n")


@pytest.mark.parametrize(
    "options", [["--learner", "papper"], ["--bits", "0"], ["--trace", "no/t.csv"], ["--trace", "."]]
)
def test_bad_options_exit_2_with_one_line(run, options):
    code, output, errors = run(*options)
    assert (code, output, errors.count("\n")) == (2, "", 1)


def test_a_run_in_balls_never_imports_the_compiler(tmp_path):
    save_game(GAME, tmp_path / "game.json")
    script = "import sys, regretcheck; regretcheck.run('game.json'); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"False"
