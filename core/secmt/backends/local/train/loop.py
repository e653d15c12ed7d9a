"""The training loop: batches, schedule, logging, checkpoints and the choice among them."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, islice
from statistics import fmean

import msgspec
from msgspec import Struct

from secmt.backends.local.device import peak_memory
from secmt.backends.local.model.loading import Loaded
from secmt.backends.local.model.tokens import Example
from secmt.backends.local.train.checkpoint import Checkpoint
from secmt.backends.local.train.trainer import Trainer
from secmt.common.files import digest
from secmt.common.rank import Rank
from secmt.config.plan import SystemId
from secmt.config.protocol import Protocol, Training
from secmt.errors import SecmtError
from secmt.events import Emit, Loss, Progress
from secmt.prompts.training_set import TrainingSet
from secmt.records.manifest import TrainingRecord

_TRAINER = "learner"
"""The key in stored checkpoints."""


class History(Struct):
    step_losses: list[float] = []
    validation_losses: list[tuple[int, float]] = []
    best_loss: float = math.inf
    best_step: int = 0
    seconds: float = 0.0
    peak_memory_bytes: int = 0

    def curve(self, every: int) -> list[tuple[int, float]]:
        parts = [self.step_losses[start : start + every] for start in range(0, len(self.step_losses), every)]
        return [(index * every + len(part), fmean(part)) for index, part in enumerate(parts)]


def train(
    loaded: Loaded,
    training_set: TrainingSet,
    protocol: Protocol,
    checkpoint: Checkpoint,
    rank: Rank,
    job: SystemId,
    emit: Emit,
) -> TrainingRecord:
    """Train the adapter that is on the model, and leave the chosen checkpoint's weights in it."""
    started, settings = time.perf_counter(), protocol.training
    score_prompt = settings.loss_on == "text"
    encode = partial(loaded.encoder.examples, prompting=protocol.prompt, score_prompt=score_prompt)
    whole = encode(training_set.training)
    examples = _fitted(whole, settings, loaded.context)
    validation = _fitted(encode(training_set.validation), settings, loaded.context)
    steps = _step_count(settings, len(examples), training_set.step_limit)
    trainer = Trainer(loaded, settings, max(len(example.tokens) for example in examples + validation), rank)

    history, best = History(), trainer.weights.clone()
    if saved := checkpoint.load():
        trainer.restore(saved[_TRAINER])
        history = msgspec.convert(saved["history"], History)
        best.copy_(saved["best"])
        _replay(history, settings, job, emit)
    started -= history.seconds

    done = len(history.step_losses)
    batches = _batches(examples, settings.batch_size, training_set.seed)
    for step, batch in enumerate(islice(batches, done, steps), start=done + 1):
        step_started = time.perf_counter()
        loss = trainer.step(batch, _learning_rate(settings, step, steps), training_set.seed * steps + step)
        history.step_losses.append(_finite(loss, step))
        history.peak_memory_bytes = max(history.peak_memory_bytes, peak_memory())
        rate = sum(len(example.tokens) for example in batch) / (time.perf_counter() - step_started)
        emit(Progress(f"Training {job}", step, steps, "steps", job, rate, history.peak_memory_bytes))
        if step % settings.log_steps == 0 or step == steps:
            emit(Loss(job, *history.curve(settings.log_steps)[-1]))
        if step % settings.checkpoint_steps and step < steps:
            continue

        loss = _finite(trainer.evaluate(validation), step)
        history.validation_losses.append((step, loss))
        emit(Loss(job, step, loss, validation=True))
        if settings.keep == "lowest-training-loss":
            loss = history.curve(settings.checkpoint_steps)[-1][1]
        if loss < history.best_loss:
            history.best_loss, history.best_step = loss, step
            best.copy_(trainer.weights)
        history.seconds = time.perf_counter() - started
        if step < steps:
            state = {_TRAINER: trainer.state(), "best": best, "history": msgspec.to_builtins(history)}
            checkpoint.save(state)

    checkpoint.wait()
    trainer.close()
    trainer.weights.copy_(best)
    return TrainingRecord(
        steps=steps,
        chosen_step=history.best_step,
        losses=history.curve(settings.log_steps),
        validation_losses=history.validation_losses,
        trainable_parameters=best.numel(),
        total_parameters=loaded.parameters + best.numel(),
        examples=len(examples),
        examples_cut=sum(0 < settings.cut_tokens < len(example.tokens) for example in whole),
        examples_too_long=len(whole) - len(examples),
        examples_by_tokens=dict(sorted(Counter(len(example.tokens) for example in whole).items())),
        seconds=history.seconds,
        peak_memory_bytes=history.peak_memory_bytes,
        adapter_bytes=best.numel() * best.itemsize,
        tokenizer=loaded.encoder.defining_file(),
    )


def _fitted(examples: Sequence[Example], settings: Training, context: int) -> list[Example]:
    """Cut where the protocol says so; otherwise an example that does not fit is left out whole."""
    cut = (Example(tokens[: settings.cut_tokens or None], first) for tokens, first in examples)
    kept = [example for example in cut if example.first_scored < len(example.tokens) <= min(context, 4096)]
    if not kept:
        message = "No training or validation example fits the model's context."
        raise SecmtError(message, "Use shorter segments.")
    return kept


def _step_count(settings: Training, examples: int, limit: int | None) -> int:
    bounds = (settings.epochs * math.ceil(examples / settings.batch_size), settings.steps, limit)
    return min(bound for bound in bounds if bound)


def _batches(examples: Sequence[Example], size: int, seed: int) -> Iterator[list[Example]]:
    for epoch in count():
        order = sorted(range(len(examples)), key=lambda index: digest(seed, epoch, index))
        for start in range(0, len(order), size):
            yield [examples[index] for index in order[start : start + size]]


def _learning_rate(settings: Training, step: int, steps: int) -> float:
    """A linear rise, then a linear fall."""
    warmup = int(settings.warmup_share * steps)
    return settings.learning_rate * min(step / (warmup + 1), (steps - step + 1) / (steps - warmup))


def _finite(loss: float, step: int) -> float:
    if not math.isfinite(loss):
        hint = "No adapter was kept. Lower the rate, as in --set training.learning_rate=5e-5."
        raise SecmtError(f"The loss became {loss} at step {step}.", hint)
    return loss


def _replay(history: History, settings: Training, job: SystemId, emit: Emit) -> None:
    for step, loss in history.curve(settings.log_steps):
        emit(Loss(job, step, loss))
    for step, loss in history.validation_losses:
        emit(Loss(job, step, loss, validation=True))
