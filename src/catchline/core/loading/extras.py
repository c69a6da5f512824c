"""Optional parts, and the message that names the one to install."""

from collections.abc import Iterator
from contextlib import contextmanager

from catchline.core.errors import InputError


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wraps the imports of an optional part."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs the package {error.name}. "
            f'Add it with: pip install "catchline[{extra}]"'
        ) from None
