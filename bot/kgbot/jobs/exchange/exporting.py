"""The `export` job: the public pages of the base commit, in another tool's format."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from kgbot.config.home import Home
from kgbot.errors import UsageError
from kgbot.jobs.exchange.destination import write_file, write_folder
from kgbot.jobs.exchange.formats import Format
from kgbot.jobs.exchange.viewer import as_html
from kgbot.jobs.opening.genome import Genome, base_commit
from kgbot.jobs.opening.scratch import scratch_clone
from kgbot.jobs.opening.sharing import shareable_at
from kgbot.jobs.opening.workspace import commits_of
from kgbot.store.history import renames
from kgbot.store.snapshots import Commits, encode
from kgbot.wiki.ciphertext import has_header
from kgbot.wiki.exchange.databases import as_cypher, as_sql
from kgbot.wiki.exchange.graph_files import as_graphml, as_json
from kgbot.wiki.exchange.org_roam import node_ids, org_files
from kgbot.wiki.exchange.subject import Subject
from kgbot.wiki.graph import Graph, graph_of
from kgbot.wiki.layout import relative
from kgbot.wiki.okf.exporting import Bundle
from kgbot.wiki.sensitivity import Sensitivity
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.withholding import Shareable


@dataclass(frozen=True)
class Exported:
    commit: str
    graph: Graph
    withheld: int
    """Pages outside `private/` that were left out."""
    altered: int


def export(
    genome: Genome, home: Home, format: Format, out: Path, *, allow_private: bool = False
) -> Exported:
    is_private = genome.sensitivity > Sensitivity.ORDINARY
    if is_private and not allow_private:
        raise UsageError(
            "This genome is private, and an export is a copy of it in the clear. To make one "
            "all the same, pass --allow-private."
        )
    tip, mode = base_commit(genome), 0o600 if is_private else 0o666
    with scratch_clone(genome.git, home) as clone:
        commits = commits_of(genome, clone)
        public = shareable_at(commits, tip)
        subject = Subject(genome.name, tip, graph_of(public.wiki))
        made = _made(format, subject, public, commits, home)
    if isinstance(made, str):
        _require_apart(genome, out.parent, [out.name])
        write_file(out, made.encode(), mode)
    else:
        _require_apart(genome, out, made)
        write_folder(out, made, mode)
    withheld = sum(map(genome.layout.is_page, public.hidden))
    return Exported(tip, subject.graph, withheld, len(public.altered))


def _made(
    format: Format, subject: Subject, public: Shareable, commits: Commits, home: Home
) -> str | dict[str, bytes]:
    match format:
        case Format.JSON:
            return as_json(subject)
        case Format.GRAPHML:
            return as_graphml(subject)
        case Format.CYPHER:
            return as_cypher(subject)
        case Format.SQL:
            return as_sql(subject)
        case Format.HTML:
            return as_html(subject, home)
        case Format.ORG_ROAM:
            moves = renames(commits.clone.git, subject.commit)
            ids = node_ids(subject.name, public.wiki.entries, moves)
            nodes = org_files(public.wiki, subject.graph, ids)
            return {name: text.encode(errors="replace") for name, text in nodes.items()}
        case Format.OKF:
            stored = _as_stored(public, commits.snapshot(subject.commit))
            bundle, tree = Bundle(stored, subject.graph), commits.visible(subject.commit)
            blobs = {to: tree[p].id for p, to in bundle.attachments.items() if tree[p].is_file}
            data = commits.clone.read(blobs.values())
            files = {to: data[blob] for to, blob in blobs.items() if not has_header(data[blob])}
            return files | {name: encode(text) for name, text in bundle.texts.items()}


def _as_stored(public: Shareable, wiki: Snapshot) -> Shareable:
    """A bundle gives a page back in its own encoding, unless something was taken out of it."""
    texts = {p: t if p in public.altered else wiki.texts[p] for p, t in public.wiki.texts.items()}
    return replace(public, wiki=replace(public.wiki, texts=texts))


def _require_apart(genome: Genome, folder: Path, names: Iterable[str]) -> None:
    folder, layout = folder.resolve(), genome.layout
    if genome.checkout and folder.is_relative_to(top := genome.checkout.directory.resolve()):
        for path in ((folder.relative_to(top) / name).as_posix() for name in names):
            first = relative(path, layout.wiki).partition("/")[0]
            grown = replace(layout, page_folders=layout.page_folders | {first})
            if layout.is_source(path) or grown.is_page(path) or path in layout.books:
                raise UsageError(
                    "There, the export would be taken for sources or pages of the genome. Give "
                    "an --out that is outside it."
                )
