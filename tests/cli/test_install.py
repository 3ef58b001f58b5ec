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
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_demo_runs_from_a_fresh_install(tmp_path, way):
    copy = tmp_path / "checkout"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "kgbot-demo*"))
    if way == "wheel":
        call(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", copy, cwd=tmp_path)
        (target,) = (tmp_path / "dist").glob("*.whl")
    else:
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "kgbot"]):
            git(copy, *step)
        target = f"git+{copy.as_uri()}"
    call(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    call("env/bin/pip", "install", "--quiet", "--no-compile", target, cwd=tmp_path)
    shutil.rmtree(copy)
    assert "5 merged, 1 conflict held" in call("env/bin/kgbot", "demo", cwd=tmp_path)
