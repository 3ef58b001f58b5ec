"""Opening a genome for a command, and showing its pull requests."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kgbot.forges.pulls import PullRequest
    from kgbot.jobs.workspace import Workspace


@contextmanager
def opened(name: str, *, to_write: bool = False) -> "Iterator[Workspace]":
    from kgbot.config.home import Home
    from kgbot.config.load import load_config
    from kgbot.jobs.genome import open_genome
    from kgbot.jobs.workspace import reading, writing

    home = Home.locate()
    genome = open_genome(name, load_config(home), home, to_write=to_write)
    with writing(genome, home) if to_write else reading(genome, home) as workspace:
        yield workspace


def pull_json(workspace: "Workspace", pull: "PullRequest") -> dict[str, object]:
    from kgbot.jobs.review import head_of

    shown = ("kind", "branch", "source", "title", "base")
    return {
        "number": pull.number,
        "state": pull.state,
        **{key: getattr(pull.proposal, key) for key in shown},
        "head": head_of(workspace, pull),
        "url": pull.url,
        "reason": _reason(workspace, pull),
        "approved_by": pull.approval.by if pull.approval else "",
    }


def pull_lines(workspace: "Workspace", pull: "PullRequest") -> list[str]:
    what = pull.proposal.source if pull.proposal.kind == "ingest" else pull.proposal.title
    more = (_reason(workspace, pull), pull.url if pull.is_open else "")
    return [f"{pull.number:<4}{pull.state:10}{what}", *(f"    {line}" for line in more if line)]


def _reason(workspace: "Workspace", pull: "PullRequest") -> str:
    if not pull.is_open:
        return pull.remark
    if workspace.forge.is_in_use(pull) and not pull.approval:
        return "Somebody is working on its branch, so kgbot leaves it alone."
    return pull.why_open
