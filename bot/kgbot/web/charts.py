"""The overview's charts, as bars whose sizes are percentages, so that they fit any screen."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from kgbot.reports.report import Outcome, RunReport, Spending

WEEKS = 12


@dataclass(frozen=True)
class Segment:
    kind: str
    start: float
    size: float


@dataclass(frozen=True)
class Bar:
    label: str
    figure: str
    segments: Sequence[Segment]


@dataclass(frozen=True)
class Charts:
    outcomes: Sequence[Bar]
    holds: Sequence[Bar]
    cost: Sequence[Bar]
    merged: int
    usage: Spending
    unpriced: int
    """Runs whose cost is unknown, and so not in the chart."""


def first_monday(today: date) -> date:
    return today - timedelta(days=today.weekday(), weeks=WEEKS - 1)


def charts(reports: Sequence[RunReport], today: date) -> Charts:
    mondays = [first_monday(today) + timedelta(weeks=n) for n in range(WEEKS)]
    weeks = {f"{day.day} {day:%b}": [r for r in reports if _monday(r) == day] for day in mondays}
    shown = [report for week in weeks.values() for report in week]
    kinds = Outcome.MERGED, Outcome.HELD, Outcome.FAILED
    outcomes = {
        name: {kind.value: sum(report.count(kind) for report in week) for kind in kinds}
        for name, week in weeks.items()
    }
    cost = {name: {"cost": sum(r.usage.cost or 0 for r in week)} for name, week in weeks.items()}
    holds = sum((report.holds for report in shown), Counter[str]())
    priced = [report.usage for report in shown if report.usage.cost is not None]
    return Charts(
        _bars(outcomes, "{:,.0f}".format),
        _bars({rule: {"held": n} for rule, n in holds.most_common()}, "{:,.0f}".format),
        _bars(cost, lambda dollars: f"{dollars:.2f}" if dollars < 10 else f"{dollars:,.0f}"),
        sum(report.count(Outcome.MERGED) for report in shown),
        sum(priced, Spending()),
        len(shown) - len(priced),
    )


def _monday(report: RunReport) -> date:
    day = datetime.fromisoformat(report.started).astimezone().date()
    return day - timedelta(days=day.weekday())


def _bars(rows: Mapping[str, Mapping[str, float]], figure: Callable[[float], str]) -> list[Bar]:
    most, bars = max((sum(row.values()) for row in rows.values()), default=0), []
    for label, row in rows.items():
        segments, start = [], 0.0
        for kind in filter(row.__getitem__, row):
            segments.append(Segment(kind, round(start, 2), round(100 * row[kind] / most, 2)))
            start += 100 * row[kind] / most
        bars.append(Bar(label, figure(sum(row.values())) if segments else "", segments))
    return bars
