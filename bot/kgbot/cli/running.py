"""The commands that run the pipeline on a genome."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from kgbot.cli import flags
from kgbot.cli.output import command, emit, printable

if TYPE_CHECKING:
    from kgbot.config.home import Home
    from kgbot.jobs.genome import Genome
    from kgbot.jobs.plan import Options, Plan
    from kgbot.reports.report import RunReport


def run(
    genome: flags.Genome = ".",
    limit: flags.Limit = 10,
    source: flags.Source = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would be ingested; call no model.")
    ] = False,
    writer: flags.Writer = None,
    reviewer: flags.Reviewer = None,
    entailment: flags.Entailment = None,
    policy: flags.Policy = None,
    private_context: flags.PrivateContext = False,
    no_sandbox: flags.NoSandbox = False,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """Turn pending sources into cited pages, and merge what passes the gate."""
    with command(as_json, debug):
        from kgbot.cli.summary import progress_display, summary
        from kgbot.jobs import run as job
        from kgbot.jobs.plan import Options

        options = Options(
            limit,
            source,
            dry_run,
            writer,
            reviewer,
            policy,
            private_context,
            no_sandbox,
            entailment,
        )
        opened, plan, home = prepared(genome, options)
        with progress_display() as progress:
            report = job.run(opened, plan, options, home, progress)
        conclude(report, home, {}, summary(report))


def trial(
    genome: flags.Genome = ".",
    limit: flags.Limit = 3,
    source: flags.Source = None,
    writer: flags.Writer = None,
    reviewer: flags.Reviewer = None,
    entailment: flags.Entailment = None,
    policy: flags.Policy = None,
    no_sandbox: flags.NoSandbox = False,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """Run on a throwaway copy, and show its pages, hold rate, time and cost."""
    with command(as_json, debug):
        from kgbot.cli.summary import progress_display, summary
        from kgbot.jobs import trial as job
        from kgbot.jobs.plan import Options
        from kgbot.wiki.sensitivity import Sensitivity

        options = Options(
            limit, source, False, writer, reviewer, policy, False, no_sandbox, entailment
        )
        opened, plan, home = prepared(genome, options, to_write=False)
        with progress_display() as progress:
            result = job.trial(opened, plan, options, home, progress)
        pages = result.files if opened.sensitivity is Sensitivity.ORDINARY else ()
        lines = [summary(result.report)]
        if result.hold_rate is not None:
            lines += [f"Hold rate: {result.hold_rate:.0%}.", f"Read the pages in {result.folder}"]
        lines += [*(f"  {page}" for page in pages), "This was a trial: the genome is unchanged."]
        more = {"hold_rate": result.hold_rate, "folder": str(result.folder), "pages": pages}
        conclude(result.report, home, more, "\n".join(lines), folder="trials")


def prepared(
    name: str, options: "Options", *, to_write: bool = True
) -> "tuple[Genome, Plan, Home]":
    from kgbot.config.home import Home
    from kgbot.config.load import load_config
    from kgbot.jobs.plan import prepare

    home = Home.locate()
    return *prepare(name, load_config(home), home, options, to_write=to_write), home


def conclude(
    report: "RunReport",
    home: "Home",
    more: Mapping[str, object],
    text: str,
    folder: str = "reports",
) -> None:
    """Saves the report, prints it, and exits with 1 if anything failed."""
    from kgbot.reports.report import RunStatus

    try:
        path, unsaved = str(report.save(home.state / folder)), ""
    except OSError as error:
        path, unsaved = "", f"The report could not be saved in {home.state}: {error.strerror}."
    emit({**report.as_json(), **more, "report": path}, f"{text}\nReport: {path or 'none'}")
    for problem in filter(None, (report.error, unsaved)):
        print(printable(f"kgbot: {problem}"), file=sys.stderr)
    if report.status is RunStatus.FAILED or unsaved:
        raise typer.Exit(1)
