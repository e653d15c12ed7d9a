"""Expected failures: each says what went wrong and what to do next."""

import logging


class SecmtError(Exception):
    """Work that could not be done."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class InputError(SecmtError):
    """A name, option or file from the user that cannot be used."""


class ModelError(SecmtError):
    """A model that cannot be loaded or reached, so that its other jobs need not try."""


class Cancelled(BaseException):
    """Unwinds a request whose caller has left. No `except Exception` may take it for a failure."""


def show_tracebacks() -> None:
    """From now on, `explain` also prints each error in full."""
    logger = logging.getLogger("secmt")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(logging.StreamHandler())


def explain(error: Exception) -> SecmtError:
    """Word any exception for a user."""
    logging.getLogger("secmt").debug("", exc_info=error)
    if isinstance(error, SecmtError):
        return error
    # Libraries often meet a full disk, and then fail again while they clean up.
    cause = error if isinstance(error, OSError) else error.__context__
    if isinstance(cause, OSError) and cause.strerror:
        place = f": {cause.filename}" if cause.filename else ""
        return SecmtError(
            f"{cause.strerror}{place}.",
            "Check the folder's free space and permissions, and that no program holds the file open. "
            "Then run the same command again.",
        )
    return SecmtError(f"{type(error).__name__}: {error}", "Set SECMT_DEBUG=1 to see the traceback.")
