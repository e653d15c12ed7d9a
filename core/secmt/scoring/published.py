"""The figures that the thesis published. Its models go by their presets' names."""

import csv
import tomllib
from functools import cache
from typing import TypeVar

import msgspec
from msgspec import Struct

from secmt.config.plan import SystemId
from secmt.records.runs import Manifest
from secmt.scoring.results import ALL, PUBLISHED, Score
from secmt_data import DATA

T = TypeVar("T")


class PublishedScore(Struct, frozen=True):
    table: int
    model: str
    mode: str
    pair: str
    metric: str
    mean: float
    ci95: float


class PublishedTest(Struct, frozen=True):
    table: str
    model_a: str
    mode_a: str
    model_b: str
    mode_b: str
    u: float
    p: float


class PublishedModel(Struct, frozen=True):
    trainable_parameters: int
    total_parameters: int
    chosen_step: int
    loss_figure: int
    normality: dict[str, float]


class Facts(Struct, frozen=True):
    train_segments: int
    test_segments: int
    examples: int
    examples_cut: int
    cut_words: int
    steps: int
    models: dict[str, PublishedModel]
    numbers: dict[str, dict[str, int]]


def _read(name: str, row: type[T]) -> list[T]:
    lines = (DATA / "published" / name).read_text("utf-8").splitlines()
    return [msgspec.convert(fields, row, strict=False) for fields in csv.DictReader(lines)]


@cache
def published_scores() -> list[PublishedScore]:
    return _read("scores.csv", PublishedScore)


@cache
def published_tests() -> list[PublishedTest]:
    return _read("u_tests.csv", PublishedTest)


@cache
def facts() -> Facts:
    return msgspec.convert(tomllib.loads((DATA / "published" / "facts.toml").read_text("utf-8")), Facts)


def thesis_models(manifest: Manifest) -> dict[str, str]:
    """The preset of each model in the run that the thesis used, by label, in the thesis's order."""
    models = manifest.models.items()
    return {label: preset for preset in facts().models for label, model in models if model.preset == preset}


def counterparts(models: dict[str, str]) -> list[Score]:
    """The published scores of `thesis_models`, under their labels."""
    return [
        Score(
            SystemId(PUBLISHED, label, row.mode),
            row.pair,
            row.metric,
            row.mean,
            round(row.mean - row.ci95, 2),
            round(row.mean + row.ci95, 2),
            facts().test_segments * (6 if row.pair == ALL else 1),
        )
        for label, preset in models.items()
        for row in published_scores()
        if row.model == preset
    ]
