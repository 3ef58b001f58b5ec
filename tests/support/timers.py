"""A machine with stand-ins for the service managers, and systemd's own reading of a unit."""

import os
import pwd
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from kgbot.jobs.schedule import installed, launchd, service, systemd
from tests.support.genome import kgbot

MYSELF = "--run-as", pwd.getpwuid(os.geteuid()).pw_name

_LOGGING = """\
#!/bin/sh
here=${0%/bin/*}
printf '%s\\n' "${0##*/} $*" >> "$here/calls"
[ -e "$here/down" ] && exit 1
"""
_STAND_INS = {
    "systemctl": """
units=$here/system; wants=timers.target.wants
[ "$1" = --user ] && units=$HOME/.config/systemd/user && shift
[ -e "$here/refuse-$1" ] && echo "Access denied" >&2 && exit 1
[ "$1" = enable ] && mkdir -p "$units/$wants" && ln -sf "$units/$2" "$units/$wants/$2"
[ "$1" = is-active ] && exec test -L "$units/$wants/$3"
exit 0
""",
    "launchctl": """
case "$1 $2" in
  print\\ */kgbot.*) test -e "$here/loaded-${2##*/}" ;;
  bootstrap*) name=${3##*/}; touch "$here/loaded-${name%.plist}" ;;
  bootout*) rm "$here/loaded-${2##*/}" ;;
esac
""",
    "loginctl": '[ -e "$here/lingers" ] && echo Linger=yes || echo Linger=no\n',
}


def require(condition, reason):
    if not condition:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@dataclass
class Machine:
    folder: Path

    @classmethod
    def create(cls, folder, monkeypatch):
        put_stand_ins(folder)
        for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "SUDO_USER"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HOME", str(folder / "home"))
        monkeypatch.setenv("PATH", f"{folder / 'bin'}:{os.environ['PATH']}")
        monkeypatch.setattr(installed, "INIT", systemd.Systemd)
        monkeypatch.setattr(systemd, "SYSTEM_UNITS", folder / "system")
        monkeypatch.setattr(launchd, "SYSTEM_JOBS", folder / "system")
        monkeypatch.setattr(service, "SYSTEM_SETTINGS", folder / "etc")
        return cls(folder)

    @property
    def units(self) -> Path:
        return self.folder / "home/.config/systemd/user"

    def install(self, *flags, status=0):
        done = kgbot("schedule", "install", *flags, *MYSELF, "--json")
        assert done.status == status, done
        return done.json

    def service(self, *flags) -> str:
        return Path(self.install(*flags)["files"][0]).read_text()

    def take_calls(self) -> list[str]:
        """Those that change something."""
        lines = (self.folder / "calls").read_text().splitlines()
        (self.folder / "calls").write_text("")
        return [line for line in lines if not re.search(" (show|is-active|print)", line)]


def put_stand_ins(folder):
    (folder / "bin").mkdir(parents=True)
    for name, script in _STAND_INS.items():
        (folder / "bin" / name).write_text(_LOGGING + script)
        (folder / "bin" / name).chmod(0o755)


def analyze(*arguments, **environment) -> subprocess.CompletedProcess:
    require(shutil.which("systemd-analyze"), "systemd-analyze is missing")
    command = ["systemd-analyze", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def complaints(*files, **environment) -> str:
    """`verify` can warn of a line that it ignores, and still succeed."""
    user = ["--user"] if environment else []
    done = analyze(*user, "verify", "--recursive-errors=no", *files, **environment)
    return done.stdout + done.stderr + "failed" * bool(done.returncode)


def exposure(file) -> float:
    """For an ordinary account. The tests' own may be root or nobody, which score worse."""
    with TemporaryDirectory() as folder:
        text = re.sub("(?m)^User=.*", "", Path(file).read_text())
        (copy := Path(folder, "a.service")).write_text(f"{text}\n[Service]\nUser=kgbot\n")
        done = analyze("security", "--offline=true", copy)
    return float(re.search(r"Overall exposure level for .*: (\d+\.\d)", done.stdout)[1])


@dataclass
class Parsed:
    """A service as systemd understands it, with its quotes and specifiers resolved."""

    dump: str

    @classmethod
    def of(cls, file):
        return cls(analyze("verify", file, SYSTEMD_LOG_LEVEL="debug").stdout)

    def all(self, key) -> list[str]:
        return re.findall(rf"(?m)^\t+{key}: (.*)", self.dump)

    def paths(self, key) -> list[str]:
        return re.split(" -(?=/)", " " + self.all(key)[0])[1:]

    @property
    def environment(self) -> dict[str, str]:
        return dict(pair.split("=", 1) for pair in self.all("Environment"))

    @property
    def commands(self) -> list[list[str]]:
        """The dump quotes them for a shell."""
        scripts = (f"printf '%s\\0' {line}" for line in self.all("Command Line"))
        outputs = (subprocess.check_output(["sh", "-c", script], text=True) for script in scripts)
        return [output.split("\0")[:-1] for output in outputs]
