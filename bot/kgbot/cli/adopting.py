"""The command that looks at an existing vault."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from math import ceil
from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from kgbot.cli import flags
from kgbot.cli.output import command, emit
from kgbot.cli.pulls import settings

if TYPE_CHECKING:
    from kgbot.jobs.adopting import Findings
    from kgbot.jobs.opening.genome import Genome
    from kgbot.reports.report import RunReport

SHOWN = 8


def adopt(
    genome: flags.Genome = ".",
    write: Annotated[
        bool, typer.Option("--write", help="Commit the layout that was found to kgbot.toml.")
    ] = False,
    mark_done: Annotated[
        bool, typer.Option("--mark-done", help="Count every source that is there now as done.")
    ] = False,
    mode: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FOLDER=MODE", help="page, topics, evidence or ignore. Repeat it for more."
        ),
    ] = None,
    agents: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FOLDER", help="Agents wrote it, so kgbot may revise it. Repeat it for more."
        ),
    ] = None,
    writer: flags.Writer = None,
    reviewer: flags.Reviewer = None,
    no_sandbox: flags.NoSandbox = False,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """Show what kgbot finds in a vault, and what a first run would do and cost."""
    with command(as_json, debug):
        from kgbot.jobs import adopting
        from kgbot.jobs.crew.plan import Options, make_plan
        from kgbot.jobs.opening.genome import open_genome
        from kgbot.jobs.opening.workspace import reading
        from kgbot.jobs.progress import Progress
        from kgbot.jobs.running.job import run
        from kgbot.wiki.detection import layout_table

        config, home = settings()
        opened = open_genome(genome, config, home)
        chosen = writer or opened.registered.writer or opened.settings.writer
        options = Options(dry_run=True, reviewer=reviewer, no_sandbox=no_sandbox)
        options = replace(options, writer=chosen or "extractive")
        plan = make_plan(opened, config, home, options)
        with reading(opened, home) as workspace:
            wanted: dict[str, object] = {"done_through": workspace.forge.tip()} if mark_done else {}
            wanted |= {"modes": adopting.modes_from(workspace, mode)} if mode else {}
            table = layout_table(opened.layout) if write else {}
            table |= {"agent_folders": adopting.agents_from(workspace, agents)} if agents else {}
            wanted |= {"layout": table} if table else {}
            if wanted:
                adopting.write_settings(workspace, wanted)
        opened = open_genome(genome, config, home) if wanted else opened
        with reading(opened, home) as workspace:
            found = adopting.examine(workspace)
        first = run(opened, plan, options, home, Progress())
        lines = [*_found(opened, found), *_first_run(first, sum(found.backlog.values()))]
        if not chosen:
            lines.append("No writer is chosen yet. Add --writer MODEL to see what one would cost.")
        if wanted:
            push = " Push it, since kgbot works on the forge." * bool(opened.host)
            lines.append(f"Committed {', '.join(wanted)} to kgbot.toml.{push}")
        else:
            lines.append("Nothing was changed. See --write, --mode, --agents and --mark-done.")
        document = {
            "layout": layout_table(opened.layout),
            "pages": found.pages,
            "sources": found.standings,
            "backlog": found.backlog,
            "whole_folders": list(map(asdict, found.whole_folders)),
            "problems": [{"path": path, "problem": what} for path, what in found.problems],
            "first_run": first.as_json(),
            "written": list(wanted),
        }
        emit(document, "\n".join(lines))
        raise typer.Exit(1 if first.error else 0)


def _found(genome: "Genome", found: "Findings") -> Iterator[str]:
    layout = genome.layout
    raws = ", ".join(f"{raw}/" for raw in layout.raws)
    yield f"Layout: {layout.name}. Sources in {raws}; pages in {layout.wiki or '.'}/."
    yield "New pages: " + ", ".join(
        f"{kind} in {folder or '.'}/" for kind, folder in layout.folders.items()
    )
    yield f"Index: {layout.index}. Log: {layout.log}. Pages: {found.pages}."
    yield "Sources: " + (
        ", ".join(f"{n} {state}" for state, n in found.standings.items()) or "none"
    )
    yield from (f"{n:>7} pending in {folder}/" for folder, n in [*found.backlog.items()][:SHOWN])
    if found.whole_folders:
        yield f"\nFolders that a page gives whole as its source: {len(found.whole_folders)}"
        for one in found.whole_folders[:SHOWN]:
            yield f"{one.pending:>7} pending in {one.folder}/, which {one.page} gives"
        example = quote(f"{found.whole_folders[0].folder}=evidence")
        yield "That cites no file. To leave one out, with whatever is added to it later:"
        yield f"  kgbot adopt --mode {example}"
    if found.problems:
        yield f"\nProblems, none of which stops a run: {len(found.problems)}"
    yield from (f"  {path}: {what}" for path, what in found.problems[:SHOWN])


def _first_run(report: "RunReport", pending: int) -> Iterator[str]:
    count, spent = len(report.sources), report.estimate
    if report.error or not (count and spent):
        yield f"\n{report.error or 'A first run would have nothing to do.'}"
        return
    yield f"\nA first run with {report.writer} and {report.reviewer} takes up {count} of {pending}:"
    yield from (f"  {source.path}" for source in report.sources[:SHOWN])
    price = "at an unknown price" if spent.cost is None else f"and ${spent.cost:,.2f}"
    yield (
        f"That is about {spent.tokens:,} tokens {price}." if spent.tokens else "It calls no model."
    )
    if pending > count:
        total = f", about ${spent.cost * pending / count:,.2f} in all" if spent.cost else ""
        yield f"At that rate the backlog takes {ceil(pending / count)} runs{total}."
