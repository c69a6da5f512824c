"""What the evaluation report and a paper's report share."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from catchline.core.system.files import replacing


def png(figure: Figure) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=100)
    return stream.getvalue()


def write_page(template: str, path: Path, data: str, **values: Any) -> None:
    """`template` is a path within `evaluation`, and `data` says whether the animals are real."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("catchline.evaluation", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["base64"] = lambda picture: base64.b64encode(picture).decode()
    page = environment.get_template(template).render(data=data, **values)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")
