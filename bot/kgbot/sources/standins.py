"""Recognises what was saved in place of a source: ciphertext, a pointer, an error page."""

import re

from kgbot.errors import UnreadableSource
from kgbot.wiki.ciphertext import has_header
from kgbot.wiki.source import Document

_MAX_PAGE = 2_000
_MIN_SHARE = 0.75

_ERROR = re.compile(
    r"\W*(?:oops\W*|sorry\W*)?(?:(?:http |error:? )*(?:40[0134]|410|429|50[0234])\W*(?:error\W*)?)?"
    r"(?:(?:page |file )?not found|forbidden|access denied|unauthorized|too many requests"
    r"|internal server error|bad gateway|service (?:temporarily )?unavailable|gateway time-?out"
    r"|just a moment|attention required|seite nicht gefunden|page introuvable"
    r"|página no encontrada|(?<=404))\W*(?:[|·–-] .{1,40})?$"
    r"|.{0,40}\b(?:(?:page|url|resource) (?:that )?you(?:'re| are| were)? (?:looking for|requested)"
    r"|the requested (?:url|page|resource) .{0,80}(?:not found|not be found)"
    r"|(?:this|that) page (?:could not|couldn't|cannot|can't) be found"
    r"|(?:this|that) page (?:does not|doesn't) exist|we (?:can't|couldn't|could not) find th"
    r"|you (?:do not|don't) have permission to access|checking your browser before"
    r"|verify(?:ing)? (?:that )?you are (?:a )?human|enable javascript (?:and cookies )?to)"
)
_COOKIES = re.compile(
    r".{0,60}\b(?:(?:we(?: and our partners)?|this (?:web)?site) uses? cookies\b.{0,80}"
    r"(?:\byour?\b|personali[sz]e|analy[sz]e)|we (?:value|care about|respect) your privacy"
    r"|by (?:clicking|continuing|using).{0,80}you (?:agree|consent|accept)"
    r"|(?:please|you must) (?:accept|enable) (?:all )?cookies|accept (?:all )?cookies to continue"
    r"|wir verwenden cookies, um|nous utilisons des cookies pour)"
)
_FURNITURE = re.compile(
    r"(?:\W*(?:(?:accept|reject|allow|decline)(?: all)?(?: cookies)?|i agree|learn more"
    r"|(?:manage |cookie |privacy )+(?:preferences|settings|policy|options|cookies)|search"
    r"|(?:go |return )?(?:back )?(?:to )?(?:the )?home(?: ?page)?|go back|skip to content"
    r"|(?:nginx|apache|cloudflare)(?:/[\d.]+)?(?: \(\w+\))?)\b){1,6}\W*$"
    r"|(?:please )?(?:check the (?:url|address)|try again later)|it (?:may|might) have been "
    r"(?:re)?moved|you can (?:change|manage|withdraw) your|apache.{0,40} server at "
)


def refuse_stand_in_file(data: bytes) -> None:
    if has_header(data):
        raise UnreadableSource(
            "it is git-crypt ciphertext. kgbot decrypts only under private/, so move it there."
        )
    if data.startswith(b"version https://git-lfs.github.com/spec/") and len(data) < 1024:
        raise UnreadableSource(
            "it is a Git LFS pointer, not the file. Run `git lfs pull` in its repository."
        )


def refuse_stand_in_page(document: Document) -> None:
    """A note about errors or cookies must pass, so nearly all the text has to be stock phrases."""
    body = [sentence.plain.lower().replace("’", "'") for sentence in document.sentences]
    size = sum(map(len, body))
    if size > _MAX_PAGE:
        return
    stock = sum(
        len(text) for text in body if any(p.match(text) for p in (_ERROR, _COOKIES, _FURNITURE))
    )
    if stock < _MIN_SHARE * size:
        return
    texts = [document.title.lower(), *body]
    if any(map(_COOKIES.match, texts)):
        raise UnreadableSource(
            "it is a cookie wall, not the page behind it. Dismiss the notice and save it again."
        )
    if any(map(_ERROR.match, texts)):
        raise UnreadableSource(
            "it is an error page, not the page that was wanted. Open its address and save it again."
        )
