import csv
import json
import shlex
import subprocess
import sys

import pytest

import secmt as api
from secmt.config.plan import Plan
from secmt.records.runs import Run
from secmt.thesis import grid
from secmt_app.cli import main
from secmt_app.commands.run import command_line
from tests import tiny
from tests.study.command import secmt, start

AWKWARD = [
    "Type ### Russian: here.",
    "It ends with </s> and <|user|>.",
    "Close [/INST] now.",
    "One\nTwo",
    "Left\u2028right",
    "word " * 9_999 + "end",
]


def test_the_whole_grid_runs_and_a_failed_model_gives_exit_1(tiny_model, small_corpus, tmp_path):
    options = ["--corpus", small_corpus, "--limit", 1, "--steps", 2, "--name", "grid"]
    status, out, errors = secmt("--all", "--model", tmp_path, "--model", tiny_model, *options)
    assert status == 1
    assert "lacks config.json" in errors.rpartition("Failed:")[2]
    assert "three-shot" in out
    assert "\x1b" not in out + errors
    run = Run.named("grid")
    with (run.folder / "scores.csv").open() as file:
        scores = list(csv.DictReader(file))
    assert list(scores[0]) == ["protocol", "model", "mode", "pair", "metric", "score", "low", "high", "n"]
    assert len({(row["protocol"], row["mode"], row["pair"]) for row in scores}) == 2 * 5 * 7
    assert len(run.translations()) == 2 * 5 * 6
    assert (run.manifest().models["tiny"].quantization, run.manifest().models["tiny"].dtype) == (
        "none",
        "float32",
    )
    assert all((run.folder / name).stat().st_size for name in ("comparisons.csv", "report.html", "report.md"))


def test_awkward_text_stays_text_and_nothing_is_cut_in_silence(tiny_model, tmp_path):
    rows = [row | {"split": "train"} for row in tiny.short_rows(30)]
    rows += [
        {"en": f"Say {n * 'so '}{text[::-1]}", "es": text, "split": "train"} for n, text in enumerate(AWKWARD)
    ]
    rows += [
        {"en": text, "es": f"Número {n} {text.upper()[::-1]}", "split": "test"}
        for n, text in enumerate(AWKWARD)
    ]
    corpus = tiny.write_corpus(tmp_path / "awkward.jsonl", rows)
    modes = [word for mode in ("three-shot", "retrieval", "qlora") for word in ("--mode", mode)]
    assert (
        secmt(
            "run",
            "--model",
            tiny_model,
            "--corpus",
            corpus,
            "--pair",
            "en-es",
            *modes,
            "--steps",
            3,
            "--name",
            "x",
        )[0]
        == 0
    )
    run = Run.named("x")
    assert sorted(row.source for row in run.translations()) == sorted(AWKWARD * 3)
    assert all((row.stop == "too-long") == (len(row.source) > 9_999) for row in run.translations())
    training = run.manifest().jobs[-1].training
    assert (training.examples_too_long, training.examples_cut) == (1, 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--name ../x", "cannot be used as a name"),
        ("--name /tmp/x", "cannot be used as a name"),
        ("--mode four-shot", "no mode"),
        ("--pair english", "not a direction"),
        ("--pair en-de", "no en-de segments"),
        ("--limit 0", "1 or more"),
        ("--protocol other", "no protocol"),
        ("--set training.epocs=3", "no setting"),
        ("--set training.epochs=many", "not a value"),
        ("--glossary absent.csv", "absent.csv"),
        ("--corpus absent.jsonl", "no corpus or file"),
        ("--endpoint http://me:secret@127.0.0.1:1/v1", "no password"),
        ("--endpoint http://127.0.0.1:1/v1 --mode qlora", "cannot train"),
    ],
)
def test_bad_input_gives_exit_2_and_writes_nothing(options, cause, capsys, tmp_path):
    corpus = [] if "--corpus" in options else ["--corpus", "sample"]
    assert main(["run", *corpus, *options.split()]) == 2
    errors = capsys.readouterr().err
    assert cause in errors
    assert "secret" not in errors
    assert not list(tmp_path.rglob("*.json*"))


@pytest.mark.parametrize(
    "plan",
    [
        Plan(
            models=("smol",),
            more_seeds=(1, 2),
            outputs={"deepl": "/x.txt"},
            style="Be formal.",
            rank_by="TER",
        ),
        grid(),
        Plan(
            models=("a b",),
            modes=("qlora",),
            seed=3,
            overrides={"training.epochs": "1"},
            trust_remote_code=True,
        ),
    ],
)
def test_the_command_line_of_a_plan_runs_that_plan(plan, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "secmt_app.progress.perform", lambda request, outcome: asked.append(request) or sys.exit()
    )
    with pytest.raises(SystemExit):
        main(shlex.split(command_line(plan))[1:])
    assert asked == [plan]


def test_help_imports_nothing_heavy():
    code = "import sys, json, secmt_app.cli as c; c.parser().format_help(); print(json.dumps([*sys.modules]))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert not {"torch", "numpy", "rich", "textual", "msgspec", "huggingface_hub"} & set(loaded)


def test_import_run_and_translate_from_python(tiny_model, small_corpus, tmp_path):
    api.import_corpus([small_corpus], "mine")
    results = api.run(
        corpus="mine", models=tiny_model, modes=["zero-shot", "memory"], pairs="en-es", limit=3, name="mine"
    )
    assert results.best("en-es").mode in ("memory", "zero-shot")
    known = tiny.short_rows(1)[0]
    (tmp_path / "notes.txt").write_text(known["en"] + "\n")
    with api.Translator("en-es", run="mine", mode="memory") as translator:
        exact, near = translator.translate([known["en"], known["en"] + "."])
        assert translator.translate_file(tmp_path / "notes.txt").tally.from_memory == 1
    assert (exact.text, exact.from_memory, exact.review) == (known["es"], True, "")
    assert (near.text, near.from_memory, near.faults[0].kind) == (known["es"], True, "inexact memory match")
    assert (tmp_path / "notes.es.txt").read_text("utf-8") == known["es"] + "\n"
    with pytest.raises(api.InputError, match="no run"), api.Translator("en-es", run="other") as translator:
        translator.translate("Hello.")


def test_a_closed_pipe_is_no_error():
    with start("corpus", "show", "sample") as process:
        process.stdout.close()
        assert process.stderr.read() == ""
