"""The command that files sources."""

import shlex
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from kgbot.cli import flags
from kgbot.cli.output import command, emit_marked, printable, switches
from kgbot.cli.pulls import settings
from kgbot.errors import UsageError

if TYPE_CHECKING:
    from kgbot.jobs.adding.arrivals import Result
    from kgbot.jobs.adding.job import Receipt
    from kgbot.jobs.adding.screening import Choice

MAX_SHOWN = 5


def add(
    things: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE|FOLDER|URL...", help="What to file.", show_default=False),
    ] = None,
    genome: flags.Genome = ".",
    project: Annotated[
        list[str] | None,
        typer.Option(
            metavar="REPO",
            help="A clone whose committed docs and structure to file. Repeat it for more.",
        ),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FOLDER",
            help="A folder within the source folder.",
            show_default="articles, transcripts or code-packs, where the vault has it",
        ),
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="NAME", help="The file name, for one new source.")
    ] = None,
    private: Annotated[
        bool, typer.Option("--private", help="File it encrypted, under a random name.")
    ] = False,
    scrub: flags.Scrub = False,
    keep_credentials: flags.KeepCredentials = False,
    update: Annotated[
        bool,
        typer.Option(
            "--update", help="Replace what came from the same path or URL, however unlike."
        ),
    ] = False,
    no_commit: Annotated[bool, typer.Option("--no-commit", help="Only write the files.")] = False,
    no_sandbox: flags.NoSandbox = False,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """File sources in a checkout, with their origin and date, and commit them."""
    with command(as_json, debug):
        from kgbot.jobs.adding import job
        from kgbot.jobs.adding.arrivals import Outcome
        from kgbot.jobs.adding.filing import Wishes
        from kgbot.jobs.adding.screening import Choice

        things, project = things or [], project or []
        if not (things or project):
            raise UsageError("Name a file, a folder or a URL, or a repository with --project.")
        if name and (project or len(things) > 1):
            raise UsageError("--name is for one file or URL.")
        if scrub and keep_credentials:
            raise UsageError("Give either --scrub or --keep-credentials.")

        def choose(origin: str, found: Sequence[str], can_scrub: bool) -> Choice:
            if scrub or keep_credentials:
                return Choice.SCRUB if scrub else Choice.KEEP
            return _ask(origin, found) if can_scrub and _can_ask() else Choice.LEAVE

        wishes = Wishes(choose, to, name, update)
        order = job.Order(things, project, wishes, private, not no_commit, no_sandbox)
        receipt = job.add(genome, order, *settings())
        refused = any(result.outcome is Outcome.REFUSED for result in receipt.results)
        failed, following = refused or receipt.has_commit_failed, _next(receipt, genome, private)
        document = {
            "status": "failed" if failed else "ok",
            "sources": [asdict(result) for result in receipt.results],
            "commit": receipt.commit,
            "needs_commit": bool(receipt.uncommitted_because),
            "needs_push": bool(receipt.commit and receipt.has_remote),
            "next": following,
        }
        lines = [line for result in receipt.results for line in _lines(result)]
        emit_marked(document, "\n".join([*lines, "", following]), private)
        raise typer.Exit(1 if failed else 0)


def _can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty() and not switches.as_json


def _ask(origin: str, found: Sequence[str]) -> "Choice":
    from kgbot.jobs.adding.screening import Choice

    question = printable(f"{origin} has credentials: {_listed(found)}.\nFile a scrubbed copy?")
    try:
        return Choice.SCRUB if typer.confirm(question, default=True, err=True) else Choice.LEAVE
    except typer.Abort:
        raise KeyboardInterrupt from None


def _listed(found: Sequence[str]) -> str:
    more = f", and {len(found) - MAX_SHOWN} more" if found[MAX_SHOWN:] else ""
    return ", ".join(found[:MAX_SHOWN]) + more


def _lines(result: "Result") -> list[str]:
    notes = [
        f"from {result.origin}" if result.path else "",
        f"Credentials: {_listed(result.credentials)}." if result.credentials else "",
        result.reason,
    ]
    first = f"{result.outcome:10}{result.path or result.origin}"
    return [first, *(f"{'':10}{note}" for note in notes if note)]


def _next(receipt: "Receipt", genome: str, private: bool) -> str:
    run = f"kgbot run --genome {shlex.quote(genome)}" + " --private-context" * private
    push = f"git -C {shlex.quote(str(receipt.checkout))} push"
    if receipt.uncommitted_because:
        return (
            f"Not committed: {receipt.uncommitted_because}. A run sees only what is committed; "
            "adding the same again commits it."
        )
    if receipt.commit is None:
        return "Nothing has changed."
    done = f"Committed as {receipt.commit[:12]}"
    if receipt.has_remote:
        return f"{done}, and not pushed. A bot that works on the remote needs:\n  {push}"
    prospects = [result.is_pending for result in receipt.results if result.is_pending is not None]
    if prospects and not any(prospects):
        return f"{done}. No run takes it up."
    share = "it up" if all(prospects) else f"up {sum(prospects)} of the {len(prospects)}"
    return f"{done}. The next run takes {share}:\n  {run}"
