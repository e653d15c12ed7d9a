"""Everything that makes up a system: read back from a run, or put together from options."""

from msgspec import Struct

from secmt.common.directions import in_corpus_codes
from secmt.common.files import read_json
from secmt.common.languages import Pair
from secmt.config.modes import Mode
from secmt.config.plan import NO_MODEL, Plan, SystemId
from secmt.config.protocol import Protocol
from secmt.config.requests import SystemChoice
from secmt.corpus.catalog import load_corpus
from secmt.corpus.jsonl import read_corpus
from secmt.corpus.segment import Corpus, covering
from secmt.errors import InputError, SecmtError
from secmt.events import Emit
from secmt.models.adapters import fetch_adapter
from secmt.pipeline.direction import Direction
from secmt.prompts.glossary import Glossary, read_glossary
from secmt.records.adapters import Adapter, stored_adapter
from secmt.records.runs import ModelRecord, Run
from secmt.scoring.results import read_results
from secmt.services.options import make_plan


class Recipe(Struct, frozen=True, kw_only=True):
    system: SystemId
    plan: Plan
    protocol: Protocol
    mode: Mode
    corpus: Corpus | None
    glossary: Glossary | None
    adapter: Adapter | None
    model: str
    revision: str | None = None
    scored_model: ModelRecord | None = None

    def direction(self, pair: Pair) -> Direction:
        corpus = self.corpus
        if corpus is None:
            return Direction(pair, [], self.glossary, self.plan.seed)
        pair = in_corpus_codes(pair, corpus.languages)
        if not covering(corpus.segments, pair):
            raise InputError(
                f"The corpus has no {pair} segments.", f"Its languages are {', '.join(corpus.languages)}."
            )
        # Examples come from where they did when it was scored; an exact match may be anywhere.
        return Direction(pair, corpus.train, self.glossary, self.plan.seed, memory=corpus.segments)


def read_recipe(choice: SystemChoice, pair: Pair, emit: Emit) -> Recipe:
    if choice.run:
        return _from_run(Run.open(choice.run), choice, pair)
    if not (choice.model or choice.adapter or choice.mode):
        raise InputError("Say which system translates.", "Give --run RUN for a run's winner, or --model M.")
    return _from_options(choice, emit)


def _from_run(run: Run, choice: SystemChoice, pair: Pair) -> Recipe:
    for option in ("adapter", "corpus", "glossary", "shots", "endpoint", "quantization"):
        if getattr(choice, option) != getattr(SystemChoice(), option):
            message = f"With --{option}, it would no longer be the system that the run scored."
            raise InputError(message, "Drop the option, or use --model in place of --run.")
    manifest = run.manifest()
    jobs = manifest.jobs_matching(choice.model, choice.mode, choice.protocol)
    job = jobs[read_results(run).best(str(in_corpus_codes(pair, manifest.corpus.languages)), jobs)]
    again = f"Repeat the command that made run {run.folder.name}."
    adapter = stored_adapter(job.adapter) if job.adapter else None
    if job.adapter and not adapter:
        raise SecmtError(f"The adapter in {job.adapter_folder} is missing or damaged.", again)
    corpus = read_corpus(run.corpus_path)
    if corpus.hash() != manifest.corpus.hash:
        raise SecmtError(f"{run.corpus_path} has changed since the run.", again)
    model = manifest.models.get(job.system.model)
    return Recipe(
        system=job.system,
        # A stored file never switches remote code on: the user asks for that each time.
        plan=Plan(
            modes=(),
            seed=manifest.plan.seed,
            endpoint=manifest.plan.endpoint,
            quantization="nf4" if model and model.quantization == "nf4" else "none",
            trust_remote_code=choice.trust_remote_code,
        ),
        protocol=manifest.protocols[job.system.protocol],
        mode=manifest.modes[job.system.mode],
        corpus=corpus,
        glossary=read_json(run.glossary_path, Glossary) if manifest.glossary else None,
        adapter=adapter,
        model=model.source if model else NO_MODEL,
        revision=model.revision if model and model.kind == "hub" else None,
        scored_model=model,
    )


def _from_options(choice: SystemChoice, emit: Emit) -> Recipe:
    plan = make_plan(
        Plan(modes=("retrieval" if choice.corpus else "zero-shot",)),
        emit,
        models=choice.model and [choice.model],
        modes=choice.mode and [choice.mode],
        protocols=choice.protocol and [choice.protocol],
        adapter=choice.adapter,
        shots=choice.shots,
        endpoint=choice.endpoint,
        quantization=choice.quantization,
        trust_remote_code=choice.trust_remote_code,
    )
    (system,), (model,) = plan.systems(), plan.models
    mode = plan.mode(system.mode)
    if mode.adapter and not choice.adapter:
        raise InputError(f"Mode {system.mode} needs an adapter.", "Give --run RUN or --adapter ID.")
    if mode.shots and not choice.corpus:
        raise InputError(
            f"Mode {system.mode} takes examples from a corpus.", "Give --corpus NAME or --run RUN."
        )
    adapter = fetch_adapter(choice.adapter, emit) if choice.adapter else None
    return Recipe(
        system=system,
        plan=plan,
        protocol=plan.labelled_protocols()[system.protocol],
        mode=mode,
        corpus=load_corpus(choice.corpus, emit) if choice.corpus else None,
        glossary=read_glossary(choice.glossary) if choice.glossary else None,
        adapter=adapter,
        model=model,
    )
