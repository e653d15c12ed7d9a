"""A real prompt to show before a run starts."""

from pathlib import Path

from secmt.common.languages import Pair
from secmt.config.plan import Plan, SystemId
from secmt.config.presets import preset_name, with_makers_template
from secmt.corpus.segment import Corpus, covering
from secmt.prompts.glossary import read_glossary
from secmt.prompts.prompter import Prompter


def preview_prompt(plan: Plan, system: SystemId, corpus: Corpus, pair: Pair) -> str:
    """The prompt of the first test sentence; chat turns are shown by role, without the model's markers."""
    mode = plan.mode(system.mode)
    if not mode.model:
        return "This mode uses no model, and so no prompt."
    preset = preset_name(plan.labelled_models()[system.model])
    protocol = with_makers_template(plan.labelled_protocols()[system.protocol], preset)
    glossary = read_glossary(Path(plan.glossary)).for_pairs([pair]) if plan.glossary else None
    pool = corpus.test if protocol.examples.split == "test" else None
    prompter = Prompter(corpus.train, pair, glossary).with_draw(plan.seed, pool)
    first = covering(corpus.test, pair)[:1]
    queries = prompter.segment_queries(first, protocol, mode, plan.style)
    if not queries:
        return f"The corpus has no test sentence for {pair}."
    if not protocol.prompt.use_chat_template:
        return queries[0].prompt.text
    return "\n".join(f"[{turn['role']}]\n{turn['content'].rstrip()}" for turn in queries[0].prompt.messages)
