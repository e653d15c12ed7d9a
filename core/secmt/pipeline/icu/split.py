"""Moving a message's branches outwards until each holds a whole sentence, and putting it together again."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from secmt.common.languages import Pair
from secmt.formats.icu import PLURALS, Argument, IcuError, Message, arguments, parse
from secmt.formats.monolingual.plurals import ordinal_forms, target_forms
from secmt.formats.plurals import cldr_forms, plural_form
from secmt.pipeline.icu.sentences import Quoting, Sentence
from secmt.pipeline.parts import Split
from secmt.units import PluralForm, Unit

_SYNTAXES = {"icu", "arb", "java"}
_MOST_SENTENCES = 200
_BRANCHES = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,")
_ANGULAR = re.compile(r"\{VAR_(?:PLURAL|SELECT)")
_LONE_CODE = re.compile(r"(?<![^\s>])(<x\d+/>)(?![^\s<])")

Join = Callable[[Iterator[str]], str]
"""Writes a part of the message, taking the translations that it asked for."""


class _Count(NamedTuple):
    """A plural that a sentence is a form of."""

    plural: Argument
    form: PluralForm
    number: Argument | None
    """What shows the count in the sentence."""


def split_message(unit: Unit, pair: Pair) -> Split | None:
    """None if it is no such message, or not one that can be taken apart: then a model sees it whole."""
    source = unit.source
    if not (_BRANCHES.search(source) or (_SYNTAXES & set(unit.syntax) and "{" in source)):
        return None
    quoting: Quoting = "java" if "java" in unit.syntax else "icu"
    if "arb" in unit.syntax or _ANGULAR.search(source):
        quoting = "none"
    if quoting == "java" and "'" in source.replace("''", ""):
        return None
    syntax = ("icu-branch", *(name for name in unit.syntax if name not in _SYNTAXES))
    splitter = _Splitter(structs.replace(unit, syntax=syntax), pair, quoting)
    try:
        join = splitter.split(parse(source, quoting != "none"), "", ())
    except IcuError:
        return None
    if any(_BRANCHES.search(part.source) for part in splitter.parts):  # It was quoted.
        return None
    return Split(splitter.parts, lambda translations: join(iter(translations)))


class _Splitter:
    def __init__(self, unit: Unit, pair: Pair, quoting: Quoting) -> None:
        self.parts: list[Unit] = []
        self._unit, self._pair, self._quoting = unit, pair, quoting

    def split(self, message: Message, parent: str, counts: Sequence[_Count]) -> Join:
        at = next(
            (at for at, part in enumerate(message) if isinstance(part, Argument) and part.branches), None
        )
        if at is None:
            return self._sentence(message, parent, counts)
        argument = message[at]
        assert isinstance(argument, Argument)
        if parent == "choice":
            raise IcuError("Java cannot nest choices")
        if parent in PLURALS:
            message, counts = _without_number_sign(message, counts)
        before, after = message[:at], message[at + 1 :]
        joins = {}
        for selector, branch, count in self._branches(argument):
            inner = [*counts, count] if count else counts
            joins[selector] = self.split([*before, *branch, *after], argument.kind, inner)
        return lambda translations: _written(
            argument, {name: join(translations) for name, join in joins.items()}
        )

    def _branches(self, argument: Argument) -> Iterator[tuple[str, Message, _Count | None]]:
        if argument.kind not in PLURALS:
            yield from ((selector, branch, None) for selector, branch in argument.branches.items())
            return
        exact = {name: branch for name, branch in argument.branches.items() if name.startswith("=")}
        for selector, branch in exact.items():
            yield (
                selector,
                branch,
                _Count(argument, PluralForm(selector, is_exact=True), _number(argument, branch)),
            )
        texts = {
            name: _outline(argument, branch)
            for name, branch in argument.branches.items()
            if name not in exact
        }
        is_ordinal = argument.kind == "selectordinal"
        taken_by = (ordinal_forms if is_ordinal else cldr_forms)(self._pair.target)
        for name, (origin, form) in target_forms(texts, self._pair, is_ordinal).items():
            is_covered = (
                form.is_exact and name not in texts and f"={taken_by[name][0] + argument.offset}" in exact
            )
            if not is_covered:
                branch = argument.branches[origin]
                if not _number(argument, branch):
                    branch = _with_code_as_number(branch, argument)
                yield name, branch, _Count(argument, form, _number(argument, branch))

    def _sentence(self, message: Message, parent: str, counts: Sequence[_Count]) -> Join:
        """The pipeline asks for one plural's form. Any other plural's is asked for here, in the same way."""
        if len(self.parts) >= _MOST_SENTENCES:
            raise IcuError("it has too many readings")
        if parent == "choice" and not all(map(_fits_a_choice, message)):
            raise IcuError("Java would misread it inside a choice")
        inflected = [count for count in counts if count.form.example is not None] or counts
        main = inflected[-1] if inflected else None
        sentence = Sentence(message, main and main.number)
        examples: dict[str, str] = {}
        with_numbers = sentence.text
        for count in inflected[:-1]:
            placeholder = count.number and sentence.placeholder_of(count.number)
            if placeholder and (example := self._form(count, with_numbers).example) is not None:
                examples[str(example)] = placeholder
                with_numbers = with_numbers.replace(placeholder, str(example))
        for text in dict.fromkeys((sentence.text, with_numbers)):
            self.parts.append(
                structs.replace(self._unit, source=text, plural=main and self._form(main, text))
            )

        def join(translations: Iterator[str]) -> str:
            text = next(translations)
            if examples:
                text = _with_placeholders(next(translations), examples) or text
            return sentence.written(text, parent, self._quoting)

        return join

    def _form(self, count: _Count, text: str) -> PluralForm:
        """With an example that is not in the text already."""
        if count.form.example is None:
            return count.form
        forms = (ordinal_forms if count.plural.kind == "selectordinal" else cldr_forms)(self._pair.target)
        return plural_form(forms, count.form.name, text)


def _fits_a_choice(part: str | Argument) -> bool:
    return not (set("<{}") & set(part) if isinstance(part, str) else set("#|<") & set(part.written))


def _outline(plural: Argument, branch: Message) -> str:
    """Enough of its text to tell whether a singular leaves its count out."""
    names = {plural.name if each.name == "#" else each.name for each in arguments(branch)}
    return "".join([*(part for part in branch if isinstance(part, str)), *(f"{{{name}}}" for name in names)])


def _number(plural: Argument, branch: Message) -> Argument | None:
    shown = (each for each in arguments(branch) if not each.branches)
    return next((each for each in shown if each.name in ("#", plural.name)), None)


def _with_code_as_number(branch: Message, plural: Argument) -> Message:
    """Angular shows a count with an inline code."""
    if len(branch) != 1 or not isinstance(branch[0], str) or len(parts := _LONE_CODE.split(branch[0])) != 3:
        return branch
    return [parts[0], Argument(plural.name, "", parts[1]), parts[2]]


def _without_number_sign(message: Message, counts: Sequence[_Count]) -> tuple[Message, list[_Count]]:
    """Inside another argument's branch, `#` would be text, or that argument's number."""
    sign, last = Argument("#", "", "#"), counts[-1]
    if sign not in message:
        return message, list(counts)
    if last.plural.offset:
        raise IcuError("only # can show a count with an offset")
    named = Argument(last.plural.name, "number", f"{{{last.plural.name}, number}}")
    return [named if part == sign else part for part in message], [*counts[:-1], last._replace(number=named)]


def _with_placeholders(text: str, examples: dict[str, str]) -> str | None:
    for example, placeholder in examples.items():
        around = re.split(rf"(?<![\d{{gx]){example}(?!\d)", text)
        if len(around) != 2:
            return None
        text = placeholder.join(around)
    return text


def _written(argument: Argument, branches: dict[str, str]) -> str:
    if argument.kind == "choice":
        return argument.written + "|".join(limit + text for limit, text in branches.items()) + "}"
    first, between, gap, last = argument.spacing
    listed = between.join(f"{selector}{gap}{{{text}}}" for selector, text in branches.items())
    return f"{argument.written}{first}{listed}{last}}}"
