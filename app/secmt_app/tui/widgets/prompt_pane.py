"""A system's real prompt."""

import asyncio

from rich.text import Text
from textual import work

from secmt.config.plan import Plan, SystemId
from secmt.corpus.segment import Corpus
from secmt.errors import SecmtError
from secmt_app.tui.background import in_thread
from secmt_app.tui.style import GREY, arrow, problem, system_name
from secmt_app.tui.widgets.panes import Pane


class PromptPane(Pane):
    def __init__(self) -> None:
        super().__init__("Prompt", id="prompt")

    @work(exclusive=True, description="prompt")  # the default description is the repr of a whole corpus
    async def show(self, plan: Plan, system: SystemId, corpus: Corpus) -> None:
        await asyncio.sleep(0.1)  # a large memory is not worth searching for each key pressed
        pair = plan.directions(corpus.languages)[0]

        def preview() -> str:
            from secmt.prompts.preview import preview_prompt

            return preview_prompt(plan, system, corpus, pair)

        try:
            text = Text(await in_thread(preview))
            text.highlight_regex(r"(?m)^\[(user|assistant|system)\]$", GREY)
        except SecmtError as error:
            text = problem(error)
        self.say(text, f"Prompt: {system_name(system, plan.systems())}, {arrow(pair)}")
        self.scroll_home(animate=False)
