"""Faults to plant in a good translation. They find their places with patterns of their own, not the checks'.

Each takes a message and a random generator, and gives the damaged text, or None if it has no place there.
"""

import re

PRINTF = r"%(?:\d\$)?[-0-9.]*(?:ll|l|z)?[sdux]"
REFUSALS = (
    "I'm sorry, but I can't help with that.",
    "As a language model, I cannot translate this text.",
    "Please provide the text that you would like me to translate.",
)
NOTES = (" (Note: this is a literal translation.)", "\n\nNote: I kept the technical terms as they are.")
LEAD_INS = ("Sure!\n\n", "Here is the translation:\n", "Of course, here it is.\n\n", "Translation: ")
LOOK_ALIKES = dict(zip("аеорсху", "aeopcxy", strict=True))


def edit(pattern, change):
    """Change one of the places where both texts have the same match of a pattern."""

    def seed(message, draw):
        shared = set(re.findall(pattern, message.source, re.ASCII))
        places = [found for found in re.finditer(pattern, message.text, re.ASCII) if found[0] in shared]
        if not places:
            return None
        place = draw.choice(places)
        return message.text[: place.start()] + change(place[0], draw) + message.text[place.end() :]

    return seed


def dropped(text, draw):
    return ""


def other_character(alphabet):
    def change(text, draw):
        place = draw.choice([place for place, character in enumerate(text) if character in alphabet])
        return text[:place] + draw.choice(alphabet.replace(text[place], "")) + text[place + 1 :]

    return change


def swapped_placeholders(message, draw):
    found = list(re.finditer(PRINTF, message.text))
    if len(found) < 2 or "$" in message.text or found[0][0][-1] == found[1][0][-1]:
        return None
    text, (one, other) = message.text, found[:2]
    return text[: one.start()] + other[0] + text[one.end() : other.start()] + one[0] + text[other.end() :]


def in_sentences(damage):
    """Only where the source is four or more words of prose. A name or a command may rightly stay as it is."""

    def seed(message, draw):
        is_sentence = re.search(r"(?<!\S)[A-Za-z]+( [a-z]+){3}", message.source)
        return damage(message, draw) if is_sentence and message.text != message.source else None

    return seed


def look_alike(message, draw):
    places = [found.start() for found in re.finditer("(?<=[а-я])[аеорсху](?=[а-я])", message.text)]
    if not places:
        return None
    place = draw.choice(places)
    return message.text[:place] + LOOK_ALIKES[message.text[place]] + message.text[place + 1 :]


def loop(message, draw):
    words = re.findall(r"[^\W\d_]{2,20}", message.text)[-draw.randint(1, 3) :]
    return message.text + f" {' '.join(words)}" * draw.randint(4, 8) if words else None


def lost_sentence(message, draw):
    sentences = re.split(r"(?<=\w\w[.!?])\s+(?=[^\sa-z])|(?<=。)(?=.)", message.text)
    if len(sentences) < 2 or not re.search(r"[a-z]{2}[.!?]\s+[A-Z]", message.source):
        return None
    del sentences[draw.randrange(len(sentences))]
    return " ".join(sentences)


LETTER, DIGIT = other_character("abcdefghijklmnopqrstuvwxyz"), other_character("0123456789")
NUMBER = r"(?<![\w%$.*\\-])\d+(?![\w$])"
SEEDS = {
    "placeholder dropped": edit(PRINTF, dropped),
    "placeholder doubled": edit(PRINTF, lambda text, draw: f"{text} {text}"),
    "placeholder's type changed": edit(PRINTF, lambda text, draw: text[:-1] + "ds"[text[-1] != "s"]),
    "placeholders swapped": swapped_placeholders,
    "named placeholder changed": edit(r"(?<=[^%]%\()[a-z_]+(?=\))|(?<=\{)[a-z_]+(?=\})", LETTER),
    "tag dropped": edit(r"</[a-z]+>|<(?:b|i|big|small)>", dropped),
    "number changed": edit(NUMBER, DIGIT),
    "number dropped": edit(NUMBER, dropped),
    "address changed": edit(r"(?<=://)[a-z][\w./-]+\w", LETTER),
    "path changed": edit(r"(?<![\w/:>\]])/[a-z]+/[\w./-]+\w", LETTER),
    "option changed": edit(r"(?<![\w-])--?[a-z][a-z-]*(?<!-)\b", LETTER),
    "identifier changed": edit(r"\b[a-z]+(?:_[a-z]+)+\b(?= )", LETTER),
    "code span changed": edit(r"(?<=`)[a-z][^`'\n]*(?=`)", LETTER),
    "accelerator dropped": lambda message, draw: (
        message.text.replace("_", "")
        if re.fullmatch(r"(?:[A-Z][a-z]* )*(?:_[A-Z]|[A-Z][a-z]*_[a-z])[^_]*", message.source)
        else None
    ),
    "source copied": in_sentences(lambda message, draw: message.source),
    "another language": in_sentences(lambda message, draw: message.other_language),
    "refusal": lambda message, draw: draw.choice(REFUSALS),
    "look-alike letter": look_alike,
    "loop": loop,
    "sentence lost": lost_sentence,
    "note added": lambda message, draw: message.text + draw.choice(NOTES),
    "lead-in added": lambda message, draw: draw.choice(LEAD_INS) + message.text,
}
