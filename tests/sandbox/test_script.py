"""Real scripts under each mechanism, against files, servers and processes that the test makes."""

import fcntl
import os
import select
import socket
import subprocess
import sys

import pytest

from kgbot.sandbox import script, seatbelt
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sandbox.script import Ending, Limits, run_script
from kgbot.sandbox.view import View

# It holds a lock for as long as it lives, which shows from outside any namespace.
DAEMON = "(setsid flock lock sh -c 'touch locked; sleep 60' &); until [ -e locked ]; do :; done"


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


def run(mechanism, scratch, code, seconds=60, shell="bash", **limits):
    return run_script([shell, "-c", code], scratch, scratch, seconds, mechanism, Limits(**limits))


def test_a_script_can_use_a_shell_python_and_the_usual_tools(confining, scratch):
    python = "import pathlib, shutil; pathlib.Path('d/e').touch(); shutil.copytree('d', 'f')"
    code = f"""set -e; echo a >x; sed -i s/a/b/ x; mkdir d; cp -p x d; mktemp >/dev/null
        timeout 50 python3 -c "{python}"; cat <(sort f/x) >/dev/stderr; ls f"""
    assert run(confining, scratch, code) == Ending("", "b\ne\nx\n")


def test_a_script_reaches_no_file_variable_or_process_outside(confining, scratch, monkeypatch):
    secret = scratch.with_name("secret")
    secret.write_text("swordfish")
    before = secret.stat()
    monkeypatch.setenv("FORGE_TOKEN", "swordfish")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        code = f"""s={secret}; cat $s; ln $s hard; ln -s $s soft; cat hard soft; env
            echo >>$s; echo >$s.new; truncate -s 0 $s; chmod 777 $s; touch -d 2001-01-01 $s; rm $s
            cat /proc/{other.pid}/environ; kill -9 {other.pid}; echo done"""
        output = run(confining, scratch, code).output
        assert other.poll() is None
    assert output.endswith("done\n") and "swordfish" not in output
    after = secret.stat()
    assert (after.st_mode, after.st_mtime, after.st_size) == (before.st_mode, before.st_mtime, 9)
    assert not secret.with_suffix(".new").exists()


def test_a_script_reaches_no_server(confining, scratch, monkeypatch):
    monkeypatch.chdir(scratch)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server("socket", family=socket.AF_UNIX) as local,
    ):
        code = f"""from socket import *
for attempt in (
    lambda: create_connection({tcp.getsockname()}),
    lambda: socket(AF_UNIX).connect("socket"),
    lambda: socketpair(AF_UNIX, SOCK_DGRAM),
):
    try: attempt()
    except OSError: print("denied")"""
        assert run(confining, scratch, code, shell="python3") == Ending("", "denied\n" * 3)
        assert select.select([tcp, local], [], [], 0)[0] == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs setsid and flock")
@pytest.mark.parametrize(("rest", "seconds"), [("exit", 60), ("sleep 60", 1.5)])
def test_no_process_outlives_the_script_even_in_a_new_session(mechanism, scratch, rest, seconds):
    ending = run(mechanism, scratch, f"{DAEMON}; {rest}", seconds)
    late = "ran past its limit of 1.5 seconds, and was stopped"
    assert ending.failure == ("" if rest == "exit" else late)
    with (scratch / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_the_script_ends_when_kgbot_is_killed(confining, scratch):
    os.mkfifo(scratch / "alive")
    code = f"""from kgbot.sandbox.script import *
folder, command = Path({str(scratch)!r}), ["sh", "-c", "setsid sleep 600 >alive & wait"]
run_script(command, folder, folder, 600, Mechanism({confining.value!r}))"""
    with (
        subprocess.Popen([sys.executable, "-c", code]) as kgbot,
        (scratch / "alive").open() as pipe,
    ):
        kgbot.kill()
        assert select.select([pipe], [], [], 60)[0] and pipe.read() == ""


def test_processes_memory_files_and_output_are_bounded(confining, scratch):
    many = run(confining, scratch, "for n in {1..12}; do sleep 50 & done; wait", tasks=8)
    assert "8 processes" in many.failure
    hungry = "python3 -c 'import time; x = b\"x\" * (40 << 20); time.sleep(50)' &"
    assert "64 MB" in run(confining, scratch, f"{hungry} {hungry} wait", memory_mb=64).failure
    loud = run(confining, scratch, "yes >big; yes | head -c 5000000; echo end; exit 3", file_mb=1)
    assert (scratch / "big").stat().st_size == 1 << 20
    assert loud.failure == "exited with status 3"
    assert loud.output.endswith("y\nend\n") and len(loud.output) < 20_000


def test_a_sandbox_that_does_not_confine_runs_nothing(scratch, monkeypatch):
    monkeypatch.setattr(script, "_wrapper", lambda *_: [])
    assert "not confined" in run(Mechanism.SANDBOX_EXEC, scratch, "touch ran").failure
    assert not (scratch / "ran").exists()


def test_the_macos_profile_lets_a_script_write_only_in_its_folder(scratch):
    *options, text = seatbelt.script_wrapper(View((scratch.parent,), (), (scratch,)))
    assert text.startswith("(version 1)\n(deny default)\n") and "network" not in text
    assert text.count("(") == text.count(")") and "(allow process-fork)" in text
    assert [line for line in text.splitlines() if "file-write*" in line] == [
        '(allow file-read* file-write* process-exec (subpath (param "WRITE_0")))'
    ]
    assert f"WRITE_0={scratch}" in options
