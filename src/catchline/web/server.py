"""The operator page's process."""

import mimetypes
import os
import socket
from collections.abc import Mapping
from pathlib import Path

import cv2
import uvicorn

from catchline.core.declaration.station import Station
from catchline.core.system.threads import ONE_CORE
from catchline.line.telemetry.status import StatusBoard
from catchline.web.app import SHARED_S, make_app
from catchline.web.config import WebConfig


def serve(
    config: WebConfig,
    listener: socket.socket,
    record_path: Path,
    stations: Mapping[str, Station],
    board: StatusBoard,
    shared_s: float = SHARED_S,
) -> None:
    """Answers on `listener` until SIGTERM. Give it a low-priority process of its own."""
    os.environ.update(ONE_CORE)  # Its children inherit them.
    cv2.setNumThreads(1)
    # Windows' registry may call scripts plain text, and browsers then refuse to run them.
    mimetypes.add_type("text/javascript", ".js")
    settings = uvicorn.Config(
        make_app(config, record_path, stations, board, shared_s),
        ssl_certfile=config.certificate,
        ssl_keyfile=config.key,
        ws="none",
        proxy_headers=False,
        server_header=False,
        access_log=False,
        log_level="warning",
        timeout_graceful_shutdown=1,
    )
    uvicorn.Server(settings).run([listener])
