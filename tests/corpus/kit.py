"""Small memories in English and German."""

from secmt.common.languages import Pair
from secmt.corpus.catalog import load_corpus
from secmt.corpus.importing import import_corpus
from secmt.corpus.memory import Memory
from secmt.units import Unit
from tests.formats.samples import table, write

EN_DE = Pair("en", "de")
WORDS = {
    "anchor": "Anker",
    "bottle": "Flasche",
    "cloud": "Wolke",
    "drum": "Trommel",
    "feather": "Feder",
    "glove": "Handschuh",
    "meadow": "Wiese",
    "needle": "Nadel",
    "pillow": "Kissen",
    "river": "Fluss",
}


def unit(source, target, attributes="", properties="", tags=("en", "de")):
    variants = zip(tags, (source, target), strict=True)
    texts = "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in variants)
    return f"<tu {attributes}>{properties}{texts}</tu>"


def tmx(*units):
    return f'<tmx version="1.4"><header srclang="en"/><body>{"".join(units)}</body></tmx>'


def imported(folder, files, **options):
    """Import these files, by name, with enough words beside them to split."""
    files = {**files, "words.csv": table([("en", "de"), *WORDS.items()])}
    paths = [write(folder, name, content) for name, content in files.items()]
    return import_corpus(paths, "mine", **options).corpus


def match(source, context="", pair=EN_DE):
    return Memory(load_corpus("mine").segments, pair).exact(Unit(source, context=context))


def kinds(draft):
    return [fault.kind for fault in draft.faults]
