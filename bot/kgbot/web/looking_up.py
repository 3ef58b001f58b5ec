"""Searching a wiki, asking it a question, and its graph."""

import html
import re
from collections.abc import Iterator
from urllib.parse import quote

from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from kgbot.config.assets import find
from kgbot.errors import UsageError
from kgbot.jobs.asking.job import EXTRACTIVE, Asking, ask
from kgbot.jobs.asking.questions import close_questions, open_questions
from kgbot.jobs.exchange.viewer import FOLDER, as_html
from kgbot.jobs.opening.genome import Genome
from kgbot.jobs.opening.sharing import shareable_at
from kgbot.jobs.searching.search import Hit, Scope, search
from kgbot.jobs.searching.terms import read_query, term_of, tokens_in
from kgbot.store.catalogue import Filters
from kgbot.web.visits import Visit, route, url
from kgbot.web.wiki import browsing
from kgbot.wiki.cards import FileKind
from kgbot.wiki.exchange.subject import Subject
from kgbot.wiki.graph import graph_of

HITS = 20

_INLINE = re.compile(
    r"<meta http-equiv=.*?>|<style>.*?</style>|<script>.*?</script>|<aside>",
    re.DOTALL,
)


def results(visit: Visit) -> Response:
    given, genome = visit.request.query_params, _public(visit)
    text, kind = given.get("q", ""), given.get("type", "").strip()
    scope = next((scope for scope in Scope if scope == given.get("in")), Scope.ALL)
    only = Filters(types=(kind,) if kind else ())
    found = search(genome, visit.console.shelf.home, text, limit=HITS, scope=scope, filters=only)
    terms = {part for word in read_query(text).words for part in word.term.split()}
    hits = [(hit, _address(visit.key, hit), _marked(hit.snippet, terms)) for hit in found.hits]
    return visit.page("search", q=found.query, found=found, hits=hits, scope=scope, type=kind)


def answer(visit: Visit) -> Response:
    """In quotations, so that following a link never costs money."""
    genome, shelf = _public(visit), visit.console.shelf
    question = visit.request.query_params.get("q", "").strip()
    found = question and ask(genome, shelf.config, shelf.home, question, Asking(EXTRACTIVE))
    listed = () if question else open_questions(genome, shelf.home)
    return visit.page("ask", q=question, answer=found, questions=listed)


def keep(visit: Visit) -> Response:
    """Files the answer, or else records the question."""
    shelf, question = visit.console.shelf, visit.form.get("q", "")
    is_saving = visit.form.get("as") == "answer"
    asking = Asking(EXTRACTIVE, save=is_saving, record=not is_saving)
    kept = ask(_public(visit), shelf.config, shelf.home, question, asking)
    if kept.saved and kept.saved.is_merged:
        return visit.go(url("genomes", visit.key, "files", kept.saved.page), "The answer is saved.")
    if kept.saved:
        return visit.go(url("genomes", visit.key, "pulls", kept.saved.pull_request))
    if kept.open_question:
        return visit.go(url("genomes", visit.key, "ask"), "It is kept as an open question.")
    raise UsageError(kept.notes[-1] if kept.notes else "The wiki has changed. Ask again.")


def close(visit: Visit) -> Response:
    close_questions(_public(visit), visit.console.shelf.home, [visit.form.get("id", "")])
    return visit.go(url("genomes", visit.key, "ask"), "The question is closed.")


def graph(visit: Visit) -> Response:
    """The exported viewer, with its style and script in files, as the console's policy wants."""
    with browsing(visit) as workspace:
        commits, tip = workspace.commits, workspace.forge.tip()
        public = shareable_at(commits, tip)
    subject = Subject(workspace.genome.name, tip, graph_of(public.wiki))
    back = html.escape(url("genomes", visit.key))
    outside = {
        "<meta": '<link rel="icon" href="/static/icon.svg">',
        "<styl": '<link rel="stylesheet" href="/viewer.css">',
        "<scri": '<script src="/viewer.js"></script><script src="/static/graph.js"></script>',
        "<asid": f'<aside><p><a id="wiki" href="{back}">Back to the wiki</a></p>',
    }
    page = as_html(subject, visit.console.shelf.home)
    return HTMLResponse(_INLINE.sub(lambda found: outside[found[0][:5]], page))


def viewer_style(visit: Visit) -> Response:
    return Response(_asset(visit, "graph.css"), media_type="text/css")


def viewer_script(visit: Visit) -> Response:
    script = _asset(visit, "layout.js") + _asset(visit, "viewer.js")
    return Response(script, media_type="text/javascript")


def _asset(visit: Visit, name: str) -> str:
    return find(visit.console.shelf.home, f"{FOLDER}/{name}").read_text(encoding="utf-8")


def _public(visit: Visit) -> Genome:
    with browsing(visit) as workspace:
        return workspace.genome


def _address(key: str, hit: Hit) -> str:
    """On a page, the browser scrolls to the snippet's first words."""
    if hit.kind is FileKind.SOURCE:
        return url("genomes", key, "files", hit.path, line=hit.line) + "#quoted"
    start = quote(" ".join(hit.snippet.strip("…").split()[:5]), safe="").replace("-", "%2D")
    return f"{url('genomes', key, 'files', hit.path)}#:~:text={start}"


def _marked(text: str, terms: set[str]) -> Iterator[tuple[str, bool]]:
    """Each stretch, and whether it is a word of the query."""
    position = 0
    for token in tokens_in(text):
        if (at := text.find(token, position)) >= 0:
            yield text[position:at], False
            yield token, term_of(token) in terms
            position = at + len(token)
    yield text[position:], False


ROUTES = [
    Route("/genomes/{genome}/search", route(results)),
    Route("/genomes/{genome}/ask", route(answer)),
    Route("/genomes/{genome}/ask/keep", route(keep), methods=["POST"]),
    Route("/genomes/{genome}/ask/close", route(close), methods=["POST"]),
    Route("/genomes/{genome}/graph", route(graph)),
    Route("/viewer.css", route(viewer_style)),
    Route("/viewer.js", route(viewer_script)),
]
