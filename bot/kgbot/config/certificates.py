"""Which authorities an HTTP client trusts."""

import ssl


def authorities_for(url: str) -> ssl.SSLContext | bool:
    """httpx's `verify`. Loading the usual ones takes 40 ms, so a plain address gets none."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if url.startswith("http:") else True
