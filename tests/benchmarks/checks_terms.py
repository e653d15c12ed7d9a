"""How often human translations count as using a term: by its endings alone, and with prefixes and compounds.

python tests/benchmarks/checks_terms.py

The terms are model-written. `other` is the share of unrelated translations that count as using one.
"""

import random
import re

from checks import read_messages

from secmt.common.languages import Pair
from secmt.prompts.glossary import Glossary
from secmt.prompts.glossary.index import TermIndex

TERMS = {
    "ru verbs": "edit=редактировать sort=сортировать copy=копировать format=форматировать "
    "block=блокировать encrypt=шифровать register=регистрировать read=читать generate=генерировать",
    "de nouns": "file=Datei directory=Verzeichnis key=Schlüssel table=Tabelle column=Spalte "
    "password=Passwort connection=Verbindung window=Fenster package=Paket user=Benutzer",
}

messages = read_messages("tuning")
for name, listed in TERMS.items():
    pair = Pair("en", name[:2])
    own = [message for message in messages if message.language == pair.target]
    found = endings = kept = other = 0
    draw = random.Random(0)
    for term in (each.split("=") for each in listed.split()):
        checker = Glossary(tuple(pair), [dict(zip(pair, term, strict=True))]).checker(pair)
        by_endings = TermIndex([(term[1], "")], pair.target)
        wanted = rf"\b(?:to|not|cannot) {term[0]} " if "verbs" in name else term[0]
        unrelated = [message.text for message in own if term[0] not in message.source.lower()]
        for message in (message for message in own if re.search(wanted, message.source.lower())):
            for use in checker.uses(message.source, message.text):
                found += 1
                kept += use.kept
                endings += bool(by_endings.find(message.text))
                other += checker.uses(message.source, draw.choice(unrelated))[0].kept
    print(f"{name}: {found:,} uses")
    print(f"  endings {endings / found:.1%}, all {kept / found:.1%}, other {other / found:.1%}")
