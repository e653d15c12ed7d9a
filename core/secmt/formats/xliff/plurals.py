"""Plural messages, which XLIFF holds as a unit for each form."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from secmt.formats.editing import Edit, edited
from secmt.formats.plurals import Forms, cldr_forms, general_form, plural_form, plural_sources
from secmt.formats.po.plurals import Plurals
from secmt.formats.xliff.segments import Segment
from secmt.formats.xml.spans import Markup, with_attributes
from secmt.units import PluralForm

_CATEGORY = "zero|one|two|few|many|other"
# Xcode's export of a stringsdict file, and of a string catalogue.
_APPLE_FORM = re.compile(rf"(?<=:dict/)(?:{_CATEGORY})(?=:dict/:string$)|(?<=plural\.)(?:{_CATEGORY})$")
_GETTEXT_FORM = re.compile(r"(?<=\[)\d(?=\]$)")

Group = dict[str, int]
"""By a form's name, the index of its segment."""


def with_plural_forms(segments: Sequence[Segment], language: str) -> list[Segment]:
    """Each form's unit is given its form, and the source to translate it from."""
    result = list(segments)
    for group, forms in _groups(segments, language):
        singular, plural = (segments[index] for index in _singular_and_plural(group))
        sources = {
            form.name: (source, form)
            for source, form in plural_sources(forms, singular.unit.source, plural.unit.source)
        }
        for name, index in group.items():
            segment, unit = segments[index], segments[index].unit
            if name not in forms or unit.source not in (singular.unit.source, plural.unit.source):
                source, form = unit.source, PluralForm(name, is_exact=True)  # such as "No files"
            elif segment.codes and sources[name][0] != unit.source:  # the codes are those of its own source
                source, form = unit.source, plural_form(forms, name, unit.source)
            else:
                source, form = sources[name]
            result[index] = replace(segment, unit=replace(unit, source=source, plural=form))
    return result


def missing_forms(markup: Markup, segments: Sequence[Segment], language: str) -> Iterator[Edit]:
    """A copy of the plural's unit for each form that the language has and the file lacks."""
    for group, forms in _groups(segments, language):
        plural = segments[_singular_and_plural(group)[1]]
        holder, found, span = plural.holder, _form_in_id(plural), markup.spans[plural.holder]
        assert found
        earlier = holder.iterchildren("{*}target", "{*}alt-trans")
        cuts = [
            Edit(cut.start - span.content, cut.end - span.content, "") for cut in map(markup.removed, earlier)
        ]
        content = edited(markup.text[span.content : span.end], cuts)
        for name in forms:
            if name not in group:
                new_id = found.string[: found.start()] + name + found.string[found.end() :]
                tag = with_attributes(markup.start_tag(holder), {"id": new_id, "approved": None})
                yield Edit(span.end, span.end, markup.indent(holder) + tag + content)


def translates_its_source(segment: Segment, language: str) -> bool:
    """Russian's `few` and `many` have one source, and a memory must give the usual one for it."""
    if not (found := _form_in_id(segment)):
        return True
    forms = _forms(found, language)
    return not forms or found[0] == general_form(forms) or 1 in forms.get(found[0], ())


def _groups(segments: Sequence[Segment], language: str) -> Iterator[tuple[Group, Forms]]:
    groups: dict[object, Group] = defaultdict(dict)
    forms: dict[object, Forms] = {}
    for index, segment in enumerate(segments):
        if found := _form_in_id(segment):
            message = (segment.holder.getparent(), found.string[: found.start()])
            groups[message][found[0]], forms[message] = index, _forms(found, language)
    return ((group, forms[key]) for key, group in groups.items() if "other" in group or "1" in group)


def _form_in_id(segment: Segment) -> re.Match[str] | None:
    name = segment.holder.get("id", "")
    if (
        name.endswith("]")
        and (parent := segment.holder.getparent()) is not None
        and parent.get("restype") == "x-gettext-plurals"
    ):
        return _GETTEXT_FORM.search(name)
    return _APPLE_FORM.search(name) if ":dict/" in name or "|==|" in name else None


def _forms(found: re.Match[str], language: str) -> Forms:
    if not found[0].isdigit():
        return cldr_forms(language)
    plurals = Plurals.of(language)
    return plurals.forms if plurals else {"0": (1,), "1": (0, 2)}


def _singular_and_plural(group: Group) -> tuple[int, int]:
    plural = group["other"] if "other" in group else group["1"]
    return group.get("one", group.get("0", plural)), plural
