"""Translating new text with a system that a run has scored, or with one described on the spot."""

from functools import partial
from pathlib import Path

from secmt import formats as documents
from secmt.backends import open_backend
from secmt.backends.base import Backend
from secmt.common.languages import Pair
from secmt.config.requests import SystemChoice, TranslateFile, TranslateTexts
from secmt.events import Emit, FileTranslated, TextsTranslated
from secmt.pipeline.cache import forget
from secmt.services.translate.recipe import Recipe, read_recipe
from secmt.services.translate.system import ReadySystem
from secmt.settings import read_settings


class Desk:
    """Serves requests, and keeps the last system and the last model ready for the next."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._system: tuple[object, ReadySystem] | None = None
        self._model: tuple[object, Backend] | None = None

    def texts(self, request: TranslateTexts) -> TextsTranslated:
        system = self._ready(request.system, Pair.parse(request.pair))
        return TextsTranslated(system.name, documents.translate_texts(request.texts, system.translate))

    def file(self, request: TranslateFile) -> FileTranslated:
        pair = Pair.parse(request.pair)
        system = self._ready(request.system, pair)
        scratch = f"file {Path(request.path).absolute()} {pair}"
        translate = partial(system.translate, scratch=scratch if request.resumable else None)
        out, tally = documents.translate_file(request.path, request.out, pair, translate)
        forget(scratch)
        return FileTranslated(system.name, str(out), tally)

    def close(self) -> None:
        if self._model:
            self._model[1].close()
            self._model = None

    def _ready(self, choice: SystemChoice, pair: Pair) -> ReadySystem:
        if not (self._system and self._system[0] == (choice, pair)):
            recipe = read_recipe(choice, pair, self._emit)
            self._system = (choice, pair), ReadySystem(recipe, pair, self._translator, self._emit)
        return self._system[1]

    def _translator(self, recipe: Recipe) -> Backend:
        assert recipe.model
        plan = recipe.plan
        key = (recipe.model, recipe.revision, plan.endpoint, plan.quantization, plan.trust_remote_code)
        if not (self._model and self._model[0] == key):
            self.close()
            self._model = (
                key,
                open_backend(
                    recipe.model,
                    plan,
                    read_settings(),
                    self._emit,
                    adapter=recipe.adapter,
                    revision=recipe.revision,
                ),
            )
        return self._model[1]
