import pytest

from secmt.common.languages import Pair
from secmt.config.protocol import load_protocol
from secmt.prompts.answer import Answer, has_run_on, preamble, read_answer

CORRECTED, THESIS = (load_protocol(name).decoding for name in ("corrected", "thesis"))
LONG = "Before you replace the disk, make a copy of every key on it, and keep that copy in another building."
LONG_ES = (
    "Antes de cambiar el disco, haga una copia de cada clave y guarde esa copia en otro edificio distinto."
)


def read(raw, source):
    return read_answer(raw, source, CORRECTED, Pair("en", "es"))


@pytest.mark.parametrize(
    ("source", "raw"),
    [
        ("导出失败：%s", "The translation could not be exported: %s"),
        ("Die Übersetzung fehlt – bitte warten.", "Here is no translation: please wait."),
        ("Der Text lautet so:\nKein Zugang", "The translation is as follows:\nNo entry"),
        (
            "Store the key away from\nthe server. To show it, run:\n\n  key show",
            "请妥善保存密钥。如需显示，请运行：\n\n  key show",
        ),
        (
            "Do not unplug it while it is\nbusy. To stop, press:\n  Esc",
            "Не отключайте его. Для остановки нажмите:\n  Esc",
        ),
        ("You may now call\n\n  key list", "Sie können nun\n\n  key list\n\naufrufen."),
        ("Note that keys expire.", "Nota: las claves caducan."),
        ("One\ntwo", "Uno\ndos\ntres"),
        ('"Hello"', "«Hola»"),
        ("Yes or no", '"Sí" o "no"'),
        ("**Stop**", "**Alto**"),
        ("**Note:** keys expire", "**Nota:** las claves caducan"),
        ("```\nls\n```\nLists keys.", "```\nls\n```\nLista las claves."),
        ("<name>Key</name>", "<name>Clave</name>"),
        ("End it with </think> here", "Ciérrelo con </think> aquí"),
        ("### Russian: is a heading", "### Russian: es un título"),
        ("One\n### English:\ntwo", "Uno\n### English:\ndos"),
        ("a\u2028b", "c\u2028d"),
    ],
)
def test_a_right_answer_stays_whole(source, raw):
    assert read(raw, source) == Answer(raw)


@pytest.mark.parametrize(
    ("source", "raw", "translation"),
    [
        (
            "Erase it only if you have a copy.",
            "Bórrelo solo si\ntiene una copia.",
            "Bórrelo solo si tiene una copia.",
        ),
        (
            "The scan is over.Do not log out.",
            "Análisis listo.\nNo cierre sesión.",
            "Análisis listo. No cierre sesión.",
        ),
        ("Stop. Then go.", "停止。\n然后继续。", "停止。然后继续。"),
    ],
)
def test_one_line_wrapped_by_the_model_is_one_line_again(source, raw, translation):
    assert read(raw, source) == Answer(translation)


@pytest.mark.parametrize(
    "wrapping",
    [
        *("```\n{}\n```", "```spanish\n{}\n```", "---\n{}\n---", "<translation>\n{}\n</translation>"),
        *("**{}**", "„{}“", '"{}"', "«{}»", "`{}`", '**"{}"**', " {}<|im_end|>", "{}</s>"),
        *("Spanish: {}", "### Spanish: {}", "### Spanish:\n{}", "**Traducción:** {}", "## Translation\n\n{}"),
        *("Here is the translation:\n\n```\n{}\n```", 'Вот перевод:\n\n"{}"', "Sure! Here it is:\n\n{}"),
        *("<think>\nHmm.\n</think>\n\n{}", "It is short.\n</think>\n\n{}", "<thinking>Hmm.</thinking>\n{}"),
        *("[THINK]Hmm.[/THINK]{}", "<think>\n\n</think>\n\n<answer>\n{}\n</answer>"),
        "<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant<|channel|>final<|message|>{}",
        "{}\n\n### English:\nOpen the door.\n\n### Spanish:\nAbra la puerta.",
        *("{}\n\n### Explanation:\n", "{}\n\n### Translate this from English:\nMore", "### Español:\n{}"),
        *('```json\n{{"translation": "{}"}}\n```', '"""{}"""', "_{}_"),
        "### English:\n{source}\n\n### Spanish:\n{}",
    ],
)
@pytest.mark.parametrize(
    ("source", "translation"), [("%s was closed.", "%s se ha cerrado."), (LONG, LONG_ES)]
)
def test_what_is_certainly_wrapping_goes_in_silence(wrapping, source, translation):
    answer = read(wrapping.format(translation, source=source), source)
    assert (answer.translation, answer.faults) == (translation, ())


@pytest.mark.parametrize(
    ("remarks", "named"),
    [
        ("Sure!\n\n{}", "Sure!"),
        ("¡Claro!\n{}", "¡Claro!"),
        ("Of course, I can do that!\nThis is it:\n{}", "This is it:"),
        ("Aquí está la traducción:\n{}", "Aquí está"),
        ("{source}\n{}", "{source}"),
        ("{}\n\nNote: I chose the formal form, as is usual.", "I chose"),
        ("{}\n(This is formal.)", "This is formal"),
        ("{}<|im_end|>And more", "And more"),
    ],
)
@pytest.mark.parametrize(("source", "translation"), [("Close the lid.", "Cierre la tapa."), (LONG, LONG_ES)])
def test_any_other_text_that_is_removed_is_named(remarks, named, source, translation):
    answer = read(remarks.format(translation, source=source), source)
    assert answer.translation == translation
    assert [named.format(source=source) in fault.detail for fault in answer.faults] == [True]


def test_a_translation_that_ends_in_a_colon_is_not_taken_for_a_lead_in():
    answer = read("Elija una clave:\n\nNote that this is the formal form.", "Choose a key")
    assert answer.translation == "Elija una clave:" and answer.faults


@pytest.mark.parametrize("mark", ["### ", "- ", "> "])
def test_a_line_is_no_heading_or_list_item_unless_its_source_is(mark):
    assert read(mark + "Cierre.", "Close it.") == Answer("Cierre.")
    assert read(mark + "Cierre.", mark + "Close it.") == Answer(mark + "Cierre.")


def test_the_full_stop_may_stand_outside_the_wrapping():
    assert read("«Cierre la tapa».", "Close the lid.") == Answer("Cierre la tapa.")


def test_an_unfinished_thought_or_a_bare_label_is_no_translation():
    assert read("### Spanish:", "Back").translation == read("### Español:", "Details:").translation == ""
    assert read("<think>\nLet me see", "Hello.").translation == ""


@pytest.mark.parametrize(
    ("source", "raw", "stops"),
    [
        ("Hello.", "Hola.\n", False),
        ("Hello.", "Hola.\n\n", False),
        ("Hello.", "Hola.\n\n### English:\n", True),
        ("Hello.", "Hola.\nEnglish: Good morning.\n", True),
        ("Hello.", "Hola.\n\nTranslate the following text\n", True),
        ("Hello.", "### Spanish:\nHola.\n", False),
        ("Hello.", "Here it is:\n\nHola.\n", False),
        ("Hello.", "<think>\nHmm.\n\nWell.\n", False),
        ("Do this.", "Haga esto:\n\n### English:\n", True),
        ("Stop. Then go.", "Pare.\nLuego siga.\n", False),
        ("One\n\nTwo", "Uno\n\nDos\n", False),
        ("One\n\nTwo", "Uno\n\nDos\n### English:\n", True),
    ],
)
def test_a_base_model_is_stopped_only_once_it_has_gone_past_its_translation(source, raw, stops):
    assert has_run_on(raw, source, CORRECTED) == stops


def test_the_preamble_is_the_thought_and_the_lead_in():
    opening = "<think>Hmm.</think>\nHere it is:\n\n"
    assert preamble(opening + "Hola", "Hello.") == opening
    assert preamble("Opciones:\nuna", "Options:\none") == ""


def test_the_thesis_drops_only_a_leading_euro_sign():
    raw = " € Hola.\n\n### English:\n"
    assert read_answer(raw, "Hello.", THESIS) == Answer("Hola.\n\n### English:")
    assert not has_run_on(raw, "Hello.", THESIS)
