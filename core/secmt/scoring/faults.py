"""What is plainly wrong with an output, whatever its score."""

from collections.abc import Iterable

from secmt.records.runs import Translation
from secmt.scoring.scripts import letters_by_script, script_share

FAULTS = ("empty", "cut off", "copy of the source", "wrong script", "prompt too long")


class FaultFinder:
    def __init__(self, rows: Iterable[Translation]) -> None:
        references = {(row.pair, row.id): row.reference for row in rows}
        self._scripts = {}
        for pair in {pair for pair, _ in references}:
            letters = letters_by_script("".join(text for key, text in references.items() if key[0] == pair))
            self._scripts[pair] = max(letters, key=letters.__getitem__, default="")
        self._expected = {key: script_share(text, self._scripts[key[0]]) for key, text in references.items()}

    def __call__(self, row: Translation) -> list[str]:
        output, source, reference = (
            text.casefold().split() for text in (row.translation, row.source, row.reference)
        )
        # Against the reference, because a right translation may be mostly names and commands.
        share, expected = (
            script_share(row.translation, self._scripts[row.pair]),
            self._expected[row.pair, row.id],
        )
        found = (
            not output,
            row.stop == "length",
            output == source != reference,
            share is not None and share < (expected or 0) / 2,
            row.stop == "too-long",
        )
        return [fault for fault, present in zip(FAULTS, found, strict=True) if present]
