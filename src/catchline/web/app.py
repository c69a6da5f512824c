"""Each address of the page, and the function that answers it."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from catchline.core.declaration.station import Station
from catchline.core.errors import InputError
from catchline.line.record.database import RecordError
from catchline.line.record.store import Record
from catchline.line.telemetry.status import StatusBoard
from catchline.web.access import Access
from catchline.web.config import WebConfig
from catchline.web.guard import Guard
from catchline.web.pictures.gallery import Gallery
from catchline.web.refusals import ConfirmationError, refusal
from catchline.web.shared import SharedAnswers
from catchline.web.site import Change, Json, Query, Site
from catchline.web.views import (
    accuracy,
    drift,
    exports,
    lane_setup,
    live,
    lots,
    models,
    options,
    pieces,
    report,
    review,
    setup,
)

MAX_REQUEST_BYTES = 64 * 1024
STATIC = Path(__file__).with_name("static")

# The last parameter's type says what the request must send.
Answer = Callable[[Site, Record, Any], Json | Response]
READS: Mapping[str, Answer] = {
    "setup": setup.describe,
    "live": live.now,
    "lots": lots.listing,
    "lot": lots.summary,
    "report": report.of_shift,
    "pieces": pieces.find,
    "piece": pieces.detail,
    "picture": pieces.picture,
    "queue": review.queue,
    "accuracy": accuracy.on_the_line,
    "models": models.overview,
    "notes": models.notes,
    "form": options.form,
    "history": models.history,
    "drift": drift.watch,
    "setup/state": lane_setup.state,
    "setup/signal": lane_setup.signal,
    "setup/plate": lane_setup.plate,
    "setup/windows": lane_setup.windows,
    "setup/arrivals": lane_setup.arrivals,
    "setup/reference": lane_setup.reference_form,
}
CHANGES: Mapping[str, Answer] = {
    "collect": live.set_collect,
    "empty-box": live.empty_box,
    "accept-alarm": drift.accept_alarm,
    "lots/start": lots.start,
    "lots/end": lots.end,
    "lots/supplier": lots.set_supplier,
    "take-over": lots.take_over,
    "export": exports.export,
    "export/cancel": exports.cancel,
    "reserve": review.reserve,
    "label": review.label,
    "label-lot": review.label_lot,
    "undo": review.undo,
    "train": models.train,
    "compare": models.compare,
    "cancel": models.cancel,
    "shadow": models.shadow,
    "options/effect": options.effect,
    "setup/board": lane_setup.board,
    "setup/object": lane_setup.known_object,
    "setup/block": lane_setup.block,
    "setup/knife": lane_setup.knife,
    "setup/new-windows": lane_setup.new_windows,
    "setup/new-reference": lane_setup.new_reference,
    "setup/check/hold": lane_setup.hold_for_check,
    "setup/check": lane_setup.check,
}
# These need the engineer's password, where the config has one.
ENGINEER_CHANGES: Mapping[str, Answer] = {
    "promote": models.promote,
    "roll-back": models.roll_back,
    "options": options.adjust,
    "setup/hold": lane_setup.hold_for_setup,
    "setup/clear": lane_setup.clear,
    "setup/save": lane_setup.save,
    "setup/roll-back": lane_setup.roll_back,
}
# What open pages ask again and again. Each is worked out once in SHARED_S, or after a change.
SHARED = {"live", "lot", "models", "history", "drift"}
SHARED_S = 1.0


def make_app(
    config: WebConfig,
    record_path: Path,
    stations: Mapping[str, Station],
    board: StatusBoard,
    shared_s: float = SHARED_S,
) -> ASGIApp:
    site = Site(stations, board, Gallery(record_path, stations))
    access, shared = Access(config.password, config.engineer_password), SharedAnswers(shared_s)

    def route(name: str, answer: Answer, method: str) -> Route:
        shape: type[Query] = list(get_type_hints(answer).values())[-2]

        def respond(query: Query) -> Response:
            with Record(record_path) as record:
                result = answer(site, record, query)
            return result if isinstance(result, Response) else JSONResponse(result)

        async def endpoint(request: Request) -> Response:
            access.require(request)
            if name in ENGINEER_CHANGES:
                access.require_engineer(request)
            if method == "GET":
                query = shape.model_validate(dict(request.query_params))
                if name in SHARED:
                    return await shared.get((name, query), partial(respond, query))
                return await run_in_threadpool(respond, query)
            query = shape.model_validate_json(await request.body())
            try:
                return await run_in_threadpool(respond, query)
            finally:
                if isinstance(query, Change):
                    shared.forget()

        return Route(f"/api/{name}", endpoint, methods=[method])

    async def download(request: Request) -> Response:
        access.require_open(request.query_params.get("session", ""))
        return site.downloads.fetch(request.path_params["token"])

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        site.trainer.cancel()
        site.downloads.close()
        site.gallery.close()

    app = Starlette(
        routes=[
            Route("/", lambda _: FileResponse(STATIC / "index.html")),
            Mount("/static", StaticFiles(directory=STATIC)),
            Route("/download/{token}", download),
            Route("/api/login", access.log_in, methods=["POST"]),
            Route("/api/engineer", access.unlock, methods=["POST"]),
            Route("/api/logout", access.log_out, methods=["POST"]),
            *(route(name, answer, "GET") for name, answer in READS.items()),
            *(route(name, answer, "POST") for name, answer in CHANGES.items()),
            *(route(name, answer, "POST") for name, answer in ENGINEER_CHANGES.items()),
        ],
        exception_handlers=dict.fromkeys(
            (HTTPException, ValidationError, ConfirmationError, InputError, RecordError), refusal
        ),
        lifespan=lifespan,
        max_body_size=MAX_REQUEST_BYTES,
    )
    return Guard(app, config.names, has_password=config.password is not None)
