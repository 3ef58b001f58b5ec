"""A real llama-server on a free loopback port, for as long as a test needs it."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest

_START_SECONDS = 120


@contextmanager
def serve(gguf: Path, context_tokens: int = 8192) -> Iterator[str]:
    """Yields the base URL to put after the `@` of an `openai:` spec."""
    port = _free_port()
    command = [_program(), "--model", str(gguf), "--host", "127.0.0.1", "--port", str(port)]
    command += ["--ctx-size", str(context_tokens), "--parallel", "1"]
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            if not _comes_up(server, f"http://127.0.0.1:{port}/health"):
                log.seek(0)
                tail = log.read()[-2000:].decode(errors="replace")
                pytest.fail(f"llama-server did not start:\n{tail}")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
            server.wait()


def _program() -> str:
    program = shutil.which(os.environ.get("KGBOT_LLAMA_SERVER") or "llama-server")
    if program is None:
        reason = "llama-server was not found: put it on PATH or set KGBOT_LLAMA_SERVER"
        if os.environ.get("CI") == "true":
            pytest.fail(reason)
        pytest.skip(reason)
    return program


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _comes_up(server: subprocess.Popen, health_url: str) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    with httpx2.Client(trust_env=False) as client:
        while server.poll() is None and time.monotonic() < deadline:
            try:
                if client.get(health_url).is_success:
                    return True
            except httpx2.TransportError:
                pass
            time.sleep(0.1)
    return False
