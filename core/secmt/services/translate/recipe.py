"""Everything that makes up a system: read back from a run, or put together from options."""

from functools import partial
from pathlib import Path

from msgspec import Struct

from secmt.common.directions import in_corpus_codes
from secmt.common.files import read_json
from secmt.common.languages import Pair
from secmt.config.plan import NO_MODEL, OUTPUTS, Plan, SystemId
from secmt.config.requests import SystemChoice
from secmt.corpus.catalog import load_corpus
from secmt.corpus.jsonl import read_corpus
from secmt.corpus.segment import Corpus
from secmt.errors import InputError, SecmtError
from secmt.events import Emit
from secmt.models.adapters import fetch_adapter
from secmt.pipeline.systems import Method
from secmt.prompts.glossary import Glossary
from secmt.records.adapters import stored_adapter
from secmt.records.manifest import JobRecord, Manifest, ModelRecord
from secmt.records.runs import Run
from secmt.scoring.results import read_results
from secmt.services.options import make_plan
from secmt.services.translate.sources import Sources

_FIXED_BY_A_RUN = ("adapter", "corpus", "shots", "endpoint", "quantization", "dtype")


class Recipe(Struct, frozen=True, kw_only=True):
    name: str
    method: Method
    sources: Sources
    model: str
    plan: Plan
    """Says how the model is loaded."""
    revision: str | None = None
    scored_model: ModelRecord | None = None


def read_recipe(choice: SystemChoice, pair: Pair, emit: Emit) -> Recipe:
    if choice.run:
        return _from_run(Run.open(choice.run), choice, pair)
    if not (choice.model or choice.adapter or choice.mode):
        raise InputError("Say which system translates.", "Give --run RUN for a run's winner, or --model M.")
    return _from_options(choice, emit)


def _from_run(run: Run, choice: SystemChoice, pair: Pair) -> Recipe:
    for option in _FIXED_BY_A_RUN:
        if getattr(choice, option) != getattr(SystemChoice(), option):
            message = f"With --{option}, it would no longer be the system that the run scored."
            raise InputError(message, "Drop the option, or use --model in place of --run.")
    manifest = run.manifest()
    jobs = _candidates(manifest, choice)
    job = jobs[read_results(run).best(str(in_corpus_codes(pair, manifest.corpus.languages)), jobs)]
    name = str(job.system)
    if job.origin:  # A comparison only gathers the results of other runs.
        run, system = Run.open(job.origin[0]), job.origin[1]
        manifest = run.manifest()
        if not (original := manifest.jobs_matching(system.model, system.mode, system.protocol).get(system)):
            raise InputError(f"Run {run.folder.name} no longer has {system}.", "Compare the runs again.")
        job = original

    adapter = stored_adapter(job.adapter, run) if job.adapter else None
    if job.adapter and not adapter:
        raise SecmtError(
            f"The adapter of run {run.folder.name} is missing or damaged.",
            f"If the run was made elsewhere, copy store/adapters/{job.adapter} from there to "
            f"{run.adapter_folder(job.adapter)}. Otherwise repeat the command that made it.",
        )
    model = manifest.models.get(job.system.model)
    # A stored file never switches remote code on: the user asks for that each time.
    plan = Plan(modes=(), endpoint=manifest.plan.endpoint, trust_remote_code=choice.trust_remote_code)
    return Recipe(
        name=name,
        method=Method(
            job.system,
            manifest.protocols[job.system.protocol],
            manifest.modes[job.system.mode],
            adapter,
            manifest.plan.seed,
            choice.style or manifest.plan.style,
        ),
        sources=Sources(
            str(run.folder),
            partial(_corpus_of, run, manifest),
            manifest.plan.corpus,
            _glossaries(run, manifest, choice),
        ),
        model=_where_it_is_now(model, choice) if model else NO_MODEL,
        plan=model.with_its_precision(plan) if model else plan,
        revision=model.revision if model and model.kind == "hub" else None,
        scored_model=model,
    )


def _candidates(manifest: Manifest, choice: SystemChoice) -> dict[SystemId, JobRecord]:
    jobs = manifest.jobs_matching(choice.model, choice.mode, choice.protocol)
    if not jobs and choice.model and Path(choice.model).is_dir():  # A model's folder has moved.
        folders = [label for label, model in manifest.models.items() if model.kind == "folder"]
        label = folders[0] if len(folders) == 1 else Path(choice.model).resolve().name
        jobs = manifest.jobs_matching(label, choice.mode, choice.protocol)
    own = {system: job for system, job in jobs.items() if system.mode != OUTPUTS}
    if jobs and not own:
        raise InputError(
            f"{next(iter(jobs)).model} translated elsewhere, so secmt cannot ask it.", "Choose a model."
        )
    return own


def _where_it_is_now(model: ModelRecord, choice: SystemChoice) -> str:
    """A folder is known by its content, which is compared when it is opened."""
    if model.kind != "folder":
        return model.source
    if choice.model and Path(choice.model).is_dir():
        return choice.model
    if not Path(model.source).is_dir():
        raise InputError(f"The model is no longer in {model.source}.", "Give its new folder as --model.")
    return model.source


def _corpus_of(run: Run, manifest: Manifest) -> Corpus:
    corpus = read_corpus(run.corpus_path)
    if corpus.hash() != manifest.corpus.hash:
        hint = f"Repeat the command that made run {run.folder.name}."
        raise SecmtError(f"{run.corpus_path} has changed since the run.", hint)
    return corpus


def _glossaries(run: Run, manifest: Manifest, choice: SystemChoice) -> list[Path | Glossary]:
    """The run's own file as it is today, or else as the run kept it. Terms that are given now come first."""
    glossaries: list[Path | Glossary] = [Path(choice.glossary)] if choice.glossary else []
    if manifest.glossary_file and Path(manifest.glossary_file).is_file():
        glossaries.append(Path(manifest.glossary_file))
    elif manifest.glossary:
        glossaries.append(read_json(run.glossary_path, Glossary))
    return glossaries


def _from_options(choice: SystemChoice, emit: Emit) -> Recipe:
    plan = make_plan(
        Plan(modes=("retrieval" if choice.corpus else "zero-shot",)),
        emit,
        models=choice.model,
        modes=choice.mode,
        protocols=choice.protocol,
        adapter=choice.adapter,
        shots=choice.shots,
        endpoint=choice.endpoint,
        quantization=choice.quantization,
        dtype=choice.dtype,
        trust_remote_code=choice.trust_remote_code,
    )
    (system,) = plan.systems()
    mode = plan.mode(system.mode)
    if mode.adapter and not choice.adapter:
        raise InputError(f"Mode {system.mode} needs an adapter.", "Give --run RUN or --adapter ID.")
    if mode.shots and not choice.corpus:
        raise InputError(
            f"Mode {system.mode} takes examples from a corpus.", "Give --corpus NAME or --run RUN."
        )
    adapter = fetch_adapter(choice.adapter, emit) if choice.adapter else None
    style = choice.style or (adapter.record.style if adapter and adapter.record else "")
    corpus = choice.corpus or ""
    return Recipe(
        name=str(system),
        method=Method(system, plan.labelled_protocols()[system.protocol], mode, adapter, plan.seed, style),
        sources=Sources(
            corpus,
            lambda: load_corpus(corpus, emit) if corpus else None,
            corpus,
            [Path(choice.glossary)] if choice.glossary else [],
        ),
        model=plan.models[0] if mode.model else NO_MODEL,
        plan=plan,
    )
