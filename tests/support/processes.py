"""kgbot in a process of its own, which can be killed at a chosen step."""

import json
import multiprocessing
import os
import signal
import tempfile
from dataclasses import dataclass
from pathlib import Path

import httpx
import requests

from kgbot.cli.main import app
from kgbot.jobs import clock
from kgbot.store.git import Git
from tests.support import scripted
from tests.support.calendar import Calendar

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "tests.support.warming"])


@dataclass
class Ended:
    status: int
    out: str
    steps: list[str]
    """Each outside effect that it had, in order."""

    @property
    def was_killed(self):
        return self.status == -signal.SIGKILL

    @property
    def json(self):
        return json.loads(self.out)


class Started:
    """`kill_after` and `fail_from` count steps: SIGKILL, or a forge that stops answering."""

    def __init__(self, *arguments, kill_after=None, fail_from=None, days=0, **environment):
        self._folder = tempfile.TemporaryDirectory()
        job = list(map(str, arguments)), {**os.environ, **environment}, Path(self._folder.name)
        self._process = _CONTEXT.Process(target=_main, args=(*job, kill_after, fail_from, days))
        scripted.NOTES.add(Path(self._folder.name, "planted"))
        self._process.start()

    def wait(self):
        self._process.join(300)
        self._process.kill()
        with self._folder as name:
            scripted.NOTES.remove(Path(name, "planted"))
            out, err, steps = (Path(name, part).read_text() for part in ("out", "err", "steps"))
        assert "Traceback" not in err and "internal error" not in err, err
        return Ended(self._process.exitcode, out, steps.splitlines())


def _main(arguments, environment, folder, kill_after, fail_from, days):
    from kgbot.forges import calls
    from kgbot.store.git import GitError

    os.environ.clear()
    os.environ.update(environment)
    for descriptor, name in ((1, "out"), (2, "err")):
        os.dup2(os.open(folder / name, os.O_WRONLY | os.O_CREAT), descriptor)
    (folder / "steps").touch()
    scripted.NOTES.add(folder / "planted")
    clock.now, calls.PAUSES, steps = Calendar(days).now, (0, 0), []

    def watch(owner, name, step_of, outage):
        original = getattr(owner, name)

        def watched(*given, **options):
            step = step_of(*given)
            if (
                fail_from is not None
                and len(steps) >= fail_from
                and (error := outage(*given, **options))
            ):
                raise error
            result = original(*given, **options)
            if step:
                steps.append(step)
                (folder / "steps").write_text("\n".join(steps))
                if len(steps) == kill_after:
                    os.kill(os.getpid(), signal.SIGKILL)
            return result

        setattr(owner, name, watched)

    def git_step(git, *words):
        is_own = "--dry-run" in words or "--force" in words
        verb = next((w for w in words if w in ("push", "merge", "add", "update-ref")), "")
        return "" if is_own or not verb else f"git {verb}"

    def git_outage(git, *words, settings=None, **_):
        is_outside = settings or git_step(git, *words)
        return is_outside and GitError(words, git.directory, "Connection refused")

    def http_step(client, request):
        return (
            ""
            if request.method == "GET"
            else f"{request.method} {str(request.url).split('/api/')[1]}"
        )

    watch(Git, "run", git_step, git_outage)
    watch(httpx.Client, "send", http_step, lambda *_, **__: httpx.ConnectError("refused"))
    watch(requests.Session, "send", http_step, lambda *_, **__: requests.ConnectionError())
    app(arguments, prog_name="kgbot")
