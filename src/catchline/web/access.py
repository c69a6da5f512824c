"""The passwords, and the sessions that they open.

A session's token travels in a header, not a cookie: a browser would also hand a cookie to any
other server on the same computer. A session also has an id, which opens nothing by itself. It ends
the session, so a page that is cut off can drop its token at once and tell the server later.
"""

import math
import secrets
import time
from collections import deque

from pydantic import BaseModel, SecretStr
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

MAX_GUESSES = 5
GUESS_WINDOW_S = 60.0
MAX_SESSIONS = 256
ENGINEER_IDLE_S = 600.0


class Login(BaseModel):
    password: str


class Logout(BaseModel):
    session: str


class Access:
    """Used from the event loop alone."""

    def __init__(self, password: SecretStr | None, engineer_password: SecretStr | None) -> None:
        self._password, self._engineer_password = password, engineer_password
        # When each was last used, by the engineer's token and the login's.
        self._engineers: dict[tuple[str, str], float] = {}
        # Each session's id, by its token.
        self._sessions: dict[str, str] = {}
        self._wrong_guesses: deque[tuple[float, str]] = deque()

    def require(self, request: Request) -> None:
        if self._password is not None and _token_of(request) not in self._sessions:
            raise HTTPException(401, "Enter the password.", {"WWW-Authenticate": "Bearer"})

    def require_open(self, session: str) -> None:
        """For a link, which cannot carry the token."""
        if self._password is not None and session not in self._sessions.values():
            raise HTTPException(401, "This link's login has ended.", {"WWW-Authenticate": "Bearer"})

    async def log_in(self, request: Request) -> JSONResponse:
        await self._check_guess(request, self._password)
        token, session = secrets.token_urlsafe(), secrets.token_urlsafe()
        self._sessions = dict([*self._sessions.items(), (token, session)][-MAX_SESSIONS:])
        return JSONResponse({"token": token, "session": session})

    async def log_out(self, request: Request) -> JSONResponse:
        ended = Logout.model_validate_json(await request.body()).session
        self._sessions = {token: each for token, each in self._sessions.items() if each != ended}
        return JSONResponse({})

    async def unlock(self, request: Request) -> JSONResponse:
        """Opens what the engineer's password guards, for this login alone."""
        self.require(request)
        await self._check_guess(request, self._engineer_password)
        token = secrets.token_urlsafe()
        latest = (token, _token_of(request)), time.monotonic()
        self._engineers = dict([*self._engineers.items(), latest][-MAX_SESSIONS:])
        return JSONResponse({"token": token})

    def require_engineer(self, request: Request) -> None:
        if self._engineer_password is None:
            return
        key = request.headers.get("x-engineer-token", ""), _token_of(request)
        if time.monotonic() > self._engineers.get(key, -math.inf) + ENGINEER_IDLE_S:
            raise HTTPException(423, "Enter the engineer's password.")
        self._engineers[key] = time.monotonic()

    async def _check_guess(self, request: Request, password: SecretStr | None) -> None:
        guess = Login.model_validate_json(await request.body()).password
        client, now_s = request.client.host if request.client else "", time.monotonic()
        while self._wrong_guesses and self._wrong_guesses[0][0] < now_s - GUESS_WINDOW_S:
            self._wrong_guesses.popleft()
        if sum(guesser == client for _, guesser in self._wrong_guesses) >= MAX_GUESSES:
            raise HTTPException(429, "Too many wrong passwords. Wait a minute.")
        if password is not None and not secrets.compare_digest(
            guess.encode(), password.get_secret_value().encode()
        ):
            self._wrong_guesses.append((now_s, client))
            raise HTTPException(403, "Wrong password.")


def _token_of(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")
