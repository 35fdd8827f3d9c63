import json
import math
import os

import numpy as np
import pytest

from regretcheck import LEARNERS, Box, Game, InputError, Loss, compare, comparison, run, save_game
from regretcheck.core.runs.play import play

RNG = np.random.default_rng(0)
FEATURES = RNG.normal(size=(60, 3))
DATA = FEATURES, FEATURES @ [1, -2, 0.5] + RNG.normal(size=60)
LOSSES = [Loss("1/2", ["-3/2"], 20), Loss("1/2", ["-1/2"], 30)]
GAME = Game(Box([1], [3]), 1, 2, "1/2", losses=LOSSES)
STILL = """
class Still:
    def __init__(self, problem):
        self.x = problem.domain.project([0] * problem.dimension)
    def predict(self):
        print("chatter")
        return self.x
    def update(self, gradient):
        pass

class Lost(Still):
    def update(self, gradient):
        self.x = self.x + 100
"""


@pytest.fixture
def table(tmp_path):
    np.savetxt(tmp_path / "t.csv", np.c_[DATA], delimiter=",", header="a,b,c,y", comments="")
    return tmp_path / "t.csv"


def by_the_definition(regression, learner):
    """The regret after each round, from the losses as they are written."""
    p, u, regrets = regression.problem, regression.comparator, []
    player = LEARNERS[learner](p)
    for a, b in zip(regression.features, regression.targets, strict=True):
        x = player.predict()
        regrets.append(((a @ x - b) ** 2 - (a @ u - b) ** 2 + p.lam * (x @ x - u @ u)) / 2)
        player.update((a @ x - b) * a + p.lam * x)
    return np.cumsum(regrets)


@pytest.mark.parametrize(
    "name",
    [
        x if x == "repaired" else pytest.param(x, marks=pytest.mark.full)
        for x in LEARNERS
        if x != "hedge"
    ],
)
def test_the_curve_on_data_is_the_regret_by_its_definition(name):
    result = compare(DATA, [name], ridge=0.3)
    expected, curve = by_the_definition(result.regression, name), result[name].curve
    assert curve.regret == pytest.approx(expected[curve.rounds - 1], abs=result[name].error)
    assert result[name].error < 1e-6 * abs(expected[-1])


@pytest.mark.parametrize("source", [GAME, DATA], ids=["game", "data"])
def test_a_program_is_scored_as_the_built_in_learner_that_it_wraps(source):
    result = compare(source, ["repaired", lambda problem: LEARNERS["repaired"](problem)])
    built_in, program = result.learners
    assert program.curve.regret == pytest.approx(built_in.curve.regret)
    assert (program.bound, program.guarantee.reason) == (None, "no proved bound")


def test_on_a_game_the_regret_is_that_of_run_and_the_bounds_are_the_claims():
    result = compare(GAME, ["repaired", "adagrad", "paper"])
    for standing in result.learners:
        assert standing.regret == pytest.approx(run(GAME, standing.name).regret, abs=standing.error)
    B = 2 * math.log(4) + 1 / 2 + math.log(1 + 49 * 50 / 625) / 2
    assert result["repaired"].bound == pytest.approx(10 * B)
    assert result["repaired"].guarantee.claim == "theorem-corrected"
    gradients = play(GAME, "adagrad", record=True).record["g"]
    assert result["adagrad"].bound == pytest.approx(2 * math.sqrt(2 * (gradients**2).sum()))


def test_without_curvature_a_learner_is_left_out_or_gets_its_convex_bound():
    flat = Game(Box([0], [1]), 1, 1, 0, losses=[Loss(0, [-1], 9)])
    result = compare(flat, ["ogd-strong", "repaired", "paper"])
    assert "lambda is 0" in result.left_out["ogd-strong"]
    assert result["repaired"].guarantee.claim == "theorem-corrected-convex"
    assert result["paper"].bound is None
    assert "needs 0 < λ" in result["paper"].guarantee.reason
    with pytest.raises(InputError, match="ogd-strong: needs 0 < λ"):
        compare(flat, ["ogd-strong"])


def test_a_chaotic_run_on_data_loses_the_digits_that_rounding_decides():
    rng = np.random.default_rng(1)
    data = rng.normal(size=(5000, 2)), rng.normal(size=5000)
    first, second = (compare(data, ["paper"], ridge=x)["paper"] for x in (0.01, 0.01 + 1e-17))
    assert 1e-11 * first.regret < abs(first.regret - second.regret) < first.error
    assert first.digits != f"{first.regret:.6g}"


def test_matrices_that_cost_too_much_are_left_out_with_the_reason(monkeypatch):
    monkeypatch.setattr(comparison, "LEARNERS", {x: LEARNERS[x] for x in ("repaired", "maler")})
    wide = RNG.normal(size=(50, 3000)), RNG.normal(size=50)
    result = compare(wide)
    assert [standing.name for standing in result.learners] == ["repaired"]
    assert "3,000 × 3,000 matrices" in result.left_out["maler"]


def test_the_command_prints_a_table_and_says_how_it_scaled(command, table):
    code, out, _ = command("compare", table, "--learner", "repaired", "--target", "B")
    expected = compare(table, ["repaired"], target=2)["repaired"]
    assert code == 0
    assert "The target is column 2 (b)" in out
    assert "divided by its largest absolute value" in " ".join(out.split())
    name, regret, _, bound, claim = out.splitlines()[-1].split()
    assert (name, regret, claim) == ("repaired", expected.digits, expected.guarantee.claim)
    assert float(bound) == pytest.approx(expected.bound, rel=1e-5)


def test_json_holds_one_object_whatever_a_learner_prints(command, tmp_path):
    (tmp_path / "mine.py").write_text(STILL)
    save_game(GAME, tmp_path / "game")
    code, out, _ = command(
        "compare", tmp_path / "game", f"--learner={tmp_path}/mine.py:Still", "--json"
    )
    result = json.loads(out)
    assert (code, result["rounds"], result["dimension"]) == (0, 50, 1)
    # The mean loss is (x − 1.8)²/4, and the learner stays at 1.
    assert result["learners"][0]["regret"] == pytest.approx(50 * 0.8**2 / 4)


def test_a_learner_that_misbehaves_is_named(command, table):
    (table.parent / "mine.py").write_text(STILL)
    code, _, errors = command("compare", table, "--learner", f"{table.parent}/mine.py:Lost")
    assert code == 1
    assert "mine.py:Lost left the domain" in errors


def test_a_plot_replaces_a_file_only_under_force(command, table):
    plot = table.with_name("regret.svg")
    plot.write_text("precious")
    arguments = "compare", table, "--learner", "repaired", "--plot", plot
    assert (command(*arguments)[0], plot.read_text()) == (2, "precious")
    assert command(*arguments, "--force")[0] == 0
    assert "<!-- repaired -->" in plot.read_text()


def test_a_name_in_a_plot_stays_text(tmp_path):
    def odd(problem):
        return LEARNERS["repaired"](problem)

    odd.name = r"_$\oops$"
    compare(GAME, [odd]).plot(tmp_path / "odd.svg")
    assert odd.name in (tmp_path / "odd.svg").read_text()


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (GAME, {"ridge": 1}, "apply only to data"),
        (DATA, {"target": "y"}, "applies only to a table"),
        (os.devnull, {}, "not an ordinary file"),
        (Game(Box([0], [1]), "1e200", 1, 0, losses=[Loss(0, [1])]), {}, "use `run`"),
    ],
)
def test_what_does_not_apply_is_refused(source, options, message):
    with pytest.raises(InputError, match=message):
        compare(source, ["repaired"], **options)
