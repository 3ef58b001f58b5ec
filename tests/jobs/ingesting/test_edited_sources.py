"""A source changes after its pages were written, and people have worked on those pages."""

import re

import pytest

from tests.support.genome import TANK, Genome
from tests.support.scripted import block, careful, page, pages

OWN, TOPIC = "wiki/sources/tank.md", "wiki/concepts/rain-tank.md"
STORES = "A rain tank stores 200 litres."
CARE = """\
# Dog care

The kennel is dry. It is warm too.

The bowl is deep.

It is safe to drink from.

## Rules

Never do these:

- Feed it chocolate.
- Leave the gate open.

Always do these:

1. Walk it.
2. Refill the bowl.
3. Lock up.

| Day | Walk |
| --- | --- |
| Monday | Park |
| Friday | Beach |
"""
SEASONS = {
    "spring": "## Spring\n\nThe coat is brushed daily in spring.\n\n",
    "ticks": "### Ticks\n\nTicks are pulled out with tweezers.\n\n",
    "fleas": "### Fleas\n\nFleas are combed out over a sheet.\n\n",
    "summer": "## Summer\n\nWalks are taken before nine in summer.\n\n",
    "Summer": "## Summer\n\nWalks are taken before eight in summer.\n\n",
    "heat": "## Heat\n\nWalks are taken before nine in summer.\n\n",
    "winter": "## Winter\n\nSalt is washed off the paws in winter.\n\n",
}


def year(names):
    return {"raw/tank.md": "# Dog year\n\n" + "".join(map(SEASONS.get, names.split()))}


def body(genome, name=OWN):
    return genome.read(name).split("---\n", 2)[2]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("chocolate", "chocolate or grapes"),
        ("Never do these", "Do none of these"),
        ("2. Refill", "2. Rinse the bowl.\n3. Refill"),
        ("Park", "Woods"),
        ("bowl is deep", "well is deep"),
        ("# Dog care\n", "# Dog care\n\n\n"),
    ],
)
def test_the_page_ends_as_if_the_new_version_had_been_the_first(genome, tmp_path, old, new):
    fresh = Genome.create(tmp_path / "fresh")
    fresh.commit({"raw/tank.md": CARE.replace(old, new)})
    fresh.run()
    genome.commit({"raw/tank.md": CARE})
    genome.run()
    genome.commit({"raw/tank.md": CARE.replace(old, new)})
    assert genome.kgbot("pending").json["pending"][0]["state"] == "changed"
    assert genome.run().outcomes == ["merged"]
    ours, theirs = (body(g).partition("\n[^") for g in (genome, fresh))
    assert ours[0] == theirs[0]
    assert genome.checked_quotations() == fresh.checked_quotations()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("spring ticks fleas summer winter", "summer"),
        ("summer winter", "spring Summer winter"),
        ("spring fleas summer winter", "spring ticks fleas heat winter"),
    ],
)
def test_sections_come_and_go_in_the_sources_order(genome, old, new):
    genome.commit(year(old))
    genome.run()
    genome.commit(year(new))
    assert genome.run().outcomes == ["merged"]
    ours, sources = (re.findall("(?m)^##.*", t) for t in (body(genome), year(new)["raw/tank.md"]))
    assert [heading for heading in ours if heading != "## Related"] == sources


@pytest.mark.parametrize(
    ("path", "old", "new", "stays"),
    [
        (
            OWN,
            "## Summer\n",
            "## Summer\n\n%% Ask. %%\n",
            "## Summer\n\n%% Ask. %%",
        ),
        (OWN, "## Summer\n", "## Hot days\n", "## Hot days\n"),
        (OWN, "## Summer\n", "## *Summer*\n", "## *Summer*\n"),
        ("wiki/index.md", "\n## ", "\nSee [[sources/tank#Summer]].\n\n## ", "## Summer\n"),
    ],
)
def test_a_heading_that_a_person_has_a_share_in_outlasts_its_section(genome, path, old, new, stays):
    genome.commit(year("spring summer winter"))
    genome.run()
    genome.commit({path: genome.read(path).replace(old, new, 1), **year("spring winter")})
    assert genome.run().outcomes == ["merged"]
    assert stays in body(genome) and "Walks" not in body(genome)


@pytest.fixture
def written(genome, server):
    genome.commit({"raw/tank.md": TANK})
    server.writer = pages(page("Rain tank", block("paragraph", (STORES, 1))))
    server.reviewer = careful({STORES: "200 litres"})
    assert genome.run(*server.both).outcomes == ["merged"]
    server.requests.clear()
    return genome


@pytest.mark.parametrize(
    "saved", [f"\n\n{TANK}".encode(), TANK.replace("\n", "\r\n").encode("utf-16")]
)
@pytest.mark.parametrize("with_models", [True, False])
def test_moved_lines_change_only_footnotes_and_call_no_model(written, server, saved, with_models):
    before = body(written, TOPIC)
    written.commit({"raw/tank.md": saved})
    assert written.run(*(server.both if with_models else ())).outcomes == ["merged"]
    assert body(written, TOPIC) == before.replace(
        " L3:", " L5:" if saved.startswith(b"\n") else " L3:"
    )
    assert not server.requests


def test_the_writer_reads_only_the_sections_that_changed(written, server):
    written.commit({"raw/tank.md": TANK.replace("spring", "autumn")})
    server.writer = pages(page("Rain tank", block("quote", ("", 1))))
    assert written.run(*server.both).outcomes == ["merged"]
    assert "drinking" not in server.prompts("writer")[0]
    assert STORES in written.read(TOPIC) and "every autumn" in written.read(TOPIC)


def test_a_source_that_is_now_rejected_leaves_no_paraphrase_standing(written):
    written.commit({"raw/tank.md": f"---\nstatus: Rejected\n---\n{TANK}"})
    assert written.run().outcomes == ["merged"]
    assert STORES not in written.wiki() and "(Rejected)" in written.read(OWN)


def test_a_source_whose_page_was_deleted_is_still_followed(written):
    written.git("rm", "-q", OWN)
    written.commit({"raw/tank.md": TANK.replace("200", "300")})
    assert written.run().outcomes == ["merged"]
    assert "200 litres" not in written.read(TOPIC)


@pytest.fixture
def quoted(genome):
    genome.commit({"raw/tank.md": CARE})
    genome.run()
    return genome


def edit(genome, pattern, replacement):
    text, count = re.subn(pattern, replacement, genome.read(OWN), count=1)
    assert count
    genome.commit({OWN: text})


def test_a_correction_and_a_deletion_outlast_edits_to_the_source(quoted):
    edit(quoted, "Lock up", "Lock both doors")
    edit(quoted, r"It is safe to drink from\.\[\^\w+\]\n", "")
    edit(quoted, 'source_date: ""', "source_date:")
    quoted.commit({"raw/tank.md": "---\ndate: 2026-01-02\n---\n" + CARE.replace("deep", "wide")})
    assert quoted.run().outcomes == ["merged"]
    text = body(quoted).partition("\n[^")[0]
    assert "Lock both doors" in text and "bowl is wide" in text
    assert "Lock up" not in text and "safe" not in text and text.count("kennel is dry") == 1


@pytest.mark.parametrize(
    ("pattern", "replacement", "old", "new"),
    [
        (r"(- Feed it chocolate.*\n)", r"\1  - Mine.\n", "chocolate", "grapes"),
        (r"(- Feed it chocolate.*\n)", r"\1- Mine.\n", "Walk it", "Run it"),
        (
            r"(3\. Lock up.*\n)",
            r"\1   - Mine.\n",
            "1. Walk it.\n2. Refill the bowl.",
            "1. Refill the bowl.\n2. Walk it.",
        ),
        ("Never do these", "Mine: never do these", "gate", "door"),
        (r"(The bowl is deep.*\n)", r"\1\nMine.\n", "dry", "new"),
        (r"(\| Friday.*\n)", r"\1| Mine | Hill |\n", "Park", "Woods"),
        ("It is warm too", "Mine is cold", "deep", "wide"),
    ],
)
def test_a_persons_text_in_a_section_that_changes_holds_the_change(
    quoted, pattern, replacement, old, new
):
    edit(quoted, pattern, replacement)
    quoted.commit({"raw/tank.md": CARE.replace(old, new)})
    source = quoted.run().source
    assert source["outcome"] == "held" and source["reason"].startswith("preservation")
    assert "Mine" in source["reason"]
    assert "Mine" in quoted.git("show", f"{source['pull_request']['head']}:{OWN}")


def test_a_list_comes_back_with_its_opening_line(quoted):
    edit(quoted, r"Never do these:\[\^\w+\]\n", "")
    quoted.commit({"raw/tank.md": CARE.replace("gate", "door")})
    quoted.run()
    assert re.search(r"Never do these:\S+\n\n- Feed it chocolate", quoted.read(OWN))


def test_a_deleted_lead_does_not_live_on_in_the_index(quoted):
    assert "kennel is dry" in quoted.read("wiki/index.md")
    edit(quoted, r"The kennel is dry\.\[\^\w+\] ", "")
    quoted.commit({"raw/tank.md": CARE.replace("dry", "damp")})
    assert quoted.run().outcomes == ["merged"]
    assert "kennel is dry" not in quoted.read("wiki/index.md")


def test_writing_nothing_for_a_changed_section_does_not_empty_its_pages(written, server):
    written.commit({"raw/tank.md": TANK.replace("drinking", "cooking")})
    server.writer = pages(nothing_because="It is dull.")
    assert written.run(*server.both).source["reason"].startswith("coverage")


@pytest.mark.parametrize(
    ("old", "new", "outcome"), [("drinking", "cooking", "merged"), ("200", "300", "held")]
)
def test_what_two_sources_support_is_not_lost_with_an_edit_to_one(
    written, server, old, new, outcome
):
    both, label = (
        "A steel rain tank stores 200 litres.",
        re.search(r"\[\^(\w+)\]", written.read(TOPIC))[1],
    )
    written.commit({"raw/steel.md": "The rain tank is made of steel."})
    server.writer = pages(
        revisions=[{"label": label, "evidence": [1], "text": both, "keep_old_evidence": True}]
    )
    server.reviewer = careful({both: "steel", STORES: ""})
    assert written.run(*server.both).outcomes == ["merged"]
    written.commit({"raw/tank.md": TANK.replace(old, new)})
    assert written.run().outcomes == [outcome] and both in written.read(TOPIC)


def test_a_source_edited_after_a_squashed_merge_gets_a_new_pull_request(genome):
    genome.commit({"raw/tank.md": CARE})
    genome.git(
        "merge", "--squash", genome.run("--policy", "manual").source["pull_request"]["branch"]
    )
    genome.commit({"raw/tank.md": CARE.replace("deep", "wide")})
    source = genome.run().source
    assert (source["outcome"], source["pull_request"]["number"]) == ("merged", 2)


def test_a_release_comes_and_goes_at_the_top_of_a_changelog(genome):
    first, second = (
        f"## 1.{n}\n\n### Added\n\n- The pump now has a {part}.\n\n"
        for n, part in enumerate(("switch", "light"))
    )
    for releases in (first, second + first, first):
        genome.commit({"raw/tank.md": f"# Pump\n\n{releases}"})
        assert genome.run().outcomes == ["merged"]
        assert re.findall("(?m)^##.*", body(genome)) == re.findall("(?m)^##.*", releases)


TURNS = [
    "<v Ann>Shall we repair the boiler in May?",
    "<v Bob>Yes, I fully agree with that plan.",
    "<v Ann>Shall we sell the house in June?",
    "<v Cy>No, that would be a terrible mistake.",
]


@pytest.mark.parametrize(
    "turns",
    [
        [TURNS[0], TURNS[1].replace("plan", "idea"), *TURNS[2:]],
        ["<v Di>Welcome to the meeting of the house.", *TURNS],
        [TURNS[0], TURNS[3], TURNS[2], TURNS[1]],
    ],
)
def test_an_answer_follows_its_question_after_any_edit_of_a_transcript(genome, turns):
    for cues in (TURNS, turns):
        timed = (f"00:0{n}:00.000 --> 00:0{n}:09.000\n{cue}\n\n" for n, cue in enumerate(cues))
        genome.commit({"raw/tank.vtt": "WEBVTT\n\n" + "".join(timed)})
        assert genome.run().outcomes == ["merged"]
        assert re.findall(r"(?m)^> (\w.*?)\[\^", body(genome)) == [c.split(">")[1] for c in cues]


def test_each_vendor_keeps_its_risks_as_vendors_come_go_and_change_places(genome):
    section = "## {0}\n\nIt is a small firm.\n\n## Risks\n\nThe {1} pumps have failed.\n\n"
    for vendors in ("Acme", "Acme Bolt", "Core Acme Bolt", "Bolt Core"):
        sections = (section.format(name, name.lower() + "-made") for name in vendors.split())
        genome.commit({"raw/tank.md": "# Vendors\n\n" + "".join(sections)})
        assert genome.run().outcomes == ["merged"]
        above = re.findall(r"(?m)^## (\w+)\n[^#]*## Risks.*\n\nThe (\w+)-made", body(genome))
        assert sorted(above) == sorted((name, name.lower()) for name in vendors.split())
