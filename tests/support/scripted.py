"""An OpenAI-compatible server on loopback whose replies a test decides."""

import json
import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from kgbot.evidence.planted import Planter
from tests.support.loopback import Listening
from tests.support.model_requests import chat_says

PLANTED = {}
"""Whether each statement planted in the latest batch is true. No form gives that away."""
BATCHES = deque(maxlen=200)
"""The same for recent batches, the latest first, since several may be before a reviewer at once."""
NOTES = set()
"""Files in which kgbots in other processes leave the same."""


@dataclass
class Raw:
    """A reply that is not simply a finished text."""

    text: str = ""
    finish_reason: str = "stop"
    status: int = 200
    prompt_tokens: int = 0
    """What the server says that it read, if not all."""


def block(shape, *statements, section="", columns=()):
    lines = [{"text": text, "evidence": list(evidence)} for text, *evidence in statements]
    return {"section": section, "shape": shape, "columns": list(columns), "statements": lines}


def page(title, *blocks, type="concept", **more):
    return {"title": title, "type": type, "blocks": list(blocks), **more}


def pages(*written, **more):
    return {"pages": list(written), **more}


def shown(prompt):
    """Each statement of a reviewer's prompt, as (its text, all that is shown with it)."""
    parts = re.findall(r"(?s)<statement number=.*?>(.*?)</statement>", prompt)
    text = r"(?ms)^(?:STATEMENT|REMOVAL): (.*?)\n(?=From |The page |\Z)"
    return [(" ".join(re.search(text, part)[1].split()), part) for part in parts]


def quoted_in(part):
    return " ".join(" ".join(re.findall(r"(?ms)^  QUOTATION: (.*?)\n(?!    )", part)).split())


def ruling_by(rule):
    """A rule gives a ruling, or a ruling and the number of the neighbour that it is about."""

    def reviewer(prompt):
        judgements = []
        for number, (text, part) in enumerate(shown(prompt), start=1):
            answer = rule(text, part)
            ruling, other = (answer, 1) if isinstance(answer, str) else answer
            judgements.append(
                {"number": number, "reason": f"Ruled {ruling}.", "ruling": ruling, "other": other}
            )
        return {"judgements": judgements}

    return reviewer


def careful(true=None, otherwise="unsupported", rulings=None, verbatim=None):
    """Passes verbatim statements, and those in `true` when they cite the phrase given there.

    It stands for a model that reads well, so it is told the truth about what is planted.
    `verbatim` is a rule for quotations, in place of passing them all.
    """

    def rule(text, part):
        quoted = quoted_in(part)
        notes = [json.loads(file.read_text()) for file in list(NOTES) if file.exists()]
        for planted in (batch for batch in notes or [PLANTED] if text in batch):
            return "supported" if planted[text] else "unsupported"
        if text in (rulings or {}):
            return rulings[text]
        if verbatim and text == quoted:
            return verbatim(text, part)
        is_true = text in (true or {}) and true[text] in quoted
        return "supported" if text == quoted or is_true else otherwise

    return ruling_by(rule)


def _noting(plant):
    def noted(*arguments):
        planting = plant(*arguments)
        PLANTED.clear()
        for exhibits, is_true in ((planting.faults, False), (planting.controls, True)):
            PLANTED.update((" ".join(e.claim.text.split()), is_true) for e in exhibits)
        BATCHES.appendleft(dict(PLANTED))
        for file in NOTES:
            file.write_text(json.dumps(PLANTED))
        return planting

    return noted


Planter.plant = _noting(Planter.plant)


class ScriptedServer:
    """Set `writer`, `rewriter` and `reviewer` to a reply, or to a function of the prompt."""

    def __init__(self):
        self.writer = self.describer = self.synthesiser = None
        self.rewriter = {"statements": []}
        self.reviewer = careful()
        self.requests = []
        self.probes = 0
        scripted = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                scripted.probes += 1
                self._send(404, {})

            def do_POST(self):
                self._send(
                    *scripted._answer(
                        json.loads(self.rfile.read(int(self.headers["content-length"])))
                    )
                )

            def _send(self, status, body):
                data = json.dumps(body).encode()
                self.send_response(status)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(data)))
                with suppress(ConnectionError):  # A run that was stopped has hung up.
                    self.end_headers()
                    self.wfile.write(data)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.spec = f"openai:scripted@http://127.0.0.1:{self._server.server_port}/v1"
        self.both = ("--writer", self.spec, "--reviewer", self.spec)

    def __enter__(self):
        self._listening = Listening(self._server)
        return self

    def __exit__(self, *_):
        self._listening.close()

    def prompts(self, role):
        return [body["messages"][-1]["content"] for asked, body in self.requests if asked == role]

    def _answer(self, body):
        keys = body["response_format"]["json_schema"]["schema"]["properties"]
        role = "writer" if "pages" in keys else "reviewer" if "judgements" in keys else "rewriter"
        role = "describer" if "sentences" in keys else "synthesiser" if "lead" in keys else role
        self.requests.append((role, body))
        reply = getattr(self, role)
        reply = reply(body["messages"][-1]["content"]) if callable(reply) else reply
        if not isinstance(reply, Raw):
            reply = Raw(reply if isinstance(reply, str) else json.dumps(reply))
        if reply.status != 200:
            return reply.status, {"error": {"message": "scripted failure"}}
        size = reply.prompt_tokens or len(json.dumps(body["messages"])) // 4
        return 200, chat_says(reply.text, reply.finish_reason, prompt_tokens=size)
