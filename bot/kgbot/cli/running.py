"""The commands that run the pipeline on a genome."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from kgbot.cli import flags
from kgbot.cli.output import command, emit, show_traceback, switches, warn
from kgbot.cli.pulls import settings
from kgbot.errors import UsageError

if TYPE_CHECKING:
    from kgbot.config.home import Home
    from kgbot.jobs.crew.plan import Options, Plan
    from kgbot.jobs.opening.genome import Genome
    from kgbot.jobs.running.rounds import Filed


def run(
    context: typer.Context,
    genome: flags.Genome = ".",
    everything: Annotated[
        bool, typer.Option("--all", help="Every genome in the config, one after the other.")
    ] = False,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit",
            "-n",
            metavar="N",
            min=1,
            help="The most sources to ingest.",
            show_default="10",
        ),
    ] = None,
    max_tokens: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="The most tokens to use.")
    ] = None,
    max_dollars: Annotated[
        float | None, typer.Option(metavar="N", min=0, help="The most to spend.")
    ] = None,
    max_minutes: Annotated[
        float | None, typer.Option(metavar="N", help="Start no source and no call after this time.")
    ] = None,
    source: flags.Source = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the sources and estimate the cost; no calls.")
    ] = False,
    wait: Annotated[
        bool, typer.Option("--wait", help="If another kgbot is at work on it, wait up to 12 hours.")
    ] = False,
    curate: Annotated[
        bool, typer.Option("--curate", help="Afterwards, do what `kgbot curate` does.")
    ] = False,
    jobs: Annotated[int, flags.JOBS] = 1,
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
        from kgbot.jobs.crew.plan import Options
        from kgbot.jobs.running import filing, signals
        from kgbot.jobs.running.rounds import make_round

        if everything and (flags.is_given(context, "genome") or source is not None):
            raise UsageError("--all goes with none of --genome, --source and --private-context.")
        config, home = settings()
        names = list(config.genomes) if everything else [genome]
        if not names:
            raise UsageError(f"No genome is registered. Add [genomes.NAME] to {home.config_file}.")
        chosen = limit, source, dry_run, writer, reviewer, policy, private_context, no_sandbox
        limits = max_tokens, max_dollars, max_minutes
        options = Options(*chosen, entailment, *limits, wait, curate, jobs=jobs)
        done = []
        for filed in make_round(names, config, home, options, progress_display):
            done.append(filed)
            warn(filed.warnings)
            if everything:
                _show_one_of_many(filed, summary(filed.report))
        with signals.uninterrupted():
            if len(done) == len(names):
                warn(filing.ping((filed.report for filed in done), config))
            if everything:
                _conclude_all(done, names[len(done) :])
            elif done[0].failure:
                raise done[0].failure
            else:
                conclude(done[0], {}, summary(done[0].report))


def _show_one_of_many(filed: "Filed", text: str) -> None:
    report = filed.report
    if filed.failure:
        show_traceback(filed.failure)
    if not switches.as_json:
        emit({}, f"== {report.label}: {report.status}\n{text}")
    warn(f"{report.label}: {problem}" for problem in (report.error, filed.unsaved) if problem)


def _conclude_all(done: "Sequence[Filed]", unstarted: Sequence[str]) -> None:
    failed = [filed.report.label for filed in done if filed.has_failed]
    is_idle = all(filed.report.status == "idle" for filed in done)
    status = "failed" if failed or unstarted else "idle" if is_idle else "ok"
    runs = [{**filed.report.as_json(), "report": filed.path} for filed in done]
    lists = ("Failed", failed), ("Not started", unstarted)
    text = "\n".join(f"{what}: {', '.join(names)}." for what, names in lists if names)
    emit({"status": status, "runs": runs, "not_started": unstarted}, text)
    raise typer.Exit(1 if status == "failed" else 0)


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
        from kgbot.jobs.crew.plan import Options
        from kgbot.jobs.running import trial as job
        from kgbot.jobs.running.rounds import save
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
        conclude(save(result.report, home, "trials"), more, "\n".join(lines))


def prepared(
    name: str, options: "Options", *, to_write: bool = True
) -> "tuple[Genome, Plan, Home]":
    from kgbot.jobs.crew.plan import prepare

    config, home = settings()
    return *prepare(name, config, home, options, to_write=to_write), home


def conclude(filed: "Filed", more: Mapping[str, object], text: str) -> None:
    """Prints the report, and exits with 1 if anything failed."""
    report, path = filed.report, filed.path
    emit({**report.as_json(), **more, "report": path}, f"{text}\nReport: {path or 'none'}")
    warn(filter(None, (report.error, filed.unsaved)))
    if filed.has_failed:
        raise typer.Exit(1)
