"""The one error that users cause and can mend."""


class InputError(ValueError):
    """Bad input. The message names it, what was expected, what arrived and what to do.

    Raised while a piece is read or inspected, it becomes that piece's `invalid` verdict.
    """
