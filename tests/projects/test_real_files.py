"""Other people's catalogues, with a system that changes nothing or every word."""

import re

import polib
import pytest
from lxml import etree

from secmt.formats import open_document
from secmt.units import Draft
from tests.formats.samples import msgfmt_accepts
from tests.formats.stand_in import never, translate

# Not the letters of a tag, an entity or a placeholder.
WORD = re.compile(r"(?<![^\s(])[A-Za-z]{2,}(?=[\s.,])(?![^<]*>)")
SYSTEMS = {"same": str, "changed": lambda text: WORD.sub(r"ж\g<0>", text)}


def system(change):
    return lambda asked: {
        pair: [Draft(change(unit.source)) for unit in units] for pair, units in asked.items()
    }


def around_targets(entry):
    return entry.msgctxt, entry.msgid, entry.msgid_plural, entry.comment, entry.occurrences, entry.obsolete


def test_catalogues_gain_their_missing_targets_and_nothing_else(upstream, tmp_path):
    paths = sorted(upstream.rglob("*ru.po"), key=lambda path: path.stat().st_size)[:-3]
    assert len(paths) > 20
    for number, path in enumerate(paths):
        out = tmp_path / f"{number}.po"
        translate(path, system(SYSTEMS["changed"]), out)
        first = out.read_bytes()
        translate(path, never, out)
        assert out.read_bytes() == first
        msgfmt_accepts(out)
        for before, after in zip(polib.pofile(str(path)), polib.pofile(str(out)), strict=True):
            assert around_targets(before) == around_targets(after)
            if before.translated():
                assert str(before) == str(after)


def test_a_template_and_its_catalogue_give_that_catalogue_back(upstream, tmp_path):
    for number, path in enumerate(sorted(upstream.rglob("*es.po"))[:10]):
        template, out = tmp_path / f"{number}.pot", tmp_path / f"{number}.po"
        emptied = polib.pofile(str(path))
        for entry in emptied:
            entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
        emptied.save(str(template))
        translate(path, system(str), out, ["en-es"])
        complete = [(entry.msgid, entry.msgstr, entry.fuzzy) for entry in polib.pofile(str(out))]
        translate(template, never, out, ["en-es"])
        assert [(entry.msgid, entry.msgstr, entry.fuzzy) for entry in polib.pofile(str(out))] == complete


@pytest.mark.parametrize("change", SYSTEMS.values(), ids=SYSTEMS)
@pytest.mark.parametrize("name", ["en-xx.xlf", "ex.9.5.xlf", "file-XLIFFFilter-tags.xlf"])
def test_xliff_files_change_only_in_targets_and_states(formats, tmp_path, name, change):
    def around(path):
        root = etree.parse(path).getroot()
        etree.strip_elements(root, "{*}target")
        etree.strip_attributes(root, "state", "subState", "approved", "trgLang", "target-language")
        return etree.tostring(root).split()

    emptied = etree.parse(formats / name)
    etree.strip_elements(emptied, "{*}target")
    emptied.write(source := tmp_path / name, encoding="utf-8")
    target = "fr" if "tags" not in name else open_document(source).language_tags()[1][:2]
    out = tmp_path / "out.xlf"
    translate(source, system(change), out, [f"en-{target}"])
    assert b"".join(around(out)) == b"".join(around(source))
    units = [unit for unit in open_document(out).units() if unit.status != "locked"]
    assert [unit.target for unit in units] == [change(unit.source) for unit in units]
