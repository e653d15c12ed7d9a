"""Translating new text with a system that a run has scored, or with one described on the spot."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import islice
from pathlib import Path
from threading import Lock

from msgspec import structs

from secmt.common.languages import Pair
from secmt.config.requests import PrepareToTranslate, SystemChoice, TranslateFiles, TranslateTexts
from secmt.events import Emit, FilesTranslated, TextsTranslated
from secmt.pipeline.cache import forget, scratch_folder
from secmt.pipeline.direction import Task
from secmt.pipeline.systems import MemorySystem, ModelSystem, System
from secmt.pipeline.translate import translate
from secmt.services.project import translate_files
from secmt.services.translate.fragments import translate_fragments
from secmt.services.translate.loaded_model import LoadedModel
from secmt.services.translate.recipe import Recipe, read_recipe
from secmt.services.translate.sources import Sources
from secmt.settings import Settings
from secmt.units import Draft, Unit

_WARM_UP = "The server is ready for its first caller."


class TranslationService:
    """Keeps the last choice's memories and the last model ready. Threads may share it."""

    def __init__(self, settings: Settings) -> None:
        self._model = LoadedModel(settings)
        self._recipes: dict[tuple[SystemChoice, Pair], Recipe] = {}
        self._sources: dict[object, Sources] = {}
        self._preparing = Lock()

    def prepare(self, request: PrepareToTranslate, emit: Emit) -> TextsTranslated:
        pairs = [Pair.parse(pair) for pair in request.pairs]
        drafts = self.translate(request.system, {pair: [Unit(_WARM_UP)] for pair in pairs}, emit)
        return TextsTranslated(self._names(request.system, pairs, emit), drafts[pairs[0]])

    def texts(self, request: TranslateTexts, emit: Emit) -> TextsTranslated:
        pair = Pair.parse(request.pair)

        def translate_units(units: list[Unit]) -> list[Draft]:
            return self.translate(request.system, {pair: units}, emit)[pair]

        if request.is_html:
            drafts = translate_fragments(request.texts, pair, translate_units)
        else:
            drafts = translate_units([Unit(text) for text in request.texts])
        return TextsTranslated(self._names(request.system, [pair], emit), drafts)

    def files(self, request: TranslateFiles, emit: Emit) -> FilesTranslated:
        names = self._names(request.system, [Pair.parse(pair) for pair in request.pairs], emit)
        # Outputs are kept until the files are written, so that an interruption loses nothing.
        scratch = scratch_folder(f"files {[str(Path(path).absolute()) for path in request.paths]}")
        cache_folder = scratch if request.text is None else None
        done = translate_files(
            request, lambda units: self.translate(request.system, units, emit, cache_folder)
        )
        forget(scratch)
        return structs.replace(done, system=names)

    def translate(
        self,
        choice: SystemChoice,
        units: Mapping[Pair, Sequence[Unit]],
        emit: Emit,
        cache_folder: Path | None = None,
    ) -> dict[Pair, list[Draft]]:
        """Directions that have the same system share its batches."""
        recipes = {pair: self._recipe(choice, pair, emit) for pair in units}
        drafts: dict[Pair, list[Draft]] = {}
        for name, recipe in {recipe.name: recipe for recipe in recipes.values()}.items():
            pairs, tasks = [pair for pair in units if recipes[pair].name == name], []
            for pair in pairs:
                with self._preparing:
                    direction = recipe.sources.direction(pair)
                tasks += [Task(direction, unit) for unit in units[pair]]
            with ExitStack() as uses:
                done = iter(translate(tasks, self._system(recipe, uses, cache_folder, emit)))
            drafts |= {pair: list(islice(done, len(units[pair]))) for pair in pairs}
        return drafts

    def _names(self, choice: SystemChoice, pairs: Sequence[Pair], emit: Emit) -> str:
        return " and ".join(dict.fromkeys(self._recipe(choice, pair, emit).name for pair in pairs))

    def _recipe(self, choice: SystemChoice, pair: Pair, emit: Emit) -> Recipe:
        with self._preparing:
            if (choice, pair) not in self._recipes:
                if any(known != choice for known, _ in self._recipes):
                    self._recipes, self._sources = {}, {}
                recipe = read_recipe(choice, pair, emit)
                # Directions share one corpus, which is read when the first needs it.
                sources = self._sources.setdefault(recipe.sources.name, recipe.sources)
                self._recipes[choice, pair] = structs.replace(recipe, sources=sources)
            return self._recipes[choice, pair]

    def _system(self, recipe: Recipe, uses: ExitStack, cache_folder: Path | None, emit: Emit) -> System:
        if not recipe.method.mode.model:
            return MemorySystem()
        backend = cache(lambda: uses.enter_context(self._model.use(recipe, emit)))
        return ModelSystem(recipe.method, backend, cache_folder, emit)
