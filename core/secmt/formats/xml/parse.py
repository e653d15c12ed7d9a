"""Reading XML without expanding or fetching an entity."""

from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from secmt.errors import InputError
from secmt.formats.decoding import ENCODING_HINT
from secmt.formats.reading_characters import mark_forbidden

Element: TypeAlias = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def name_of(element: Element) -> str:
    """Without the namespace, which varies with a format's version; empty for a comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attributes_of(element: Element) -> dict[str, str]:
    return dict(element.items())  # type: ignore[arg-type]


def line_of(element: Element) -> int:
    return element.sourceline or 0  # type: ignore[return-value]


def elements(
    path: Path,
    roots: tuple[str, ...],
    names: tuple[str, ...],
    encoding: str | None,
    content: bytes | None = None,
) -> Iterator[Element]:
    """Each element of these names as soon as it is whole. The root's name must be one of `roots`.

    `content` is read in place of the file.
    """
    checked = False
    with path.open("rb") if content is None else BytesIO(content) as file:
        try:
            parser = etree.iterparse(
                file,
                tag=[f"{{*}}{name}" for name in names],
                encoding=encoding,
                resolve_entities=False,
                load_dtd=False,
                no_network=True,
            )
            for _, element in parser:
                if not checked:
                    _check(path, element.getroottree(), roots)
                    checked = True
                for entity in element.iter(etree.Entity):
                    raise InputError(
                        f"Line {element.sourceline} of {path} uses the XML entity {entity.text}, "
                        "and entities are never expanded.",
                        "Write the character itself.",
                    )
                yield element
            _check(path, parser.root.getroottree(), roots)
        except LookupError:
            raise InputError(f"{encoding!r} is not the name of an encoding.", ENCODING_HINT) from None
        except etree.XMLSyntaxError as error:
            hint = ENCODING_HINT if "encod" in error.msg.lower() else "Repair it there, or export it again."
            raise InputError(
                f"{path} is not well-formed XML: {' '.join(error.msg.split())}.", hint
            ) from error


def streamed(
    path: Path, roots: tuple[str, ...], names: tuple[str, ...], encoding: str | None
) -> Iterator[Element]:
    """As `elements`, but each is freed once it has been used. Its ancestors stay.

    A character that XML forbids comes as `DAMAGED`. Only a file that has one is read into memory.
    """
    done = 0
    try:
        for element in _freed(elements(path, roots, names, encoding)):
            yield element
            done += 1
    except InputError as error:
        if not isinstance(error.__cause__, etree.XMLSyntaxError):
            raise
        marked = mark_forbidden(path.read_bytes())
        yield from islice(_freed(elements(path, roots, names, encoding, marked)), done, None)


def _freed(found: Iterator[Element]) -> Iterator[Element]:
    for element in found:
        yield element
        element.clear()
        parent = element.getparent()
        while parent is not None and element.getprevious() is not None:
            del parent[0]


def _check(path: Path, tree: etree._ElementTree, roots: tuple[str, ...]) -> None:
    declarations = tree.docinfo.internalDTD
    if declarations is not None and declarations.entities():  # type: ignore[attr-defined]
        raise InputError(
            f"{path} declares XML entities, which are never expanded.",
            "Remove its <!ENTITY> lines and write their text in place.",
        )
    if (root := name_of(tree.getroot())) not in roots:
        raise InputError(
            f"{path} starts with <{root}>, not <{roots[0]}>.", "Check that its extension is right."
        )
