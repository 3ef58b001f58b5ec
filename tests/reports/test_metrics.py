"""With Prometheus's own programs."""

import json
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from kgbot.config.assets import shipped
from tests.support.console import serving
from tests.support.forges.gitea import until
from tests.support.genome import PUMP, TANK
from tests.support.timers import require


def promtool(*arguments, given=None):
    require(shutil.which("promtool"), "promtool is missing")
    done = subprocess.run(["promtool", *arguments], input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def prometheus(folder, target, token_file):
    require(shutil.which("prometheus"), "prometheus is missing")
    job = {"job_name": "kgbot", "static_configs": [{"targets": [target]}]}
    job["authorization"] = {"credentials_file": str(token_file)}
    config = {"global": {"scrape_interval": "250ms"}, "scrape_configs": [job]}
    config["rule_files"] = [str(shipped("monitoring/alerts.yml"))]
    (folder / "prometheus.yml").write_text(json.dumps(config))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    flags = "--config.file=prometheus.yml", "--storage.tsdb.path=data"
    command = ["prometheus", *flags, f"--web.listen-address={address}"]

    def ask(query):
        try:
            url = f"http://{address}/api/v1/query"
            answer = httpx.get(url, params={"query": query}, trust_env=False)
        except httpx.TransportError:
            return []
        assert answer.status_code in (200, 503), answer.text
        results = answer.json()["data"]["result"] if answer.is_success else []
        return [float(result["value"][1]) for result in results]

    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            yield ask
        finally:
            process.kill()


def test_the_alert_rules_fire_when_they_should_and_not_before():
    promtool("test", "rules", Path(__file__).with_name("alerts.test.yml"))


def test_the_textfile_follows_runs_and_the_operators_decisions(genome, home):
    name = 'my "garden"\\'
    (home / "config.toml").write_text(
        f'metrics_textfile = "kgbot.prom"\n[genomes.{json.dumps(name)}]\nrepo = "{genome.path}"\n'
    )

    def value(metric, more=""):
        promtool("check", "metrics", given=(text := (home / "kgbot.prom").read_text()))
        labels = re.escape(f"{{genome={json.dumps(name)}{more}}}")
        return [float(number) for number in re.findall(rf"(?m)^kgbot_{metric}{labels} (.*)", text)]

    genome.commit({"raw/pump.md": PUMP, "raw/tank.md": TANK})
    genome.run("--policy", "manual", "--limit", 1)
    assert value("holds_total", ',rule="policy"') == value("pending_sources") == [1]
    assert value("held_pull_requests") == [1] and value("oldest_held_timestamp_seconds")
    genome.kgbot("review", "approve", 1)
    assert value("held_pull_requests") == [0] and not value("oldest_held_timestamp_seconds")


@pytest.mark.slow
def test_a_real_prometheus_scrapes_the_console_and_answers_the_dashboard(genome, home, tmp_path):
    (home / "config.toml").write_text(f'[genomes.garden]\nrepo = "{genome.path}"\n')
    genome.commit({"raw/pump.md": PUMP, "raw/tank.md": TANK})
    dashboard = json.loads(shipped("monitoring/grafana.json").read_text())
    with (
        serving() as served,
        prometheus(tmp_path, served.url.partition("//")[2], home / "state/metrics.token") as ask,
    ):
        assert until(lambda: ask("sum(kgbot_runs_total)") == [0])
        genome.run("--limit", 1)
        genome.run("--policy", "manual")
        assert until(lambda: ask("sum(kgbot_runs_total)") == [2])
        answers = {}
        for panel in dashboard["panels"]:
            (target,) = panel["targets"]
            query = re.sub(r"\$__\w+", "10m", target["expr"]).replace("$genome", ".+")
            answers[panel["title"]] = ask(query)
    assert all(answers.values()), answers
    assert answers["Held for you"] == answers["Holds by rule"] == [1]
    assert sorted(answers["Sources"]) == [0, 0, 1, 1]
    assert answers["Planted faults caught"] == [1]
