"""The `add` job."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kgbot.config.home import Home, expanded
from kgbot.config.schema import Config
from kgbot.errors import KgbotError, UnreadableSource, UsageError
from kgbot.jobs.adding import committing
from kgbot.jobs.adding.addresses import is_url, recordable
from kgbot.jobs.adding.arrivals import (
    Outcome,
    Refused,
    Result,
    files_at,
    from_file,
    shown,
    unreadable,
    why_passed_over,
)
from kgbot.jobs.adding.fetching import fetch
from kgbot.jobs.adding.filing import Clerk, Wishes
from kgbot.jobs.adding.naming import fit_folder
from kgbot.jobs.adding.project import add_project
from kgbot.jobs.adding.prospects import with_prospects
from kgbot.jobs.adding.shelf import Shelf
from kgbot.jobs.keys.checkout import is_bare
from kgbot.jobs.opening.genome import open_genome
from kgbot.jobs.opening.locating import locate
from kgbot.reports.logs import withhold_details
from kgbot.sandbox.child import Child
from kgbot.sandbox.mechanism import Mechanism, choose_mechanism
from kgbot.sources import confined
from kgbot.store.git import Git
from kgbot.wiki.sensitivity import Sensitivity, is_private


@dataclass(frozen=True)
class Order:
    things: Sequence[str]
    projects: Sequence[str]
    wishes: Wishes
    private: bool = False
    commit: bool = True
    no_sandbox: bool = False


@dataclass(frozen=True)
class Receipt:
    results: Sequence[Result]
    checkout: Path
    has_remote: bool
    commit: str | None = None
    uncommitted_because: str = ""
    has_commit_failed: bool = False


def add(name: str, order: Order, config: Config, home: Home) -> Receipt:
    """Works in the checkout alone, so it needs no token and never pushes."""
    if order.private:
        withhold_details()
    git = locate(name, config, home).folder
    if git is None or is_bare(git):
        raise UsageError(
            "Adding needs a checkout. Clone the genome, and give the clone as --genome."
        )
    genome = open_genome(name, config, home, at="HEAD")
    if order.no_sandbox and (order.private or genome.sensitivity > Sensitivity.ORDINARY):
        raise UsageError("--no-sandbox is for public work only.")
    if order.private:
        committing.require_encryption(genome, git, home)
    shelf = Shelf(git, genome.layout, private=order.private)
    wishes = replace(order.wishes, folder=_folder(order.wishes.folder, shelf))
    mechanism = Mechanism.NONE if order.no_sandbox else choose_mechanism()
    with Child(confined.PROFILE, mechanism) as reader:
        results = list(_results(Clerk(shelf, reader, wishes), order))
    receipt = Receipt(results, git.directory, has_remote=bool(git.text("remote")))
    if not shelf.touched:
        return receipt
    if reason := committing.obstacle(genome, git) if order.commit else "--no-commit was given":
        return replace(receipt, uncommitted_because=reason)
    receipt = _committed(git, shelf, receipt)
    if receipt.commit is None:
        return receipt
    return replace(receipt, results=with_prospects(results, genome, home, private=order.private))


def _folder(typed: str | None, shelf: Shelf) -> str | None:
    if typed is None:
        return None
    parts = posixpath.normpath(typed).removeprefix(f"{shelf.folder}/").split("/")
    if parts in (["."], shelf.folder.split("/")):
        return ""
    if any(part != fit_folder(part) for part in parts):
        raise UsageError(f"--to takes a plain folder name within {shelf.folder}/, such as papers.")
    if is_private("/".join([*parts, ""])) and not shelf.private:
        raise UsageError("For the private folder, pass --private, which checks the encryption.")
    return "/".join(parts)


def _results(clerk: Clerk, order: Order) -> Iterator[Result]:
    for thing in order.things:
        yield from _guarded(thing, _add(clerk, thing))
    for project in order.projects:
        yield from _guarded(project, add_project(clerk, expanded(project)))


def _guarded(typed: str, results: Iterator[Result]) -> Iterator[Result]:
    try:
        yield from results
    except Refused as error:
        origin = recordable(typed)[0] if is_url(typed) else shown(expanded(typed).resolve())
        yield Result(origin, Outcome.REFUSED, reason=str(error))


def _add(clerk: Clerk, typed: str) -> Iterator[Result]:
    if is_url(typed):
        yield clerk.file(fetch(typed))
        return
    path, as_typed = expanded(typed).resolve(), Path(os.path.normpath(expanded(typed).absolute()))
    if clerk.wishes.name and path.is_dir():
        raise Refused("--name is for one file. For a folder, pass --to.")
    for file, name in files_at(path, clerk.shelf.git.directory):
        if why := why_passed_over(file):
            yield Result(shown(file), Outcome.SKIPPED, reason=why)
            continue
        try:
            arrival = from_file(file, name, is_named_outright=file == path)
            yield clerk.file(replace(arrival, typed=as_typed / file.relative_to(path)))
        except UnreadableSource as error:
            yield unreadable(shown(file), name, error, file == path)
        except Refused as error:
            yield Result(shown(file), Outcome.REFUSED, reason=str(error))


def _committed(git: Git, shelf: Shelf, receipt: Receipt) -> Receipt:
    paths = [result.path for result in receipt.results if result.path in shelf.touched]
    subject = f"Add {paths[0]}" if len(paths) == 1 else f"Add or update {len(paths)} sources"
    message = "Add private sources" if shelf.private else subject
    try:
        commit = committing.commit(git, list(shelf.touched), message, private=shelf.private)
    except KgbotError as error:
        return replace(receipt, uncommitted_because=str(error).rstrip("."), has_commit_failed=True)
    return replace(receipt, commit=commit)
