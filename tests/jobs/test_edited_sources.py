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


def test_a_correction_and_a_deletion_outlast_an_edit_to_their_section(quoted):
    edit(quoted, "It is warm too", "It is cold")
    edit(quoted, r"It is safe to drink from\.\[\^\w+\]\n", "")
    edit(quoted, 'source_date: ""', "source_date:")
    quoted.commit({"raw/tank.md": "---\ndate: 2026-01-02\n---\n" + CARE.replace("deep", "wide")})
    assert quoted.run().outcomes == ["merged"]
    text = body(quoted).partition("\n[^")[0]
    assert "It is cold" in text and "bowl is wide" in text
    assert "warm" not in text and "safe" not in text and text.count("kennel is dry") == 1


def test_a_persons_note_that_would_lose_its_place_holds_the_change(quoted):
    edit(quoted, r"(- Feed it chocolate.*\n)", r"\1  - This made ours ill.\n")
    quoted.commit({"raw/tank.md": CARE.replace("chocolate", "grapes")})
    source = quoted.run().source
    assert source["outcome"] == "held" and "This made ours ill" in source["reason"]
