"""Building `security` and `security-full`."""

from collections import Counter
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path

from secmt.common.files import digest
from secmt.corpus.prepare import SEED, prepare
from secmt.corpus.segment import Corpus, Segment
from secmt.corpus.split import draw_key
from secmt.corpus.upstream.align import aligned_units
from secmt.corpus.upstream.download import fetch
from secmt.corpus.upstream.manifest import LANGUAGES, File, listed_files, recipes
from secmt.corpus.upstream.markup import plain_text
from secmt.corpus.upstream.sentences import parallel_sentences
from secmt.errors import SecmtError
from secmt.events import Emit


def build(name: str, emit: Emit) -> Corpus:
    recipe = recipes().corpora[name]
    files = [file for file in listed_files(recipe.origins) if not file.is_licence]
    paths = fetch(files, f"Downloading {name}", emit)
    dropped: Counter[str] = Counter()
    seen: set[str] = set()
    by_origin = [_segments(origin, paths, seen, dropped) for origin in recipe.origins]
    segments = [segment for found in by_origin for segment in found]
    if recipe.size:
        drawn = _even_draw(by_origin, recipe.size)
        dropped["not drawn"] = len(segments) - len(drawn)
        segments = [segment for segment in segments if segment.id in drawn]
    corpus = prepare(name, LANGUAGES, segments, dropped, recipe.test_size)
    if corpus.hash() != recipe.hash:
        raise SecmtError(
            f"This build of {name} has the hash {corpus.hash()}, not the recorded {recipe.hash}, "
            "so its scores could not be compared with anyone else's.",
            "Reinstall secmt with the versions in constraints.txt. `--corpus sample` needs no build.",
        )
    return corpus


def _segments(
    origin: str, paths: Mapping[File, Path], seen: set[str], dropped: Counter[str]
) -> list[Segment]:
    publisher = recipes().publishers[origin]
    own = {file: path for file, path in paths.items() if file.source == origin}
    licence = next(iter(own)).licence
    is_markdown = publisher.markup == "markdown"
    segments = []
    for unit in aligned_units(own):
        plain = {language: plain_text(text, language, is_markdown) for language, text in unit.items()}
        for texts in parallel_sentences(plain, dropped):
            key = digest(texts["en"].lower())[:8]
            if key in publisher.mismatched:
                dropped["translation says something else"] += 1
            elif key in seen:
                dropped["duplicate"] += 1
            else:
                seen.add(key)
                segments.append(Segment(f"{origin}-{key}", texts, origin, licence))
    return segments


def _even_draw(by_origin: list[list[Segment]], size: int) -> set[str]:
    """The ids of one segment from each publisher in turn."""
    shuffled = [sorted(found, key=lambda segment: draw_key(segment, SEED + 1)) for found in by_origin]
    return set([segment.id for turn in zip_longest(*shuffled) for segment in turn if segment][:size])
