"""The many ways in which files name a language."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from secmt.common.languages import language_code

_GETTEXT_SCRIPTS = {
    **dict.fromkeys(("latin", "Latn", "iqtelif", "ijekavianlatin"), "Latn"),
    **{"cyrillic": "Cyrl", "devanagari": "Deva", "shaw": "Shaw"},
}
_GETTEXT_VARIANTS = {
    "valencia": "valencia",
    **dict.fromkeys(("ije", "ijekavian", "ijekavianlatin"), "ijekavsk"),
}
_FILLER = r"\b(source|target|src|tgt|text|terms?|sentences?|segments?|translations?|original)\b"


def declared_language(tag: str | None) -> str | None:
    """The code for a tag that is meant as one, POSIX spellings such as `sr_RS.UTF-8@latin` included."""
    locale, _, modifier = (tag or "").strip().partition("@")
    parts = re.split("[-_]", locale.partition(".")[0])
    if modifier in _GETTEXT_SCRIPTS:
        parts.insert(1, _GETTEXT_SCRIPTS[modifier])
    if modifier in _GETTEXT_VARIANTS:
        parts.append(_GETTEXT_VARIANTS[modifier])
    return language_code("-".join(parts)) if parts[0] else None


def base_language(code: str) -> str:
    return code.partition("_")[0]


@cache
def agree(one: str, other: str) -> bool:
    """Whether two codes can mean the same. `pt` and `pt_BR` can; `zh` and `zh_TW` cannot."""
    if one == other or base_language(one) != base_language(other):
        return one == other
    import langcodes

    first, second = langcodes.get(one), langcodes.get(other)
    regions = {first.territory, second.territory} - {None}
    return len(regions) < 2 and first.maximize().script == second.maximize().script


def candidates(code: str, among: Iterable[str]) -> list[str]:
    """The code itself if it is there, else those of its locale, else those that agree with it."""
    agreeing = [other for other in among if agree(code, other)]
    if code in agreeing:
        return [code]
    return [other for other in agreeing if same_locale(code, other)] or agreeing


@cache
def without_usual_region(code: str) -> str:
    """`en_US` is `en`, but `en_GB` stays. So does `pt_BR`, since files mean Portugal by a plain `pt`."""
    base = base_language(code)
    if code in (base, "pt_BR", "pt_PT"):
        return code if code == "pt_BR" else base
    import langcodes

    return base if langcodes.get(code).maximize() == langcodes.get(base).maximize() else code


@cache
def same_locale(one: str, other: str) -> bool:
    """Whether text for one suits the other's readers. It does for `de` and `de_DE`, but not for `de_CH`."""
    if one == other:
        return True
    import langcodes

    first, second = (langcodes.get("pt_PT" if code == "pt" else code).maximize() for code in (one, other))
    return bool(first == second)


def named_language(label: str) -> str | None:
    """The language in a label that may name none: `EN`, `text_ru`, `Español`, `Portuguese (Brazil)`."""
    words = re.sub(_FILLER, " ", label.replace("_", " "), flags=re.IGNORECASE).strip(" \t\r\n:-.*")
    name, *details = re.split(r"[(\[]", words)
    # The last bracket says most, as in "Portuguese (Brazil)(pt-BR)". Words after it make a column of notes.
    detail, after = [*re.split(r"[)\]]", details[-1] if details else "", maxsplit=1), ""][:2]
    name, detail = name.strip(), detail.strip()
    if not 0 < len(words) < 50 or any(map(str.isalpha, after)):
        return None
    code, precise = _common_language(name), _common_language(detail)
    if code is None:
        return None if name else precise
    if precise and base_language(precise) == base_language(code):
        return precise
    return declared_language(f"{code}-{_subtag(detail)}") or code


def _common_language(text: str) -> str | None:
    """Nearly any short word is the code or name of some language, so only those with a locale count."""
    import langcodes
    from babel.localedata import exists

    code = None if "." in text or len(text) > 11 else declared_language(text.replace(" ", "-"))
    if code is None and len(text) > 1 and text.count(" ") < 3:
        with suppress(LookupError):
            code = language_code(str(langcodes.find(text)))
            # The search also accepts a name with any word after it, as in "English notes".
            first, _, rest = text.partition(" ")
            if rest and code == _common_language(first):
                code = declared_language(f"{code}-{_subtag(rest)}")
    return code if code and exists(base_language(code)) else None


def _subtag(name: str) -> str:
    """The region or script that a word such as `Brazil`, `UK` or `Simplified` stands for."""
    import langcodes

    for kind in ("territory", "script"):
        with suppress(LookupError):
            return str(langcodes.find_name(kind, name)).removeprefix("und-")
    return name if len(name) == 2 else "?"
