"""Invented models, text and results, so that screens do not change with the machine or the shipped data."""

from secmt.common.files import write_json, write_json_lines
from secmt.config.modes import modes
from secmt.config.plan import Plan, SystemId
from secmt.config.presets import Preset
from secmt.corpus.jsonl import write_corpus
from secmt.corpus.segment import Corpus, Segment
from secmt.records import results
from secmt.records.manifest import CorpusRecord, JobRecord, Manifest, ModelRecord
from secmt.records.results.verdict import RankedSystem
from secmt.records.runs import Run, Translation
from secmt.scoring.results import inputs_digest

AWKWARD = "[INST] Añada [bold]ключ[/] a [sic] b [/INST]"
TEXTS = [
    {
        "en": "Update the virus databases.",
        "ru": "Обновите вирусные базы.",
        "es": "Actualice las bases de virus.",
    },
    {"en": "The key has expired.", "ru": "Срок действия ключа истёк.", "es": "La clave ha caducado."},
    {"en": "Scan every archive.", "ru": "Проверяйте каждый архив.", "es": "Analice cada archivo comprimido."},
    {"en": AWKWARD, "ru": "Добавьте ключ.", "es": "Añada la clave."},
]
CORPUS = Corpus(
    "sample",
    ("en", "ru", "es"),
    [Segment(f"s{n}", texts, split="train" if n % 2 == 0 else "test") for n, texts in enumerate(TEXTS)],
)
PRESETS = {
    "mistral": Preset("example/large", "A large model", 7.2e9, "apache-2.0"),
    "llama2": Preset("example/gated", "A gated model", 6.7e9, "llama2", gated=True),
    "smol": Preset("example/small", "A small model", 135e6, "apache-2.0"),
}
ZERO, THREE, QLORA = SYSTEMS = [
    SystemId("corrected", "mistral", mode) for mode in ("zero-shot", "three-shot", "qlora")
]
PAIRS = ["en-ru", "es-en"]
CHRF = {ZERO: (40.0, 31.0, 49.0), THREE: (50.0, 38.0, 62.0), QLORA: (48.0, 44.0, 52.0)}


def stored_run(name="study", status="done"):
    """A run of SYSTEMS; `status` is that of its last job, and only a finished one has results."""
    run = Run.named(name)
    jobs = [
        JobRecord(system=system, status="done", adapter="key" if system == QLORA else None)
        for system in SYSTEMS
    ]
    jobs[-1].status = status
    plan = Plan(
        corpus="sample",
        models=("mistral",),
        modes=tuple(system.mode for system in SYSTEMS),
        pairs=tuple(PAIRS),
        name=name,
    )
    manifest = Manifest(
        name=name,
        started="2025-01-01T12:00:00+00:00",
        plan=plan,
        corpus=CorpusRecord("sample", "hash", CORPUS.languages, 2, 2, False),
        pairs=PAIRS,
        protocols=plan.labelled_protocols(),
        modes={mode: modes()[mode] for mode in plan.modes},
        models={"mistral": ModelRecord(source="example/large", kind="hub", revision="0" * 40)},
        jobs=jobs,
        hardware="a test machine",
        versions={},
    )
    write_json(run.manifest_path, manifest)
    write_corpus(CORPUS, run.corpus_path)
    done = [job.system for job in jobs if job.status == "done"]
    rows = [_translation(system, pair, each) for system in done for pair in PAIRS for each in CORPUS.test]
    write_json_lines(run.translations_path, rows)
    if status == "done":
        write_json(run.folder / "results.json", _results(run))
    return run


def _translation(system, pair, segment):
    source, reference = (segment.texts[code] for code in pair.split("-"))
    output = f"{reference} ({system.mode})"
    return Translation(
        protocol=system.protocol,
        model=system.model,
        mode=system.mode,
        pair=pair,
        id=segment.id,
        origin="",
        source=source,
        reference=reference,
        raw=output,
        translation=output,
        stop="eos",
        match=40,
    )


def _results(run):
    def scores(system, metric, scale):
        return [
            results.Score(system, pair, metric, score * scale, (score - 2) * scale, (score + 2) * scale, 198)
            for pair, score in zip(["all", *PAIRS], CHRF[system], strict=True)
        ]

    def test(a, b, p):
        gap = CHRF[a][0] - CHRF[b][0]
        return results.Comparison(
            a=a, b=b, pair="all", metric="chrF++", test="paired-resampling",
            statistic=gap, difference=gap, p=p, corrected_p=p, n=198,
        )  # fmt: skip

    scales = {"chrF++": 1, "TER": 1.5, "BLEU-S": 0.005}
    return results.Results(
        inputs=inputs_digest(run),
        verdict=results.Verdict(
            kind="tie", headline="Three-shot ties with qlora.", details=["It is cheaper."]
        ),
        entries=[RankedSystem(system=each, metric="chrF++", in_verdict=True, seconds=1) for each in SYSTEMS],
        pairs=PAIRS,
        scores=[
            score
            for each in SYSTEMS
            for metric, scale in scales.items()
            for score in scores(each, metric, scale)
        ],
        comparisons=[test(THREE, QLORA, 0.31), test(THREE, ZERO, 0.0003), test(QLORA, ZERO, 0.004)],
        published=[
            results.Score(
                SystemId("published", "mistral", "three-shot"), "all", "BLEU-S", 0.21, 0.2, 0.22, 1188
            )
        ],
    )
