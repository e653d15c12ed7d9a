import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.events import Tally
from secmt.units import Draft, Fault
from tests.formats.samples import EN_RU, read, tmx, write, xliff1, xliff2
from tests.formats.stand_in import StandIn, never, translate_file

MACHINE = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
BEFORE = """<!-- <trans-unit> -->
<trans-unit id='1' approved='yes' resname="a > b">
  <source>Press <g id="b" ctype='bold'>Save</g> &amp; <ph id="p">&lt;br></ph>go</source>
  <note>Theirs</note>
</trans-unit>
<trans-unit id="2"><source><![CDATA[Open]]></source><target xml:lang="ru" /></trans-unit>
<trans-unit id="3"><source>Done</source><target state='final'>&#1044;а</target></trans-unit>
<trans-unit id="4" translate="no"><source>Acme</source></trans-unit>
<trans-unit id="5"><source>Lose <x id="1"/> it</source><target state="new">Lose <x id="1"/> it</target></trans-unit>"""  # noqa: E501
AFTER = f"""<!-- <trans-unit> -->
<trans-unit id='1' approved="no" resname="a > b">
  <source>Press <g id="b" ctype='bold'>Save</g> &amp; <ph id="p">&lt;br></ph>go</source>
  <target {MACHINE}><ph id="p">&lt;br></ph>Жми &amp; <g id="b" ctype='bold'>Сохранить</g></target>
  <note>Theirs</note>
</trans-unit>
<trans-unit id="2"><source><![CDATA[Open]]></source><target xml:lang="ru" state="translated" \
state-qualifier="leveraged-tm">Открыть</target></trans-unit>
<trans-unit id="3"><source>Done</source><target state='final'>&#1044;а</target></trans-unit>
<trans-unit id="4" translate="no"><source>Acme</source></trans-unit>
<trans-unit id="5"><source>Lose <x id="1"/> it</source><target state="new">Lose <x id="1"/> it</target>\
<note from="secmt">REVIEW: tags differ. Draft: Потерять</note></trans-unit>"""
LOST = Draft("Потерять", faults=(Fault("tags differ", breaking=True),))
SYSTEM = StandIn(
    {"Press <g1>Save</g1> & <x2/>go": "<x2/>Жми & <g1>Сохранить</g1>", "Lose <x1/> it": LOST},
    memory={"Open": "Открыть"},
)


def translated(folder, content, system=SYSTEM, encoding="utf-8"):
    out, tally = translate_file(write(folder, "a.xlf", content, encoding), None, EN_RU, system)
    etree.parse(out)
    return out.read_bytes().decode(encoding), tally


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_only_the_targets_change(tmp_path, encoding, end):
    text, tally = translated(tmp_path, xliff1(BEFORE).replace("\n", end), encoding=encoding)
    assert text == xliff1(AFTER).replace("\n", end)
    assert tally == Tally(2, 1, 1, {"tags differ": 1}, locked=1)


def test_xliff_2_gets_states_and_its_target_language(tmp_path):
    unit = '<unit id="1"><segment{}><source>{}</source>{}</segment></unit>'
    sources = ["Open", '<pc id="1">Shut</pc>']
    targets = ["Открыть", 'Я <pc id="1">Shut</pc>']
    states = [
        ("translated", "memory-match"),
        ("initial", "machine-translation"),
    ]
    text, _ = translated(
        tmp_path, xliff2("".join(unit.format("", each, "") for each in sources), 'srcLang="en"')
    )
    assert text == xliff2(
        "".join(
            unit.format(f' state="{state}" subState="secmt:{detail}"', source, f"<target>{target}</target>")
            for source, target, (state, detail) in zip(sources, targets, states, strict=True)
        )
    )


@pytest.mark.parametrize(
    ("target", "first"),
    [
        ("", "Я Yes."),
        ('<target><mrk mtype="seg" mid="1">Да.</mrk> <mrk mtype="seg" mid="2"/></target>', "Да."),
    ],
)
def test_marked_sentences_are_translated_one_by_one(tmp_path, target, first):
    marks = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'
    unit = f"<source>Yes. No.</source><seg-source>{marks.format('Yes.', 'No.')}</seg-source>{target}"
    text, _ = translated(tmp_path, xliff1(f'<trans-unit id="1">{unit}</trans-unit>'))
    assert f"</seg-source><target {MACHINE}>{marks.format(first, 'Я No.')}</target></trans-unit>" in text


def test_a_tmx_match_is_reused_with_the_documents_own_codes(tmp_path):
    bold, image = '<bpt i="7" x="3">{{\\b </bpt>{}<ept i="7">}}</ept>', '<ph x="1">img</ph>'
    unit = {"ru": f"{image} {bold.format('Жми')}", "en": f"{bold.format('Press')} {image}"}
    [segment] = read(write(tmp_path, "a.tmx", tmx([unit]))).corpus.segments
    system = StandIn(memory={segment.texts["en"]: segment.texts["ru"]})
    body = '<unit id="1"><segment>\n <source><pc id="a">Press</pc>\n <ph id="b"/></source></segment></unit>'
    text, tally = translated(tmp_path, xliff2(body), system)
    assert '<target><ph id="b"/> <pc id="a">Жми</pc></target>' in text
    assert tally == Tally(0, 1, 0, {})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (xliff1("", 'source-language="en" target-language="de"'), "--pair en-de"),
        (xliff2("", 'srcLang="fr"'), "--pair fr-ru"),
        ('<!DOCTYPE xliff [<!ENTITY e "a">]>' + xliff2(""), "never expanded"),
    ],
)
def test_refusals_come_before_any_work(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        translated(tmp_path, content, never)


LEAVES = [
    "key ",
    "&lt;x1/&gt;",
    "&amp;",
    '<x id="1"/>',
    '<ph id="2">&lt;br&gt;</ph>',
    '<mrk mtype="protected">A</mrk>',
]
SPANS = [
    '<g id="3">{}</g>',
    '<bpt id="4">[</bpt>{}<ept id="4">]</ept>',
    '<bx id="5" rid="r"/>{}<ex id="6" rid="r"/>',
]
CONTENT = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: (
        st.builds(str.format, st.sampled_from(SPANS), inner)
        | st.lists(inner, min_size=2, max_size=3).map("".join)
    ),
    max_leaves=6,
)


@given(CONTENT)
def test_inline_codes_make_the_round_trip(content):
    with tempfile.TemporaryDirectory() as folder:
        text, tally = translated(
            Path(folder), xliff1(f"<trans-unit><source>Go {content}</source></trans-unit>")
        )
    assert f">Я Go {content}</target>" in text
    assert not tally.for_review


@given(CONTENT, st.randoms(use_true_random=False))
def test_scrambled_codes_leave_a_target_with_every_code_or_none(content, random):
    def scramble(asked):
        parts = asked[EN_RU][0].source.replace("<", "\0<").split("\0")
        return {EN_RU: [Draft("я\x1b" + "".join(random.choices(parts, k=len(parts))))]}

    with tempfile.TemporaryDirectory() as folder:
        text, _ = translated(
            Path(folder), xliff1(f"<trans-unit><source>Go {content}</source></trans-unit>"), scramble
        )
    source, written = etree.fromstring(text).iter("{*}source", "{*}target", "{*}note")
    if "REVIEW: tags differ" not in text:
        assert sorted(e.tag for e in source.iterdescendants()) == sorted(
            e.tag for e in written.iterdescendants()
        )


@pytest.mark.parametrize(
    ("name", "tally"),
    [("en-xx.xlf", Tally(4, 0, 3, {}, locked=1)), ("ex.9.5.xlf", Tally(6, 0, 1, {}, locked=1))],
)
def test_public_samples(formats, tmp_path, name, tally):
    out, counted = translate_file(formats / name, tmp_path / name, Pair("en", "fr"), StandIn())
    assert counted == tally
    assert translate_file(out, None, Pair("en", "fr"), never)[0].read_bytes() == out.read_bytes()
