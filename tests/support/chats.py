"""Exports as the services write them, from (who, text) or (who, text, more fields)."""

import io
import json
import zipfile

NOON = 1_772_366_400
"""2026-03-01 12:00 UTC."""


def chatgpt(*turns, title="Rain tank", start=NOON):
    mapping = {"n0": {"message": None, "parent": None}}
    for number, (role, text, *more) in enumerate(turns, 1):
        message = {
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": start + 60 * number,
            "content": {"content_type": "text", "parts": [text]},
            "recipient": "all",
        }
        mapping[f"n{number}"] = {"message": message | dict(*more), "parent": f"n{number - 1}"}
    return {"id": title, "title": title, "mapping": mapping, "current_node": f"n{len(turns)}"}


def claude_code(*turns):
    return [
        {
            "type": role,
            "uuid": f"u{number}",
            "sessionId": "s",
            "timestamp": f"2026-03-01T12:{number:02}:00.000Z",
            "message": {"role": role, "content": content},
        }
        | dict(*more)
        for number, (role, content, *more) in enumerate(turns)
    ]


def slack(*turns):
    return [
        {"type": "message", "user": user, "text": text, "ts": f"{NOON + 60 * n}.000100"}
        | dict(*more)
        for n, (user, text, *more) in enumerate(turns)
    ]


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return buffer.getvalue()
