"""Which of the files' languages go into the corpus, and under which codes."""

from itertools import combinations

from secmt.common.language_tags import base_language, candidates, without_usual_region
from secmt.errors import InputError
from secmt.formats.reading import Reading


def choose_languages(reading: Reading) -> dict[str, str]:
    """The corpus's code for each of the files' codes that is kept, in order of precedence."""
    present = list({code: None for entry in reading.entries for code in entry.texts})
    present.sort(key=lambda code: -reading.sources[code])
    if not reading.languages:
        chosen = {code: without_usual_region(code) for code in present}
        for one, other in combinations(present, 2):
            if chosen[one] != chosen[other] and _differ_in_region_only(one, other):
                raise _two_regions(one, other, present)
        return chosen
    chosen = {}
    for language in reading.languages:
        spellings = [code for code in present if without_usual_region(code) == without_usual_region(language)]
        found = candidates(language, present)
        if len(set(map(without_usual_region, found))) > 1:
            raise _two_regions(found[0], found[1], present)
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


def _two_regions(one: str, other: str, present: list[str]) -> InputError:
    without = ",".join(code for code in present if code != other)
    choose = f"keep one with --languages {without}, merge them with --map {other}={one}, or " * (
        len(present) > 2
    )
    return InputError(
        f"The files have two regions of one language, {one} and {other}.",
        f"You can {choose}keep them as two languages with --languages {','.join(present)}.",
    )
