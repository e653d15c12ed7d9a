"""Runs whose outputs are references spoilt by a known amount, so that a test knows the right finding."""

import random
from collections import Counter
from itertools import permutations

from secmt.common.files import write_json, write_json_lines
from secmt.config.modes import Mode, modes
from secmt.config.plan import OUTPUTS, Plan, SystemId
from secmt.config.presets import presets
from secmt.config.protocol import BUILT_IN, load_protocol
from secmt.corpus.jsonl import read_corpus, write_corpus
from secmt.corpus.segment import Corpus, Segment
from secmt.records.manifest import JobRecord, Manifest, ModelRecord, TrainingRecord
from secmt.records.runs import Run, Translation
from secmt.services.study.inputs import corpus_record
from secmt_data import DATA

THESIS_MODES = ("zero-shot", "one-shot", "two-shot", "three-shot", "qlora")


def system(text):
    """From `protocol model mode`, or `model mode` under the corrected protocol."""
    return SystemId(*["corrected", *text.split()][-3:])


def sample(test):
    segments = read_corpus(DATA / "sample.jsonl").segments
    random.Random(0).shuffle(segments)
    split = [
        Segment(s.id, s.texts, s.origin, s.licence, "test" if index < test else "train")
        for index, s in enumerate(segments)
    ]
    return Corpus("sample", ("en", "ru", "es"), split)


def spoil(text, share, rng, vocabulary):
    """Replace, drop, add and move about `share` of the words."""
    words = []
    for word in text.split():
        if rng.random() >= share:
            words.append(word)
        else:
            other = rng.choice(vocabulary)
            words += rng.choice([[other], [other], [word[:-1] or other], [], [other, word]])
    if len(words) > 5 and rng.random() < share * 2:
        start = rng.randrange(len(words) - 2)
        phrase, words[start : start + 2] = words[start : start + 2], []
        place = rng.randrange(len(words))
        words[place:place] = phrase
    return " ".join(words)


def training(seconds=600.0):
    return TrainingRecord(
        steps=500,
        chosen_step=425,
        losses=[(step, 0.8 + 30 / (step + 10)) for step in range(25, 501, 25)],
        validation_losses=[(step, 1.0 + 30 / (step + 20)) for step in range(25, 501, 25)],
        trainable_parameters=85_041_152,
        total_parameters=3_837_112_320,
        examples=4740,
        examples_cut=24,
        examples_too_long=0,
        examples_by_tokens=dict(Counter(int(random.Random(n).gammavariate(6, 15)) for n in range(600))),
        seconds=seconds,
        peak_memory_bytes=9_500_000_000,
        adapter_bytes=340_000_000,
    )


def made_up_run(
    folder, systems, *, segments=40, pairs=("en-ru",), corpus=None, protocols=None, seed=0, edit=None
):
    """`systems` maps each name to the share of words spoilt, or to a function from direction to share.

    A list of shares runs the system with a seed for each.
    `edit` may change each row. An earlier system is a cheaper one.
    """
    corpus = corpus or sample(segments)
    pairs = list(pairs or map("-".join, permutations(corpus.languages, 2)))
    words = {
        code: [w for s in corpus.test for w in s.texts.get(code, "").split()] for code in corpus.languages
    }
    rng, rows, jobs = random.Random(seed), [], []
    matches = {segment.id: rng.uniform(30, 100) for segment in corpus.test}
    seeded = [
        (name, share, index if isinstance(shares, list) else None)
        for name, shares in systems.items()
        for index, share in enumerate(shares if isinstance(shares, list) else [shares])
    ]
    for name, share, job_seed in seeded:
        job = JobRecord(
            system=system(name), status="done", engine="transformers", peak_memory_bytes=6 * 10**9
        )
        job.seconds, job.new_tokens = 20.0 + 10 * len(jobs), 30_000
        job.training, job.seed = training() if _mode(job.system.mode).adapter else None, job_seed
        if job.system.mode == OUTPUTS:
            job.seconds = None
        jobs.append(job)
        for pair in pairs:
            source, target = pair.split("-")
            for segment in (s for s in corpus.test if {source, target} <= s.texts.keys()):
                output = spoil(
                    segment.texts[target], share(pair) if callable(share) else share, rng, words[target]
                )
                row = Translation(
                    protocol=job.system.protocol,
                    model=job.system.model,
                    mode=job.system.mode,
                    pair=pair,
                    id=segment.id,
                    origin=segment.origin,
                    source=segment.texts[source],
                    reference=segment.texts[target],
                    raw=output,
                    translation=output,
                    stop="eos",
                    match=matches[segment.id],
                    seed=job_seed,
                )
                rows.append(edit(row) if edit else row)
    used = {job.system.protocol for job in jobs}
    models = dict.fromkeys(job.system.model for job in jobs if _mode(job.system.mode).model)
    manifest = Manifest(
        name=folder.name,
        started="2025-01-01T12:00:00+00:00",
        plan=Plan(corpus=corpus.name),
        corpus=corpus_record(corpus),
        pairs=pairs,
        protocols={name: load_protocol(name) for name in BUILT_IN if name in used} | (protocols or {}),
        modes={job.system.mode: _mode(job.system.mode) for job in jobs},
        models={label: _model(label) for label in models},
        jobs=jobs,
        hardware="made up",
        versions={"secmt": "0.1.0"},
    )
    run = Run(folder)
    write_json(run.manifest_path, manifest)
    write_json_lines(run.translations_path, rows)
    write_corpus(corpus, run.corpus_path)
    return run


def _mode(name):
    return modes().get(name) or Mode("Made elsewhere.", model=False)


def _model(label):
    if label in presets():
        return ModelRecord(
            source=presets()[label].repo, kind="hub", revision="0" * 40, preset=label, quantization="nf4"
        )
    return ModelRecord(source=f"/home/someone/models/{label}", kind="folder", revision="f" * 64)


def change_manifest(run, change):
    manifest = run.manifest()
    change(manifest)
    write_json(run.manifest_path, manifest)


def full_grid():
    return {
        f"{protocol} {model} {mode}": share + worse + flawed
        for protocol, flawed in (("corrected", 0), ("thesis", 0.12))
        for model, worse in (("mistral", 0), ("llama2", 0.07))
        for mode, share in zip(THESIS_MODES, (0.5, 0.43, 0.41, 0.405, 0.41), strict=True)
    }
