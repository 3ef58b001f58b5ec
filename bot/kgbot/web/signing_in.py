"""Trading the token for a session, and giving that up."""

import re

from starlette.responses import Response

from kgbot.web.visits import Visit

_OWN_PAGE = re.compile(r"/(?!/)[\w%/?&=+.~-]*", re.ASCII)


def sign_in(visit: Visit) -> Response:
    console, then = visit.console, visit.form.get("then", "")
    if visit.request.method != "POST":
        return visit.page("login", problem="", then="")
    session = console.access.sign_in(visit.form.get("token", ""))
    if session is None:
        return visit.page("login", 401, problem="That is not the token.", then=then)
    response = visit.go(then if _OWN_PAGE.fullmatch(then) else "/")
    is_secure = visit.request.headers["origin"].startswith("https:")
    response.set_cookie(console.cookie, session.id, secure=is_secure, httponly=True, samesite="lax")
    return response


def sign_out(visit: Visit) -> Response:
    assert visit.session
    visit.console.access.sign_out(visit.session)
    response = visit.go("/login")
    response.delete_cookie(visit.console.cookie)
    return response
