import msgspec
import pytest

from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.prompts.glossary import Glossary, contains_term, read_glossary
from tests.formats.samples import EN_RU, write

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
    assert contains_term(text, term, language) is expected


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
    assert contains_term("İptal edildi.", "iptal", "tr")
