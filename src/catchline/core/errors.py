"""The one error that users cause and can mend."""

from catchline.core.reasons import Reason, as_reasons


class InputError(ValueError):
    """Bad input. The message names it, what was expected, what arrived and what to do.

    Raised while a piece is read or inspected, it becomes that piece's `invalid` verdict. There,
    give it one or more `Reason`s, so that the verdict has their codes.
    """

    def __str__(self) -> str:
        return " ".join(self.args)

    @property
    def reasons(self) -> tuple[Reason, ...]:
        return as_reasons(*self.args)
