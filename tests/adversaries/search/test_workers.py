"""Searches on other processes: the local cores, and a real Dask cluster on loopback."""

import json
import os
import signal
import subprocess
import sys
from functools import partial
from itertools import cycle
from pathlib import Path

import pytest

from regretcheck import InputError, Undecided, load_game, search
from regretcheck.adversaries.search import dispatch, workers

BIN = Path(sys.executable).parent


@pytest.fixture
def mine(tmp_path, learners_file):
    """A user's learner that imports its neighbour. No worker has that folder on its path."""
    (tmp_path / "neighbour.py").write_text(learners_file.read_text())
    (tmp_path / "mine.py").write_text("import neighbour\nclass Mine(neighbour.Descent): pass")
    yield {"learner": f"{tmp_path / 'mine.py'}:Mine", "bound": "3/2*G*D*sqrt(T)", "longest": 64}
    del sys.modules["neighbour"]


def answer(result):
    return result.to_json() | {"seconds": None}


def test_the_number_of_workers_changes_no_result(mine):
    assert answer(search(**mine, games=400, workers=2)) == answer(
        search(**mine, games=400, workers=1)
    )


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install '\.\[cluster\]'"):
        search("theorem", scheduler="unused")


@pytest.mark.full
def test_it_does_not_matter_which_tasks_stay_in_this_process(monkeypatch):
    turns = cycle([False, True, True])
    monkeypatch.setattr(workers.LocalCores, "_ready", lambda self: next(turns))
    attack = partial(search, "ogd-bound", games=30_000, fix={"T": 10})
    assert answer(attack(workers=2)) == answer(attack(workers=1))


@pytest.mark.full
@pytest.mark.parametrize(("name", "message"), [("Crashes", "died"), ("Hangs", "hangs")])
def test_a_learner_that_crashes_or_hangs_ends_the_search(monkeypatch, learners_file, name, message):
    monkeypatch.setattr(dispatch, "GRACE_SECONDS", 60 if name == "Crashes" else 1)
    with pytest.raises(Undecided, match=message):
        search(learner=f"{learners_file}:{name}", bound="G*D*T", budget=3, workers=2)


@pytest.mark.full
def test_a_crash_late_in_a_search_keeps_the_best_game_and_decides_nothing(learners_file, tmp_path):
    (tmp_path / "late.py").write_text(
        f"{learners_file.read_text()}\n"
        "class Late(Descent):\n"
        "    def step(self):\n"
        f"        if os.path.exists({str(tmp_path / 'now')!r}) and os.getpid() != {os.getpid()}:\n"
        "            os._exit(1)\n"
        "        return super().step()\n"
    )
    options = {"bound": "2*G*D*T", "games": 5000, "longest": 16, "workers": 2}
    result = search(
        learner=f"{tmp_path}/late.py:Late", progress=lambda _: (tmp_path / "now").touch(), **options
    )
    assert (result.outcome, "died" in result.best.reason) == ("undecided", True)
    assert 0 < result.games < 5000


@pytest.mark.full
def test_ctrl_c_saves_the_best_game(tmp_path):
    command = [BIN / "regretcheck", "search", "ogd-bound", "--budget", "300", "--json"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A test run that was started in the background ignores Ctrl-C, and its children would too.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **options) as process:
        for _ in range(3):
            assert "Searching: " in process.stderr.readline()
        os.killpg(process.pid, signal.SIGINT)
        out, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert load_game(tmp_path / json.loads(out)["file"]).claim == "ogd-bound"


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler's address, and the processes of its two workers."""
    from distributed import Client

    folder = tmp_path_factory.mktemp("cluster")
    shared = ["--scheduler-file", folder / "scheduler.json", "--host", "127.0.0.1"]
    shared += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--nthreads", "1", "--no-nanny"]
    processes = [
        subprocess.Popen([BIN / "dask", *role, *shared], cwd=folder, stderr=subprocess.DEVNULL)
        for role in (["scheduler", "--port", "0"], worker, worker)
    ]
    try:
        with Client(scheduler_file=str(folder / "scheduler.json"), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.full
def test_a_cluster_loses_no_result_when_a_worker_is_stopped(cluster, mine, monkeypatch):
    address, (_, first, second) = cluster

    def stop_one_midway(status):
        if status.done > 0.4:
            first.kill()

    result = search(**mine, games=800, scheduler=address, progress=stop_one_midway)
    assert (first.poll(), second.poll()) == (-signal.SIGKILL, None)
    assert answer(result) == answer(search(**mine, games=800, workers=1))
    assert search("theorem", games=200_000, scheduler=address).outcome == "refuted"

    second.kill()
    second.wait()
    monkeypatch.setattr(workers, "CONNECTING_SECONDS", 2)
    with pytest.raises(InputError, match="no workers"):
        search("theorem", games=100, scheduler=address)
