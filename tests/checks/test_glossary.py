import msgspec
import pytest

from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.pipeline.checks import Checker
from secmt.prompts.glossary import Glossary, read_glossary
from secmt.prompts.glossary.index import TermIndex
from secmt.units import Unit
from tests.formats.samples import EN_RU, write

EN_DE = Pair("en", "de")
TERMS = [
    ("key", "ключ"),
    ("public key", "открытый ключ"),
    ("key exchange protocol", "протокол обмена ключами"),
    ("IDS", "СОВ"),
    ("sign", "подписать"),
    ("signing", "подписание"),
    ("C++", "C++"),
]
GLOSSARY = Glossary(("en", "ru"), [{"en": en, "ru": ru} for en, ru in TERMS])


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Keys, public-keys and one more key", ["key", "public key"]),
        ("a public key exchange protocol", ["key exchange protocol"]),
        ("It is public. Key in your name", ["key"]),
        ("The monkey has two ids in C", []),
        ("Signing off the IDS in C++", ["signing", "IDS", "C++"]),
    ],
)
def test_terms_are_found_in_order_and_longest_first(text, found):
    assert [source for source, _ in GLOSSARY.finder(EN_RU)(text)] == found


def test_a_glossary_serves_either_direction_and_any_region():
    assert GLOSSARY.finder(Pair("ru", "en_GB"))("с открытыми ключами") == [("открытый ключ", "public key")]
    with pytest.raises(InputError, match="no language for es"):
        GLOSSARY.finder(Pair("en", "es"))


@pytest.mark.parametrize(
    ("text", "term", "language", "expected"),
    [
        ("защищённым каналом", "защищенный канал", "ru", True),
        ("включите", "ключ", "ru", False),
        ("las claves públicas", "clave pública", "es", True),
        ("відкритого ключа", "відкритий ключ", "uk", True),
        ("请导入公钥文件", "公钥", "zh", True),
        ("请导入私钥文件", "公钥", "zh", False),
        ("VPNサーバーに接続", "サーバー", "ja", True),
        ("비밀번호를 입력", "비밀번호", "ko", True),
        ("ป้อนรหัสผ่านของคุณ", "รหัสผ่าน", "th", True),
    ],
)
def test_inflection_and_scripts_without_spaces(text, term, language, expected):
    assert bool(TermIndex([(term, "")], language).find(text)) is expected


def test_a_table_of_terms_survives_json(tmp_path):
    path = write(
        tmp_path, "a.csv", "Terms\nEnglish;Russian;Notes\nnull;пусто;x\nalone;;\n key ;ключ;\n", "utf-16"
    )
    glossary = read_glossary(path)
    assert glossary.entries == [{"en": "null", "ru": "пусто"}, {"en": "key", "ru": "ключ"}]
    assert msgspec.json.decode(msgspec.json.encode(glossary), type=Glossary) == glossary


def test_a_doubtful_glossary_names_no_option_that_run_lacks(tmp_path):
    with pytest.raises(InputError, match="UTF-8") as caught:
        read_glossary(write(tmp_path, "a.csv", "en,ru\nkey,ключ\n", "cp1251"))
    assert "--" not in caught.value.hint


def test_tbx_synonyms_lead_to_the_preferred_term(tmp_path):
    def term(text, status):
        return (
            f"<termSec><term>{text}</term><termNote type='administrativeStatus'>{status}</termNote></termSec>"
        )

    english = term("password", "") + term("passcode", "admittedTerm-admn-sts")
    russian = (
        term("пасс", "deprecatedTerm-admn-sts") + term("код", "") + term("пароль", "preferredTerm-admn-sts")
    )
    content = (
        f"<tbx xmlns='urn:iso:std:iso:30042:ed-2'><text><body><conceptEntry>"
        f"<langSec xml:lang='en-US'>{english}</langSec><langSec xml:lang='ru'>{russian}</langSec>"
        "</conceptEntry></body></text></tbx>"
    )
    find = read_glossary(write(tmp_path, "a.tbx", content)).finder(EN_RU)
    assert find("passcodes or a password") == [("passcode", "пароль"), ("password", "пароль")]


def test_the_public_termbase(formats):
    glossary = read_glossary(formats / "sampleTBXfile.tbx")
    assert (glossary.languages, len(glossary.entries)) == (("en", "hu"), 1)


@pytest.mark.parametrize(("cell", "languages"), [("berkas", ("en", "de", "id")), ("T17", ("en", "de"))])
def test_a_column_of_words_under_id_is_indonesian(tmp_path, cell, languages):
    assert read_glossary(write(tmp_path, "a.csv", f"en,de,id\nfile,Datei,{cell}\n")).languages == languages


def test_a_turkish_term_is_found_at_the_start_of_a_sentence():
    assert TermIndex([("iptal", "")], "tr").find("İptal edildi.")


def review(glossary, source, text, pair=EN_DE):
    return "; ".join(map(str, Checker(pair, glossary).faults(Unit(source), text)))


@pytest.mark.parametrize(
    "table",
    [
        "en,de,status\nlock,Schloss,forbidden\nlock,Riegel,\nlock,Sperre,preferred\n",
        "en,de,Forbidden\nlock,Schloss,TRUE\nlock,Sperre,FALSE\nlock,Riegel,\n",
        "en,de,Status (de)\nlock,Schloss,not recommended\nlock,Sperre,\nlock,Riegel,admitted\n",
        "en,de,forbidden\nlock,Sperre,Schloss; Lock\nlock,Riegel,\n",
    ],
)
def test_a_forbidden_term_is_never_offered_and_is_flagged(tmp_path, table):
    glossary = read_glossary(write(tmp_path, "a.csv", table))
    assert glossary.finder(EN_DE)("Open the lock.") == [("lock", "Sperre")]
    assert review(glossary, "Open the lock.", "Öffne das Schloss.") == (
        "glossary term missing (“lock” must be “Sperre” or “Riegel”); "
        "forbidden term (“Schloss” must not be used for “lock”)"
    )
    assert review(glossary, "Open the locks.", "Öffne die Riegel.") == ""
    assert review(glossary, "Visit the castle.", "Besuche das Schloss.") == ""
    assert msgspec.json.decode(msgspec.json.encode(glossary), type=Glossary) == glossary


def test_a_word_may_be_forbidden_everywhere_or_needed_by_another_term(tmp_path):
    table = "en,de,status\n,Blacklist,forbidden\nkey,Taste,forbidden\nbutton,Taste,\n"
    glossary = read_glossary(write(tmp_path, "a.csv", table))
    assert "“Blacklist” must not be used" in review(glossary, "Edit the list.", "Blacklist bearbeiten.")
    assert review(glossary, "The button makes a key.", "Die Taste erzeugt einen Schlüssel.") == ""


def test_a_deprecated_tbx_term_is_no_second_translation(tmp_path):
    note = "<termNote type='administrativeStatus'>deprecatedTerm-admn-sts</termNote>"
    content = (
        "<martif><text><body><termEntry><langSet xml:lang='en'><tig><term>lock</term></tig></langSet>"
        f"<langSet xml:lang='de'><tig><term>Schloss</term>{note}</tig><tig><term>Sperre</term></tig>"
        "</langSet></termEntry></body></text></martif>"
    )
    said = review(read_glossary(write(tmp_path, "a.tbx", content)), "Open the lock.", "Öffne das Schloss.")
    assert "must be “Sperre”)" in said and "forbidden term" in said


@pytest.mark.parametrize("first_line", ["", "# Glossary in tab-separated format -*- coding: utf-8 -*-\n"])
def test_omegats_glossary_takes_the_languages_of_its_one_direction(tmp_path, first_line):
    glossary = read_glossary(
        write(tmp_path, "glossary.txt", first_line + "safe\tTresor\nlock\tSperre\ta note\n")
    )
    assert glossary.finder(EN_DE)("the lock of a safe") == [("lock", "Sperre"), ("safe", "Tresor")]
    assert glossary.for_pairs([EN_DE]).languages == ("en", "de")
    with pytest.raises(InputError, match="only one direction"):
        glossary.for_pairs([EN_DE, EN_RU])


@pytest.mark.parametrize(
    ("pair", "terms", "source", "text", "kept"),
    [
        (EN_RU, ["провайдер", "поставщик"], "Pick a term.", "Выберите поставщика.", True),
        (EN_RU, ["редактировать"], "You can term it.", "Его можно отредактировать.", True),
        (EN_RU, ["ключ"], "Turn the term on.", "Включите его.", False),
        (EN_DE, ["Schlüssel"], "Open the term file.", "Öffne die Schlüsseldatei.", True),
        (EN_DE, ["Acme Vault"], "Open term.", "Öffne den Acme-Tresor.", False),
    ],
)
def test_any_listed_translation_counts_in_any_form(pair, terms, source, text, kept):
    glossary = Glossary(tuple(pair), [{"en": "term", pair.target: term} for term in terms])
    assert [use.kept for use in glossary.checker(pair).uses(source, text)] == [kept]


def test_a_name_that_the_glossary_keeps_is_no_copy():
    keeps = Glossary(("en", "ru"), [{"en": "Acme Vault", "ru": "Acme Vault"}])
    assert review(keeps, "Acme Vault", "Acme Vault", EN_RU) == ""
    assert "copy of the source" in review(keeps, "Open Vault", "Open Vault", EN_RU)


def test_a_word_in_an_option_or_placeholder_is_no_term():
    assert review(GLOSSARY, "Use --key or {key}", "Укажите --key или {key}", EN_RU) == ""


def test_a_glossary_that_forbids_nothing_is_stored_as_it_always_was(tmp_path):
    glossary = read_glossary(write(tmp_path, "a.csv", "en,de\nlock,Sperre\n"))
    stored = {"languages": ["en", "de"], "entries": [{"en": "lock", "de": "Sperre"}], "format": 1}
    assert msgspec.to_builtins(glossary) == stored | {"languages": ("en", "de")}
