"""The commands for timers."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from kgbot.cli import flags
from kgbot.cli.output import command, emit
from kgbot.errors import UsageError

if TYPE_CHECKING:
    from kgbot.jobs.schedule.installed import Installed
    from kgbot.jobs.schedule.job import Target

Genome = Annotated[
    str | None,
    Option(
        "--genome",
        "-g",
        metavar="GENOME",
        autocompletion=flags.registered,
        help="A name from the config.",
    ),
]
All = Annotated[bool, Option("--all", help="Every genome in the config, under one timer.")]
Console = Annotated[bool, Option("--console", help="The service that keeps the console up.")]
System = Annotated[bool, Option("--system", help="The system's, not your own. Needs root.")]

app = typer.Typer(help="Timers, under systemd or launchd.", no_args_is_help=True)


@app.command()
def install(
    genome: Genome = None,
    every: All = False,
    console: Console = False,
    day: Annotated[
        str | None, Option(metavar="DAY", help="A weekday, or daily.", show_default="sun")
    ] = None,
    at: Annotated[
        str | None,
        Option(
            metavar="HH:MM",
            help="The local time. systemd adds up to ten minutes.",
            show_default="03:00",
        ),
    ] = None,
    limit: Annotated[
        int | None, Option("--limit", "-n", metavar="N", min=1, help="The most sources in a run.")
    ] = None,
    jobs: Annotated[int | None, flags.JOBS] = None,
    port: Annotated[
        int | None, Option(metavar="PORT", min=1024, max=65535, help="The console's port.")
    ] = None,
    private_context: Annotated[
        bool, Option("--private-context", help="Let this genome's timer decrypt private/.")
    ] = False,
    system: System = False,
    run_as: Annotated[
        str | None, Option(metavar="USER", help="The account; by default, your own.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the files; change nothing.")] = False,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """Write a timer and turn it on. Repeat it after any change to the config or the secrets."""
    with command(as_json, debug):
        from kgbot.jobs.schedule import installing
        from kgbot.jobs.schedule.job import Job
        from kgbot.jobs.schedule.slot import Slot

        target = _target(genome, every, console)
        if console and {day, at, limit, jobs} != {None}:
            raise UsageError("The console is always up. Leave out --day, --at, --limit and --jobs.")
        if port and not console:
            raise UsageError("--port is the console's. Leave it out, or pass --console.")
        when = "sun" if day is None else day, "03:00" if at is None else at
        slot = None if console else Slot.parse(*when)
        job = Job(target, slot, private_context, limit, port, jobs)
        done = installing.install(job, system=system, run_as=run_as, dry_run=dry_run)
        if dry_run:
            lines = [f"==> {file}\n{text}" for file, text in done.texts.items()]
        else:
            lines = [f"{'Installed' if done.has_changed else 'Unchanged'}: {_line(done.installed)}"]
            lines += [f"  {file}" for file in done.texts]
        lines.append(f"Secrets in {done.stock.folder}: {', '.join(done.stock.found) or 'none'}.")
        lines += [f"A secret is missing. {sentence}" for sentence in done.stock.missing]
        if done.to_run:
            lines += ["No service manager answers here. Where one does, turn it on with:"]
            lines += [f"  {step}" for step in done.to_run]
        document = _document(done.installed) | {
            "changed": done.has_changed,
            "dry_run": dry_run,
            "units": {str(file): text for file, text in done.texts.items()},
            "secrets": done.stock.found,
            "missing": done.stock.missing,
            "to_run": done.to_run,
            "notes": done.notes,
        }
        emit(document, "\n".join([*lines, *done.notes]))


@app.command()
def show(as_json: flags.Json = False, debug: flags.Debug = False) -> None:
    """List the timers that kgbot installed, yours and the system's."""
    with command(as_json, debug):
        from kgbot.jobs.schedule.installed import installed

        documents, lines = [], []
        for one in installed():
            is_active = one.init.is_active(one.mark.job.target)
            documents.append(_document(one) | {"active": is_active})
            if not (is_active and one.is_enabled):
                state = "Not running. Install it again to turn it on."
            else:
                state = f"Next: {one.next_run:%a %Y-%m-%d %H:%M}" if one.next_run else "Running."
            details = state, f"Config: {one.mark.config}", *one.files
            lines += [_line(one), *(f"  {detail}" for detail in details)]
        nothing = "Nothing is scheduled. `kgbot schedule install --all` runs every genome weekly."
        emit({"jobs": documents}, "\n".join(lines) or nothing)


@app.command()
def remove(
    genome: Genome = None,
    every: All = False,
    console: Console = False,
    system: System = False,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """Stop a timer and any run that it started, and delete its files. Secrets stay."""
    with command(as_json, debug):
        from kgbot.jobs.schedule import installing

        target = _target(genome, every, console)
        removed = list(map(str, installing.remove(target, system=system)))
        whose = "the system's" if system else "your own"
        nothing = f"Nothing for {target} is among {whose} units. `kgbot schedule show` lists all."
        emit({"removed": removed}, "\n".join(f"Removed {file}" for file in removed) or nothing)


def _target(genome: str | None, every: bool, console: bool) -> "Target":
    from kgbot.jobs.schedule.job import Kind, Target

    if [bool(genome), every, console].count(True) != 1:
        raise UsageError("Give one of --genome NAME, --all and --console.")
    return Target(Kind.GENOME, genome) if genome else Target(Kind.ALL if every else Kind.CONSOLE)


def _line(one: "Installed") -> str:
    job = one.mark.job
    parts = job.target, job.slot or "always", f"as {one.mark.account}"
    more = ["system-wide"] * one.init.system + ["with the private context"] * job.private_context
    return ", ".join(map(str, [*parts, *more]))


def _document(one: "Installed") -> dict[str, Any]:
    job, start = one.mark.job, one.next_run
    return {
        "kind": job.target.kind,
        "genome": job.target.genome or None,
        "day": job.slot and job.slot.day,
        "at": job.slot and job.slot.at,
        "next_run": start and start.isoformat(),
        "enabled": one.is_enabled,
        "private_context": job.private_context,
        "arguments": job.arguments,
        "system": one.init.system,
        "account": one.mark.account,
        "config": one.mark.config,
        "files": list(map(str, one.files)),
    }
