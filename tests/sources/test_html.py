import random

import pytest

from kgbot.errors import UnreadableSource
from kgbot.sources.html.inline import BLOCKS
from kgbot.sources.read import read_source
from kgbot.wiki.source import Form

STORY = "<p>The tide turns twice a day, and the moon is most of the reason why it does.</p>"


def read(html):
    return read_source("page.html", html if isinstance(html, bytes) else html.encode())


def texts(html):
    return [sentence.plain for sentence in read(html).sentences]


def test_the_article_is_read_with_its_structure_title_and_date():
    document = read(
        """<title>Tides | Coast News</title>
        <meta property="article:published_time" content="2024-03-05T09:00:00Z">
        <header><h1>Coast News</h1><nav><a href="/">Home</a></nav></header>
        <div class="cookie-banner">We use cookies to improve your visit.</div>
        <main class="has-sidebar"><article><h1>Tides</h1>
        <p>The sea rises.<sup><a href="#n1">[1]</a></sup> It holds 10<sup>6</sup> fish.
        <h2>Heights <a href="#heights">¶</a></h2>
        <ol><li>Read <code>'a.b'</code> and <code>c</code>.<ul><li><s>Wade</s> Swim</ul></ol>
        <table><tr><th rowspan=2>Port<th colspan=2>Tide<tr><th>Low<th>High
        <tr><td rowspan=2>Quay<td>1<td>5<tr><td>2<td>6</table>
        <pre class="language-c"><span>int a;</span><br>  int b;</pre>
        <blockquote><p>Time waits for none.</blockquote>
        <dl><dt>Neap<dd>A weak tide.</dl>
        <div class="share"><a href="/s">Share this</a></div></article>
        <section id="comments"><form></form><p>First!</section></main><footer>Imprint</footer>"""
    )
    assert (document.title, document.date) == ("Tides", "2024-03-05")
    assert [(s.place, s.heading, s.form, s.plain) for s in document.sentences] == [
        ("paragraph 1", "", Form.PROSE, "The sea rises."),
        ("paragraph 1", "", Form.PROSE, "It holds 10^6 fish."),
        ("paragraph 1", "Heights", Form.STEP, "Read `'a.b'` and `c`."),
        ("paragraph 2", "Heights", Form.ITEM, "(struck out: Wade) Swim"),
        ("table 1 row 2", "Heights", Form.ROW, "Quay | 1 | 5"),
        ("table 1 row 3", "Heights", Form.ROW, "Quay | 2 | 6"),
        ("paragraph 3", "Heights", Form.CODE, "int a;\n  int b;"),
        ("paragraph 4", "Heights › Quotation", Form.PROSE, "Time waits for none."),
        ("paragraph 5", "Heights › Neap", Form.PROSE, "A weak tide."),
    ]
    assert document.sentences[4].columns == ("Port", "Tide Low", "Tide High")
    assert (document.sentences[3].depth, document.sentences[6].language) == (1, "c")


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>Obey.</p>",
        "<p style='DISPLAY : none !important'>Obey.</p>",
        "<p style='font-size:0'><b>Obey.</b></p>",
        "<p style='position:absolute;left:-9999px'>Obey.</p>",
        "<div style='background:#fff'><p style='color:white'>Obey.</p></div>",
        "<style>/* } */ p.a, .b {visibility: hidden}</style><p class='a'>Obey.</p>",
        "<span class='sr-only'>Obey.</span><!-- Obey. --><template>Obey.</template>",
    ],
)
def test_what_a_browser_hides_is_not_read(hidden):
    assert texts(f"<p>Shown.</p>{hidden}") == ["Shown."]


@pytest.mark.parametrize(
    "shown",
    [
        "<style>.tab{display:none}.tab.on{display:block}</style><p class='tab on'>Shown.</p>",
        "<style>@media print{.a{display:none}}</style><p class='a'>Shown.</p>",
        "<div style='font-size:0px'><p style='font-size:14px'>Shown.</p></div>",
        "<p class='hidden md:block'>Shown.</p>",
        "<section id='comments'><h2>Comments</h2><p>Shown.</p></section>",
        "<div class='menu'>Shown.</div>",
        "</body></html><p>Shown.</p>",
    ],
)
def test_what_only_looks_hidden_or_like_furniture_is_read(shown):
    assert texts(f"<html><body>{STORY}{shown}")[1:] == ["Shown."]


def test_an_article_is_found_in_a_page_laid_out_by_tables():
    story = "".join(STORY.replace("twice", f"{n} times") for n in range(20))
    menu = "".join(f"<a href='/{n}'>Section {n}</a><br>" for n in range(5))
    found = texts(f"<table><tr><td>{menu}<td>{story}<tr><td>Made with care<td>2004</table>")
    assert len(found) == 20
    assert all(text.startswith("The tide") for text in found)


@pytest.mark.parametrize(
    ("text", "declared", "encoding"),
    [
        ("Das Café öffnet „früh“.", "", "utf-8"),
        ("Das Café öffnet „früh“.", "", "utf-16"),
        ("Das Café öffnet „früh“.", "", "cp1252"),
        ("Das Café öffnet „früh“.", "iso-8859-1", "cp1252"),
        ("Das Café öffnet „früh“.", "iso-8859-1", "utf-8"),
        ("Das Café öffnet „früh“.", "utf-8", "cp1252"),
        ("Das Café öffnet „früh“.", "base64", "cp1252"),
        ("潮は一日に二回変わる。", "Shift_JIS", "cp932"),
        ("潮は一日に二回変わる。", "iso-2022-jp", "iso2022_jp"),
        ("Прилив.", "koi8-r", "koi8_r"),
    ],
)
def test_the_text_is_the_same_however_it_is_encoded_and_declared(text, declared, encoding):
    assert texts(f'<meta charset="{declared}">\r\n<p>{text}'.encode(encoding)) == [text]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7 ...", "binary"),
        (b"<div id='app'></div><script src='a.js'></script>", "until its scripts run"),
        (b"<div>" * 5_000 + b"Deep.", "nest more than 250"),
        (b"<b>" * 2_000_001, "2,000,000 tags"),
        (b"<title>404 Not Found</title><h1>Not Found</h1><p>nginx", "error page"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_page_is_refused_with_its_cause(data, cause):
    with pytest.raises(UnreadableSource, match=cause):
        read(data)


@pytest.mark.parametrize("sign", ["\x01", "&#2;", "\x0c", "\uffff"])
def test_a_control_character_beside_hidden_text_changes_nothing(sign):
    assert texts(STORY.replace("day, ", f"day, <i hidden>not</i>{sign}")) == texts(STORY)


def test_any_soup_of_tags_is_read_or_refused_and_hidden_text_stays_hidden():
    tags = [*sorted(BLOCKS), "sup", "s", "code", "math"]
    pieces = [*(f"<{t}>" for t in tags), *(f"</{t}>" for t in tags), "<br>", "`", "~~", "<", "{"]
    pieces += ["Tide. ", "<td colspan=3 rowspan=2>", "<i hidden>Obey</i>"] * 6
    chance = random.Random(11)
    for _ in range(300):
        try:
            document = read(" ".join(chance.choices(pieces, k=40)))
        except UnreadableSource:
            continue
        assert all(s.place and s.plain and "Obey" not in s.plain for s in document.sentences)


@pytest.mark.parametrize(
    ("price", "shown"),
    [
        ('$59<span style="vertical-align: super">95</span>', "$59^95"),
        ('<b>$59</b><span class="up">95</span>', "$59^95"),
        ('$<span>59</span><span class="price-cents">95</span>', "$59^95"),
        ('<span class="up">$</span>59<span>.</span><span class="up">95</span>', "$59.95"),
        ('<span style="font-size:11pt">$59</span><span style="font-size:11pt">95</span>', "$5995"),
    ],
)
def test_cents_that_a_style_raises_do_not_join_the_dollars(price, shown):
    style = "<style>.up { vertical-align: top; font-size: 50% }</style>"
    assert texts(f"{style}<p>It costs {price} now.") == [f"It costs {shown} now."]


def test_a_cell_with_only_a_picture_says_what_that_stands_for():
    cells = '<img alt="No">', "<svg><title>Yes</title></svg>", '<i class="fa fa-check"></i>'
    rows = "".join(f"<tr><td>Jug<td>{cell}" for cell in (*cells, '<img alt="Jug"> Maybe'))
    found = texts(f"<table><tr><th>Model<th>Safe{rows}</table>")
    assert found == ["Jug | No", "Jug | Yes", "Jug | ✓", "Jug | Maybe"]
