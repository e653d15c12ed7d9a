"""The worker behind the server: kept loaded, and replaced if it dies."""

import asyncio
import sys
from collections.abc import Sequence
from typing import Self

from secmt.common.languages import Pair
from secmt.config.requests import PrepareToTranslate, SystemChoice, TranslateTexts
from secmt.errors import SecmtError
from secmt.events import Emit, Event, Outcome, TextsTranslated, ignore
from secmt.worker.client import Worker

SECONDS_BETWEEN_LOOKS = 0.2
SECONDS_AFTER_A_FAILED_START = 5


class Supervisor:
    def __init__(self, choice: SystemChoice, pairs: Sequence[Pair]) -> None:
        self._choice, self._pairs = choice, pairs
        self._worker = Worker()
        self._is_loaded = False

    @property
    def is_ready(self) -> bool:
        return self._is_loaded and self._worker.alive

    def start(self, emit: Emit) -> str:
        """Load the model and index the memories, and name the systems."""
        request = PrepareToTranslate(self._choice, [str(pair) for pair in self._pairs])
        names = self._worker.ask(request, TextsTranslated, emit).system
        self._is_loaded = True
        return names

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
            if not self.is_ready:
                print("The worker has stopped. Starting another.", file=sys.stderr)
                self._is_loaded = False
                self._worker.close()
                self._worker = Worker()
                try:
                    await asyncio.to_thread(self.start, ignore)
                except SecmtError as error:
                    print(f"It could not start: {error}", file=sys.stderr)
                    await asyncio.sleep(SECONDS_AFTER_A_FAILED_START)

    async def translate(self, pair: Pair, texts: list[str], is_html: bool) -> Outcome:
        """Cancelling this cancels the work too."""
        loop, worker = asyncio.get_running_loop(), self._worker
        outcomes: asyncio.Queue[Outcome] = asyncio.Queue()

        def on_event(event: Event) -> None:
            if isinstance(event, Outcome):
                loop.call_soon_threadsafe(outcomes.put_nowait, event)

        request_id = worker.submit(TranslateTexts(self._choice, str(pair), texts, is_html), on_event)
        try:
            return await outcomes.get()
        finally:
            worker.cancel(request_id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._worker.close()
