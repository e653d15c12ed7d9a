"""The thesis that secmt reproduces: its grid, its published figures, its tests and its conclusions."""

from secmt.config.plan import Plan
from secmt.records.manifest import Manifest

MODELS = ("mistral", "llama2")
MODES = ("zero-shot", "one-shot", "two-shot", "three-shot", "qlora")
CORPORA = ("security", "security-full")


def grid() -> Plan:
    """The thesis's whole grid, under both protocols: what `secmt --all` runs."""
    return Plan(models=MODELS, modes=MODES, protocols=("corrected", "thesis"))


def belongs_to_thesis(manifest: Manifest) -> bool:
    """Whether a run is on its corpora, under its protocol or one with its tests, or of its grid of modes."""
    on_its_corpus = manifest.plan.corpus in CORPORA and manifest.corpus.name in CORPORA
    with_its_tests = any(each.evaluation.tests == "mann-whitney" for each in manifest.protocols.values())
    return on_its_corpus or with_its_tests or "thesis" in manifest.protocols or manifest.plan.modes == MODES
