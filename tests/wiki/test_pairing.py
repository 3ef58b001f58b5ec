import pytest

from kgbot.wiki.cited import cited_in
from kgbot.wiki.pairing import paired
from tests.support.wiki import EMPTY, with_files

SOURCE = "raw/Watering in a dry August.md"


def meant(pages, *sources, **titles):
    titles = {**dict.fromkeys(sources, ""), **titles}
    wiki = with_files(EMPTY, {**dict.fromkeys(titles, ""), **pages})
    return sorted(paired(wiki, cited_in(wiki).hints, titles, lambda *_: True))


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("wiki/sources/watering-in-a-dry-august.md", "It helps."),
        ("wiki/sources/2025-08-01-watering-in-a-dry-august-summary.md", "It helps."),
        ("wiki/sources/drought.md", "# Summary: Watering in a Dry August\n"),
        ("wiki/a/摘要-watering_in_a_dry_august.md", "---\ntype: source\n---\n"),
        ("wiki/a.md", "---\nsources: [raw/watering-in-a-dry-august.md]\n---\n"),
        ("wiki/a.md", "---\nsource: Ann Lee (2025), Watering in a dry August, a blog\n---\n"),
        ("wiki/a.md", "## Sources\n\n- “Watering in a dry August” by Ann Lee"),
        ("wiki/a.md", "It helps (source: watering-in-a-dry-august)."),
    ],
)
def test_a_page_means_the_source_whose_name_it_has_or_gives_in_any_spelling(page, text):
    assert meant({page: text}, SOURCE) == [SOURCE]
    assert meant({page: text}, "raw/Watering in a dry August 2.md", "raw/A dry August.md") == []


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("wiki/concepts/watering-in-a-dry-august.md", "A topic is about no one source."),
        ("wiki/sources/watering-in-a-dry-august.md", "---\nkgbot_format: 1\n---\n"),
        ("wiki/sources/watering-in-a-dry-august.md", "From [[raw/other.md]]."),
        ("wiki/sources/watering-in-a-dry-august.md", "---\nsource: raw/gone.pdf\n---\n"),
        ("wiki/sources/watering-in-a-dry-august-again.md", "It helps."),
        ("wiki/a.md", "Watering in a dry August, they say, helps."),
        ("wiki/a.md", "## References\n\n- Watering in a dry August"),
        ("wiki/a.md", "## Sources\n\n```\nWatering in a dry August\n```"),
        ("wiki/a.md", "---\nsource: Watering in a dry August, part 2\n---\n"),
        ("wiki/a.md", "Source: Watering in a dry August (II)"),
        ("wiki/a.md", "Source: Watering in a dry August: the sequel"),
        ("wiki/log.md", "Source: Watering in a dry August"),
    ],
)
def test_a_name_that_may_be_another_works_or_is_not_given_as_a_source_means_none(page, text):
    assert meant({page: text}, SOURCE, "raw/other.md") == []


def test_the_title_of_another_page_means_that_page():
    pages = {"wiki/a.md": "Source: Watering in a dry August"}
    assert meant({**pages, "wiki/b.md": "# Watering in a dry August\n"}, SOURCE) == []


def test_a_series_is_told_apart_by_its_dates_and_numbers():
    april, may = (f"raw/2025-0{month}-01 allotment society.md" for month in (4, 5))
    pages = {"wiki/sources/20250401-minutes.md": "# Allotment society\n"}
    assert meant(pages, april, may) == [april]
    assert meant(pages, may) == []
    assert meant({"wiki/sources/allotment-society.md": ""}, april, may) == []
    pages = {"wiki/sources/lesson-3.md": "# A course in pruning\n"}
    assert meant(pages, **{"raw/3.md": "A course in pruning"}) == ["raw/3.md"]
    assert meant(pages, **{"raw/4.md": "A course in pruning"}) == []


def test_a_short_name_counts_only_where_pages_are_usually_named_after_their_sources():
    sources = ["raw/hose.md", "raw/pump.md", "raw/tank.md"]
    pages = {source.replace("raw", "wiki/sources"): "" for source in sources}
    assert meant(pages, *sources) == sources
    assert meant(pages, *sources[:2]) == []


def test_a_page_about_code_or_data_has_its_name_without_the_extension():
    page, name = {"wiki/sources/pump-controller-2db1.md": ""}, "raw/pump-controller-2db1"
    assert meant(page, f"{name}.js") == [f"{name}.js"]
    assert meant(page, f"{name}.js", f"{name}.md") == [f"{name}.md"]
    assert meant(page, f"{name}.js", f"{name}.css") == []
    assert meant(page, f"{name}.test.js", f"{name}.js.map", f"{name}.2") == []
    assert meant({"wiki/a.md": f"---\nsource: {name}.md\n---\n"}, f"{name}.js") == []


@pytest.mark.parametrize(
    "start",
    [
        "github.com/ann/garden/blob/main",
        "raw.githubusercontent.com/ann/garden/refs/heads/main",
        "gitlab.com/club/plots/garden/-/blob/0f3a",
        "git.example.org/ann/garden/src/branch/main",
    ],
)
def test_a_forges_address_of_a_source_counts_if_its_name_is_a_telling_one(start):
    def page(path):
        return {"wiki/a.md": f"See https://{start}/{path.replace(' ', '%20')}#L4."}

    assert meant(page(SOURCE), SOURCE) == [SOURCE]
    assert meant(page(f"docs/{SOURCE}"), SOURCE) == []
    assert meant(page("raw/notes.md"), "raw/notes.md") == []


@pytest.mark.parametrize(
    "text",
    [
        "It is all in Watering in a dry August.md, they say.",
        "It is all in `watering_in_a_dry_august.md`.",
        "See [it](../raw/wátering-in-a-dry-august.md).",
        "Kept as /home/ann/vault/raw/watering-in-a-dry-august.md.",
        "| 7 | watering-in-a-dry-august | done |",
        "---\nbased_on:\n  - {id: watering-in-a-dry-august}\n---\n",
        "The scan, `raw/Watering in a dry August.pdf`, is not in git.",
        "It was [in the inbox](../raw/inbox/Watering%20in%20a%20dry%20August.md).",
    ],
)
def test_a_files_name_counts_anywhere_and_in_any_spelling(text):
    assert meant({"wiki/a.md": text}, SOURCE) == [SOURCE]
    assert meant({"wiki/a.md": text}, "raw/Watering in a dry August 2.md") == []


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        ("Edit package.json first.", ["raw/pumpd/package.json"]),
        ("See dry-august.md.", ["raw/2024/dry-august.md", "raw/2025/dry-august.md"]),
        ("See very-dry-august.md and old/dry-august.md.", ["raw/dry-august.md"]),
        ("On drip-watering.", ["raw/drip-watering.md"]),
        ("#watering-in-a-dry-august", [SOURCE]),
        ("## To read\n\n- watering-in-a-dry-august.md", [SOURCE]),
        ("- [ ] watering-in-a-dry-august.md", [SOURCE]),
        ("**Next file:** `watering-in-a-dry-august.md`", [SOURCE]),
    ],
)
def test_a_name_that_is_common_ambiguous_or_for_later_means_none(text, sources):
    assert meant({"wiki/a.md": text}, *sources) == []


def test_a_name_that_is_also_a_pages_means_the_page():
    pages = {"wiki/concepts/watering-in-a-dry-august.md": ""}
    for text in ("See watering-in-a-dry-august.", "See watering-in-a-dry-august.md."):
        assert meant({**pages, "wiki/a.md": text}, SOURCE) == []


PAPER, LINK = "raw/Drip lines_2104.05343v1.pdf", "https://arxiv.org/abs/2104.05343"


@pytest.mark.parametrize(
    ("text", "others", "is_meant"),
    [
        (f"| **Link** | [arXiv 2104.05343]({LINK}) |", [], True),
        (f"---\nsource_url: {LINK}v1\n---\n", ["raw/2104.05344.pdf"], True),
        (f"Link: {LINK}", ["raw/2104.05343v2.pdf"], False),
        (f"## Metadata\n\nLink: {LINK}", ["raw/my notes on 2104.05343.md"], True),
        (f"Link: {LINK}v2", [], False),
        (f"## See also\n\n- Paper: {LINK}", [], False),
        (f"Source: https://example.org/blog (it discusses {LINK})", [], False),
        (f"baseline_paper: {LINK}", [], False),
        (f"It builds on {LINK}.", [], False),
        (f"Related link: {LINK}", [], False),
        (f"Link: https://example.org/blog\n\nPaper: {LINK}", [], False),
        (f"## References\n\n- Paper: {LINK}", [], False),
        (f"## To read\n\n- Paper: {LINK}", [], False),
    ],
)
def test_a_paper_is_known_by_the_arxiv_number_that_its_page_gives_first(text, others, is_meant):
    assert meant({"wiki/sources/drip-lines-in-clay.md": text}, PAPER, *others) == [PAPER] * is_meant
    assert meant({"wiki/concepts/drip-lines-in-clay.md": text}, PAPER, *others) == []


def test_a_short_title_is_enough_if_it_is_the_whole_name_of_one_file():
    page = "wiki/sources/a.md"
    assert meant({page: "# ADR.md"}, "raw/ADR.md") == ["raw/ADR.md"]
    assert meant({page: "# ADR"}, "raw/ADR.md") == []
    assert meant({page: "# ADR.md"}, "raw/a/ADR.md", "raw/b/ADR.md") == []
