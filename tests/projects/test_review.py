import pytest

from secmt.errors import InputError
from secmt.formats import open_document
from secmt.services.project.review import accept, files_for_review, flagged_drafts
from secmt.units import Draft
from tests.formats.samples import EN_RU, msgfmt_accepts, po, write, xliff1, xliff2
from tests.formats.stand_in import BROKEN, CUT_OFF, StandIn, never, translate

SOURCES = ["Hi %s", "Long", "Fine"]
ANSWERS = {"Hi %s": Draft("Привет", faults=(BROKEN,)), "Long": Draft("Дли", faults=(CUT_OFF,))}


def each(pattern):
    return "".join(pattern.format(n=n, text=text) for n, text in enumerate(SOURCES))


FILES = {
    "a.po": po(each('#, c-format\nmsgid "{text}"\nmsgstr ""\n\n')),
    "a.xlf": xliff1(each('<trans-unit id="{n}"><source>{text}</source></trans-unit>')),
    "b.xlf": xliff2(each('<unit id="{n}"><segment><source>{text}</source></segment></unit>')),
    "a.properties": each("key{n}={text}\n"),
    "a.md": each("{text}\n\n"),
}


@pytest.mark.parametrize("name", FILES)
def test_accepted_drafts_become_a_persons_work(tmp_path, name):
    source, out = write(tmp_path, name, FILES[name]), tmp_path / "ru" / name
    translate(source, StandIn(ANSWERS), out)
    assert files_for_review() == [out]
    broken, long = flagged_drafts(out)
    assert (broken.unit.source, broken.draft, long.draft) == ("Hi %s", *ANSWERS.values())
    accept(long, "Длинный")
    assert [flagged.name for flagged in flagged_drafts(out)] == [broken.name]
    accept(broken, "Привет, %s")
    assert (flagged_drafts(out), files_for_review(), "REVIEW" in out.read_text()) == ([], [], False)

    assert translate(source, never, out).review_list is None
    document = open_document(out)
    if document.is_bilingual:
        assert [unit.status for unit in document.units()] == ["approved", "approved", "machine"]
        translate(source, system := StandIn(), out, force=True)
        assert system.sources == ["Fine"]
    assert [unit.target or unit.source for unit in document.units()] == ["Привет, %s", "Длинный", "Я Fine"]


def test_a_translation_that_would_break_the_file_is_not_accepted(tmp_path):
    translate(write(tmp_path, "a.po", FILES["a.po"]), StandIn(ANSWERS))
    with pytest.raises(InputError, match="cannot go into the file"):
        accept(flagged_drafts(tmp_path / "a.ru.po")[0], "Привет, %d")


def test_a_draft_that_was_edited_elsewhere_is_not_overwritten(tmp_path):
    translate(write(tmp_path, "a.md", FILES["a.md"]), StandIn(ANSWERS))
    out = tmp_path / "a.ru.md"
    flagged = flagged_drafts(out)[1]
    out.write_text(out.read_text().replace("Дли", "Долгий"))
    with pytest.raises(InputError, match="changed since"):
        accept(flagged, "Длинный")


def test_a_plural_is_finished_once_no_form_is_flagged(tmp_path):
    plural = '#, c-format\nmsgid "%d key"\nmsgid_plural "%d keys"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    answers = {("%d keys", 2): Draft("два", faults=(BROKEN,)), "%d keys": Draft("%d кл", faults=(CUT_OFF,))}
    translate(write(tmp_path, "a.po", po(plural)), StandIn(answers))
    out = tmp_path / "a.ru.po"
    for text, status in (("%d ключа", "machine"), ("%d ключей", "approved")):
        accept(flagged_drafts(out)[0], text)
        msgfmt_accepts(out)
        assert {unit.status for unit in open_document(out).units(EN_RU)} == {status}
    assert [unit.target for unit in open_document(out).units(EN_RU)] == ["Я %d key", "%d ключа", "%d ключей"]
