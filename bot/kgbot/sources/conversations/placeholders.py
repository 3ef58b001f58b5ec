"""A typed `<path>`, which a chat shows as it is and Markdown would take for HTML."""

import re

_TAG = re.compile(
    r"(?P<code>```[\s\S]*?(?:```|\Z)|~~~[\s\S]*?(?:~~~|\Z)|`[^`\n]*+`|^(?: {4}|\t).*|\\.)"
    r"|(?<!\w)<(?!(?:br|hr|p|li)>)(?P<name>[A-Za-z][A-Za-z0-9]{0,20})>",
    re.MULTILINE,
)


def with_placeholders_shown(text: str) -> str:
    """Escapes each tag that is never closed. `<style>/a.css` would hide all that follows it."""
    closed = set(re.findall(r"</(\w{1,21})>", text))

    def shown(match: re.Match[str]) -> str:
        return match[0] if match["code"] or match["name"] in closed else f"\\{match[0]}"

    return _TAG.sub(shown, text)
