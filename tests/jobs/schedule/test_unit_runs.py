"""A written unit's own command lines, as an ordinary user, under the unit's mounts and filters.

Everything happens in a mount namespace of bubblewrap's, in which all but the test's folder is
read-only. There the way to Python is open to all, wherever it is installed.
"""

import json
import os
import pwd
import re
import shutil
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from kgbot.config.assets import shipped
from tests.support.genome import TANK, Genome
from tests.support.timers import MYSELF, Parsed, exposure, put_stand_ins, require

pytestmark = pytest.mark.slow

ROOT = shipped("systemd").parent
INSIDE = Path("/mnt/a b%h$X")
IS_ROOT = os.geteuid() == 0
ACCOUNT = pwd.getpwnam("nobody" if IS_ROOT else MYSELF[1])
LAUNCHER = ROOT / "tests/support/unit_launcher.py"


@dataclass
class Namespace:
    folder: Path

    def call(self, command, *, writable=(), hidden=(), environment=None):
        mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--bind", "/proc", "/proc"]
        mounts += ["--perms", "1777", "--tmpfs", "/tmp", *self._ways_to_python()]
        mounts += ["--tmpfs", "/mnt", "--ro-bind", self.folder, INSIDE, "--remount-ro", "/mnt"]
        mounts += ["--bind", self.folder / "system", "/etc/systemd/system"]
        for path in writable:
            mounts += ["--bind", self.folder / Path(path).relative_to(INSIDE), path]
        for path in filter(os.path.exists, hidden):
            mounts += ["--tmpfs", path]
        command = [shutil.which("bwrap"), *mounts, "--chdir", "/", "--", *command]
        done = subprocess.run(command, capture_output=True, text=True, env=environment or {})
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def start(self, unit: Parsed, text: str):
        (*preparations, command) = unit.commands
        for preparation in preparations:
            if not IS_ROOT:  # Only root can take on the account's groups, even its own.
                preparation = preparation[preparation.index("--init-groups") + 1 :]
            self.call(preparation, writable=[INSIDE])
        families = " ".join(re.findall("(?m)^RestrictAddressFamilies=(.*)", text)).split()
        account = pwd.getpwnam(unit.all("User")[0])
        assert account.pw_uid != 0
        orders = {
            "command": command,
            "environment": unit.environment,
            "directory": unit.all("WorkingDirectory")[0],
            "ids": IS_ROOT and (account.pw_uid, account.pw_gid),
            "calls": unit.all("SystemCallFilter")[0].split(),
            "families": [getattr(socket, name) for name in families],
        }
        return self.call(
            [sys.executable, "-I", LAUNCHER, json.dumps(orders)],
            writable=unit.paths("ReadWritePaths"),
            hidden=unit.paths("InaccessiblePaths"),
        )

    def _ways_to_python(self):
        prefixes = map(Path, (sys.prefix, sys.base_prefix))
        wanted = sorted({ROOT, *(way for path in prefixes for way in (path, path.resolve()))})
        covered, mounts = [Path("/tmp")], []
        for path in wanted:
            closed = [above for above in path.parents if not above.stat().st_mode & 0o001]
            if closed and not any(map(path.is_relative_to, covered)):
                covered.append(closed[-1])
                mounts += ["--tmpfs", closed[-1]]
            if any(map(path.is_relative_to, covered)) and not path.is_symlink():
                mounts += [part for above in path.parents[-2::-1] for part in ("--dir", above)]
                mounts += ["--ro-bind", path, path]
        return mounts


@pytest.fixture
def namespace(tmp_path):
    works = shutil.which("bwrap") and not subprocess.call(["bwrap", "--bind", "/", "/", "true"])
    require(works, "bubblewrap is missing, or may make no namespace")
    require(Path("/etc/systemd/system").is_dir(), "systemd is missing")
    put_stand_ins(tmp_path / "world")
    (tmp_path / "world/system").mkdir()
    return Namespace(tmp_path / "world")


@pytest.mark.parametrize("mechanism", ["landlock", "bubblewrap"])
def test_the_units_command_line_merges_a_source(namespace, mechanism):
    folder = namespace.folder
    genome = Genome.create(folder / "garden")
    settings = genome.read("kgbot.toml") + '\n[validation]\nscript = "check.sh"\n'
    genome.commit({"raw/tank.md": TANK, "kgbot.toml": settings, "check.sh": 'cat "$@" | wc\n'})
    (folder / "config").mkdir()
    (folder / "config/config.toml").write_text('[genomes."my garden"]\nrepo = "../garden"\n')
    for path in (folder, *folder.rglob("*")):
        os.chown(path, ACCOUNT.pw_uid, -1)

    install = "schedule", "install", "-g", "my garden", "--system", "--run-as", ACCOUNT.pw_name
    environment = {
        "PATH": f"{INSIDE}/bin:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "bot"),
        "KGBOT_HOME": str(INSIDE / "config"),
        "KGBOT_SANDBOX": mechanism,
    }
    namespace.call(
        [sys.executable, "-m", "kgbot", *install], writable=[INSIDE], environment=environment
    )
    (file,) = folder.glob("system/*.service")
    assert exposure(file) <= 3.5
    assert not (folder / "config/cache").exists()

    namespace.start(Parsed.of(file), file.read_text())

    (saved,) = folder.glob("config/state/reports/*.json")
    report = json.loads(saved.read_text())
    assert (report["sandbox"], report["sources"][0]["outcome"]) == (mechanism, "merged")
    assert saved.stat().st_uid == ACCOUNT.pw_uid
    assert "200 litres" in genome.wiki()
