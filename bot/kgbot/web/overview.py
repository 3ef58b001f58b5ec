"""The first page, and a run's own. Both come from the history, so neither waits for a forge."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from starlette.responses import Response

from kgbot.errors import KgbotError
from kgbot.jobs import clock
from kgbot.jobs.schedule import next_run
from kgbot.reports.history import Backlog, History
from kgbot.reports.report import RunReport
from kgbot.web.charts import WEEKS, charts, first_monday
from kgbot.web.shelf import Missing
from kgbot.web.visits import Visit
from kgbot.wiki.sensitivity import Sensitivity

RECENT = 10


@dataclass(frozen=True)
class Card:
    key: str
    last: RunReport | None
    next: datetime | None
    backlog: Backlog | None
    problem: str
    is_running: bool


def overview(visit: Visit) -> Response:
    shelf, today = visit.console.shelf, clock.now().date()
    history, labels = History(shelf.home.state), shelf.labels()
    since = (first_monday(today) - timedelta(days=1)).isoformat()
    runs = [(key, run) for key in labels for run in history.runs(labels[key], since=since)]
    cards = [
        Card(
            key,
            history.latest(label),
            next_run(label),
            history.backlog(label),
            shelf.problems.get(label, ""),
            visit.console.runs.running == label,
        )
        for key, label in labels.items()
    ]
    return visit.page(
        "overview",
        cards=cards,
        charts=charts([run for _, run in runs], today),
        weeks=WEEKS,
        recent=sorted(runs, key=lambda pair: pair[1].started, reverse=True)[:RECENT],
    )


def run(visit: Visit) -> Response:
    shelf = visit.console.shelf
    report = History(shelf.home.state).run(visit.request.path_params["run"])
    if report is None or report.label != visit.label:
        raise Missing("No such run is on record here.")
    # It may have been marked private since that run, and a forge that is down cannot say.
    with suppress(KgbotError), shelf.reading(visit.label, is_browsing=True) as workspace:
        if workspace.genome.sensitivity is Sensitivity.ORDINARY:
            return visit.page("run", report=report)
    sources = tuple(source.redacted() for source in report.sources)
    return visit.page("run", report=replace(report, sources=sources, notes=(), error=""))
