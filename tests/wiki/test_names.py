import unicodedata

import pytest

from kgbot.wiki.names import name_key, slug


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Version specifiers", "version-specifier"),
        ("Type aliases", "type alias"),
        ("Dependencies", "dependency"),
        ("Café", unicodedata.normalize("NFD", "Café")),
        ("İstanbul", "istanbul"),
    ],
)
def test_spellings_of_one_name_share_a_key(one, other):
    assert name_key(one) == name_key(other)


def test_distinct_names_keep_distinct_keys_and_slugs():
    names = ["C", "C++", "C#", "HTTP", "HTTPS", "किताब", "कुतुब", "酵母", "🙂", "🙃", "1.10", "1.1"]
    assert (
        len({name_key(name) for name in names}) == len({slug(name) for name in names}) == len(names)
    )


def test_slugs_stay_readable_in_their_own_script():
    assert [slug(name) for name in ("酵母", "किताब", "C++", "a/b: c")] == [
        "酵母",
        "किताब",
        "c-plus-plus",
        "a-b-c",
    ]


@pytest.mark.parametrize("title", ["Agents", "CLAUDE", "Gemini"])
def test_no_topic_gets_the_name_of_an_agents_instruction_file(title):
    assert slug(title) == f"{title.lower()}-page"


def test_a_long_name_fits_a_file_system():
    assert len(slug("酵" * 500).encode()) <= 80
