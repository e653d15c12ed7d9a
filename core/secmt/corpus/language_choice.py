"""Which of the files' languages go into the corpus, and under which codes."""

from collections import Counter
from itertools import combinations

from secmt.common.language_tags import base_language, candidates, without_usual_region
from secmt.errors import InputError
from secmt.formats.reading import Reading


def choose_languages(reading: Reading) -> dict[str, str]:
    """The corpus's code for each of the files' codes that is kept, in order of precedence."""
    sizes = Counter(code for entry in reading.entries for code in entry.texts)
    present = sorted(sizes, key=lambda code: -reading.sources[code])
    if not reading.languages and set(present) <= set(reading.exported_languages):
        return {code: code for code in reading.exported_languages if code in present}
    if not reading.languages:
        chosen = {code: without_usual_region(code) for code in present}
        for one, other in combinations(present, 2):
            if chosen[one] != chosen[other] and _differ_in_region_only(one, other):
                raise _two_regions(one, other, present, sizes)
        return chosen
    chosen = {}
    for language in reading.languages:
        spellings = [code for code in present if without_usual_region(code) == without_usual_region(language)]
        found = candidates(language, present)
        if len(set(map(without_usual_region, found))) > 1:
            wanted = [code for asked in reading.languages for code in candidates(asked, present)]
            raise _two_regions(found[0], found[1], wanted, sizes)
        codes = [code for code in (*found, *spellings) if code == language or code not in reading.languages]
        if not codes:
            raise InputError(
                f"The files have no text in {language}: they have {', '.join(present)}.",
                f"Choose among those with --languages, or correct one, as in --map {present[0]}={language}.",
            )
        chosen |= dict.fromkeys(codes, language)
    return chosen


def _differ_in_region_only(one: str, other: str) -> bool:
    import langcodes

    scripts = {langcodes.get(code).maximize().script for code in (one, other)}
    return base_language(one) == base_language(other) and len(scripts) == 1


def _two_regions(one: str, other: str, codes: list[str], sizes: Counter[str]) -> InputError:
    """Each way out that the hint names settles every such language, and not just this one."""
    totals: Counter[str] = Counter()
    for code in codes:
        totals[without_usual_region(code)] += sizes[code]
    largest = {
        code: max((each for each in totals if _differ_in_region_only(code, each)), key=totals.__getitem__)
        for code in totals
    }
    kept = list(dict.fromkeys(largest.values()))
    merged = {code: largest[without_usual_region(code)] for code in codes}
    maps = " ".join(
        f"--map {code}={into}" for code, into in merged.items() if without_usual_region(code) != into
    )
    fewer = f"keep the largest with --languages {','.join(kept)}, merge them with {maps}, or "
    return InputError(
        f"The files have two regions of one language, {one} and {other}.",
        f"You can {fewer * (len(kept) > 1)}keep them apart with --languages {','.join(totals)}.",
    )
