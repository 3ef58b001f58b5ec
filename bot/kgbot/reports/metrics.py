"""The history as Prometheus metrics. A label is a genome's name, a rule or a fixed word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from kgbot.reports.history import History
from kgbot.reports.report import SIGNAL, Outcome, RunStatus

_GAUGES = {
    "last_run_timestamp_seconds": "When the last run started.",
    "last_good_run_timestamp_seconds": "When the last run started that did not fail; 0 if none.",
    "last_run_duration_seconds": "How long the last run took.",
    "last_run_failed": "1 if the last run failed.",
    "budget_spent": "1 if a budget stopped the last run.",
    "pending_sources": "Sources that wait for a run.",
    "open_pull_requests": "Open pull requests, the held ones included.",
    "held_pull_requests": "Pull requests that wait for a person.",
    "oldest_held_timestamp_seconds": "The day on which the oldest of those was opened.",
}
_FATES = "written", "replaced_by_quotation", "dropped", "contested", "withheld"
_TOKENS = "input", "cached", "output"
_STAGES = "reading", "writing", "reviewing", "rewriting", "gating", "merging", "bookkeeping"
_SUMS = (
    ("planted_faults", "statements", "faults_planted", "Faults planted for the reviewer."),
    ("caught_faults", "statements", "faults_caught", "Planted faults that it caught."),
    ("cost_dollars", "cost", "dollars", "US dollars, for the runs whose prices are known."),
    ("unpriced_runs", "cost", "unpriced_runs", "Runs whose cost is unknown."),
)


def exposition(history: History, genomes: Sequence[str], rules: Sequence[str]) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Collector(history, genomes, rules))
    return generate_latest(registry)


@dataclass(eq=False)
class _Collector(Collector):
    history: History
    genomes: Sequence[str]
    rules: Sequence[str]

    def collect(self) -> Iterator[Metric]:
        levels = {genome: self._levels(genome) for genome in self.genomes}
        for name, meaning in _GAUGES.items():
            gauge = GaugeMetricFamily(f"kgbot_{name}", meaning, labels=["genome"])
            for genome in (genome for genome in levels if name in levels[genome]):
                gauge.add_metric([genome], levels[genome][name])
            yield gauge
        yield from self._counters()

    def _counters(self) -> Iterator[Metric]:
        """Each series starts at 0, since `increase` would miss the step by which one appears."""
        totals = {genome: self.history.totals(genome) for genome in self.genomes}
        for name, kind, label, values, meaning in (
            ("runs", "runs", "status", list(RunStatus), "Runs."),
            ("sources", "sources", "outcome", list(Outcome), "Sources that runs took up."),
            ("holds", "holds", "rule", self.rules, "Pull requests that each rule held."),
            ("statements", "statements", "fate", _FATES, "Statements, by what became of them."),
            ("tokens", "tokens", "kind", _TOKENS, "Tokens. Cached ones are not in input."),
            ("stage_seconds", "seconds", "stage", _STAGES, "Time spent in each stage."),
        ):
            counter = CounterMetricFamily(f"kgbot_{name}", meaning, labels=["genome", label])
            for genome, total in totals.items():
                for value in map(str, values):
                    counter.add_metric([genome, value], total.get(kind, {}).get(value, 0))
            yield counter
        for name, kind, value, meaning in _SUMS:
            counter = CounterMetricFamily(f"kgbot_{name}", meaning, labels=["genome"])
            for genome, total in totals.items():
                counter.add_metric([genome], total.get(kind, {}).get(value, 0))
            yield counter

    def _levels(self, genome: str) -> dict[str, float]:
        good = self.history.last_good(genome)
        levels = {"last_good_run_timestamp_seconds": _epoch(good) if good else 0}
        if last := self.history.latest(genome):
            levels["last_run_timestamp_seconds"] = _epoch(last.started)
            levels["last_run_duration_seconds"] = last.seconds
            levels["last_run_failed"] = last.status is RunStatus.FAILED
            levels["budget_spent"] = last.stopped_by not in ("", SIGNAL)
        if backlog := self.history.backlog(genome):
            levels["pending_sources"] = backlog.pending or 0
            levels["open_pull_requests"] = len(backlog.pulls)
            levels["held_pull_requests"] = len(backlog.held)
            if backlog.held:
                levels["oldest_held_timestamp_seconds"] = min(
                    _epoch(p.opened) for p in backlog.held
                )
        return levels


def _epoch(moment: str) -> float:
    return datetime.fromisoformat(moment).timestamp()
