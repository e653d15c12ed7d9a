"""Compare ways of adapting an open model to a translation memory, and translate with the best."""

from typing import TYPE_CHECKING

from secmt.errors import InputError, SecmtError

if TYPE_CHECKING:
    from secmt.api import Translator, add_to_corpus, compare, import_corpus, results, run, score

__all__ = [
    "InputError",
    "SecmtError",
    "Translator",
    "add_to_corpus",
    "compare",
    "import_corpus",
    "results",
    "run",
    "score",
]


def __getattr__(name: str) -> object:
    """The API loads on first use, since the command line imports this package too."""
    if name not in __all__:
        raise AttributeError(f"module 'secmt' has no attribute {name!r}")
    from secmt import api

    return getattr(api, name)
