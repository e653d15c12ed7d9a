"""The one model that is in memory, shared by the requests that need it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Condition

from secmt.backends import open_backend
from secmt.backends.base import Backend
from secmt.errors import Cancelled, SecmtError
from secmt.events import Emit, Event
from secmt.services.translate.recipe import Recipe
from secmt.settings import Settings


class LoadedModel:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._key: object = None
        self._backend: Backend | None = None
        self._users: list[Emit] = []
        self._changed = Condition()

    @contextmanager
    def use(self, recipe: Recipe, emit: Emit) -> Iterator[Backend]:
        """A request for another model waits until this one's users are done."""
        plan = recipe.plan
        key = (
            recipe.model,
            recipe.revision,
            plan.endpoint,
            plan.quantization,
            plan.dtype,
            plan.trust_remote_code,
        )
        with self._changed:
            self._changed.wait_for(lambda: self._key == key or not self._users)
            self._users.append(emit)
        try:
            with self._changed:
                if self._key != key or self._backend is None:
                    self._open(recipe)
                    self._key = key
                backend = self._backend
            assert backend
            if recipe.scored_model and recipe.scored_model.revision != backend.record.revision:
                message = f"{recipe.model} has changed since it was scored."
                raise SecmtError(message, "Give the folder that was scored as --model, or repeat the run.")
            yield backend
        finally:
            with self._changed:
                self._users.remove(emit)
                self._changed.notify_all()

    def _open(self, recipe: Recipe) -> None:
        if self._backend:
            self._backend.close()
        self._key = self._backend = None
        self._backend = open_backend(
            recipe.model,
            recipe.plan,
            self._settings,
            self._tell_users,
            adapter=recipe.method.adapter,
            revision=recipe.revision,
        )

    def _tell_users(self, event: Event) -> None:
        """A backend outlives the request that opened it, and loads for all who wait."""
        for emit in list(self._users):
            with suppress(Cancelled):
                emit(event)
