"""Small files, and stand-ins for a loaded system."""

import csv
import io
import subprocess
from xml.sax.saxutils import escape

from secmt.common.languages import Pair
from secmt.corpus.importing import read_files
from secmt.events import Draft
from secmt.formats.reading import Reading

EN_RU = Pair("en", "ru")

ROWS = [
    ("Enter the passphrase, then press Enter.", "Введите фразу-пароль, затем нажмите Enter."),
    ("NA", "н/д"),
    ("null", "пусто"),
    ("007", "007"),
    ('The key "%s" has expired; renew it.', 'Ключ "%s" просрочен; продлите его.'),
    ("Open the file", "Открыть файл"),
    ("Bad signature & <key>", "Плохая подпись и <ключ>"),
    ("Update the database now", "Обновите базу данных"),
    ("Scan\u2028finished", "Проверка завершена"),
    ("Threat found in memory", "В памяти найдена угроза"),
    ("Restart your computer", "Перезагрузите компьютер"),
]
TEXTS = [{"en": en, "ru": ru} for en, ru in ROWS]


def write(folder, name, content, encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode(encoding))
    return path


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def tmx(units, prologue=""):
    def variant(tag, text):
        return f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>'

    body = "".join(f"<tu>{''.join(variant(*item) for item in unit.items())}</tu>\n" for unit in units)
    return f'{prologue}<tmx version="1.4"><header srclang="en"/><body>\n{body}</body></tmx>'


def escaped(units):
    return [{tag: escape(text) for tag, text in unit.items()} for unit in units]


def xliff1(body, languages='source-language="en" target-language="ru"'):
    return (
        "<?xml version='1.0'?>\n<xliff xmlns='urn:oasis:names:tc:xliff:document:1.2' version='1.2'>\n"
        f'<file original="a" datatype="plaintext" {languages}><body>\n{body}\n</body></file></xliff>\n'
    )


def xliff2(body, languages='srcLang="en" trgLang="ru"'):
    return (
        f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" {languages}>\n'
        f'<file id="f">\n{body}\n</file></xliff>\n'
    )


RUSSIAN_RULE = (
    "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);"
)


def po(body, language="ru", charset="UTF-8", rule=RUSSIAN_RULE):
    return (
        f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n"Content-Type: text/plain; charset={charset}\\n"\n'
        f'"Plural-Forms: {rule}\\n"\n\n{body}'
    )


def read(*paths, **options):
    result = read_files(paths, "mine", Reading(**options))
    assert result.read == len(result.corpus.segments) + result.joined + sum(result.corpus.dropped.values())
    return result


def texts(*paths, **options):
    return [segment.texts for segment in read(*paths, **options).corpus.segments]


class SystemId:
    """Answers from `memory`, else from `answers`, else with the text behind a Russian letter."""

    def __init__(self, answers=None, memory=None):
        self.answers, self.memory, self.calls = answers or {}, memory or {}, []

    def __call__(self, asked):
        self.calls.append(asked)
        return [self._draft(text) for text in asked]

    def _draft(self, text):
        if text in self.memory:
            return Draft(self.memory[text], from_memory=True)
        answer = self.answers.get(text, f"Я {text}")
        return answer if isinstance(answer, Draft) else Draft(answer)


def never(asked):
    raise AssertionError(f"the system was asked for {asked}")


def msgfmt_accepts(path):
    for options in ([], ["--use-fuzzy"]):
        command = ["msgfmt", "-c", *options, "-o", path.with_suffix(".mo"), path]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        assert result.returncode == 0, result.stderr
