import json
import re
import sqlite3
from contextlib import closing

import networkx as nx
import pytest

from kgbot.jobs.exchange.formats import Format
from tests.support.exchange import TITLES, exported, files_in, hostile_pages, page, written
from tests.support.genome import Genome
from tests.support.vaults import VAULTS, committed

RING = {(f"concepts/p{at}", f"concepts/p{(at + 1) % len(TITLES)}") for at in range(len(TITLES))}
EDGES = sorted((*pair, kind) for pair in RING for kind in ("links_to", "supersedes"))


@pytest.fixture
def hostile(genome):
    genome.commit(hostile_pages())
    return genome


def test_networkx_reads_the_json_and_the_graphml_with_hostile_titles(hostile, tmp_path):
    document = json.loads(exported(hostile, "json", tmp_path / "g.json").read_text())
    linked = nx.node_link_graph(document, edges="edges")
    marked_up = nx.read_graphml(exported(hostile, "graphml", tmp_path / "g.graphml"))
    for net in (linked, marked_up):
        assert [title for _, title in net.nodes(data="title")] == TITLES
        assert sorted(net.edges(data="type")) == EDGES
        assert net.graph["commit"] == hostile.git("rev-parse", "HEAD")
    assert (document["version"], linked.nodes["concepts/p0"]["aliases"]) == (1, TITLES[:1])
    assert json.loads(marked_up.nodes["concepts/p1"]["tags"]) == [TITLES[1]]


def test_sqlite_loads_the_sql_and_a_later_export_replaces_it(hostile, tmp_path):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(exported(hostile, "sql", tmp_path / "g.sql").read_text())
        for query in (
            "title FROM kgbot_pages ORDER BY id",
            "alias FROM kgbot_aliases ORDER BY page",
        ):
            assert [text for (text,) in database.execute(f"SELECT {query}")] == TITLES
        assert sorted(database.execute("SELECT source, target, type FROM kgbot_edges")) == EDGES
        hostile.git("rm", "-q", "wiki/concepts/p0.md")
        hostile.commit({})
        database.executescript(exported(hostile, "sql", tmp_path / "g.sql").read_text())
        assert sorted(database.execute("SELECT title FROM kgbot_pages")) == sorted(zip(TITLES[1:]))


def test_in_cypher_a_title_is_only_ever_inside_a_string(hostile, tmp_path):
    script = exported(hostile, "cypher", tmp_path / "g.cypher").read_text()
    string = r"'(?:[^'\\\n]|\\['\\])*'"
    titles = re.findall(rf"title: ({string}(?: \+ {string})*), type", script)
    joined = ("".join(piece[1:-1] for piece in re.findall(string, title)) for title in titles)
    assert [re.sub(r"\\(.)", r"\1", title) for title in joined] == TITLES
    code = re.sub(string, "", script)
    assert (code.count(";"), code.count("DELETE"), "\\u" in script) == (5, 1, False)
    assert "[:SUPERSEDES " in code


def test_in_org_a_title_opens_no_link_keyword_heading_or_call(hostile, tmp_path):
    nodes = [
        data.decode() for data in files_in(exported(hostile, "org-roam", tmp_path / "o")).values()
    ]
    ids = [re.match(r":PROPERTIES:\n:ID: ([0-9a-f-]{36})\n", node)[1] for node in nodes]
    for at, node in enumerate(nodes):
        assert f"\n#+title: {TITLES[at]}\n" in node.replace("\u200b", "")
        following = ids[(at + 1) % len(ids)]
        assert re.findall(r"\[\[([^\]]*)", node) == [f"id:{following}"] * 2
        assert node.count("]]") == 2
        assert f"\n- SUPERSEDES :: [[id:{following}][" in node
        assert re.findall(r"(?m)^(?:#\+\w+|\*+ |:END:)", node) == [
            *(":END:", "#+title", "#+filetags", "#+options")
        ]
        assert not re.search(r"\{\{\{|src_sh\{|shell:|<%%|Local Variables:", node)


def test_org_keeps_a_pages_structure_and_its_text_stays_text(genome, tmp_path):
    body = (
        "# Pump\n\nIt **lifts** `H2O` to [[tank|the tank]], as [it says](https://e.org/a).[^n]\n\n"
        "## TODO list\n\n1. One\n   - \\*two\\*\n\n"
        "| A | B |\n| - | - |\n| [[tank\\|t]] | a\\|b |\n\n"
        '```sh\n* glob\n#+end_src\n```\n\n\\#+include: "x"\n\n[run](elisp:x)\n\n[^n]: A note.'
    )
    genome.commit({"wiki/pump.md": page("Pump", body), "wiki/tank.md": page("Tank")})
    nodes = files_in(exported(genome, "org-roam", tmp_path / "o"))
    tank = re.search(":ID: (.*)", nodes["tank.org"].decode())[1]
    assert nodes["pump.org"].decode().replace("\u200b", "·").partition("\n\n\n")[2] == (
        f"It *lifts* ~H2O~ to [[id:{tank}][the tank]], as [[https://e.org/a][it says]].[fn:n]\n\n"
        "* ·TODO list\n\n1. One\n   - *·two*\n\n"
        f"| A | B |\n|-\n| [[id:{tank}][t]] | a\\vert{{}}b |\n\n"
        "#+begin_src sh :eval never\n,* glob\n,#+end_src\n#+end_src\n\n"
        '·#+include: "x"\n\nrun\n\n[fn:n] A note.\n\n'
    )


def test_an_org_id_outlasts_edits_and_moves_and_goes_to_no_other_page(genome, tmp_path):
    def ids():
        nodes = files_in(exported(genome, "org-roam", tmp_path / "o"))
        return {name: re.search(rb":ID: (.*)", node)[1] for name, node in nodes.items()}

    genome.commit({"wiki/pump.md": page("Pump", "It lifts water.")})
    first = ids()
    genome.commit({"wiki/pump.md": page("Hand pump", "It is worked by hand.")})
    assert ids() == first
    genome.git("mv", "wiki/pump.md", "wiki/hand.md")
    genome.commit({})
    genome.commit({"wiki/pump.md": page("Pump", "Another one.")})
    assert ids()["hand.org"] == first["pump.org"] != ids()["pump.org"]


def test_no_format_and_no_insight_has_anything_of_a_private_page(genome, tmp_path):
    public = page(
        "Shed",
        "Kept dry, as [[private/zqloan|zqlabel]] and [a zq](zqkey.md) and [[Zq Alias]] say.[^a]\n\n"
        "- [[zqtag]]: zqabout\n- [[tank]]\n\n`[[zqbroken]]` <!-- wiki/concepts/zq inline.md -->\n\n"
        '[^a]: [[raw/private/zqbank.md]] L1: "zqquote"\n[r]: ../private/zqgone.md "zq"',
        supersedes=["Zq title", "[[tank]]"],
        related=["[[zqloan]]", "zqvisibility"],
        sources=["raw/private/zqbank.md"],
    )
    link = "zqbody [[shed]] [[zqwanted]]"
    genome.commit(
        {"wiki/concepts/zqkey.md": page("Zq title", link), "wiki/concepts/zqold.md": link}
    )
    before = genome.git("rev-parse", "HEAD")
    (genome.path / "wiki/private").mkdir(exist_ok=True)
    genome.git("mv", "wiki/concepts/zqold.md", "wiki/private/p1.md")
    genome.commit(
        {
            "wiki/concepts/shed.md": public,
            "wiki/concepts/tank.md": page("Tank", "A public/private split.", tags=["private keys"]),
            "wiki/private/zqloan.md": page("Zq loan", link),
            "raw/private/zqbank.md": "zqquote",
            "wiki/concepts/zqkey.md": page("Zq title", link, private=True, aliases=["Zq alias"]),
            "wiki/concepts/zqtag.md": f"---\ntags:\n  - a\n  - visibility/pii\n---\n{link}",
            "wiki/concepts/zqvisibility.md": page("Zq", link, visibility="Private"),
            "wiki/concepts/zqbroken.md": f"---\ntitle: a: b: [\nprivate: yes\n---\n{link}",
            "wiki/concepts/zqmac.md": f"---\rprivate: true\r---\r{link}",
            "wiki/concepts/zq inline.md": f"{link} #private",
            "wiki/sources/zqof.md": page("Zq", link, source_path="raw/private/zqbank.md"),
            "wiki/index.md": "# Index\n\n- [[concepts/zqkey|Zq title]]\n",
            "wiki/log.md": "# Log\n\n## [2026-01-01] INGEST | zqkey\n",
        }
    )
    for format in Format:
        exported(genome, format, tmp_path / "out" / format)
    for path in (tmp_path / "out").rglob("*"):
        text = re.sub(rb"'sha256-.*?'", b"", path.read_bytes()) if path.is_file() else b""
        assert b"zq" not in text.lower() + path.name.encode(), path
    assert "zq" not in genome.kgbot("insights", "--base", before).out.lower()
    bundle = files_in(tmp_path / "out/okf")
    assert b"as (private) and (private) and (private) say." in bundle["concepts/shed.md"]
    assert b"supersedes:\n- /concepts/tank.md\n" in bundle["concepts/shed.md"]
    assert b"\nA public/private split.\n" in bundle["concepts/tank.md"]
    counts = genome.kgbot("export", "--format", "json", "--out", tmp_path / "g").json
    assert [counts[key] for key in ("pages", "withheld", "altered")] == [2, 7, 1]


def test_a_private_pages_name_is_taken_out_of_prose_and_other_words_stay(genome, tmp_path):
    said = "It came up in the zebra\nlawsuit and 離婚協議書. Health is a lawsuit. See Water Rights."
    genome.commit(
        {
            "wiki/concepts/pump.md": page("Pump", said, matter="zebra-lawsuit"),
            "wiki/concepts/wide.md": page("Wide", "Café [[case]], [[pump]].").encode("utf-16"),
            "wiki/concepts/law.md": page("Water rights in Spain"),
            "wiki/concepts/case.md": page(
                "Zebra Lawsuit", private=True, aliases=["Health", "離婚協議書", "Water rights"]
            ),
        }
    )
    bundle = files_in(exported(genome, "okf", tmp_path / "okf"))
    left = b"in the (private) and (private). Health is a lawsuit. See Water Rights."
    assert left in bundle["concepts/pump.md"] and b"zebra" not in b"".join(bundle.values()).lower()
    assert "Café (private), [".encode() in bundle["concepts/wide.md"]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_page_in_another_encoding_keeps_its_title_and_links(genome, tmp_path, encoding):
    text = "---\ntitle: Café\n---\nThe café is by the [[pump]].\n"
    genome.commit({"wiki/cafe.md": text.encode(encoding), "wiki/pump.md": page("Pump")})
    graph = json.loads(exported(genome, "json", tmp_path / "g.json").read_text())
    assert (graph["nodes"][0]["title"], len(graph["edges"])) == ("Café", 1)


def test_a_private_genome_is_exported_only_when_asked_and_for_its_owner_alone(tmp_path):
    genome, out = Genome.create(tmp_path / "money", "--private"), tmp_path / "g.json"
    result = genome.kgbot("export", "--format", "json", "--out", out)
    assert (result.status, "--allow-private" in result.err, out.exists()) == (2, True, False)
    assert exported(genome, "json", out, "--allow-private").stat().st_mode & 0o777 == 0o600


def test_only_an_earlier_exports_files_are_replaced_or_removed(genome, tmp_path):
    def refusal(format, out):
        result = genome.kgbot("export", "--format", format, "--out", out)
        assert result.status == 2
        return result.err

    genome.commit({"wiki/a/old.md": page("Old"), "wiki/pump.md": page("Pump")})
    out = written(tmp_path / "roam", {"mine.org": "mine", "pump.org": "mine too"})
    assert "no earlier export" in refusal("json", out / "mine.org")
    assert "pump.org is yours" in refusal("org-roam", out)
    assert files_in(out) == {"mine.org": b"mine", "pump.org": b"mine too"}

    (out / "pump.org").unlink()
    exported(genome, "org-roam", out)
    genome.commit({"wiki/a/old.md": page("Old", private=True), "wiki/pump.md": page("Pump", "New")})
    exported(genome, "org-roam", out)
    assert (sorted(files_in(out)), (out / "a").exists()) == (["mine.org", "pump.org"], False)
    assert b"New" in files_in(out)["pump.org"]
    (out / "pump.org").write_text("my notes")
    assert "edited" in refusal("org-roam", out)
    assert (out / "pump.org").read_text() == "my notes"

    (linked := tmp_path / "linked").mkdir()
    (linked / "pump.org").symlink_to(tmp_path / "elsewhere")
    assert "A link" in refusal("org-roam", linked)
    assert "sources or pages" in refusal("okf", genome.path / "wiki/out")
    assert "sources or pages" in refusal("json", genome.path / "raw/g.json")


@pytest.mark.parametrize("name", VAULTS)
def test_every_layout_has_a_graph_and_comes_back_from_its_bundle(name, genome, tmp_path):
    vault = committed(tmp_path / "vault", VAULTS[name]())
    graph = json.loads(exported(vault, "json", tmp_path / "g.json").read_text())
    assert len(graph["nodes"]) > 1 and graph["edges"]
    assert vault.kgbot("insights").json["totals"]["pages"] == len(graph["nodes"])
    assert genome.kgbot("import", exported(vault, "okf", tmp_path / "b")).status == 0
    for node in graph["nodes"]:
        back = genome.path / f"wiki/{node['id']}.md"
        assert back.read_bytes() == (vault.path / node["path"]).read_bytes()
    again = json.loads(exported(genome, "json", tmp_path / "g.json").read_text())
    assert again["edges"] == graph["edges"]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("raw/a.md", "# Care", "---\nprivate: true\n---\n# Care"),
        ("wiki/sources/a.md", "private: false", "private: true"),
    ],
)
def test_nothing_drawn_from_a_source_is_exported_once_it_is_marked(
    genome, tmp_path, path, old, new
):
    said = "{0} is a medicine for the heart. {0} is taken {1} a day. The {0} dose is 5 mg.\n\n"
    own, shared = said.format("Zqorb", "twice"), said.format("Aspirin", "zqoften")
    genome.commit({"raw/a.md": f"# Care\n\n## Zqorb\n\n{own}## Aspirin\n\n{shared}"})
    assert genome.run().outcomes == ["merged"]
    mine = genome.read("wiki/entities/aspirin.md").replace("## S", "It thins the blood.\n\n## S")
    genome.commit({"wiki/entities/aspirin.md": mine})
    before = files_in(exported(genome, "okf", tmp_path / "before"))
    [topic] = [name for name in before if name.endswith("/aspirin.md")]
    assert b"zqoften" in before[topic] and any("zqorb" in name for name in before)

    genome.commit({path: genome.read(path).replace(old, new)})
    after = files_in(exported(genome, "okf", tmp_path / "after"))
    graph = exported(genome, "json", tmp_path / "graph.json").read_bytes()
    assert b"zq" not in b"".join((graph, *after.values())).lower()
    assert b"thins the blood" in after[topic]
