import csv
import re
from xml.etree import ElementTree

import pytest
from msgspec import structs

from secmt.common.files import write_json
from secmt.corpus.segment import Corpus, Segment
from secmt.errors import InputError
from secmt.prompts.glossary import Glossary
from secmt.records.manifest import JobRecord
from secmt.scoring.results import read_results
from secmt.services.report import write_report
from secmt.thesis import grid as grid_plan
from secmt_app.cli import main
from tests.report.made_up import change_manifest, full_grid, made_up_run, sample, system


def rows(run, name):
    with (run.folder / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def text(run, name):
    return (run.folder / name).read_text("utf-8")


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    run = made_up_run(tmp_path_factory.mktemp("grid"), full_grid(), segments=5, pairs=())
    write_report(run)
    return run


@pytest.mark.parametrize("name", ["report.html", "report.md"])
def test_every_table_and_figure_of_the_thesis_has_its_counterpart(grid, name):
    assert {int(number) for number in re.findall(r"Table (\d+)", text(grid, name))} == set(range(1, 22))
    assert set(re.findall(r"Figures? ([\d–]+)", text(grid, name))) == {"1", "2", "3", "4", "6–11", "12", "13"}
    assert "model-written" in text(grid, name)


def test_tables_and_figures_are_files_too(grid):
    tables = {path.stem for path in grid.folder.glob("tables/*.csv")}
    assert tables == {path.stem for path in grid.folder.glob("tables/*.tex")}
    assert {int(name.split("-")[1]) for name in tables if name.startswith("table-")} == set(range(1, 22))
    linked = re.findall(r"\]\((figures/.+)\)", text(grid, "report.md"))
    assert len(linked) == 15
    for name in linked:
        assert ElementTree.parse(grid.folder / name).getroot().tag.endswith("svg")
        assert (grid.folder / name).with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_scores_csv_has_each_protocols_metrics_in_every_direction(grid):
    scores = rows(grid, "scores.csv")
    assert list(scores[0]) == ["protocol", "model", "mode", "pair", "metric", "score", "low", "high", "n"]
    assert len(scores) == 10 * 7 * (8 + 5)
    assert {(row["pair"] == "all", row["n"]) for row in scores} == {(True, "30"), (False, "5")}
    assert {row["test"] for row in rows(grid, "comparisons.csv")} == {
        "paired-resampling",
        "normality",
        "mann-whitney-sentences",
        "mann-whitney-table-cells",
    }


def test_published_figures_stand_beside_both_protocols(grid):
    table = [row for row in rows(grid, "tables/table-21-bleu-s.csv") if row["System"] == "mistral three-shot"]
    assert [row["Figures"] for row in table] == ["published", "thesis", "corrected"]
    assert table[0]["all"] == "0.25 ± 0.01"
    assert table[2]["all"].startswith(str(read_results(grid).score(system("mistral three-shot"), "BLEU-S")))
    table = rows(grid, "tables/table-01-corrected-mistral-zero-shot.csv")
    assert [(row["Metric"], row["en-es"]) for row in table][1] == ("BLEU-1, published", "0.39 ± 0.03")
    assert "drawn from the test split" in text(grid, "report.md")
    tests = [row for path in grid.folder.glob("tables/*u-tests*.csv") for row in rows(grid, path)]
    assert len([row for row in tests if row["Published U"] != "–"]) == 25


def test_nothing_of_the_thesis_is_in_the_report_on_another_corpus(tmp_path):
    run = made_up_run(tmp_path / "run", {"mistral zero-shot": 0.5, "mistral qlora": 0.3}, segments=3)
    write_report(run)
    results = read_results(run)
    assert (results.claims, results.published) == ([], [])
    for name in ("report.html", "report.md", *(name for name in results.files if "tables/" in name)):
        assert not re.search(r"(?i)thesis|published|(table|figure)[- ]\d", name + text(run, name))
    assert results.scores_frame().to_csv(index=False) == text(run, "scores.csv")

    change_manifest(
        run, lambda manifest: setattr(manifest, "plan", structs.replace(grid_plan(), corpus="sample"))
    )
    write_report(run)
    assert len(read_results(run).claims) == 8


def test_faults_terms_and_match_bands_are_counted(tmp_path):
    corpus = sample(0)
    segments = [
        Segment(
            str(n),
            {"en": f"Open firewall {n}", "ru": f"Откройте настройки брандмауэра {n}"},
            "acme",
            split="test",
        )
        for n in range(10)
    ]
    changes = [
        {"translation": " "},
        {"translation": "Откройте", "stop": "length"},
        {"translation": "open firewall 2"},
        {"translation": "Abra el cortafuegos"},
        *[{"match": 90.0}] * 6,
    ]

    def edit(row):
        return structs.replace(row, **{"match": 49.9} | changes[int(row.id)])

    run = made_up_run(
        tmp_path, {"none memory": 0}, corpus=structs.replace(corpus, segments=segments), edit=edit
    )
    write_json(run.glossary_path, Glossary(("en", "ru"), [{"en": "firewall", "ru": "брандмауэр"}]))
    change_manifest(run, lambda manifest: setattr(manifest, "glossary", "hash"))
    write_report(run)
    faults = rows(run, "tables/faults-corrected.csv")[0]
    assert [faults[kind] for kind in ("Empty", "Cut off", "Copy of the source")] == ["1 (10.0%)"] * 3
    assert faults["Any fault"] == "4 (40.0%)"
    assert [row["all"] for row in rows(run, "tables/glossary-corrected.csv")] == ["60.0%", "100.0%"]
    scores, sizes, _ = rows(run, "tables/by-match-band-corrected.csv")
    assert (scores["85–94%"], sizes["85–94%"], sizes["No match"]) == ("100.0", "6", "4")
    assert "model-written" not in text(run, "report.html")


def test_other_languages_and_segments_that_lack_a_direction(tmp_path):
    segments = [
        Segment(
            "1",
            {"en": "Save the file now", "ja": "今すぐファイルを保存", "pt_BR": "Salve o arquivo agora"},
            split="test",
        ),
        Segment("2", {"en": "Close the window now", "ja": "今すぐウィンドウを閉じる"}, split="test"),
    ]
    corpus = Corpus("mine", ("en", "ja", "pt_BR"), segments)
    run = made_up_run(
        tmp_path, {"none memory": 0.9, "模型 retrieval": 0}, corpus=corpus, pairs=("en-ja", "en-pt_BR")
    )
    write_report(run)
    found = {
        r["pair"]: (r["n"], r["low"])
        for r in rows(run, "scores.csv")
        if (r["mode"], r["metric"]) == ("retrieval", "chrF++")
    }
    assert found == {"en-ja": ("2", "100.0"), "en-pt_BR": ("1", ""), "all": ("3", "100.0")}
    assert rows(run, "tables/faults-corrected.csv")[0]["Any fault"] == "0"


def test_a_failed_job_is_named_and_no_local_path_is(tmp_path):
    run = made_up_run(tmp_path, {"mine zero-shot": 0.3}, segments=3)

    def fail(manifest):
        error = "No config.json in /home/some one/models/broken, nor at http://someone:key@gpu-box:8000/v1."
        manifest.jobs.append(
            JobRecord(system=system("/home/someone/broken qlora"), status="failed", error=error)
        )
        manifest.plan = structs.replace(manifest.plan, glossary="/home/someone/terms.csv")

    change_manifest(run, fail)
    write_report(run)
    assert "broken qlora. Failed: No config.json" in text(run, "report.html")
    assert {row["model"] for row in rows(run, "scores.csv")} == {"mine"}
    for name in ("report.html", "report.md", "results.json", *read_results(run).files):
        assert not re.search(rb"some ?one|gpu-box|/home|" + bytes(tmp_path), (run.folder / name).read_bytes())


def test_a_run_with_nothing_done_says_so(tmp_path, capsys):
    run = made_up_run(tmp_path, {"smol zero-shot": 0.3}, segments=3)
    change_manifest(run, lambda manifest: setattr(manifest.jobs[0], "status", "pending"))
    run.translations_path.unlink()
    assert main(["report", str(tmp_path)]) == 0
    assert "no job has finished" in capsys.readouterr().out
    assert "smol zero-shot. Not finished." in text(run, "report.md")


def test_rebuilding_replaces_the_reports_own_files_only(tmp_path, capsys):
    run = made_up_run(tmp_path, {"smol qlora": 0.3}, segments=3)
    with pytest.raises(InputError, match=r"not been scored yet\. Run `secmt report"):
        read_results(run)
    write_report(run)
    (tmp_path / "tables" / "mine.csv").write_text("mine")
    made_up_run(tmp_path, {"smol one-shot": 0.3}, segments=3)
    with pytest.raises(InputError, match="out of date"):
        read_results(run)
    assert main(["report", str(tmp_path)]) == 0
    assert re.search(rf"smol one-shot +{read_results(run).scores[1]} ", capsys.readouterr().out)
    assert not list(tmp_path.glob("*/*qlora*"))
    assert text(run, "tables/mine.csv") == "mine"


def test_missing_translations_are_an_error_and_not_a_lower_score(tmp_path, capsys):
    run = made_up_run(tmp_path, {"smol zero-shot": 0.3, "smol one-shot": 0.3}, segments=3)
    run.translations_path.write_bytes(b"".join(run.translations_path.read_bytes().splitlines(True)[:-1]))
    assert main(["report", str(tmp_path)]) == 1
    assert "translations.jsonl is damaged" in capsys.readouterr().err
    assert main(["report", "no-such-run"]) == 2
