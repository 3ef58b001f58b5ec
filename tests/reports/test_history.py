import json
import sqlite3
from contextlib import closing

import jsonschema
import pytest

from kgbot.config.assets import shipped
from tests.support.genome import PUMP, TANK, kgbot
from tests.support.writers import quoting

SCHEMA = json.loads(shipped("monitoring/report.schema.json").read_text())


def test_the_published_schema_is_current_and_every_kind_of_report_fits_it(genome, server):
    assert kgbot("report", "--schema").json == SCHEMA, "Save `kgbot report --schema` there."
    genome.commit({"raw/pump.md": PUMP, "raw/tank.md": TANK, "raw/zero.md": "\0"})
    server.writer = quoting
    flags = [("--dry-run",), ("--limit", 1), ("--policy", "manual"), ()]
    reports = [genome.run(*server.both, *more).json for more in flags]
    for report in reports:
        jsonschema.validate(report, SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(reports[0] | {"status": "fine"}, SCHEMA)

    merged = reports[1]
    stages = {stage["name"]: stage["usage"]["calls"] for stage in merged["stages"]}
    assert (stages["writing"], stages["gating"]) == (1, 0)
    assert stages["reviewing"] == merged["usage"]["calls"] - 1 > 0
    assert merged["sources"][0]["statements"]["faults_caught"] > 0
    assert merged["versions"]["policy"] != reports[2]["versions"]["policy"]
    assert merged["versions"]["prompts/writer.md"] == reports[2]["versions"]["prompts/writer.md"]


@pytest.mark.parametrize("damage", [None, b"not a database" * 100])
def test_a_lost_or_damaged_history_is_made_again_from_the_reports(genome, home, damage):
    genome.commit({"raw/tank.md": TANK})
    newest_first = [genome.run().json["run_id"], genome.run().json["run_id"]][::-1]
    (home / "state/reports/half.json").write_text('{"run_id": ')
    file = home / "state/history.db"
    file.write_bytes(damage) if damage else file.unlink()
    assert [
        run["run_id"] for run in kgbot("report", "--last", 9, "--json").json["runs"]
    ] == newest_first
    assert genome.kgbot("status").json["last_run"]["run_id"] == newest_first[0]


def test_a_history_from_a_later_kgbot_is_left_alone_and_fails_no_run(genome, home):
    genome.run()
    with closing(sqlite3.connect(home / "state/history.db")) as database:
        database.execute("PRAGMA user_version = 2")
    before = (home / "state/history.db").read_bytes()
    assert (result := genome.run()).status == 0 and "from a later kgbot" in result.err
    assert (home / "state/history.db").read_bytes() == before


def test_an_unknown_run_is_a_clear_error():
    assert (result := kgbot("report", "' OR 1=1 --")).status == 2 and "--last" in result.err
