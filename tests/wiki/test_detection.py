import pytest

from kgbot.wiki.detection import layout_table
from kgbot.wiki.layout import PageType
from tests.support.vaults import layout_of


def pages(folder, text="# A page\n", names="abc"):
    return {"raw/a.md": "", **{f"{folder}/{name}.md": text for name in names}}


def test_folders_books_and_sections_are_found_under_chinese_names():
    index = "# 索引\n\n## 原始来源\n\n## 园艺\n\n- [[a]]：水泵\n- [[b]]\n- [[c]]\n\n"
    index += "## 资料\n\n## 实体页\n\n## 对照\n\n[[a]] [[d]]\n"
    files = {
        **pages("wiki/概念"),
        **pages("wiki/来源摘要", names="d"),
        **pages("wiki/实体", names="e"),
    }
    layout = layout_of({**files, "wiki/索引.md": index, "wiki/日志.md": ""})
    assert [*layout.folders.values()] == ["wiki/来源摘要", "wiki/实体", "wiki/概念"]
    assert [*layout.index_sections.values()] == ["资料", "实体页", "园艺"]
    assert (layout.index, layout.log) == ("wiki/索引.md", "wiki/日志.md")
    assert layout.index_separator == "："


@pytest.mark.parametrize("other", ["wiki/_index.md", "wiki/00-index.md"])
def test_a_plain_index_is_preferred_to_a_marked_one_beside_it(other):
    files = {**pages("wiki/concepts"), other: ""}
    assert layout_of(files).index == other
    assert layout_of({**files, "wiki/index.md": ""}).index == "wiki/index.md"


def test_an_index_under_another_name_counts_only_where_there_is_no_plain_one():
    files = {**pages("wiki/concepts"), "wiki/wiki-index.md": ""}
    assert layout_of(files).index == "wiki/wiki-index.md"
    assert layout_of({**files, "index.md": ""}).index == "index.md"
    assert not layout_of(pages("wiki")).is_page("wiki/wiki-index.md")


@pytest.mark.parametrize(
    ("folder", "beside", "raw"),
    [
        ("wiki/sources", "readings", "readings"),
        ("wiki/concepts", "readings", "raw"),
        ("wiki/sources", "src", "raw"),
    ],
)
def test_sources_are_where_the_pages_about_them_point(folder, beside, raw):
    files = {f"{beside}/a b.md": "", f"{folder}/a.md": f"From [it](../../{beside}/a%20b.md)."}
    assert layout_of(files).raws == (raw,)


def test_topics_join_the_one_folder_that_holds_pages_of_every_kind():
    assert layout_of(pages("wiki/pages")).folders[PageType.CONCEPT] == "wiki/pages"
    assert layout_of(pages("wiki/tools")).folders[PageType.CONCEPT] == "wiki/concepts"


@pytest.mark.parametrize(
    ("keys", "lists_sources"),
    [
        ("related: [[a]], [[b]]\nsources: [raw/a.md]", True),
        ("sources: 2", False),
        ("sources:\n  - file: raw/a.md", False),
    ],
)
def test_new_pages_list_their_sources_only_where_the_others_do(keys, lists_sources):
    layout = layout_of(pages("wiki/concepts", f"---\ncreated: 2025-03-01\n{keys}\n---\n"))
    assert "created" in layout.keys and ("sources" in layout.keys) == lists_sources


def test_entities_share_the_section_of_the_concepts_whose_folder_they_share():
    files = {**pages("wiki/concepts"), **pages("wiki/sources", names=["src-a"])}
    assert layout_of(files).index_sections[PageType.ENTITY] == "Concepts"


def test_a_layout_without_sections_can_be_written_down():
    files = {**pages("wiki"), "wiki/index.md": "# All\n\n- [[a]]\n- [[b]]\n- [[c]]\n"}
    table = layout_table(layout_of(files))
    assert table["sections"] == {} and layout_of(files, **table) == layout_of(files)


def test_a_folder_named_like_raw_holds_sources_if_pages_cite_it():
    files = {"raw-talks/a.md": "", "raw-data/a.md": "", "notes/a.md": ""}
    files |= pages("wiki", "See [[raw-talks/a]] and [[notes/a]], but not raw-data/a.md.")
    assert layout_of(files).raws == ("raw", "raw-talks")


def test_pages_that_each_name_one_source_show_where_such_pages_go():
    summary = '---\nraw: "[[raw/a]]"\n---\n'
    files = {**pages("wiki/digested", summary), **pages("wiki/concepts")}
    assert layout_of(files).folders[PageType.SOURCE] == "wiki/digested"
    files |= pages("wiki/tools", summary)
    assert layout_of(files).folders[PageType.SOURCE] == "wiki/sources"


def test_a_short_section_is_a_kinds_by_its_name_and_a_subfolders_is_not():
    index = "# 索引\n\n## 工具 (concepts/tools/)\n\n- [[a]]\n\n## 来源列表\n\n- [[s]]\n"
    files = {**pages("wiki/concepts/tools"), "wiki/sources/s.md": "", "wiki/index.md": index}
    sections = layout_of(files).index_sections
    assert (sections[PageType.SOURCE], sections[PageType.CONCEPT]) == ("来源列表", "Concepts")


def test_an_index_and_a_log_are_found_together_in_a_folder_of_their_own():
    files = {**pages("wiki/concepts"), "1-meta/index.md": "", "1-meta/log.md": ""}
    layout = layout_of(files)
    assert (layout.index, layout.log) == ("1-meta/index.md", "1-meta/log.md")
    assert layout_of(files, **layout_table(layout)) == layout
    assert layout_of({**files, "wiki/index.md": ""}).log == "wiki/log.md"
    del files["1-meta/log.md"]
    assert layout_of(files).index == "wiki/index.md"


def test_converted_sources_among_the_pages_are_not_taken_for_pages():
    name = "draining-a-pump-in-winter"
    files = {**pages("concepts"), **pages("extracted-ideas"), f"raw/{name}.pdf": ""}
    files |= {f"{folder}/{name}.md": "" for folder in ("parsed", "reviews")}
    assert layout_of(files).raws == ("raw", "parsed")
