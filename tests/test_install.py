"""An installed copy, outside the checkout: read-only, and beside a `core`."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.manual import follow

pytestmark = [pytest.mark.outside, pytest.mark.xdist_group("install")]
ROOT = Path(__file__).parents[1]
# Root ignores file modes until it gives up the right to.
OBEY_MODES = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def shell(*command, **options):
    return subprocess.run([*map(str, command)], capture_output=True, text=True, **options)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    return folder


def wheel(tmp_path):
    shell("git", "clone", ROOT, tmp_path / "clone", check=True)
    pip = sys.executable, "-m", "pip"
    shell(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, tmp_path / "clone", check=True)
    shutil.rmtree(tmp_path / "clone")
    return next(tmp_path.glob("*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, environment, tmp_path_factory):
    """Runs a program of the installation, in a folder that has a package called `core`."""
    pip, work = environment / "bin/pip", tmp_path_factory.mktemp("work")
    source = wheel(work) if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    shell(pip, "install", source, check=True)
    (work / "core").mkdir()
    (work / "core/__init__.py").write_text("raise ImportError('this is the user\\'s own core')")
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(environment.with_name("home")),
        "PYTHONPATH": str(work),
    }
    shell("chmod", "-R", "a-w", environment, check=True)

    def run(program, *arguments):
        return shell(
            *OBEY_MODES, environment / "bin" / program, *arguments, cwd=work, env=variables
        )

    run.folder = work
    yield run
    shell("chmod", "-R", "u+w", environment, check=True)
    shell(pip, "uninstall", "--yes", "regretcheck", check=True)


def test_the_installation_is_read_only_and_lean(installed):
    write = "import regretcheck; open(regretcheck.__file__, 'a')"
    assert "PermissionError" in installed("python", "-c", write).stderr
    packages = {p["name"] for p in json.loads(installed("pip", "list", "--format=json").stdout)}
    assert "regretcheck" in packages
    assert not packages & {"torch", "dask", "distributed", "scikit-learn", "pytest"}


def test_it_runs_the_tutorial_from_start_to_end(installed):
    follow(ROOT / "docs/tutorial.md", installed.folder, installed)


def test_it_has_the_witnesses_and_the_prelude_of_coq(installed):
    assert installed("regretcheck", "replay", "two-rounds").returncode == 1
    assert installed("regretcheck", "export", "lemma-4", "--coq", "coq").returncode == 0


def test_a_missing_extra_is_named(installed):
    installed("python", "-c", "open('rows.svm', 'w').write('1 1:2 2:1\\n-1 1:1 2:3\\n2 1:0.5\\n')")
    for extra, arguments in {
        "data": ["compare", "rows.svm"],
        "cluster": ["search", "lemma-2", "--scheduler", "tcp://127.0.0.1:1"],
    }.items():
        result = installed("regretcheck", *arguments)
        assert result.returncode == 2
        assert f".[{extra}]" in result.stderr


def test_make_says_which_python_it_needs_and_leaves_nothing(tmp_path):
    for name in "Makefile", "pyproject.toml":
        shutil.copy(ROOT / name, tmp_path)
    result = shell("make", "verify", "PYTHON=false", cwd=tmp_path)
    assert (result.returncode, "needs Python 3.11 or later" in result.stdout) == (2, True)
    assert not (tmp_path / ".venv").exists()
