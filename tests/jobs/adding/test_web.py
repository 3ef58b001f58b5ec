import gzip
import time
from itertools import repeat

import pytest

from kgbot.jobs.adding import fetching
from kgbot.jobs.adding.addresses import page_key, recordable
from kgbot.jobs.adding.arrivals import Refused
from kgbot.jobs.adding.fetching import fetch, leads_inside
from tests.support.genome import PUMP, SHED, TANK


def test_a_page_is_filed_once_without_its_password_and_is_updated_when_it_changes(
    genome, site, unconfined
):
    url = site.serve("/tank", TANK)
    typed = url.replace("//", "//guest:hunter22x@") + "?utm_source=mail#top"
    first = genome.kgbot("add", typed, site.serve("/gone", "# 404 Not Found\n\nnginx"))
    assert first.outcomes == ["added", "refused"] and "error page" in first.out
    assert site.requests[0][1]["Authorization"]
    assert "hunter22x" not in first.out + genome.git("log", "-p")
    assert url in genome.git("show")

    site.serve("/tank", f"{TANK}\n<!-- served at noon -->")
    assert genome.kgbot("add", url).outcomes == ["duplicate"]
    site.serve("/tank/", TANK.replace("200", "300"))
    genome.commit({"raw/clip.md": f'---\nsource: "{site.url}/pump"\n---\n{SHED}'})
    changed = genome.kgbot("add", f"{url}/", site.serve("/pump", PUMP)).json["sources"]
    assert [(source["outcome"], source["path"]) for source in changed] == [
        ("updated", "raw/articles/tank.md"),
        ("duplicate", "raw/clip.md"),
    ]
    assert "300 litres" in genome.read("raw/articles/tank.md")


@pytest.mark.parametrize(
    ("url", "recorded", "is_whole"),
    [
        ("https://u:p@A.example/x?id=2&utm_medium=a#b", "https://a.example/x?id=2", True),
        ("https://a.example/x?access_token=abc&X-Amz-Date=1", "https://a.example/x", False),
        ("https://a.example/x;jsessionid=12", "https://a.example/x", True),
    ],
)
def test_only_what_names_the_page_is_recorded(url, recorded, is_whole):
    assert recordable(url) == (recorded, is_whole)


def test_pages_are_told_apart_by_their_path_and_query():
    assert page_key("http://www.a.example/x/?b=1&a=2") == page_key("https://a.example/x?a=2&b=1")
    assert page_key("https://a.example/x?a=2") != page_key("https://a.example/x?a=3")


def test_the_stated_type_and_encoding_decide_what_is_saved(site):
    moved = site.serve("/a", status=302, Location=site.serve("/2401.v2", "%PDF", "application/pdf"))
    assert fetch(moved).name == "2401.v2.pdf"
    named = site.serve("/get", "a,b", "x/y", Content_Disposition='attachment; filename="../t.csv"')
    assert fetch(named).name == "t.csv"
    page = fetch(site.serve("/a.py", "Печь".encode("koi8_r"), "text/html; charset=koi8-r"))
    assert (page.name, page.data.decode("utf-8-sig")) == ("a.py.html", "Печь")


def dripping():
    while True:
        time.sleep(0.02)
        yield b"a"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ({"status": 500, "body": TANK}, "answered 500"),
        ({"status": 302, "Location": "/a"}, "more than 5 times"),
        ({"status": 302, "Location": "ftp://127.0.0.1/a"}, "away from the web"),
        ({"kind": "application/x-unknown"}, "does not read"),
        ({"body": repeat(b"a" * 2**20)}, "size limit of 10 MiB"),
        ({"body": gzip.compress(bytes(11 * 2**20), 1), "Content_Encoding": "gzip"}, "size limit"),
        ({"body": "short", "Content_Length": "999"}, "could not be fetched"),
    ],
)
def test_what_is_not_the_page_or_is_too_large_is_refused(site, answer, reason):
    with pytest.raises(Refused, match=reason):
        fetch(site.serve("/a", **answer))


def test_a_server_that_never_finishes_is_given_up(site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_SECONDS", 0.2)
    with pytest.raises(Refused, match="in all"):
        fetch(site.serve("/a", dripping()))


def test_only_the_web_is_fetched(tmp_path):
    with pytest.raises(Refused, match="Only http"):
        fetch((tmp_path / "a.md").as_uri())


def test_only_an_inner_page_may_redirect_to_an_inner_address(monkeypatch):
    addresses = {"public": "1.2.3.4", "cdn": "1.2.3.5", "inner": "10.0.0.1", "own": "127.0.0.1"}
    monkeypatch.setattr(
        fetching.socket, "getaddrinfo", lambda host, *_, **__: [(0, 0, 0, "", (addresses[host],))]
    )
    assert leads_inside("public", "inner") and leads_inside("public", "own")
    assert not leads_inside("public", "cdn") and not leads_inside("inner", "own")


def test_a_saved_page_is_replaced_by_an_unlike_one_only_on_request(genome, site, unconfined):
    url = site.serve("/tank", TANK)
    genome.kgbot("add", url)
    site.serve("/tank", sale := "# For sale\n\nThis domain is for sale. Make an offer today.\n")
    refused = genome.kgbot("add", url)
    assert (refused.status, refused.outcomes) == (1, ["refused"]) and "--update" in refused.out
    assert genome.read("raw/articles/tank.md") == TANK
    assert genome.kgbot("add", url, "--update").outcomes == ["updated"]
    assert genome.read("raw/articles/tank.md") == sale


@pytest.mark.parametrize(
    ("asked", "reached", "is_gone"),
    [
        ("/post", "/", True),
        ("/post", "/?utm_source=old&from=post", True),
        ("/2019/post", "/en-GB/", True),
        ("/?p=12", "/index.php", True),
        ("/post", "/?p=12", False),
        ("/post", "/blog/post/", False),
        ("/index.html", "/", False),
        ("/", "/en/", False),
    ],
)
def test_a_page_that_now_leads_to_the_front_page_is_refused(site, asked, reached, is_gone):
    site.serve(reached.partition("?")[0], TANK)
    site.serve(asked.partition("?")[0], status=301, Location=reached)
    if is_gone:
        with pytest.raises(Refused, match="front page"):
            fetch(site.url + asked)
    else:
        assert fetch(site.url + asked).data == TANK.encode()
