"""From segments as they were read to a corpus that is clean and split."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from secmt.corpus.clean import clean
from secmt.corpus.segment import Corpus, Segment
from secmt.corpus.split import draw, hold_out, without_near_duplicates
from secmt.errors import InputError

SEED = 2024
TEST_SHARE = 0.2
USUAL_TEST_SIZE = 400
MIN_SEGMENTS = 10
MAX_TEST_SIZE = 50_000


def prepare(
    name: str,
    languages: Sequence[str],
    segments: Sequence[Segment],
    dropped: Mapping[str, int],
    test_size: int | None = None,
    keep_near_duplicates: bool = False,
) -> Corpus:
    """Clean, then split. A split that the segments bring is kept, unless `test_size` asks for a new one."""
    check_test_size(test_size)
    is_given = test_size is None and any(segment.split == "test" for segment in segments)
    if not is_given:
        segments = [each if each.split == "train" else replace(each, split="train") for each in segments]
    kept, reasons = clean(segments, languages)
    reasons.update(dropped)
    if is_given:
        train, test = _given_split(name, kept, keep_near_duplicates)
    else:
        train, test = _split(name, kept, reasons, test_size, keep_near_duplicates)
    lookup = [segment for segment in kept if segment.split == "lookup"]
    reasons["near-duplicate of a test segment"] += len(kept) - len(train) - len(test) - len(lookup)
    sides = {segment.id: segment for segment in (*train, *test, *lookup)}
    kept = [sides[segment.id] for segment in kept if segment.id in sides]
    present = {language for segment in kept for language in segment.texts}
    languages = tuple(code for code in languages if code in present)
    return Corpus(name, languages, kept, dict(+reasons), keep_near_duplicates)


def check_test_size(test_size: int | None) -> None:
    if test_size is not None and not 1 <= test_size <= MAX_TEST_SIZE:
        raise InputError(
            f"{test_size:,} segments cannot be held out for testing.",
            f"Ask for 1 to {MAX_TEST_SIZE:,}, and no more than half of the corpus.",
        )


def _given_split(
    name: str, segments: list[Segment], keep_near_duplicates: bool
) -> tuple[list[Segment], list[Segment]]:
    train, test = ([segment for segment in segments if segment.split == side] for side in ("train", "test"))
    if not test:
        raise InputError(
            f"No test row of {name} has both a text and its translation.",
            "Fill them in, or remove the split field and secmt will split the corpus.",
        )
    if len(test) > MAX_TEST_SIZE:
        raise InputError(
            f"{name} marks {len(test):,} segments for testing, and the limit is {MAX_TEST_SIZE:,}.",
            "Mark fewer, or remove the split field and secmt will split the corpus.",
        )
    if not keep_near_duplicates:
        train = without_near_duplicates(train, test)
    if not train:
        raise InputError(
            f"{name} has no training segment that differs from its test segments.",
            "Add some, or remove the split field and secmt will split the corpus.",
        )
    return train, test


def _split(
    name: str, segments: list[Segment], dropped: Counter[str], test_size: int | None, at_random: bool
) -> tuple[list[Segment], list[Segment]]:
    if len(segments) < MIN_SEGMENTS:
        causes = ", ".join(f"{reason}: {count:,}" for reason, count in (+dropped).items())
        raise InputError(
            f"{name} is too small to split into training and test sets: it has {len(segments)} usable "
            f"segment{'s' * (len(segments) != 1)}" + (f" (dropped: {causes})." if causes else "."),
            f"It needs at least {MIN_SEGMENTS}, and a few hundred to tell methods apart.",
        )
    if test_size is None:
        test_size = min(round(TEST_SHARE * len(segments)), USUAL_TEST_SIZE)
    elif not 1 <= test_size <= len(segments) // 2:
        raise InputError(
            f"{name} has {len(segments):,} usable segments, so {test_size:,} cannot be held out for testing.",
            f"Ask for 1 to {len(segments) // 2:,}.",
        )
    train, test = (draw if at_random else hold_out)(segments, test_size, SEED)
    if not test:
        raise InputError(
            f"{name} cannot be split: its {len(segments):,} segments are near-duplicates of one another, "
            "so any test set would repeat the training set.",
            "Add more varied text.",
        )
    return train, [replace(segment, split="test") for segment in test]
