import pytest

from secmt.formats.placeholders import count_placeholder, has_words, protected_spans


@pytest.mark.parametrize(
    ("text", "syntax", "kept"),
    [
        ("%s has %5.2f of %(name)s, 50% of it", (), "%s|%5.2f|%(name)s"),
        ("%sfailed at 100%%", ("c",), "%s|%%"),
        ("%1st of %n", ("qt",), "%1|%n"),
        ("Hi %name%, %title and @count, :attribute, !author", (), "%name%|%title|@count|:attribute|!author"),
        ("{0} {{ user }} ${x} $t(key) {n, number}", (), "{0}|{{ user }}|${x}|$t(key)|{n, number}"),
        ("%#@files@ for %1$@", (), "%#@files@|%1$@"),
        ('<a href="%s">sign</a> <file> [b]it[/b] [option]', (), '<a href="%s">|</a>|[b]|[/b]'),
        ("Run `ls -l`, not `this' or `that'", (), "`ls -l`"),
        (":ref:`keys`, :ref:`the keys <keys>`, :guilabel:`Save`", (), ":ref:`keys`|:ref:|<keys>|:guilabel:"),
        ("See [the guide](../keys.md) or https://example.org/a.", (), "../keys.md|https://example.org/a"),
        ("Edit /etc/app.conf and/or use -f, --dry-run", (), "/etc/app.conf|-f|--dry-run"),
        ("CVE-2031-12345 in 2.14.x sets allow_root", (), "CVE-2031-12345|2.14.x|allow_root"),
        ("E_xport a well-known key--any key &amp; more", (), ""),
    ],
)
def test_what_is_protected(text, syntax, kept):
    assert "|".join(text[start:end] for start, end in protected_spans(text, syntax)) == kept


def test_only_words_need_translating():
    assert not any(map(has_words, ["%s: %d", "<b>{name}</b>", "https://example.org", "---"]))
    assert all(map(has_words, ["<file>", "%d keys", "{g, select, male {He} other {They}}"]))


def test_the_count_is_found_where_only_one_placeholder_can_hold_it():
    texts = ["%d keys of %s", "# keys of {owner}", "{count} of {owner}", "%(n)s keys", "%d of %d", "keys"]
    assert count_placeholder("%Ln of %1") == "%Ln" and count_placeholder("{count} of {number}") == "{count}"
    assert list(map(count_placeholder, texts)) == ["%d", "#", "{count}", "%(n)s", None, None]
