"""Answers that all open pages share, so that more pages cost the line next to nothing."""

import asyncio
import time
from collections.abc import Callable, Hashable

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response


class SharedAnswers:
    """Each is worked out once in each period of the clock. Used from the event loop alone."""

    def __init__(self, period_s: float) -> None:
        self._period_s = period_s
        self._period = 0.0
        self._answers: dict[Hashable, asyncio.Future[Response]] = {}

    async def get(self, key: Hashable, work: Callable[[], Response]) -> Response:
        if not self._period_s:
            return await run_in_threadpool(work)
        if (period := time.time() // self._period_s) != self._period:
            self._period = period
            self.forget()
        if key not in self._answers:
            self._answers[key] = asyncio.ensure_future(run_in_threadpool(work))
        answer = await asyncio.shield(self._answers[key])
        return Response(answer.body, media_type=answer.media_type)

    def forget(self) -> None:
        self._answers.clear()
