"""Writing a job's files and taking them away again. Either can be repeated."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from kgbot.errors import KgbotError, UsageError
from kgbot.jobs.schedule import secrets, service
from kgbot.jobs.schedule.account import PYTHON, Account, withheld
from kgbot.jobs.schedule.installed import Installed, init_for, installed
from kgbot.jobs.schedule.job import Job, Kind, Mark, Target
from kgbot.jobs.schedule.needs import Needs, needs_of
from kgbot.jobs.schedule.service import Init, Setup, one_line

_MAX_NAME_BYTES = 240


@dataclass(frozen=True)
class Installation:
    installed: Installed
    texts: Mapping[Path, str]
    has_changed: bool
    stock: secrets.Stock
    to_run: list[str]
    """What is left to the operator, where no service manager answers."""
    notes: list[str]


def install(job: Job, *, system: bool, run_as: str | None, dry_run: bool) -> Installation:
    """All that can be refused is refused before the first file is written."""
    if job.private_context and job.target.kind is not Kind.GENOME:
        raise UsageError("--private-context is for one genome, which --genome must name.")
    init, account = init_for(system=system), Account.choose(run_as, system=system)
    files = _files(init, job.target)
    environment = account.environment()
    needs = needs_of(job) if account.is_own else _needs_as(account, environment, job)
    stock = secrets.take_stock(needs.secrets, init.credentials(needs.home.config))
    overrides = service.SYSTEM_SETTINGS if system else needs.home.config
    setup = Setup(job, account, environment, needs, stock, overrides)
    for mark in _marks(files):
        if Path(mark.config).resolve() != needs.home.config.resolve():
            raise UsageError(
                f"{files[0]} was installed for the config in {mark.config}. Take it away with "
                "`kgbot schedule remove` first."
            )
    texts = init.render(setup)
    changed = [f for f, text in texts.items() if not f.exists() or f.read_text("utf-8") != text]
    notes = [*needs.notes, *_warnings(setup, init), *init.advice(setup)]
    to_run: list[str] = []
    if not dry_run:
        _require_write_access(init)
        for file in changed:
            _write(file, texts[file])
        commands = init.enabling(job.target, has_changed=bool(changed))
        if init.is_reachable():
            for command in commands:
                init.carry_out(command)
        else:
            to_run = list(map(shlex.join, commands))
    return Installation(Installed(init, setup.mark), texts, bool(changed), stock, to_run, notes)


def remove(target: Target, *, system: bool) -> list[Path]:
    """Reads no config, so it works for a genome that is no longer registered."""
    init = init_for(system=system)
    files = _files(init, target)
    if not _marks(files):
        return []
    _require_write_access(init)
    present = [file for file in files if file.exists()]
    init.withdraw(target)
    return present


def _files(init: Init, target: Target) -> list[Path]:
    one_line(target.genome)
    files = init.files(target)
    if len(files[0].name) > _MAX_NAME_BYTES:
        raise UsageError("The genome's name is too long for a unit's. Give it a shorter one.")
    return files


def _marks(files: list[Path]) -> list[Mark]:
    marks = {file: Mark.on(file) for file in files if os.path.lexists(file)}
    for file, mark in marks.items():
        if mark is None:
            raise UsageError(
                f"kgbot did not write {file}, and leaves it alone. Move it away first."
            )
    return list(filter(None, marks.values()))


def _needs_as(account: Account, environment: Mapping[str, str], job: Job) -> Needs:
    """Root must not run git in the account's repositories, whose settings can name programs."""
    try:
        done = subprocess.run(
            [*PYTHON, needs_of.__module__],
            input=TypeAdapter(Job).dump_json(job),
            capture_output=True,
            env=environment,
            cwd="/",
            user=account.uid,
            group=account.gid,
            extra_groups=os.getgrouplist(account.name, account.gid),
            start_new_session=True,
        )
        reply: Needs | str = TypeAdapter(Needs | str).validate_json(done.stdout)
    except OSError as error:
        raise _cannot_start(account, str(error.strerror)) from None
    except ValidationError:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise _cannot_start(account, last) from None
    if isinstance(reply, str):
        raise UsageError(f"As {account.name}: {reply}")
    return reply


def _cannot_start(account: Account, reason: str) -> KgbotError:
    return UsageError(
        f"{account.name} cannot run kgbot with {PYTHON[0]} ({reason}). Install kgbot and keep its "
        "config where that account can read them."
    )


def _warnings(setup: Setup, init: Init) -> Iterator[str]:
    yield from secrets.exposed(setup.stock)
    for name in withheld():
        yield f"{name} is not passed on, since it may hold a secret and anyone can read a unit."
    ours = setup.job
    for other in installed():
        theirs = other.mark.job
        is_another = other.files != init.files(ours.target)
        if is_another and ours.slot and theirs.slot and ours.slot.coincides(theirs.slot):
            yield (
                f"The timer for {theirs.target} starts at the same time. If they share a genome "
                "or a GPU, choose another --day or --at."
            )


def _require_write_access(init: Init) -> None:
    nearest = next(folder for folder in (init.folder, *init.folder.parents) if folder.exists())
    if not os.access(nearest, os.W_OK):
        advice = "Run this with sudo" if init.system else "Check its owner and mode"
        raise UsageError(f"{nearest} cannot be written. {advice}.")


def _write(file: Path, text: str) -> None:
    """Whole or not at all, since half a unit would lack its confinement."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.new")
    draft.write_text(text, "utf-8")
    draft.chmod(0o644)
    draft.replace(file)
