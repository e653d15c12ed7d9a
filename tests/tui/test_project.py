"""From a translation memory to a reviewed file, with the real worker."""

import csv
from pathlib import Path

import polib

import secmt
from tests import tiny
from tests.tui.driving import drive

ROWS = tiny.short_rows(40)


def test_import_a_memory_translate_a_file_and_review_it():
    with Path("Acme memory.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("en", "es"), *((row["en"], row["es"]) for row in ROWS)])
    source = "Open [b]%s[/b] at once"
    Path("app.po").write_text(
        f'msgid "{ROWS[0]["en"]}"\nmsgstr ""\n\n#, c-format\nmsgid "{source}"\nmsgstr ""\n'
    )

    async def story(user):
        await user.sees("to train on")
        await user.fill("#file", "Acme memory.csv")
        await user.press("enter", then=("Imported Acme-memory", "40 read"))
        assert user.state.plan.corpus == "Acme-memory"
        secmt.run(corpus="Acme-memory", modes="memory", pairs="en-es", name="first")

        await user.press("7", then="the best in this direction")
        await user.fill("#path", "app.po")
        await user.press("enter", then=("app.es.po", "1 draft for review"))
        await user.press("8", then=(source, "no close match", "Acme-memory"))
        await user.press("enter", *"Abra", "ctrl+s", then="cannot go into the file")
        await user.press(*" [b]%s[/b] ya", "ctrl+s", then=("and in Acme-memory", "Nothing is left"))

    drive(story)
    entry = polib.pofile("app.es.po").find(source)
    assert (entry.msgstr, entry.fuzzy) == ("Abra [b]%s[/b] ya", False)
    with secmt.Translator("en-es", run="first") as translator:
        assert translator.translate(source)[0].text == entry.msgstr
