import shutil

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as some

from secmt.backends.base import Output
from secmt.common.files import digest
from secmt.pipeline.cache import OutputLog, Stored
from secmt.records.runs import Run
from secmt.records.versions import read_record, without_defaults
from tests import tiny


@given(some.lists(some.text(), min_size=1, max_size=6), some.data())
def test_damage_to_a_shelf_never_yields_a_wrong_entry(tmp_path_factory, texts, data):
    path = tmp_path_factory.mktemp("store") / "shelf.log"
    entries = [Stored(str(key), Output(text, "eos", 1, 1, "test"), 0.5) for key, text in enumerate(texts)]
    for entry in entries:
        OutputLog(path).append(entry)
    assert list(OutputLog(path).read().values()) == entries

    content = bytearray(path.read_bytes())
    content[data.draw(some.integers(0, len(content) - 1))] = data.draw(some.integers(0, 255))
    path.write_bytes(content[: -data.draw(some.integers(1, 20))])
    OutputLog(path).append(last := Stored("last", Output("after", "eos", 1, 1, "test"), 0.5))
    read = list(OutputLog(path).read().values())
    assert read[-1] == last
    assert set(read[:-1]) <= set(entries)
    assert len(read) > len(entries) - 3


def test_a_second_run_generates_nothing_and_a_larger_one_only_the_rest(study):
    first = study(modes=("one-shot", "qlora"))
    translations, jobs = first.translations(), first.manifest().jobs
    again = study(modes=("one-shot", "qlora"))
    assert (first.generated, again.generated) == (6, 0)
    assert (again.translations(), again.manifest().jobs) == (translations, jobs)
    assert not [event for event in again.events if "Loading" in getattr(event, "text", "")]
    assert study(modes=("one-shot", "qlora"), limit=5, name="larger").generated == 4


@pytest.mark.parametrize("change", ["corpus", "template", "seed", "glossary", "model", "quantization"])
def test_a_changed_input_reuses_nothing_and_keeps_the_old_run(study, tmp_path, tiny_model, change):
    rows = [row | {"en": f"Firewall: {row['en']}"} for row in tiny.short_rows(60)]
    corpus, glossary = tiny.write_corpus(tmp_path / "corpus.jsonl", rows), tmp_path / "terms.csv"
    glossary.write_text("en,es\nfirewall,cortafuegos\n")
    model = shutil.copytree(tiny_model, tmp_path / "model")
    options = {
        "corpus": str(corpus),
        "glossary": str(glossary),
        "models": (str(model),),
        "modes": ("one-shot", "qlora"),
    }
    before = study(**options).translations()
    match change:
        case "corpus":
            tiny.write_corpus(corpus, [row | {"es": row["es"].upper()} for row in rows])
        case "glossary":
            glossary.write_text("en,es\nfirewall,barrera\n")
        case "model":
            tiny.make_model(model, seed=1)
        case "template":
            options["overrides"] = {"prompt.template.instruction": "Into {target_language}:\n"}
        case _:
            options[change] = 1 if change == "seed" else "nf4"
    assert study(**options).generated == 6
    assert Run.named("run.1").translations() == before


@pytest.mark.parametrize(
    "pattern",
    [
        "store/outputs-v1/*.log",
        "store/adapters/*/adapter_model.safetensors",
        "store/adapters/*/adapter_config.json",
        "store/adapters/*/secmt.json",
        "runs/run/manifest.json",
        "runs/run/translations.jsonl",
    ],
)
@pytest.mark.parametrize("damage", ["torn", "altered"])
def test_a_damaged_file_is_made_again(study, artifacts, pattern, damage):
    before = study(modes=("qlora",)).translations()
    (path,) = artifacts.glob(pattern)
    content = path.read_bytes()
    half = len(content) // 2
    path.write_bytes(content[:half] + (b"" if damage == "torn" else b"\xff\x00" + content[half + 2 :]))
    again = study(modes=("qlora",))
    assert (again.failures, again.translations()) == ([], before)


@pytest.mark.parametrize("fault", ['"format": 99', '"format": 1, "jobs": 3', "not JSON"])
def test_a_run_folder_that_cannot_be_read_is_kept(study, fault):
    run = study(modes=("memory",))
    rows = run.translations_path.read_bytes()
    run.manifest_path.write_text("{" + fault + "}")
    assert len(study(modes=("memory",), limit=1).translations()) == 1
    assert Run.named("run.1").translations_path.read_bytes() == rows


def test_a_later_setting_changes_no_key_until_it_is_used():
    earlier = msgspec.defstruct("Table", [("rank", int)])
    later = msgspec.defstruct("Table", [("rank", int), ("rescale", bool, False)])
    assert (
        digest(without_defaults(later(8))) == digest(earlier(8)) != digest(without_defaults(later(8, True)))
    )


def test_a_record_is_migrated_from_its_version_on(tmp_path):
    schema = msgspec.defstruct("Record", [("format", int), ("seeds", list[int])])
    migrations = {
        1: lambda fields: fields.update(seed=fields.pop("s")),
        2: lambda fields: fields.update(seeds=[fields["seed"]]),
    }
    for stored in ('{"format": 1, "s": 7}', '{"format": 2, "seed": 7}', '{"format": 3, "seeds": [7]}'):
        (tmp_path / "record.json").write_text(stored)
        assert read_record(tmp_path / "record.json", schema, 3, migrations) == schema(3, [7])


def test_only_the_chosen_adapter_is_left_after_training(study, artifacts):
    (job,) = study(modes=("qlora",), steps=4, overrides={"training.checkpoint_steps": "1"}).manifest().jobs
    names = sorted(path.name for path in job.adapter_folder.rglob("*"))
    assert names == ["adapter_config.json", "adapter_model.safetensors", "secmt.json"]
    assert [step for step, _ in job.training.validation_losses] == [1, 2, 3, 4]


def test_a_repeat_that_fails_keeps_the_results_that_the_run_had(study, tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    options = {"models": (str(model),), "modes": ("memory", "one-shot")}
    first = study(**options)
    before = first.translations(), first.manifest().jobs[1], first.manifest().models
    (model / "model.safetensors").unlink()
    again = study(**options)
    assert len(again.failures) == 1
    assert (again.translations(), again.manifest().jobs[1], again.manifest().models) == before
