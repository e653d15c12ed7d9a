"""The figures that the thesis published. Its models go by their presets' names."""

import io
import tomllib
from functools import cache
from typing import Any

import pandas as pd

from secmt.config.plan import SystemId
from secmt.records.manifest import Manifest
from secmt.records.results import ALL, Score
from secmt.records.results.scores import PUBLISHED
from secmt.thesis import MODELS
from secmt_data import DATA

FACTS = tomllib.loads((DATA / "published" / "facts.toml").read_text("utf-8"))


@cache
def published_rows(name: str) -> list[Any]:
    """Those of `scores` or `u_tests`, as named tuples."""
    return list(pd.read_csv(io.BytesIO((DATA / "published" / f"{name}.csv").read_bytes())).itertuples())


def thesis_models(manifest: Manifest) -> dict[str, str]:
    """The preset of each model in the run that the thesis used, by label, in the thesis's order."""
    models = manifest.models.items()
    return {label: preset for preset in MODELS for label, model in models if model.preset == preset}


def counterparts(models: dict[str, str]) -> list[Score]:
    """The published scores of `thesis_models`, under their labels."""
    scores = []
    for label, preset in models.items():
        for row in (row for row in published_rows("scores") if row.model == preset):
            system, low, high = SystemId(PUBLISHED, label, row.mode), row.mean - row.ci95, row.mean + row.ci95
            sentences = FACTS["test_segments"] * (6 if row.pair == ALL else 1)
            scores.append(
                Score(system, row.pair, row.metric, row.mean, round(low, 2), round(high, 2), sentences)
            )
    return scores
