"""Language codes as LibreTranslate's clients write them."""

from collections.abc import Sequence

from secmt.common.language_tags import agree, declared_language, without_usual_region
from secmt.common.languages import Pair, language_name

# A plain `zh` in the list would also be taken for traditional Chinese by clients that drop a script.
_LISTED_AS = {"zh": "zh-Hans", "zh_TW": "zh-Hant"}
_OLD_CODES = {"zt": "zh_Hant", "pb": "pt_BR"}


def listed_code(code: str) -> str:
    return _LISTED_AS.get(code) or code.replace("_", "-")


def list_languages(pairs: Sequence[Pair]) -> list[dict[str, object]]:
    return [
        {
            "code": listed_code(code),
            "name": language_name(code),
            "targets": [listed_code(pair.target) for pair in pairs if pair.source == code],
        }
        for code in dict.fromkeys(code for pair in pairs for code in pair)
    ]


def find_direction(source: str, target: str, pairs: Sequence[Pair]) -> Pair | None:
    """Any English is read as English, but a target is never served in another region than it asks for."""
    source_code, target_code = (declared_language(_OLD_CODES.get(tag, tag)) for tag in (source, target))
    if not (source_code and target_code):
        return None
    readable = [pair for pair in pairs if agree(source_code, pair.source)]
    same = [
        pair for pair in readable if without_usual_region(pair.target) == without_usual_region(target_code)
    ]
    if not same and (target_code.isalpha() or target_code.startswith("zh_Han")):  # It names no region.
        same = [pair for pair in readable if agree(target_code, pair.target)]
    return min(same, key=lambda pair: pair.source != source_code, default=None)
