"""`kgbot eval claims`: reading the file, the way of a claim through the checks, and the rates."""

import json
import runpy
from pathlib import Path
from random import Random

import pytest

from kgbot.agents.reviewer import Reviewer
from kgbot.config.assets import shipped
from kgbot.config.home import Home
from kgbot.errors import UsageError
from kgbot.jobs.evaluating.claim_rates import Fate, Rate
from kgbot.jobs.evaluating.claims import judge_claims
from kgbot.jobs.evaluating.labelled_claims import LabelledClaim, read_claims
from kgbot.jobs.opening.policies import load_policy
from kgbot.sandbox.mechanism import Mechanism
from tests.support.entailer import ScriptedEntailer
from tests.support.genome import kgbot
from tests.support.scripted import careful

SOURCE = ["The pump lifts water to 3 beds.", "The shed keeps the tools dry."]
RAISED, STORED = "Water is raised by the pump.", "Tools stay dry in the shed."
CLAIMS = {
    RAISED: "supported",
    STORED: "Supported.",
    "The pump lifts water to 4 beds.": "not_supported",
    "Bees like lavender.": "not_supported",
    f"{RAISED} The shed is locked.": "partially_supported",
}


def line(claim=RAISED, source=SOURCE, label="supported"):
    return json.dumps({"claim": claim, "source": source, "label": label}, ensure_ascii=False)


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "claims.jsonl"
    path.write_text("\n".join(line(claim, label=label) for claim, label in CLAIMS.items()))
    return path


def test_each_claim_is_counted_at_the_first_check_that_stops_it(file, server):
    server.reviewer = careful({RAISED: "lifts water"})
    result = kgbot("eval", "claims", file, "--reviewer", server.spec, "--json")
    report = result.json
    assert result.status == 0
    fates = [found["fate"] for found in report["results"]]
    assert fates == ["kept", "reviewer", "literal", "no_evidence", "reviewer"]
    assert (report["items"], report["true_kept"], report["false_caught"]) == (5, 0.5, 1.0)
    assert (report["balanced_accuracy"], report["good_enough"]) == (0.75, False)
    assert report["usage"]["calls"] == len(server.requests) > 0
    assert not any("partially" in prompt for prompt in server.prompts("reviewer"))


def test_an_entailment_model_that_passes_everything_keeps_nothing(file):
    home = Home.locate()
    policy = load_policy(home, "default")
    reviewer = Reviewer("e", None, ScriptedEntailer(), policy, home, Mechanism.NONE, Random(1))
    try:
        results, voids = judge_claims(read_claims(file)[:2], reviewer, lambda count: None)
    finally:
        reviewer.close()
    assert [result.fate for result in results] == [Fate.VOID, Fate.VOID]
    assert "planted faults" in voids[0]


def test_the_default_file_shows_that_rules_keep_no_paraphrase():
    result = kgbot("eval", "claims", "--reviewer", "rules", "--limit", 6)
    assert "False claims caught: 100.0% (3 of 3" in result.out
    assert "True claims kept:    0.0% (0 of 3" in result.out
    assert "Safe but strict" in result.out


def test_the_default_file_is_balanced():
    labels = [claim.is_true for claim in read_claims(shipped("examples/claims.jsonl"))]
    assert labels.count(True) == labels.count(False) >= 30


@pytest.mark.slow
@pytest.mark.usefixtures("one_core")
def test_the_entailment_reviewer_sees_the_planted_faults_and_keeps_paraphrases(file):
    report = kgbot("eval", "claims", file, "--json").json
    assert (report["reviewer"], report["void_verdicts"]) == ("entailment", 0)
    assert (report["true_kept"], report["false_caught"], report["good_enough"]) == (1, 1, True)


def test_a_missing_file_is_wrong_usage(tmp_path):
    result = kgbot("eval", "claims", tmp_path / "absent.jsonl", "--json")
    assert (result.status, result.json["status"]) == (2, "failed")
    assert "absent.jsonl cannot be read" in result.err


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (" \n", "has no claims"),
        (f"{line()}\n\n{line()[:-1]}", "line 3, is not valid JSON at column"),
        (f"[\n{line()}\n]", "line 1, starts a JSON array"),
        ("null", "line 1, is not an object"),
        (line(claim=" "), "needs a `claim`"),
        (line(source="One text."), "needs a `source`"),
        (line(source=[1]), "needs a `source`"),
        (line(label=True), "needs a `label`"),
    ],
)
def test_a_bad_line_is_named(file, text, problem):
    file.write_text(text)
    with pytest.raises(UsageError, match=problem):
        read_claims(file)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(file, encoding):
    text = line("Café\N{LINE SEPARATOR}open.")
    file.write_bytes(f"\r\n{text}\r\n".encode(encoding))
    assert read_claims(file) == [LabelledClaim(2, "Café open.", tuple(SOURCE), True)]


def test_a_rate_has_wilsons_interval():
    assert Rate(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert str(Rate(0, 0)) == "none to measure"


def test_the_benchmark_keeps_the_claims_about_one_source_in_one_half():
    script = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/claim_halves.py"))
    claims = [LabelledClaim(n, "A claim.", (f"Source {n % 6}.",), True) for n in range(30)]
    tuning, held_out, _ = script["halves"](claims).values()
    assert len(tuning) == len(held_out) == 15
    assert {claim.source for claim in tuning}.isdisjoint(claim.source for claim in held_out)
