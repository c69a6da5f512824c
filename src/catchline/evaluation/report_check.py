"""What a report needs, checked before the long work that comes first."""

from pathlib import Path
from tempfile import TemporaryFile

from catchline.core.errors import InputError
from catchline.core.loading.extras import needs_extra


def check_report(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report's name should end in .html, but is {path}.")
    with needs_extra("report", "A report"):
        import matplotlib  # noqa: F401
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
