"""Choosing a system and a direction to translate with."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Select

from secmt.config.plan import OUTPUTS, SystemId
from secmt.config.presets import presets
from secmt.config.requests import SystemChoice
from secmt.records.manifest import Manifest
from secmt_app.tui.background import in_thread
from secmt_app.tui.earlier import readable_runs
from secmt_app.tui.state import State
from secmt_app.tui.style import arrow, system_name
from secmt_app.tui.widgets.form import Field, Menu

NO_RUN = ""
USUAL_LANGUAGES = ("en", "ru", "es")


class SystemForm(Vertical):
    def __init__(self, state: State) -> None:
        super().__init__(id="system", classes="pane")
        self.border_title = "Translate with"
        self._state, self._followed = state, ""
        self._manifests: dict[str, Manifest] = {}

    def compose(self) -> ComposeResult:
        yield Field("Run", Menu[str](id="runs"))
        yield Field("System", Menu[SystemChoice](id="systems"))
        yield Field("Direction", Menu[str](id="pairs"))

    @property
    def system(self) -> SystemChoice | None:
        return self.query_one("#systems", Menu).chosen

    @property
    def pair(self) -> str | None:
        return self.query_one("#pairs", Menu).chosen

    @property
    def manifest(self) -> Manifest | None:
        return self._manifests.get(self.query_one("#runs", Menu).chosen or NO_RUN)

    async def offer_runs(self) -> None:
        """The run that Results shows is chosen, when it is another than last time."""
        runs = await in_thread(readable_runs)
        self._manifests = {name: run for name, run in runs.items() if _own_systems(run)}
        latest = self._state.run.folder.name if self._state.run else ""
        options = {name: name for name in self._manifests} | {"none: a model as it comes": NO_RUN}
        self.query_one("#runs", Menu).offer(options, latest if latest != self._followed else None)
        self._followed = latest
        self._offer_systems()

    @on(Select.Changed, "#runs")
    def _offer_systems(self) -> None:
        run, plan = self.query_one("#runs", Menu).chosen, self._state.plan
        if run is None:  # the menu announces its placeholder
            return
        if manifest := self.manifest:
            done = _own_systems(manifest)
            systems = {"the best in this direction": SystemChoice(run=run)} | {
                system_name(each, done): SystemChoice(
                    run=run, model=each.model, mode=each.mode, protocol=each.protocol
                )
                for each in done
            }
            pairs = manifest.pairs
        else:
            systems = {model: SystemChoice(model=model) for model in (*plan.models, *presets())}
            corpus = self._state.corpora.get(plan.corpus)
            pairs = [str(pair) for pair in plan.directions(corpus.languages if corpus else USUAL_LANGUAGES)]
        self.query_one("#systems", Menu).offer(systems)
        self.query_one("#pairs", Menu).offer({arrow(pair): pair for pair in pairs})


def _own_systems(manifest: Manifest) -> list[SystemId]:
    return [job.system for job in manifest.jobs if job.status == "done" and job.system.mode != OUTPUTS]
