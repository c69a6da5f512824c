"""The password, and the sessions that it opens.

A session's token travels in a header, not a cookie: a browser would also hand a cookie to any
other server on the same computer.
"""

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


class Login(BaseModel):
    password: str


class Access:
    """Used from the event loop alone."""

    def __init__(self, password: SecretStr | None) -> None:
        self._password = password
        self._tokens: deque[str] = deque(maxlen=MAX_SESSIONS)
        self._wrong_guesses: deque[tuple[float, str]] = deque()

    def require(self, request: Request) -> None:
        if self._password is not None and _token_of(request) not in self._tokens:
            raise HTTPException(401, "Enter the password.", {"WWW-Authenticate": "Bearer"})

    async def log_in(self, request: Request) -> JSONResponse:
        guess = Login.model_validate_json(await request.body()).password
        client, now_s = request.client.host if request.client else "", time.monotonic()
        while self._wrong_guesses and self._wrong_guesses[0][0] < now_s - GUESS_WINDOW_S:
            self._wrong_guesses.popleft()
        if sum(guesser == client for _, guesser in self._wrong_guesses) >= MAX_GUESSES:
            raise HTTPException(429, "Too many wrong passwords. Wait a minute.")
        if self._password is not None and not secrets.compare_digest(
            guess.encode(), self._password.get_secret_value().encode()
        ):
            self._wrong_guesses.append((now_s, client))
            raise HTTPException(403, "Wrong password.")
        self._tokens.append(secrets.token_urlsafe())
        return JSONResponse({"token": self._tokens[-1]})

    async def log_out(self, request: Request) -> JSONResponse:
        if (token := _token_of(request)) in self._tokens:
            self._tokens.remove(token)
        return JSONResponse({})


def _token_of(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")
