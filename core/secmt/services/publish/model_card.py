"""An adapter's card. It is made of settings and scores, and never of the corpus's text."""

import re
import shlex

from huggingface_hub import EvalResult, ModelCardData
from msgspec import structs

from secmt.backends.base import ASSUMED_GROWTH
from secmt.common.languages import Pair
from secmt.config.plan import SystemId
from secmt.corpus.catalog import BUILT_IN
from secmt.corpus.upstream import Credit
from secmt.prompts.render import render
from secmt.records.adapters import AdapterRecord
from secmt.records.manifest import Manifest, ModelRecord
from secmt.records.results import Results, Score
from secmt.services.publish.card import fill, render_card
from secmt.services.publish.licences import LLAMA_2_NOTICE

_HUB_METRICS = {"chrF++": "chrf", "BLEU": "sacrebleu", "TER": "ter", "BLEU-S": "bleu"}
_SENTENCES = {"en": "Change your password.", "ru": "Смените пароль.", "es": "Cambie su contraseña."}


def model_card(
    repo: str,
    manifest: Manifest,
    system: SystemId,
    record: AdapterRecord,
    results: Results,
    publishers: list[Credit],
    is_llama_2: bool,
) -> bytes:
    base = manifest.models[system.model]
    licence = "llama2" if is_llama_2 else base.licence
    pairs = [Pair.parse(pair) for pair in record.pairs]
    scores = [score for score in results.scores if score.system == system and score.metric in _HUB_METRICS]
    metrics = [metric for metric in _HUB_METRICS if results.score(system, metric)]
    metadata = ModelCardData(
        model_name=repo.partition("/")[2],
        base_model=base.source if base.kind == "hub" else None,
        library_name="peft",
        license=licence if re.fullmatch(r"[a-z0-9.-]+", licence) else "unknown",
        pipeline_tag="translation",
        tags=["secmt", "lora"],
        eval_results=[_eval_result(score, manifest) for score in scores],
    )
    examples = [("{example}", "{its translation}")] if record.mode.shots else []
    return render_card(
        "adapter.md.jinja",
        metadata,
        [code for pair in pairs for code in pair],
        repo=repo,
        base=base,
        licence=licence,
        notice=LLAMA_2_NOTICE if is_llama_2 else "",
        manifest=manifest,
        system=system,
        record=record,
        pairs=pairs,
        results=results,
        metrics=metrics,
        scored_pairs=list(dict.fromkeys(score.pair for score in scores)),
        untuned=structs.replace(system, mode="zero-shot"),
        prompt=render(record.protocol.prompt.template, pairs[0], "{text}", examples),
        snippet=snippet(repo, base, record),
        check_command=_check_command(repo, manifest, base),
        publishers=publishers,
    )


def snippet(repo: str, base: ModelRecord, record: AdapterRecord) -> str:
    """Translating with transformers and peft alone, as `secmt translate --adapter` does."""
    pair = Pair.parse(record.pairs[0])
    sentence = _SENTENCES.get(pair.source, "Your text")
    fields = {"repo": repo, "base": base, "record": record, "pair": pair, "sentence": sentence}
    return fill("snippet.py.jinja", growth=ASSUMED_GROWTH, **fields)


def _check_command(repo: str, manifest: Manifest, base: ModelRecord) -> str:
    plan = manifest.plan
    options = [
        ("--adapter", repo),
        ("--model", base.kind == "folder" and "BASE_MODEL_FOLDER"),
        ("--corpus", plan.corpus if plan.corpus in BUILT_IN else "CORPUS"),
        ("--glossary", manifest.glossary and "GLOSSARY"),
        *(("--pair", pair) for pair in plan.pairs),
        ("--limit", plan.limit),
        ("--seed", plan.seed),
        ("--dtype", base.dtype in ("float32", "bfloat16", "float16") and base.dtype),
        ("--quantization", base.quantization),
    ]
    return shlex.join(["secmt", "run", *(str(word) for option in options if option[1] for word in option)])


def _eval_result(score: Score, manifest: Manifest) -> EvalResult:
    return EvalResult(
        task_type="translation",
        dataset_type=f"secmt-{manifest.corpus.hash[:12]}",
        dataset_name=manifest.corpus.name,
        dataset_config=score.pair,
        dataset_split="test",
        metric_type=_HUB_METRICS[score.metric],
        metric_name=score.metric,
        metric_value=round(score.score, 4),
    )
