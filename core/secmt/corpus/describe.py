"""A corpus in words and counts."""

from collections import Counter
from collections.abc import Mapping

from secmt.common.languages import language_name
from secmt.corpus.segment import Corpus

_MOST_ORIGINS = 20
_EXAMPLE_CHARACTERS = 200


def headline(corpus: Corpus) -> str:
    kind = " (model-written)" if corpus.model_written else ""
    lookup = len(corpus.segments) - len(corpus.train) - len(corpus.test)
    return (
        f"{corpus.name}{kind}: {len(corpus.segments):,} segments in {', '.join(corpus.languages)}; "
        f"{len(corpus.train):,} for training, {len(corpus.test):,} for testing"
    ) + (f", {lookup:,} only for look-up" if lookup else "")


def describe(corpus: Corpus) -> str:
    languages = {code: Counter[str]() for code in corpus.languages}
    origins: dict[str, Counter[str]] = {}
    for segment in corpus.segments:
        for code in segment.texts:
            languages[code][segment.split] += 1
        if origin := ", ".join(filter(None, (segment.origin, segment.licence))):
            origins.setdefault(origin, Counter())[segment.split] += 1
    largest = dict(sorted(origins.items(), key=lambda item: -item[1].total())[:_MOST_ORIGINS])
    unlisted = f"\n  and {len(origins) - len(largest):,} more" if len(origins) > len(largest) else ""
    dropped = [f"  {count:>7,}  {reason}" for reason, count in Counter(corpus.dropped).most_common()]
    example = [
        f"  {code}: {_one_line(text)}" for code, text in (corpus.train or corpus.segments)[0].texts.items()
    ]
    corrections = sum(segment.correction for segment in corpus.segments)
    parts = [
        f"{headline(corpus)}\nHash: {corpus.hash()}",
        f"Corrections: {corrections:,}" if corrections else "",
        "Near-duplicates are kept across the split." if corpus.near_duplicates_kept else "",
        _table("Language", {f"{code} ({language_name(code)})": count for code, count in languages.items()}),
        _table("Origin and licence", largest) + unlisted if origins else "",
        "\n".join(["Left out", *dropped]) if dropped else "",
        "\n".join(["First training segment", *example]),
    ]
    return "\n\n".join(filter(None, parts))


def _table(title: str, counts: Mapping[str, Counter[str]]) -> str:
    rows = [(f"  {_one_line(name)}", f"{n['train']:,}", f"{n['test']:,}") for name, n in counts.items()]
    rows.insert(0, (title, "train", "test"))
    width = max(len(name) for name, _, _ in rows)
    return "\n".join(f"{name:{width}}  {train:>9}  {test:>7}" for name, train, test in rows)


def _one_line(text: str) -> str:
    """Control characters are spelled out, so that they cannot drive the terminal."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:_EXAMPLE_CHARACTERS])
    return shown + ("…" if len(text) > _EXAMPLE_CHARACTERS else "")
