"""What the core reports while it works. Every interface reads this one stream."""

from collections.abc import Callable

from msgspec import Struct

from secmt.config.plan import SystemId
from secmt.units import Draft as Draft


class _Event(Struct, frozen=True, tag=True):
    pass


class Planned(_Event, frozen=True):
    run: str
    folder: str
    jobs: list[SystemId]


class JobStarted(_Event, frozen=True):
    job: SystemId


class Progress(_Event, frozen=True):
    """`task` names one bar, such as a download, a training or a job's translating."""

    task: str
    done: int
    total: int
    unit: str
    job: SystemId | None = None
    tokens_per_second: float | None = None
    memory_bytes: int | None = None
    """Peak memory of the GPU, or of the process on a CPU."""


class Loss(_Event, frozen=True):
    job: SystemId
    step: int
    loss: float
    validation: bool = False


class Translated(_Event, frozen=True):
    job: SystemId
    pair: str
    source: str
    translation: str


class JobFinished(_Event, frozen=True):
    job: SystemId
    metric: str
    scores: dict[str, float]
    """By direction, and `all`."""
    generated: int
    """Translations that were not in the store already."""


class JobFailed(_Event, frozen=True):
    job: SystemId
    message: str
    hint: str


class Log(_Event, frozen=True):
    text: str


class RunFinished(_Event, frozen=True):
    run: str
    folder: str
    failures: list[JobFailed]


class TextsTranslated(_Event, frozen=True):
    system: str
    drafts: list[Draft]


class Tally(Struct, frozen=True):
    """What became of a file's segments. `for_review` counts some of the first two again, by reason."""

    translated: int
    from_memory: int
    already_translated: int
    for_review: dict[str, int]
    review_lines: dict[int, str] = {}
    """For plain text, which has no place for a mark: the reason, by line number."""
    out_of_date: int = 0
    """Of the first two, those that replace a translation of an earlier source."""
    unreviewed: int = 0
    """Drafts that were there already, and were left."""
    locked: int = 0


class WrittenFile(Struct, frozen=True):
    out: str
    tally: Tally


class FilesTranslated(_Event, frozen=True):
    files: list[WrittenFile]
    system: str = ""
    notes: list[str] = []
    refused: list[str] = []
    """Why each file that was left as it is could not be translated."""
    review_list: str | None = None
    text: bytes | None = None
    """The translation of standard input, if there was no `out`."""


class Published(_Event, frozen=True):
    repo: str
    private: bool
    files: dict[str, int]
    """Size in bytes, by name in the repository."""
    url: str | None
    """None after a dry run."""


class ShareDone(_Event, frozen=True):
    pass


class Failed(_Event, frozen=True):
    message: str
    hint: str
    bad_input: bool = False


Outcome = RunFinished | TextsTranslated | FilesTranslated | Published | ShareDone | Failed
"""Exactly one of these ends the events of each request."""

Event = Planned | JobStarted | Progress | Loss | Translated | JobFinished | JobFailed | Log | Outcome
Emit = Callable[[Event], None]


def ignore(event: Event) -> None:
    """An `Emit` for callers that want no progress."""
