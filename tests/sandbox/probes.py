"""A child that does as it is told, so that tests can see what the sandbox lets through."""

import ctypes
import errno
import fcntl
import json
import os
import resource
import socket
import stat
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Any

from kgbot import errors
from kgbot.sandbox.calls import Call
from kgbot.sandbox.profile import Profile


class Colour(Enum):
    RED = 1


@dataclass(frozen=True)
class Parcel:
    text: str = ""
    data: bytes = b""
    colours: tuple[Colour, ...] = ()
    extra: Mapping[str, Any] | None = None
    inner: "Parcel | None" = None


@dataclass(frozen=True)
class Order:
    action: str
    target: str


ECHO = Call("echo", Parcel, Parcel)
ASK = Call("ask", str, str)
ACT = Call("act", Order, str)
DENIED = "denied"


def profile(*read, **changes):
    return replace(Profile("tester", f"{__name__}:handlers", (Path(__file__), *read)), **changes)


def act(child, action, target="", *, seconds=30, serving=()):
    return child.call(ACT, Order(action, str(target)), seconds=seconds, serving=serving)


def handlers(parent):
    actions = Actions(parent)

    def perform(order):
        try:
            return str(getattr(actions, order.action)(order.target))
        except OSError:
            return DENIED

    return [ECHO.handled_by(lambda parcel: parcel), ACT.handled_by(perform)]


def handlers_that_ask_first(parent):
    greeting = parent.call(ASK, "greeting")
    return [ACT.handled_by(lambda order: greeting)]


class OwnError(errors.UnreadableSource):
    pass


class Actions:
    def __init__(self, parent):
        self.parent = parent
        self.calls = 0

    def count(self, _):
        self.calls += 1
        return self.calls

    def read(self, path):
        return Path(path).read_bytes().decode(errors="replace")

    def list(self, path):
        return sorted(entry.name for entry in Path(path).iterdir())

    def write(self, path):
        Path(path).write_text("changed")

    def create(self, path):
        Path(path).with_name("new").touch()

    def truncate(self, path):
        os.truncate(path, 0)

    def truncate_on_open(self, path):
        os.close(os.open(path, os.O_RDONLY | os.O_TRUNC))

    def delete(self, path):
        Path(path).unlink()

    def rename(self, path):
        Path(path).rename(path + ".moved")

    def chmod(self, path):
        Path(path).chmod(0o700)

    def utime(self, path):
        os.utime(path, (1, 1))

    def connect(self, port):
        socket.create_connection(("127.0.0.1", int(port)), timeout=5).close()

    def send_datagram(self, port):
        with socket.socket(type=socket.SOCK_DGRAM) as client:
            client.sendto(b"x", ("127.0.0.1", int(port)))

    def connect_locally(self, path):
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(path)

    def run(self, _):
        return subprocess.run([sys.executable, "-ISc", ""]).returncode

    def become(self, _):
        os.execv(sys.executable, [sys.executable, "-ISc", "raise SystemExit(7)"])

    def fork(self, _):
        if (pid := os.fork()) == 0:
            os._exit(0)
        os.waitpid(pid, 0)

    def signal(self, pid):
        os.kill(int(pid), 0)

    def trace(self, pid):
        seize = 0x4206
        failed = ctypes.CDLL(None, use_errno=True).ptrace(seize, int(pid), None, None)
        return errno.errorcode[ctypes.get_errno()] if failed else "traced"

    def environment(self, _):
        return json.dumps(dict(os.environ))

    def descriptor(self, number):
        return os.pread(int(number), 100, 0).decode()

    def limit(self, name):
        return resource.getrlimit(getattr(resource, name))[1]

    def set_limit(self, _):
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        except ValueError:
            return DENIED
        return None

    def threads(self, path):
        results = []

        def work():
            try:
                results.append(self.read(path))
            except OSError:
                results.append(DENIED)

        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
        return results[0]

    def start_like_cuda(self, _):
        """What NVIDIA's driver is reported to do besides opening its devices."""
        with ThreadPoolExecutor(1) as pool:
            thread = pool.submit(threading.get_native_id).result()
            Path(f"/proc/self/task/{thread}/comm").write_text("cuda-events")
        os.ftruncate(os.memfd_create("cuda"), 4096)
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
            server.bind("")
            server.listen()
        return "started"

    def capabilities(self, _):
        return int(self.read("/proc/self/status").partition("CapPrm:")[2].split()[0], 16)

    def load(self, module):
        return __import__(module).__name__

    def ask(self, text):
        return self.parent.call(ASK, text)

    def ask_forever(self, _):
        while True:
            self.parent.call(ASK, "")

    def ask_wrongly(self, _):
        return self.parent.call(ASK, 5)

    def ask_then_sleep(self, _):
        self.parent.call(ASK, "")
        time.sleep(600)

    def sleep(self, _):
        time.sleep(600)

    def print(self, text):
        print(text, flush=True)
        for stream in (1, 2):
            os.write(stream, text.encode() * 100_000)

    def crash(self, _):
        ctypes.string_at(0)

    def exit(self, status):
        os._exit(int(status))

    def hoard(self, megabytes):
        hoard = b"x" * (int(megabytes) << 20)
        time.sleep(600)
        return len(hoard)

    def fail(self, text):
        raise ValueError(text)

    def refuse(self, name):
        raise (OwnError if name == "OwnError" else getattr(errors, name))("No \x1b[2Jgood.")

    def flood(self, megabytes):
        return "x" * (int(megabytes) << 20)

    def scribble(self, hexadecimal):
        """Writes straight to the pipe, as a library gone wrong might."""
        for number in range(3, 32):
            with suppress(OSError):
                mode = fcntl.fcntl(number, fcntl.F_GETFL) & os.O_ACCMODE
                if stat.S_ISFIFO(os.fstat(number).st_mode) and mode == os.O_WRONLY:
                    os.write(number, bytes.fromhex(hexadecimal))
        time.sleep(600)
