"""Systems whose outputs were made elsewhere: `score`, `run --outputs` and `compare`."""

import csv
from pathlib import Path

import pytest
import sacrebleu

import secmt
from secmt.records.runs import Run
from secmt_app.cli import main
from tests import tiny

ROWS = [*tiny.short_rows(40), *tiny.short_rows(2)]
FILES = ["--source", "test.en", "--reference", "test.ru", "--pair", "en-ru"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("secmt_app.progress.perform", _in_this_process)


def _in_this_process(plan, outcome):
    from secmt.services.study import run_study
    from secmt.settings import read_settings

    return run_study(plan, read_settings(), lambda event: None)


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), "utf-8")


def clipped(lines):
    return [line.rpartition(" ")[0] for line in lines]


def chrf_by_model(run):
    with (Run.named(run).folder / "scores.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if (row["metric"], row["pair"]) == ("chrF++", "all")]
    return {row["model"]: float(row["score"]) for row in rows}


def test_every_line_is_scored_as_it_is_and_costs_stay_unknown(capsys):
    references = [row["ru"] for row in ROWS]
    outputs = {
        "cloud": clipped(references),
        "chatty": ["", *(f"Sure! ```{line}```" for line in references[1:])],
    }
    write("test.en", [row["en"] for row in ROWS])
    for name, lines in {"test.ru": references, **outputs}.items():
        write(name, lines)
    assert (
        main(["score", *FILES, "--outputs", "cloud=cloud", "--outputs", "chatty=chatty", "--name", "x"]) == 0
    )
    expected = {
        name: sacrebleu.corpus_chrf(lines, [references], word_order=2).score
        for name, lines in outputs.items()
    }
    assert chrf_by_model("x") == pytest.approx(expected, abs=1e-3)
    assert len(Run.named("x").translations()) == 2 * len(ROWS)
    assert [job.seconds for job in Run.named("x").manifest().jobs] == [None, None]

    write("cloud", outputs["cloud"][:-1])
    assert main(["score", *FILES, "--outputs", "cloud=cloud", "--name", "x"]) == 2
    assert "has 41 lines" in capsys.readouterr().err
    with (
        pytest.raises(secmt.InputError, match="translated elsewhere"),
        secmt.Translator("en-ru", run="x") as each,
    ):
        each.translate("Open.")


def test_outputs_join_a_run_or_meet_it_in_a_comparison(small_corpus, capsys):
    run = ["run", "--corpus", str(small_corpus), "--mode", "memory", "--pair", "en-ru"]
    assert main([*run, "--name", "own"]) == 0
    for pair in ("en-ru", "ru-en"):
        export = ["--split", "test", "--pair", pair, "--out", f"test.{pair[:2]}"]
        assert main(["corpus", "export", str(small_corpus), *export]) == 0
    write("cloud", clipped(Path("test.ru").read_text("utf-8").splitlines()))
    assert main(["score", *FILES, "--outputs", "cloud=cloud", "--name", "theirs"]) == 0
    assert main(["compare", "theirs", "own", "--name", "both"]) == 0
    assert chrf_by_model("both") == chrf_by_model("own") | chrf_by_model("theirs")

    assert main(["run", "--name", "own", "--outputs", "cloud=cloud"]) == 0
    assert chrf_by_model("own") == chrf_by_model("both")
    assert not Run.named("own.1").folder.exists()
    # The outside system wins, and the best that secmt can ask translates.
    for name in ("own", "both"):
        with secmt.Translator("en-ru", run=name) as translator:
            assert translator.translate(ROWS[0]["en"])[0].text == ROWS[0]["ru"]

    assert main([*run, "--limit", "3", "--name", "short"]) == 0
    assert main(["compare", "own", "short"]) == 2
    assert "another test set" in capsys.readouterr().err


@pytest.mark.parametrize("twice", ["--pair en-de", "--outputs a=2", "--source other"])
def test_an_option_given_twice_is_refused(twice, capsys):
    with pytest.raises(SystemExit):
        main(["score", *FILES, "--outputs", "a=1", *twice.split()])
    assert "twice" in capsys.readouterr().err
