"""Properties of the parsers of links, citations and sentences."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from kgbot.sources.splitting import MAX_SENTENCE, split
from kgbot.wiki.cited import cited_in
from kgbot.wiki.layout import GENOME, LinkStyle
from kgbot.wiki.links import Resolver, page_link, source_link, targets_in
from kgbot.wiki.markup import fold
from kgbot.wiki.statement import Citation
from tests.support.fuzzing import ROUNDS
from tests.support.wiki import EMPTY, with_files

PAGE = "wiki/concepts/page.md"
SIGNS = [*"[]()|#^<>`\\$*%\"':,.!?-_ 。é酵", "[[", "]]", "](", "%20", "a", "B", "1", "e.g.", "  "]
TEXT = st.lists(st.sampled_from(SIGNS), max_size=20).map("".join)
NAME = TEXT.map(lambda text: f"n{text}.md")
MARKDOWN = st.lists(
    st.sampled_from([*SIGNS, "\n", "---\n", "sources: ", "```\n", "[^1]: ", "raw/", "../", "\0"]),
    max_size=40,
).map("".join)
thorough = settings(max_examples=4 * ROUNDS)


@thorough
@given(NAME, TEXT, st.sampled_from(LinkStyle))
def test_a_link_leads_to_its_page_whatever_its_name_and_label(name, label, style):
    path = f"wiki/entities/{name}"
    layout = replace(GENOME, links=style, shared_names=frozenset())
    (target,) = targets_in(f"See {page_link(layout, path, f'A {label}', PAGE)}.")
    assert Resolver(layout, [path, PAGE]).resolve(target, PAGE) == path


@thorough
@given(NAME, st.sampled_from(["L1-2", "p. 3", "00:01:02", "row 4"]), TEXT, TEXT)
def test_a_citation_comes_back_from_its_footnote(name, place, heading, quotation):
    citation = Citation(f"raw/{name}", place, fold(heading), fold(f"It {quotation}"))
    assert Citation.parse(citation.footnote("k1", PAGE).removeprefix("[^k1]: ")) == citation


@thorough
@given(NAME, MARKDOWN)
def test_only_the_source_that_a_page_links_is_cited_whatever_follows(name, rest):
    path = f"raw/{name}"
    files = {path: "", "raw/other.md": "", PAGE: f"See {source_link(path, PAGE)}.\n\n{rest}"}
    assert cited_in(with_files(EMPTY, files)).sources == {path}


@thorough
@given(TEXT, st.sampled_from([1, 2, 200]))
def test_sentences_have_every_character_once_and_none_is_too_long(text, times):
    text = fold(text * times)
    sentences = [text[start:end] for start, end in split(text)]
    assert "".join(sentences).replace(" ", "") == text.replace(" ", "")
    assert all(len(sentence) <= MAX_SENTENCE for sentence in sentences)
