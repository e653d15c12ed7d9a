"""What the screens share."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from msgspec import structs

from secmt.config.plan import Plan
from secmt.corpus.segment import Corpus
from secmt.records.runs import Run
from secmt.worker.client import Worker
from secmt_app.tui.background import in_thread

if TYPE_CHECKING:
    from secmt.models.locate import ModelFacts

Purpose = Literal["run", "try", "publish"]


@dataclass
class State:
    plan: Plan = field(default_factory=Plan)
    defaults_chosen: bool = False
    corpora: dict[str, Corpus] = field(default_factory=dict)
    """Those loaded so far, by the name or path that a plan gives."""
    models: dict[str, "ModelFacts"] = field(default_factory=dict)
    """Those looked up so far."""
    run: Run | None = None
    """The one that Results shows, and that Try it and Publish offer first."""
    memory: str | None = None
    """The corpus that files were last translated with, which Review offers first."""
    workers: dict[Purpose, Worker] = field(default_factory=dict)

    @property
    def corpus(self) -> Corpus:
        return self.corpora[self.plan.corpus]

    def choose(self, **changes: Any) -> None:
        self.plan = structs.replace(self.plan, **changes)

    def worker(self, purpose: Purpose) -> Worker:
        if purpose not in self.workers or not self.workers[purpose].alive:
            self.workers[purpose] = Worker()
        return self.workers[purpose]

    def stop(self, purpose: Purpose) -> None:
        if worker := self.workers.pop(purpose, None):
            in_thread(worker.close)  # a process can take a second to let go of a GPU

    def close_workers(self) -> None:
        while self.workers:
            self.workers.popitem()[1].close()
