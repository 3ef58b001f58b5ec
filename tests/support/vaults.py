"""Vaults as other tools and a year of use leave them: each is a mapping of paths to contents.

In each, every source is cited or recorded as ingested, and there is a page on the pump.
"""

import hashlib
import json

from kgbot.store.snapshots import decode
from kgbot.wiki.detection import detect_layout
from kgbot.wiki.snapshot import Snapshot
from tests.support.genome import Genome, git

MANUAL = "# Pump manual\n\nThe pump lifts water to the upper beds.\n"
SOIL = "# Soil test\n\nThe soil of the north bed is sandy.\n"
CLIP = (
    '---\ntitle: "Mulch in summer"\nsource: "https://example.org/mulch"\n'
    'author:\n  - "[[Gardener]]"\ntags:\n  - clippings\n---\nMulch keeps the ground moist.\n'
)
INSTRUCTIONS = {
    "README.md": "# My garden\n\nStart at the index.\n",
    "CLAUDE.md": "# Rules\n\nKeep the index current.\n",
    ".obsidian/app.json": "{}",
}


def untidy(folder):
    """Pages that break the usual promises."""
    pages = {
        "broken-yaml": "---\ntitle: Hoses: a list\n  tags: [a\n---\n\nSee [[nowhere]].\n",
        "windows": "\ufeff---\r\ntitle: Windows\r\n---\r\n\r\n# Windows\r\n\r\nOpen them.\r\n",
        "stray-nul": "# Stray\n\nA byte\0 got in.",
        "wide": "# Wide\n\nSaved by Notepad.\n".encode("utf-16"),
        "latin": "# Café\n\nAn old encoding.\n".encode("cp1252"),
        "open-fence": "# Open fence\n\n```sh\nwater --all\n",
        "empty": "",
    }
    return {f"{folder}/{name}.md": text for name, text in pages.items()}


def genome_vault():
    """As knowledge-genome keeps one."""

    def page(title, kind, body):
        keys = f"title: {title}\ntype: {kind}\ndomain: garden\ntags: [water]\nmaturity: stable\n"
        return f"---\n{keys}last_updated: 2025-03-01\nprivate: false\n---\n\n# {title}\n\n{body}\n"

    return {
        **INSTRUCTIONS,
        **untidy("wiki/concepts"),
        "raw/articles/pump-manual.md": MANUAL,
        "raw/transcripts/soil test.md": SOIL,
        "wiki/index.md": page(
            "Index",
            "index",
            "## Sources\n\n- [[sources/pump-manual]] — The maker's notes. `maturity: stable`\n\n"
            "## Entities\n\n<!-- None yet. -->\n\n## Concepts\n\n- [[concepts/pump]] — Lifts.\n"
            "- [[concepts/gone]] — Deleted long ago.",
        ),
        "wiki/log.md": page("Log", "log", "## [2025-03-01] INGEST | pump-manual\n\n- by: an agent"),
        "wiki/sources/pump-manual.md": page(
            "Pump manual", "source", "From [[raw/articles/pump-manual]]. See [[concepts/pump]]."
        ),
        "wiki/concepts/pump.md": page("Pump", "concept", "I oil it *myself*. %% Ask first. %%"),
        "wiki/concepts/soil.md": page(
            "Soil", "concept", "Sandy, says [the test](../../raw/transcripts/soil%20test.md)."
        ),
    }


def flat_vault():
    """As kb-tools keeps one: no titles among the keys, and the books at the top."""

    def page(title, body):
        return (
            f"---\ntags: [garden]\ndate: 2025-03-01\nsource_count: 1\n---\n\n# {title}\n\n{body}\n"
        )

    return {
        **INSTRUCTIONS,
        **{path.replace("wiki/", "wiki/concept-"): x for path, x in untidy("wiki").items()},
        "kb-schema.md": "# Schema\n\nOne page for each concept.\n",
        "raw/pump-manual.md": MANUAL,
        "raw/soil-test.md": SOIL,
        "index.md": "# Index\n\n## Watering\n\n- [[wiki/concept-pump]] : what lifts the water.\n\n"
        "## Sources\n\n- [[wiki/src-pump-manual]] : the maker's notes.\n"
        "- [[wiki/src-soil-test]] : the north bed.\n",
        "log.md": "# Log\n\n## [2025-03-01] ingest | Pump manual\n\nAdded two pages.\n\n"
        "## [2025-03-02] query | Is the soil sandy?",
        "wiki/concept-pump.md": page("Pump", "It lifts water ([[src-pump-manual#^lift]])."),
        "wiki/src-pump-manual.md": page(
            "Source: Pump manual", "Summary of [[raw/pump-manual]]. See [[concept-pump]]. ^lift"
        ),
        "wiki/src-soil-test.md": page("Source: Soil test", "Summary of [[raw/soil-test]]."),
    }


def obsidian_vault():
    """As obsidian-wiki keeps one: pages at the top, a manifest and `hot.md`."""

    def page(title, category, source, body):
        return (
            f"---\ntitle: >-\n    {title}\ncategory: {category}\ntags: [garden]\nsources:\n"
            f"  - {source}\nsummary: >-\n    About the garden.\nprovenance:\n  extracted: 0.9\n"
            "lifecycle: draft\ncreated: 2025-03-01T10:00:00Z\nupdated: 2025-03-01T10:00:00Z\n"
            f"---\n\n# {title}\n\n{body}\n"
        )

    def entry(text):
        digest = hashlib.sha256(text.encode()).hexdigest()
        return {
            "ingested_at": "2025-03-01T10:00:00Z",
            "size_bytes": len(text),
            "content_hash": f"sha256:{digest}",
            "pages_created": ["concepts/pump.md"],
        }

    manifest = {
        "version": 1,
        "sources": {
            "/Users/operator/vault/_raw/pump-manual.md": entry(MANUAL),
            "~/vault/_raw/soil-test.md": entry(SOIL),
            "Clippings/Mulch in summer.md": entry(CLIP),
            "~/.claude/projects/garden/session.jsonl": entry(""),
        },
        "stats": {"total_sources_ingested": 4, "total_pages": 4},
    }
    manual = "_raw/pump-manual.md"
    return {
        **INSTRUCTIONS,
        **untidy("concepts"),
        manual: MANUAL,
        "_raw/soil-test.md": SOIL,
        "Clippings/Mulch in summer.md": CLIP,
        ".manifest.json": json.dumps(manifest, indent=2),
        ".obsidian/templates.json": '{"folder": "Blanks"}',
        "Blanks/Rain tank.md": "# <% tp.file.title %>\n",
        "_meta/taxonomy.md": "# Tags\n\n- garden\n",
        "_archives/2025-01/concepts/pump.md": "# Pump\n\nAn earlier page.\n",
        "_insights.md": "# Insights\n",
        "index.md": "---\ntitle: Wiki Index\n---\n\n# Wiki Index\n\n## Concepts\n"
        "- [[pump]] — Lifts water ( #garden)\n\n## Entities\n- [[nursery]] — A shop ( #garden)\n\n"
        "## References\n\n*Nothing yet.*\n",
        "log.md": '# Wiki Log\n\n- [2025-03-01T10:00:00Z] INIT vault_path="~/vault"\n'
        f'- [2025-03-01T10:30:00Z] INGEST source="{manual}" pages_updated=0 pages_created=2\n',
        "hot.md": "---\ntitle: Hot Cache\nupdated: 2025-03-01T10:30:00Z\n---\n\n# Hot Cache\n\n"
        "## Recent Activity\n\n- Read the pump's manual.\n\n## Key Takeaways\n\nWater early.\n",
        "concepts/pump.md": page("Pump", "concepts", manual, "From the [[nursery]]. ^[inferred]"),
        "entities/nursery.md": page("Nursery", "entities", manual, "It sells a [[pump]]."),
        "skills/priming.md": page("Priming", "skills", manual, "Ask the [[nursery]] how."),
        "journal/pump.md": page("A day at the pump", "journal", manual, "See [[priming]]."),
    }


def loose_vault():
    """After no tool: in a subfolder, with Markdown links, a table for an index, and CRLF."""

    def page(title, kind, body):
        keys = f"title: {title}\ntype: {kind}\ncreated: 2025-03-01\nupdated: 2025-03-01\n"
        return f"---\n{keys}---\n\n# {title}\n\n{body}\n"

    files = {
        "sources/pump manual.md": MANUAL,
        "Wiki/Index.md": "# Contents\n\n## Ideas\n\n| Page | Summary | Updated |\n|-|-|-|\n"
        "| [Pump](Ideas/Pump.md) | Lifts. | May |\n| [Soil](Ideas/Soil.md) | Sand. | May |\n"
        "| [Drip line](Ideas/Drip%20line.md) | Slow. | May |\n\n## 📚 Sources (1)\n\n"
        "* [Pump manual](Sources/Pump%20manual.md)\n",
        "Wiki/LOG.md": "# Log\n\nNewest first.\n\n## [2025-05-01] lint | all\n\n"
        "## [2025-03-01] ingest | Pump manual\n",
        "Wiki/README.md": "# How to read this\n",
        "Wiki/templates/concept.md": page("Title", "concept", "{{body}}"),
        "Wiki/Ideas/Pump.md": page("Pump", "concept", "It feeds the [drip line](Drip%20line.md)."),
        "Wiki/Ideas/Soil.md": page("Soil", "concept", "See [the pump](Pump.md)."),
        "Wiki/Ideas/Drip line.md": page("Drip line", "concept", "See [soil](./Soil.md)."),
        "Wiki/Sources/Pump manual.md": page(
            "Pump manual", "source", "From [the file](../../sources/pump%20manual.md)."
        ),
    }
    files = {f"garden/{path}": text.replace("\n", "\r\n") for path, text in files.items()}
    return {**INSTRUCTIONS, "scripts/notes.md": "# Scripts\n", **files}


VAULTS = {
    "genome": genome_vault,
    "flat": flat_vault,
    "obsidian": obsidian_vault,
    "loose": loose_vault,
}


def layout_of(files, **table):
    texts = _texts(files)
    return detect_layout(texts, lambda paths: {p: texts[p] for p in paths if p in texts}, table)


def snapshot_of(files, layout=None):
    layout = layout or layout_of(files)
    texts = {p: x for p, x in _texts(files).items() if layout.is_page(p) or p in layout.books}
    return Snapshot(layout, frozenset(files), texts)


def committed(path, files) -> Genome:
    path.mkdir(parents=True)
    git(path, "init", "--quiet", "--initial-branch=main")
    vault = Genome(path)
    vault.commit(files)
    return vault


def _texts(files):
    return {path: x if isinstance(x, str) else decode(x) for path, x in files.items()}
