"""A scripted writer that works on any source."""

import re

from tests.support.scripted import block, page, pages


def quoting(prompt):
    """Quotes every sentence but those with a word that a request says to leave out."""
    window = re.search(r"(?s)<source>\n(.*?)</source>", prompt)[1]
    unwanted = re.findall(r"[Ll]eave out (\w+)", prompt.partition("<requests>")[2])
    sentences = re.findall(r"(?m)^\[(\d+)\] (.*)", window)
    kept = [("", int(n)) for n, text in sentences if not any(word in text for word in unwanted)]
    return pages(page("", block("quote", *kept), type="source"))
