import json
import zipfile

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from secmt.errors import InputError
from tests.formats.samples import ROWS, TEXTS, read, table, texts, write


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "delimiter"), [("a.csv", ","), ("a.CSV", ";"), ("a.tsv", "\t"), ("a.txt", "\t")]
)
def test_a_table_as_people_save_it(tmp_path, name, delimiter, encoding):
    rows = [["Our memory, 2024"], [], [" English", "RU "], *ROWS[:4], ["", ""], *ROWS[4:], []]
    assert texts(write(tmp_path, name, table(rows, delimiter), encoding)) == TEXTS


@pytest.mark.parametrize(
    "header",
    [("en_US", "ru-RU"), ("eng", "rus"), ("English (US)", "Русский"), ("Source (en)", "text_ru")],
)
def test_headers_that_name_the_same_languages(tmp_path, header):
    assert texts(write(tmp_path, "a.csv", table([header, *ROWS]))) == TEXTS


def test_other_columns_are_named_and_left_out(tmp_path):
    rows = [("ID", "en", "English notes", "ru"), *((n, en, "see", ru) for n, (en, ru) in enumerate(ROWS))]
    result = read(write(tmp_path, "a.csv", table(rows)))
    assert [segment.texts for segment in result.corpus.segments] == TEXTS
    assert "ID, English notes" in result.notes[0]


def test_id_is_indonesian_only_over_words(tmp_path):
    assert texts(write(tmp_path, "a.csv", "en,id\nkey,kunci\n")) == [{"en": "key", "id": "kunci"}]
    with pytest.raises(InputError, match="names two languages"):
        read(write(tmp_path, "b.csv", "id,en\n1,key\n2,lock\n"))


def test_a_column_of_categories_is_not_catalan(tmp_path):
    path = write(tmp_path, "a.csv", "Cat,en,ru\nmenu,key,ключ\n")
    assert texts(path) == [{"en": "key", "ru": "ключ"}]


def test_a_country_code_that_is_another_language_has_to_be_settled(tmp_path):
    path = write(tmp_path, "a.csv", "EN,SE\nkey,nyckel\n")
    with pytest.raises(InputError, match="could be Swedish or Northern Sami"):
        read(path)
    assert texts(path, labels={"SE": "sv"}) == [{"en": "key", "sv": "nyckel"}]
    by_side = write(tmp_path, "c.csv", "Original,SE\nkey,nyckel\n")
    assert texts(by_side, labels={"source": "en", "target": "sv"}) == [{"en": "key", "sv": "nyckel"}]
    assert texts(write(tmp_path, "b.csv", "en,se\nkey,čoavdda\n")) == [{"en": "key", "se": "čoavdda"}]


@pytest.mark.parametrize(
    ("header", "option", "settled"),
    [
        ([("Source", "Target")], "--languages", {"languages": ["en", "ru"]}),
        ([("Ours", "Theirs")], "--map", {"labels": {"ours": "en", "Theirs": "ru"}}),
        ([], "--map", {"labels": {"1": "en", "2": "ru"}}),
        ([], "--map", {"languages": ["en", "ru"]}),
    ],
)
def test_unnamed_languages_need_an_option(tmp_path, header, option, settled):
    path = write(tmp_path, "a.csv", table([*header, *ROWS]))
    with pytest.raises(InputError, match=option):
        read(path)
    assert texts(path, **settled) == TEXTS


def test_two_columns_of_one_language_need_a_choice(tmp_path):
    path = write(tmp_path, "a.csv", "en,ru,Russian\nkey,клавиша,ключ\n")
    with pytest.raises(InputError, match="--map 3="):
        read(path)
    assert texts(path, labels={"2": ""}) == [{"en": "key", "ru": "ключ"}]


def test_a_legacy_encoding_is_not_guessed(tmp_path):
    path = write(tmp_path, "a.csv", "en;ru\nkey;ключ\n", "cp1251")
    with pytest.raises(InputError, match=r"Line 2 .*--encoding"):
        read(path)
    with pytest.raises(InputError, match="not the name of an encoding"):
        read(path, encoding="russian-ish")
    assert texts(path, encoding="cp1251") == [{"en": "key", "ru": "ключ"}]


def test_shifted_short_and_repeated_rows_are_counted(tmp_path):
    result = read(write(tmp_path, "a.csv", "en,ru\nkey,ключ\nYes, please,Да\nlock\nen,ru\nfile,файл\n"))
    assert len(result.corpus.segments) == 2
    assert result.corpus.dropped == {
        "more cells than the header": 1,
        "no translation": 1,
        "repeated header": 1,
    }


def test_an_unclosed_quotation_mark_swallows_no_rows(tmp_path):
    with pytest.raises(InputError, match="line 3"):
        read(write(tmp_path, "a.csv", 'en,ru\nkey,ключ\n"lock,замок\nfile,файл\n'))
    unquoted = write(tmp_path, "a.tsv", 'en\tru\n"Stop" it said\t"Стоп\nfile\tфайл\n')
    assert texts(unquoted) == [{"en": '"Stop" it said', "ru": '"Стоп'}, {"en": "file", "ru": "файл"}]


def test_a_workbook_gives_every_sheet_with_a_header(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx",
        About=[["Made in 2024"]],
        First=[["Title"], [], [None, "en", "ru"], *((None, *row) for row in ROWS[:5])],
        Second=[["ru", "en"], *(row[::-1] for row in ROWS[5:]), ["#N/A", "broken"]],
    )
    result = read(path)
    assert [segment.texts for segment in result.corpus.segments] == TEXTS
    assert "'About'" in result.notes[0]
    assert texts(path, sheet="First") == TEXTS[:5]
    with pytest.raises(InputError, match="--sheet"):
        read(path, sheet="Third")


def test_a_number_shown_with_zeros_keeps_them(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", One=[["en", "ru"], [7, "007"]]))
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert texts(tmp_path / "a.xlsx") == [{"en": "007", "ru": "007"}]


def test_a_workbook_is_measured_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.filelist[0].file_size = 2**31 - 2
    with pytest.raises(InputError, match="the limit is 1,024 MiB"):
        read(tmp_path / "a.xlsx")


def test_a_workbook_expands_no_entity(tmp_path):
    clean = workbook(tmp_path / "clean.xlsx", One=[["en", "ru"], ["key", "ключ"]])
    with zipfile.ZipFile(clean) as old, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as new:
        for name in old.namelist():
            part = old.read(name)
            declaration = b'<!DOCTYPE a [<!ENTITY e "lock">]>' * (b">key<" in part)
            new.writestr(name, declaration + part.replace(b">key<", b">&e;<"))
    with pytest.raises(InputError, match="EntitiesForbidden"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("records", [TEXTS, [{"id": 1, "translation": each} for each in TEXTS]])
def test_json_lines_and_parquet(tmp_path, records):
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n\n" for record in records)
    assert texts(write(tmp_path, "a.jsonl", lines)) == TEXTS
    parquet.write_table(pyarrow.Table.from_pylist(records), tmp_path / "a.parquet")
    assert texts(tmp_path / "a.parquet") == TEXTS


@pytest.mark.parametrize(
    "name", ["a.xlsx", "a.parquet", "a.jsonl", "a.mo", "a.po", "a.tmx", "a.xlf", "a.docx"]
)
def test_a_file_of_another_kind_is_named(tmp_path, name):
    with pytest.raises(InputError, match=name):
        read(write(tmp_path, name, "This is a letter.\n"))


def test_quotation_marks_on_two_lines_of_unquoted_tsv_do_not_join_them(tmp_path):
    path = write(tmp_path, "a.tsv", 'en\tru\n"Open it\tОткройте\nthen\tзатем\nclose it"\tзакройте\n')
    assert [row["en"] for row in texts(path)] == ['"Open it', "then", 'close it"']
    quoted = write(tmp_path, "b.tsv", 'en\tru\n"Open\nit"\tОткройте\n')
    assert texts(quoted) == [{"en": "Open\nit", "ru": "Откройте"}]


def test_rows_marked_fuzzy_are_left_out_and_counted(tmp_path):
    corpus = read(write(tmp_path, "a.csv", "en,ru,fuzzy\nOpen,Открыть,False\nClose,Открыть,True\n")).corpus
    assert [segment.texts["en"] for segment in corpus.segments] == ["Open"]
    assert corpus.dropped == {"fuzzy or not reviewed": 1}


@pytest.mark.parametrize(
    "header",
    [
        "English(en),English(en) Comments,Portuguese (Brazil)(pt-BR),Chinese (Traditional)(zh-TW)",
        "English_United_States,English_Def,Portuguese_Brazil,Chinese_Taiwan",
    ],
)
def test_headers_as_tools_export_them(tmp_path, header):
    assert texts(write(tmp_path, "a.csv", f"{header}\na,b,c,d\n")) == [
        {"en": "a", "pt_BR": "c", "zh_TW": "d"}
    ]


def test_a_map_is_obeyed_or_refused(tmp_path):
    path = write(tmp_path, "a.csv", "en,ru,Ours\na,b,c\n")
    assert texts(path, labels={"3": "de"}) == [{"en": "a", "ru": "b", "de": "c"}]
    with pytest.raises(InputError, match="--map names 'Our'"):
        read(path, labels={"Our": "de"})
