"""Translating new text with a system that a run has scored, or with one described on the spot."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from secmt.backends import open_backend
from secmt.backends.base import Backend
from secmt.common.languages import Pair
from secmt.config.requests import SystemChoice, TranslateFile, TranslateTexts
from secmt.errors import SecmtError
from secmt.events import Emit, Event, FileTranslated, TextsTranslated, ignore
from secmt.pipeline.cache import forget, scratch_folder
from secmt.pipeline.direction import Direction, Task
from secmt.pipeline.systems import MemorySystem, ModelSystem, System
from secmt.pipeline.translate import translate
from secmt.services.project import translate_file
from secmt.services.translate.recipe import Recipe, read_recipe
from secmt.settings import Settings
from secmt.units import Draft, Unit


class TranslationService:
    """Keeps the last choice's memories and the last model ready for the next request."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._ready: dict[tuple[SystemChoice, Pair], tuple[Recipe, Direction]] = {}
        self._loaded: tuple[object, Backend] | None = None
        self._backend_emit: Emit = ignore

    def texts(self, request: TranslateTexts, emit: Emit) -> TextsTranslated:
        pair = Pair.parse(request.pair)
        recipe, _ = self._prepare(request.system, pair, emit)
        units = {pair: [Unit(text) for text in request.texts]}
        return TextsTranslated(str(recipe.system), self._translate(request.system, None, emit, units)[pair])

    def file(self, request: TranslateFile, emit: Emit) -> FileTranslated:
        pair = Pair.parse(request.pair)
        recipe, _ = self._prepare(request.system, pair, emit)
        # Outputs are kept until the file is written, so that an interrupted one loses nothing.
        scratch = scratch_folder(f"file {Path(request.path).absolute()} {pair}")
        translate_units = partial(
            self._translate, request.system, scratch if request.resumable else None, emit
        )
        out, tally = translate_file(request.path, request.out, pair, translate_units)
        forget(scratch)
        return FileTranslated(str(recipe.system), str(out), tally)

    def _translate(
        self,
        choice: SystemChoice,
        cache_folder: Path | None,
        emit: Emit,
        units: Mapping[Pair, Sequence[Unit]],
    ) -> dict[Pair, list[Draft]]:
        """Directions that have the same system share its batches."""
        ready = {pair: self._prepare(choice, pair, emit) for pair in units}
        drafts: dict[Pair, list[Draft]] = {}
        for name, recipe in {recipe.system: recipe for recipe, _ in ready.values()}.items():
            pairs = [pair for pair in units if ready[pair][0].system == name]
            tasks = [Task(ready[pair][1], unit) for pair in pairs for unit in units[pair]]
            done = iter(translate(tasks, self._system(recipe, cache_folder, emit)))
            drafts |= {pair: list(islice(done, len(units[pair]))) for pair in pairs}
        return drafts

    def _prepare(self, choice: SystemChoice, pair: Pair, emit: Emit) -> tuple[Recipe, Direction]:
        if (choice, pair) not in self._ready:
            self._ready = {key: ready for key, ready in self._ready.items() if key[0] == choice}
            recipe = read_recipe(choice, pair, emit)
            self._ready[choice, pair] = recipe, recipe.direction(pair)
        return self._ready[choice, pair]

    def _system(self, recipe: Recipe, cache_folder: Path | None, emit: Emit) -> System:
        if not recipe.mode.model:
            return MemorySystem()
        backend = partial(self._backend, recipe, emit)
        return ModelSystem(
            recipe.system, backend, recipe.protocol, recipe.mode, recipe.adapter, cache_folder, emit
        )

    def _backend(self, recipe: Recipe, emit: Emit) -> Backend:
        self._backend_emit, plan = emit, recipe.plan
        key = (recipe.model, recipe.revision, plan.endpoint, plan.quantization, plan.trust_remote_code)
        if not (self._loaded and self._loaded[0] == key):
            if self._loaded:
                self._loaded[1].close()
            self._loaded = (
                key,
                open_backend(
                    recipe.model,
                    plan,
                    self._settings,
                    self._tell_caller,
                    adapter=recipe.adapter,
                    revision=recipe.revision,
                ),
            )
        backend = self._loaded[1]
        if recipe.scored_model and recipe.scored_model.revision != backend.record.revision:
            message = f"{recipe.model} has changed since it was scored."
            raise SecmtError(message, "Repeat the run to score it again.")
        return backend

    def _tell_caller(self, event: Event) -> None:
        """A backend outlives the request that opened it."""
        self._backend_emit(event)
