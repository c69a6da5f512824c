"""Keeps other web sites out, and the browser from running anything but the page's own code."""

from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from catchline.line.processes import is_own_host

_SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_OF_PROXIES = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Guard:
    """ASGI middleware around everything, error pages included."""

    def __init__(self, app: ASGIApp, names: Collection[str], has_password: bool) -> None:
        self._app = app
        self._names = names
        self._has_password = has_password

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_SAFETY_HEADERS)
                is_asset = scope["path"].startswith("/static/")
                headers["Cache-Control"] = "no-cache" if is_asset else "no-store"
            await send(message)

        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif refusal := self._refusal(scope):
            await JSONResponse({"error": refusal}, 403)(scope, receive, send_safely)
        else:
            await self._app(scope, receive, send_safely)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not is_own_host(host, self._names):
            return "The page does not answer to this host name. Add it to names under [web]."
        # As installed, nginx adds none of these headers and hides the name, but speaks HTTP/1.0.
        is_proxied = scope["http_version"] == "1.0" or any(name in headers for name in _OF_PROXIES)
        if is_proxied and not self._has_password:
            return "A proxy opens the page to other computers. Set password under [web]."
        reads = scope["method"] in ("GET", "HEAD")
        if reads and scope["path"] == "/" and headers.get("sec-fetch-dest") == "document":
            return None  # A link from another site, to a page that holds no data.
        if _is_from_other_site(headers):
            return "Requests from other web sites are refused. A proxy must pass Host on unchanged."
        # No browser sends JSON to another site without asking first, and the answer is no.
        if not reads and headers.get("content-type", "").partition(";")[0] != "application/json":
            return "Changes must be sent as application/json."
        return None


def _is_from_other_site(headers: Headers) -> bool:
    """Browsers say so themselves over HTTPS and on loopback, whatever a proxy does to `Host`."""
    if (site := headers.get("sec-fetch-site", "none")) != "none":
        return site != "same-origin"
    return "origin" in headers and headers["origin"].partition("://")[2] != headers["host"]
