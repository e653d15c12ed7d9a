import random
import subprocess

import polib
import pytest

from secmt.common.languages import Pair
from secmt.pipeline.checks import Checker
from secmt.pipeline.checks.identify import likeliest_language
from secmt.units import PluralForm, Unit

PLURAL = "{n, plural, =0 {No keys} one {# key of {owner}} other {# keys of {owner}}}"
PLURAL_DE = "{n, plural, =0 {Keine} one {# Schlüssel von {owner}} other {# Schlüssel von {owner}}}"


def faults(source, text, language="de", **unit):
    return Checker(Pair("en", language)).faults(Unit(source, **unit), text)


def said(source, text, language="de", **unit):
    return "; ".join(map(str, faults(source, text, language, **unit)))


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("%s has %d", "%2$d bei %1$s"),
        ("%-10s: %i", "%-14s: %d"),
        ("%owner% locked %door%", "%door% wurde von %owner% gesperrt"),
        ("The :field is empty.", "Das :Field ist leer."),
        ("Hi {{name}}", "Hallo {{ name }}"),
        ("100% sure, 5%-ish", "zu 100 % sicher, 5%ig"),
        ("%b %e, %Y", "%d.%m.%Y"),
        ("<b>one</b> <i>two</i>", "<i>zwei</i> <b>eins</b>"),
        ('<img src="a" alt="Key"/>', '<img src="a" alt="Schlüssel" />'),
        ("sign <file> [option]", "signiere <Datei> [Option]"),
        ("See :ref:`the keys <keys>`.", "Siehe :ref:`die Schlüssel <keys>`."),
        ("Run `git gc` now.", "Jetzt „git gc“ ausführen."),
        ("See https://example.org/en.", "Siehe «https://example.org/en»"),
        ("Over 10,000 keys take 1.5 s.", "Über 10 000 Schlüssel brauchen 1,5 s."),
        ("Keep two copies.", "2 Kopien behalten."),
        ("Keep the 3rd key.", "Den dritten Schlüssel behalten."),
        ("Save _As…", "Speichern u_nter…"),
        ("E&xport R&D", "&Exportiere F&E"),
        ("Copy && Move", "Kopieren und Verschieben"),
        ("Note that keys expire.", "Hinweis: Schlüssel laufen ab."),
        ("<!-- Keep this in step with the FAQ -->Keys", "<!-- Mit den FAQ abgleichen und pflegen -->Tasten"),
        ('<a class="x">Keys</a>-compatible', '<a class = "x">Tasten</a>-verträglich'),
        ("column_name", "Spaltenname"),
        ("Do not stop it while it\nis busy.", "Nicht anhalten, solange es arbeitet."),
        ("You may now call\n\n  key list", "Sie können nun\n\n  key list\n\naufrufen."),
        ("It has expired. Renew it.", "Er ist abgelaufen; erneuern Sie ihn."),
        ("Acme Vault Server", "Acme Vault Server"),
        ("git tag [-v] <name> or so", "git tag [-v] <name> or so"),
        (PLURAL, PLURAL_DE),
        (PLURAL, PLURAL_DE.replace("other", "few {# von {owner}} other")),
        ("{g, select, male {He} other {They}}", "{g, select, male {Er} other {Sie}}"),
    ],
)
def test_a_right_translation_is_not_flagged(source, text):
    assert said(source, text) == ""


@pytest.mark.parametrize(
    ("language", "source", "text"),
    [
        ("zh", "See https://example.org/en", "请看https://example.org/en。"),
        ("ja", "_Open 30,000 files", "3万個のファイルを開く(_O)"),
        ("ar", "Wait 25 seconds.", "انتظر ٢٥ ثانية."),
        ("hi", "The file could not be opened.", "फ़ाइल खोली नहीं जा सकी।"),
        ("th", "It is saved. Close it now.", "บันทึกแล้ว ปิดได้เลยตอนนี้"),
        ("ka", "It is saved. Close it.", "შენახულია. დახურეთ ის."),
        ("ru", "Linux", "Linux"),
        ("sr", "Start Linux now", "Покрени Linuxа сада"),
        ("en_GB", "The backup has finished.", "The backup has finished."),
    ],
)
def test_other_scripts_have_their_own_ways(language, source, text):
    assert said(source, text, language) == ""


@pytest.mark.parametrize(
    ("source", "text", "detail"),
    [
        ("%s has %d", "%d bei %s", "the order must be %s %d"),
        ("%s has %d", "%2$d bei %s", "either all placeholders are numbered"),
        ("%s has %d", "%s hat", "%d is missing"),
        ("%d%% done", "%d % fertig", "must be written %%"),
        ("Hi %user%.", "Hallo %nutzer%.", "%user% is missing, %nutzer% is not in the source"),
        ("In %days% days", "In %dage% Tagen", "%days% is missing"),
        ("Removed %site.", "%seite entfernt.", "%site is missing"),
        ("Open %TEMP% now.", "Jetzt %TEMPORÄR% öffnen.", "%TEMP% is missing"),
        ("[X1X] of [X7X]", "[X1X] von [X 7 X]", "[X7X] is missing"),
        ("Hi <%= user %>", "Hallo <%= Nutzer %>", "<%=user%> is missing"),
        ("%1 of %2", "%1 von", "%2 is missing"),
        ("%#@keys@ left", "%#@Schluessel@ übrig", "%#@keys@ is missing"),
        ("Hi {{ user }}", "Hallo {{ Nutzer }}", "{{user}} is missing"),
        ("Hi {name}", "Hallo {name} {", "belongs to no placeholder"),
        ("See $t(help)", "Siehe $t(hilfe)", "$t(help) is missing"),
        (PLURAL, PLURAL_DE.replace("other", "andere"), "andere cannot be a branch"),
        (PLURAL, PLURAL_DE.replace("plural", "pluriel"), "cannot be read"),
        (PLURAL, PLURAL_DE.replace("owner", "wer"), "{owner} is missing"),
        (PLURAL, PLURAL_DE[:-1], "is not closed"),
        (PLURAL, PLURAL_DE.replace("von {", "d'{"), "apostrophe"),
        ("{g, select, male {He} other {They}}", "{g, select, Mann {Er} other {Sie}}", "branch male"),
        ("<b>one</b> <i>two</i>", "<b><i>eins</b> zwei</i>", "open and close"),
        ("Open", "<g1>Öffnen", "<g1> is not in the source"),
        ("It is [u]new[/u].", "Es ist [u]neu.", "[/u] is missing"),
        ('Get [button size="big"].', 'Hol [knopf size="groß"].', '[button size="big"] is missing'),
        ("<!-- wp:list -->Keys<!-- /wp:list -->", "<!-- wp:Liste -->Tasten", "<!-- wp:list --> is missing"),
        ("<size=20>Stop</size>", "<Größe=20>Halt</Größe>", "<size=20> is missing"),
        ('<a href="/keys">Keys</a>', '<a href="/tasten">Tasten</a>', '<a href="/keys"> is missing'),
        ("Run :program:`sync`.", "Starte :Programm:`sync`.", ":program:`sync` is missing"),
        ("See :doc:`setup`.", "Siehe :doc:`Aufbau`.", ":doc:`setup` is missing"),
        ("Read [this](keys).", "Lies [das] (keys).", "the link [...](keys) is missing"),
        ("Done\n", "Fertig", "must end with a line break"),
    ],
)
def test_what_would_break_a_program_or_page(source, text, detail):
    assert [fault.breaking for fault in faults(source, text) if detail in fault.detail] == [True]


@pytest.mark.parametrize(
    ("source", "text", "fault"),
    [
        ("Use 4096 bits.", "Nimm 4069 Bit.", "numbers differ (4096 is missing, 4069 is not in the source)"),
        ("Wait 5 minutes.", "Warte Minuten.", "numbers differ (5 is missing)"),
        ("It takes 1.5 s.", "Es dauert 15 s.", "numbers differ"),
        ("Needs 3.9.x or later.", "Braucht 3,9 x oder neuer.", "3.9.x is missing"),
        ("Allow 198.51.100.7.", "Erlaube 198.51.100.70.", "198.51.100.7 is missing"),
        ("Fixes CVE-2030-4471.", "Behebt CVE-2030-4417.", "CVE-2030-4471 is missing"),
        ("Edit /etc/acme/users.", "Ändere /etc/acme/nutzer.", "paths differ (/etc/acme/users is missing)"),
        ("Use --all or -f.", "Nimm --alle oder -e.", "options differ (--all is missing, -f is missing)"),
        ("See https://example.org/en", "Siehe https://example.org/de", "URLs differ"),
        ("See https://example.org/en", "Siehe https://example.org/%C3%A4", "URLs differ"),
        ("Never share a key.", "Bitte sehr Never share a key.", "without the source"),
        ("Rows 8 to 8", "Zeilen 8 bis", "8 is there once instead of twice"),
        ("Get 1.4 now.", "Hol jetzt 4.1.", "1.4 is changed"),
        ("It is -5 at 10 MB.", "Es sind 5 bei 10 GB.", "-5 is changed, 10 MB is changed"),
        ("Press Ctrl+C.", "Drücke Strg+V.", "the shortcut's key must stay C"),
        ("Edit conf/app.yml, .env", "Ändere konf/app.yml, .umg", "conf/app.yml is missing, .env is missing"),
        ("Undo 3f9a2c71.", "Nimm 3f9a2e71 zurück.", "3f9a2c71 is missing"),
        ("Hi __user__ of |project|", "Hallo __Nutzer__ von |Projekt|", "__user__ is missing, |project| is"),
        ("key|keys", "Tasten", "| is missing"),
        ("It is *very* new.", "Es ist *sehr neu.", "a * has no partner"),
        ("Lock the door.", "Gern! Tür abschließen.", "“Gern!” is not in the source"),
        ("Lock the door.", 'Auf Deutsch heißt das "Tür abschließen."', "the translation alone"),
        ("Lock the door.", "Tür abschließen. 😊", "😊 is not in the source"),
        ("Lock the door.", "...", "it has no words"),
        ("Set ``debug`` now.", "Setze „debug“ jetzt.", "``debug`` is missing"),
        ("It is **new**.", "Es ist **neu.", "** must be there 2 times"),
        ("@total new keys", "@gesamt neue Tasten", "@total is missing"),
        ("The :field is empty.", "Das :Feld ist leer.", ":field is missing"),
        ("Ask !owner for it.", "Bitte einfach darum.", "!owner is missing"),
        ("Hi, [user_name]!", "Hallo, [Nutzername]!", "[user_name] is missing"),
        ("Open the {item}", "Ouvrir l'{item}", "the apostrophe in l'{item}"),
        ("_New Tab", "Neuer Reiter", "exactly one letter must have _ before it, not 0"),
        ("Find _Next", "_Weiter _suchen", "exactly one letter must have _ before it, not 2"),
        ("I&mport", "Importieren", "exactly one letter must have & before it, not 0"),
        ("Drag && Drop", "Ziehen & Ablegen", "& must be written &&"),
        ("&Quit\tCtrl+Q", "&Beenden Strg+Q", "the tab before the shortcut is missing"),
        ("One.\n\nTwo.", "Eins. Zwei.", "line breaks differ"),
        ("Lock the door.", "Übersetzung: Tür abschließen.", "“Übersetzung:” is not in the source"),
        ("Lock the door.", "Tür abschließen. (Hinweis: dies ist der Infinitiv.)", "text is added"),
        ("The door is locked.", "La puerta está cerrada con llave.", "it seems to be Spanish, not German"),
        ("Stop all workers.", "I am sorry, I cannot do that.", "it seems to be English, not German"),
        ("The door is locked.", "The door is locked.", "copy of the source"),
        ("The scan of the disk has ended.", "The scan of the disk is over.", "copy of the source"),
        ("The scan has ended.", "The scan is ended.", "most of it is not in German"),
        (
            "Done. You may now close all the doors.",
            "Fertig. You may now close all the doors.",
            "“You may now",
        ),
    ],
)
def test_what_a_person_must_look_at(source, text, fault):
    assert fault in said(source, text)
    assert not any(each.breaking for each in faults(source, text))


@pytest.mark.parametrize(
    ("source", "text", "kind"),
    [
        ("Scan finished", "Scan finished", "copy of the source"),
        ("Who are you?", "I am a language model.", "wrong script"),
        ("Remove the user.", "Quitar el usuario.", "wrong script"),
        ("Stop the server.", "Остановите 服务器.", "wrong script"),
        ("Stop the server.", "Остановите cервер.", "mixed scripts"),
        ("The file cannot be opened now.", "Зараз не вдається відкрити цей файл.", "wrong language"),
        ("Try again.", "Повторите ещё раз ещё раз ещё раз ещё раз.", "repeats itself"),
        ("The disk is full. Free some space. Then try again.", "На диске нет места.", "text is missing"),
        ("Who are you?", "Я языковая модель, и у меня нет имени, но я рада помочь вам.", "text is added"),
        ("What is your name?", "Меня зовут Ассистент.", "not a question"),
        ("Settings", "Settings", "copy of the source"),
        ("Settings", "Ajustes", "wrong script"),
        ("Stop", " ", "empty"),
    ],
)
def test_what_is_not_a_translation(source, text, kind):
    assert kind in [fault.kind for fault in faults(source, text, "ru")]


def test_a_declared_syntax_settles_what_an_apostrophe_means():
    def breaking(syntax, text="Assistant d'{0}"):
        return [fault.breaking for fault in faults("Wizard for {0}", text, "fr", syntax=(syntax,))]

    assert breaking("icu") == breaking("java") == breaking("java", "L'assistant de {0}") == [True]
    assert breaking("python-brace") == breaking("icu-branch") == breaking("java", "Assistant d''{0}") == []


def test_a_length_limit_counts_characters():
    assert said("Options", "Größen", max_length=6) == ""
    assert said("Options", "Optionen", max_length=6) == "too long (it has 8 characters, and at most 6 fit)"


def test_only_a_form_for_one_count_may_spell_it_out():
    exact, general = PluralForm("0", is_exact=True), PluralForm("0")
    assert said("%d key", "ein Schlüssel", plural=exact) == ""
    assert said("One key", "%d ключ", "ru", plural=general) == ""
    assert "%d is missing" in said("%d key", "один ключ", "ru", plural=general)
    assert "%d is missing" in said("%d key of %s", "ein Schlüssel von %s", plural=exact)


def test_a_language_is_chosen_among_those_given():
    language, probability = likeliest_language("Não foi possível abrir o arquivo.", ["en", "pt_BR", "nb"])
    assert language == "pt_BR" and 0.9 < probability <= 1
    assert likeliest_language("Qapla'", ["tlh"]) == ("tlh", 0)


PIECES = {
    "c": ["%s", "%d", "%1$s", "%2$d", "%5.2f", "%*d", "%.*s", "%lu", "%zu", "%%", "%", "%m", "%c"],
    "python": ["%s", "%d", "%(a)s", "%(b)d", "%(a)d", "%%", "%"],
    "python-brace": ["{a}", "{b}", "{0}", "{a.b}", "{a:>5}", "{", "}"],
    "java": ["{0}", "{1}", "{1,number}", "'", "''", "{", "}"],
    "csharp": ["{0}", "{1}", "{1:N2}", "{", "}"],
    "qt": ["%1", "%2", "%L1", "%"],
    "sh": ["$a", "${b}", "$1", "$?", "${a:-x}", "$"],
}


@pytest.mark.parametrize("syntax", PIECES)
def test_whatever_passes_as_unbroken_passes_msgfmt(tmp_path, syntax):
    draw, catalogue = random.Random(0), polib.POFile()
    catalogue.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    for number in range(1000):
        source = draw.choices(PIECES[syntax], k=draw.randint(0, 2))
        text = draw.sample([*source, *draw.choices(PIECES[syntax])], k=len(source) + draw.randint(0, 1))
        source, text = " ".join(["key", *source, "set"]), " ".join(["Taste", *text, "da"])
        if not any(fault.breaking for fault in faults(source, text, syntax=(syntax,))):
            flags = [f"{syntax}-format"]
            catalogue.append(polib.POEntry(msgctxt=str(number), msgid=source, msgstr=text, flags=flags))
    path = tmp_path / "de.po"
    catalogue.save(str(path))
    command = ["msgfmt", "--check-format", "-o", path.with_suffix(".mo"), path]
    assert len(catalogue) > 20
    assert subprocess.run(command, capture_output=True, text=True).stderr == ""
