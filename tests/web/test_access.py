import signal
import socket
import stat
import subprocess
import sys

import httpx
import pytest
from starlette.routing import Route

from kgbot.web import access
from kgbot.web.server import ROUTES
from tests.support.console import serving
from tests.support.genome import kgbot

APPROVE = "/genomes/garden/pulls/2/approve"


def test_without_a_session_no_route_gives_anything(genome, home):
    with serving(genome.path, signed_in=False) as served:
        bearer = {"Authorization": f"Bearer {(home / 'state/metrics.token').read_text().strip()}"}
        assert served.sign_in(token="é" * 43).status_code == 401
        for route in (route for route in ROUTES if isinstance(route, Route)):
            path = route.path_format.format_map(dict.fromkeys(route.param_convertors, 1))
            response = served.client.request(max(route.methods), path)
            assert response.status_code in (401, 403) and "garden" not in response.text, path
            assert "default-src 'none'" in response.headers["content-security-policy"]
            if path != "/login":
                opened = served.client.request(max(route.methods), path, headers=bearer)
                assert opened.is_success == (path == "/metrics"), path
    for name in ("console.token", "metrics.token"):
        assert stat.S_IMODE((home / "state" / name).stat().st_mode) == 0o600


def test_a_session_ends_on_signing_out_and_with_time(served, monkeypatch):
    cookies = dict(served.client.cookies)
    served.post("/logout")
    served.client.cookies = cookies
    served.get("/", 401)
    served.client.cookies.clear()
    monkeypatch.setattr(access, "SESSION_SECONDS", -1)
    assert "httponly" in served.sign_in().headers["set-cookie"].lower()
    served.get("/", 401)


def test_signing_in_leads_only_to_the_consoles_own_pages(served):
    for then in (
        "//elsewhere.invalid",
        "/\\elsewhere.invalid",
        "https://elsewhere.invalid",
        "/\t/a",
    ):
        assert served.sign_in(then=then).headers["location"] == "/"
    assert served.sign_in(then="/queue").headers["location"] == "/queue"


def test_another_site_can_neither_read_nor_approve(genome, held, served):
    client, refs = served.client, genome.refs()
    for host in (
        "elsewhere.invalid",
        "127.0.0.1.elsewhere.invalid",
        "localhost:1@elsewhere.invalid",
    ):
        assert client.get("/", headers={"Host": host}).status_code == 403
    assert client.post(APPROVE, data={"head": held}).status_code == 403
    assert client.post(APPROVE, data={"head": held, "csrf": "guessed"}).status_code == 403
    assert client.get(APPROVE, params={"head": held}).status_code == 404
    form = {"head": held, "csrf": served.console.access.session(*client.cookies.values()).csrf}
    for origin in ("https://elsewhere.invalid", "null", "http://127.0.0.1:1"):
        assert client.post(APPROVE, data=form, headers={"Origin": origin}).status_code == 403
    del client.headers["Origin"]
    assert client.post(APPROVE, data=form).status_code == 403
    assert genome.refs() == refs
    assert client.post(APPROVE, data=form, headers={"Origin": served.url}).status_code == 303
    assert genome.git("rev-parse", "main") == held


def test_a_proxys_origin_can_be_allowed(genome, home):
    (home / "config.toml").write_text('[console]\norigins = ["https://kgbot.invalid"]\n')
    with serving(genome.path, signed_in=False) as served:
        served.client.headers.update({"Host": "kgbot.invalid", "Origin": "https://kgbot.invalid"})
        assert "Secure" in served.sign_in().headers["set-cookie"]
        served.client.headers["Origin"] = "http://kgbot.invalid"
        assert served.sign_in().status_code == 403


def test_a_weak_token_and_a_taken_port_are_clear_errors(genome, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = genome.kgbot("serve", "--port", taken.getsockname()[1])
    assert result.status == 1 and "--port" in result.err
    assert kgbot("serve", "-g", genome.path / "nowhere", "--port", 0).status == 2
    monkeypatch.setenv("KGBOT_CONSOLE_TOKEN", "hunter2")
    result = genome.kgbot("serve", "--port", 0)
    assert result.status == 2 and "could be guessed" in result.err and "hunter2" not in result.err


@pytest.mark.slow
def test_the_command_listens_on_loopback_logs_no_token_and_ends_on_sigterm(genome, home):
    command = [sys.executable, "-m", "kgbot", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=genome.path, **pipes) as process:
        try:
            url = (first := process.stdout.readline()).split()[-1]
            assert url.startswith("http://127.0.0.1:")
            assert httpx.get(url, trust_env=False, timeout=60).status_code == 401
        finally:
            process.send_signal(signal.SIGTERM)
        said = first + process.stdout.read()
    assert process.returncode == 0, said
    assert (home / "state/console.token").read_text().strip() not in said
