"""The commands that only look."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgbot.cli import flags
from kgbot.cli.output import command, emit

if TYPE_CHECKING:
    from kgbot.forges.protocol import PullRequest
    from kgbot.jobs.workspace import Workspace


def pending(
    genome: flags.Genome = ".", as_json: flags.Json = False, debug: flags.Debug = False
) -> None:
    """List the sources that a run would take up, and those that wait for another reason."""
    with command(as_json, debug), _opened(genome) as workspace:
        from kgbot.jobs.pending import Standing, elsewhere, survey, uncommitted_sources

        undone = [c for c in survey(workspace, None) if c.standing is not Standing.DONE]
        ready, others = (
            [
                {"path": c.source.path, "state": c.standing, "reason": c.reason}
                for c in undone
                if c.is_pending is wanted
            ]
            for wanted in (True, False)
        )
        others += [
            {"path": path, "state": "uncommitted", "reason": "A run sees only what is committed."}
            for path in uncommitted_sources(workspace)
        ]
        lines = [
            f"{row['state']:12}{row['path']}  {row['reason']}".rstrip() for row in ready + others
        ]
        lines.append(f"Pending: {len(ready)}." if ready else "Nothing is pending.")
        lines += filter(None, [elsewhere(workspace.genome)])
        emit({"pending": ready, "not_pending": others}, "\n".join(lines))


def review_list(
    genome: flags.Genome = ".",
    everything: Annotated[bool, typer.Option("--all", help="Merged and closed ones too.")] = False,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """List the open pull requests, and why each is held."""
    with command(as_json, debug), _opened(genome) as workspace:
        pulls = [p for p in workspace.forge.pull_requests() if everything or p.state == "open"]
        lines = []
        for pull in pulls:
            what = pull.proposal.title if pull.proposal.conflict else pull.proposal.source
            lines.append(f"{pull.number:<4}{pull.state:10}{what}")
            if pull.state == "open":
                lines.append(f"    {pull.proposal.reason or 'It passed; the next run merges it.'}")
        document = {"pull_requests": [_pull_json(pull) for pull in pulls]}
        emit(document, "\n".join(lines) or "No pull request is open.")


def review_show(
    number: Annotated[int, typer.Argument(help="The pull request's number.")],
    genome: flags.Genome = ".",
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """Show a pull request's description and diff."""
    with command(as_json, debug), _opened(genome) as workspace:
        from kgbot.jobs.review import diff_of, find_pull

        pull = find_pull(workspace, number)
        proposal, diff = pull.proposal, diff_of(workspace, pull)
        whole = _pull_json(pull) | {"description": proposal.description, "diff": diff}
        title = f"# {pull.number}. {proposal.title} ({pull.state})"
        emit({"pull_requests": [whole]}, f"{title}\n\n{proposal.description}\n{diff}")


def extract(
    file: Annotated[Path, typer.Argument(help="Markdown, reStructuredText or plain text.")],
    no_sandbox: flags.NoSandbox = False,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """Show the sentences that kgbot finds in a file, with their places."""
    with command(as_json, debug):
        from kgbot.jobs.library import extract_file
        from kgbot.sandbox.mechanism import Mechanism, choose_mechanism

        document = extract_file(file, Mechanism.NONE if no_sandbox else choose_mechanism())
        lines, heading = [f"# {document.title}"], ""
        for sentence in document.sentences:
            lines += ["", f"## {sentence.heading}"] if sentence.heading != heading else []
            lines.append(f"{sentence.place:12}{sentence.text}")
            heading = sentence.heading
        sentences = [
            {
                "text": s.text,
                "place": s.place,
                "heading": s.heading,
                "form": s.form,
                "plain": s.plain,
            }
            for s in document.sentences
        ]
        about = {key: getattr(document, key) for key in ("title", "date", "status", "origin")}
        emit(about | {"sentences": sentences}, "\n".join(lines))


def doctor(
    genome: Annotated[
        str | None, typer.Option("--genome", "-g", help="Check this genome, not all in the config.")
    ] = None,
    as_json: flags.Json = False,
    debug: flags.Debug = False,
) -> None:
    """Check git, the sandbox, the config, the models and the genomes."""
    with command(as_json, debug):
        from kgbot.config.home import Home
        from kgbot.jobs.doctor import examine

        checks = list(examine(Home.locate(), genome))
        lines = [f"{'ok' if c.ok else 'FAIL':6}{c.name}: {c.detail}" for c in checks]
        healthy = all(check.ok for check in checks)
        emit({"ok": healthy, "checks": [asdict(check) for check in checks]}, "\n".join(lines))
        raise typer.Exit(0 if healthy else 1)


@contextmanager
def _opened(name: str) -> "Iterator[Workspace]":
    from kgbot.config.home import Home
    from kgbot.config.load import load_config
    from kgbot.jobs.genome import open_genome
    from kgbot.jobs.workspace import reading

    home = Home.locate()
    with reading(open_genome(name, load_config(home), home), home) as workspace:
        yield workspace


def _pull_json(pull: "PullRequest") -> dict[str, object]:
    shown = ("branch", "source", "title", "base", "head", "reason")
    kind = "conflict" if pull.proposal.conflict else "ingest"
    return {"number": pull.number, "state": pull.state, "kind": kind} | {
        key: getattr(pull.proposal, key) for key in shown
    }
