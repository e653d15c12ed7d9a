"""Publish: see what would go to the Hugging Face Hub, then send it."""

import time

from msgspec import structs
from rich.filesize import decimal
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Select

from secmt.config.requests import Publish
from secmt.corpus.catalog import list_corpora
from secmt.events import Failed, Log, Progress, Published
from secmt_app.tui.background import batches, in_thread
from secmt_app.tui.earlier import readable_runs
from secmt_app.tui.screens.confirm import Confirm
from secmt_app.tui.screens.page import Page
from secmt_app.tui.state import State
from secmt_app.tui.style import GREEN, RED, clock, counted, lines, muted, problem, system_name
from secmt_app.tui.widgets.form import Action, Entry, Field, Menu
from secmt_app.tui.widgets.meter import Meter
from secmt_app.tui.widgets.panes import Note
from secmt_app.tui.widgets.table import Table

FIRST_STEP = "Name a repository; Enter shows what would be sent."


class PublishScreen(Page):
    PLACE = "publish"
    AUTO_FOCUS = "#what"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._previewed: tuple[Publish, Published] | None = None
        self._offered: set[str] = set()

    def compose_page(self) -> ComposeResult:
        with Vertical(id="destination", classes="pane") as form:
            form.border_title = "Publish to the Hugging Face Hub"
            yield Field("What", Menu[Publish](id="what"))
            yield Field("Repository", Entry(id="repo", placeholder="owner/name", enter="Preview"))
            yield Field("Visibility", Menu[bool](id="public"))
            hint = "empty: HF_TOKEN or `hf auth login`. secmt never stores it"
            yield Field("Token", Entry(id="token", placeholder=hint, password=True, enter="Preview"))
        yield Table(id="files", title="What will be sent")
        yield Meter(classes="-words")
        with Horizontal(classes="actions"):
            yield Note(muted(FIRST_STEP), id="message")
            yield Action("Stop", "stop")
            yield Action("Preview", "preview")
            yield Action("Publish", "publish", main=True)

    def on_mount(self) -> None:
        self.query_one("#public", Menu).offer({"private": False, "public: anyone can download it": True})
        self.query_one(Table).fills = False
        self._enable()

    @work(exclusive=True, group="offer")
    async def on_screen_resume(self) -> None:
        options = await in_thread(_publishable)
        news = [request for label, request in options.items() if label not in self._offered]
        self._offered = set(options)
        self.query_one("#what", Menu).offer(options, news[0] if news else None)
        self._forget_preview()

    def _request(self) -> Publish | None:
        what: Publish | None = self.query_one("#what", Menu).chosen
        repo, public = self.query_one("#repo", Entry).value.strip(), self.query_one("#public", Menu).chosen
        return structs.replace(what, repo=repo, public=public) if what and repo else None

    @on(Input.Changed, "#repo")
    @on(Select.Changed)
    def _forget_preview(self) -> None:
        if self._previewed and self._previewed[0] != self._request():
            self._previewed = None
            self.query_one(Table).show((), [])
            self.query_one(Table).border_subtitle = ""
            self._tell(muted(FIRST_STEP))
            self._enable()

    def _enable(self) -> None:
        busy = "publish" in self.state.workers
        self.query_one("#destination").disabled = self.query_one("#preview").disabled = busy
        self.query_one("#publish").disabled = busy or self._previewed is None
        self.query_one("#stop").display = busy

    def _tell(self, message: Text) -> None:
        self.query_one("#message", Note).say(message)

    @on(Input.Submitted)
    @work
    async def action_preview(self) -> None:
        self._previewed = None
        if (request := self._request()) is None:
            self._tell(Text("Name the repository first, as owner/name.", RED))
        elif preview := await self._send(structs.replace(request, dry_run=True), "Gathering the files…"):
            self._previewed = request, preview
            files = self.query_one(Table)
            rows = [(name, Text(decimal(size), justify="right")) for name, size in preview.files.items()]
            files.show(("File", Text("Size", justify="right")), rows, [0], (0, 0))
            files.border_subtitle = _amount(preview)
            self._tell(muted("Nothing has been sent yet."))
            self._enable()
            self.query_one("#publish").focus()

    @work
    async def action_publish(self) -> None:
        if self._previewed is None:
            return
        request, preview = self._previewed
        audience = (
            Text("Anyone will be able to download it.", RED) if request.public else "It will be private."
        )
        detail = lines(f"{_amount(preview)} will go to {preview.repo}.", audience)
        if not await self.app.push_screen_wait(Confirm("Publish?", detail)):
            return
        token = self.query_one("#token", Entry)
        if published := await self._send(
            structs.replace(request, token=token.value.strip() or None), "Sending…"
        ):
            token.clear()
            self._tell(
                Text(f"Published, {'private' if published.private else 'public'}: {published.url}", GREEN)
            )
            self.query_one("#preview").focus()

    async def _send(self, request: Publish, doing: str) -> Published | None:
        meter, worker = self.query_one(Meter), self.state.worker("publish")
        self._tell(muted(doing))
        self._enable()
        self.query_one("#stop").focus()
        started = time.monotonic()
        async for batch in batches(worker, request):
            if meter.has_class("-words"):
                meter.say(muted(f"{clock(time.monotonic() - started)} elapsed"))
            for event in batch:
                if isinstance(event, Progress):
                    meter.show_task(event)
                elif isinstance(event, Log):
                    self._tell(muted(event.text))
        self.state.stop("publish")
        meter.say("")
        self._enable()
        if isinstance(event, Failed):
            self._tell(problem(event))
            self.query_one("#repo").focus()
        return event if isinstance(event, Published) else None

    def action_stop(self) -> None:
        self.state.stop("publish")


def _amount(preview: Published) -> str:
    return f"{counted(len(preview.files), 'file')}, {decimal(sum(preview.files.values()))}"


def _publishable() -> dict[str, Publish]:
    options = {}
    for name, manifest in readable_runs().items():
        systems = [job.system for job in manifest.jobs if job.status == "done" and job.adapter]
        for each in systems:
            options[f"adapter {system_name(each, systems)}, from {name}"] = Publish(
                kind="adapter", name=name, repo="", model=each.model, mode=each.mode, protocol=each.protocol
            )
    for entry in list_corpora():
        options[f"corpus {entry.name}"] = Publish(kind="dataset", name=entry.name, repo="")
    return options
