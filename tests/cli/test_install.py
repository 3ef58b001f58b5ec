"""kgbot as users get it: installed outside the checkout, with its data files."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.genome import git

ROOT = Path(__file__).parents[2]


def call(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_the_demo_runs_from_a_fresh_install_of_the_wheel_and_of_the_repository(tmp_path):
    copy = tmp_path / "checkout"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "kgbot-demo*"))
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "kgbot"]):
        git(copy, *step)
    call(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", copy, cwd=tmp_path)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    git(tmp_path, "clone", "-q", "--bare", copy, "kgbot.git")
    shutil.rmtree(copy)
    call(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    pip, kgbot = tmp_path / "env/bin/pip", tmp_path / "env/bin/kgbot"
    for way, target in {"wheel": wheel, "git": f"git+{tmp_path.as_uri()}/kgbot.git"}.items():
        (folder := tmp_path / way).mkdir()
        call(pip, "install", "--quiet", "--no-compile", target, cwd=folder)
        assert "5 merged, 1 conflict held" in call(kgbot, "demo", cwd=folder), way
        call(pip, "uninstall", "--quiet", "--yes", "kgbot", cwd=folder)
