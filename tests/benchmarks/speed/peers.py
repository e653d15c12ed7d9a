"""The peers, each over a few of its settings."""

import os
import time
from functools import partial
from statistics import fmean, median

import peft
import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from secmt.backends.local.device import (
    compute_dtype,
    device,
    free_memory,
    on_gpu,
    release_memory,
    reset_peak_memory,
    use_device,
)
from secmt.backends.local.model.loading import nf4
from secmt.backends.local.model.tokens import Encoder
from secmt.common.rank import ALONE
from secmt.config.protocol import load_protocol
from secmt.models.locate import locate
from tests.benchmarks.speed.workloads import clock, peak, report, training_set, workloads

PROJECTIONS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]


def stock_model(folder, quantised, options=None):
    dtype = compute_dtype(options.dtype if options else "auto")
    if options:
        use_device(ALONE, float(options.memory))
        torch.backends.cuda.enable_flash_sdp(not options.no_flash)
    extra = {"quantization_config": nf4(dtype)} if quantised else {}
    return transformers.AutoModelForCausalLM.from_pretrained(
        folder, dtype=dtype, device_map={"": device()}, **extra
    )


def _encoder(options):
    return Encoder(transformers.AutoTokenizer.from_pretrained(locate(options.model).folder), None)


def _sweep(label, options, settings, run):
    """The setting that has been fastest comes first."""
    for name, items in workloads(_encoder(options), options).items():
        for setting in settings[:1] if options.no_sweep else settings:
            release_memory()
            reset_peak_memory()
            try:
                report(f"{label} {setting}", name, items, run(items, setting))
            except RuntimeError as error:  # Running out of memory is one.
                print(f"{label} {setting}, {name}: {str(error)[:60]}")


def generate_peer(options):
    model = stock_model(locate(options.model).folder, on_gpu(), options)

    def run(items, size):
        # By the output's expected length, or by the prompt's: the first spares decoding, the second padding.
        items = sorted(
            items, key=lambda item: -(item.new_tokens if on_gpu() else len(item.prompt) + 4 * item.new_tokens)
        )
        batches = [items[start : start + size] for start in range(0, len(items), size)]
        sample, started = batches[options.sample // 2 :: options.sample], clock()
        for batch in sample:
            ids = pad_sequence([torch.tensor(item.prompt) for item in batch], True, -1, "left").to(device())
            count = max(item.new_tokens for item in batch)
            model.generate(
                input_ids=ids.clamp(min=0),
                attention_mask=(ids >= 0).long(),
                do_sample=False,
                pad_token_id=0,
                max_new_tokens=count,
                min_new_tokens=count,
            )
        return (clock() - started) * _steps(batches) / _steps(sample)

    model.generate(torch.tensor([[5, 6, 7]], device=device()), max_new_tokens=3)
    _sweep(
        "generate, sorted, batches of",
        options,
        options.sizes or ([128, 64] if on_gpu() else [16, 8, 32]),
        run,
    )


def _steps(batches):
    return sum(max(item.new_tokens for item in batch) for batch in batches)


def _continuous(model, sample, items, tokens, **settings):
    config, items = model.config, items[::sample]
    block_bytes = 32 * config.num_hidden_layers * config.num_key_value_heads * (config.head_dim or 128) * 4
    blocks = min(int(0.65 * free_memory() / block_bytes), 3000)
    generation = transformers.GenerationConfig(
        max_new_tokens=400, do_sample=False, eos_token_id=-1, pad_token_id=0
    )
    batching = transformers.ContinuousBatchingConfig(
        block_size=32, num_blocks=blocks, max_batch_tokens=tokens, **settings
    )
    with model.continuous_batching_context_manager(
        generation_config=generation, continuous_batching_config=batching
    ) as manager:
        started, done = time.perf_counter(), 0
        for item in items:
            manager.add_request(item.prompt, max_new_tokens=item.new_tokens)
        while done < len(items):
            result = manager.get_result(timeout=1)
            if not manager.is_running() or (result and result.error):
                raise RuntimeError(result and result.error)
            done += bool(result and result.is_finished())
        return (time.perf_counter() - started) * sample


def continuous_peer(options):
    model = stock_model(options.model, True, options)
    _sweep(
        "continuous batching, tokens a batch",
        options,
        [512, 1024],
        partial(_continuous, model, options.sample),
    )


def flash_continuous_peer(options):
    """Not a stock setting: the same scheduler, given torch's packed flash attention."""

    def attend(
        module,
        query,
        key,
        value,
        mask,
        cache,
        cu_seq_lens_q,
        cu_seq_lens_k,
        max_seqlen_q,
        max_seqlen_k,
        **more,
    ):
        key, value = cache.update(key, value, module.layer_idx, more["read_index"], more["write_index"])
        if isinstance(cu_seq_lens_k, dict):
            cu_seq_lens_k, max_seqlen_k = cu_seq_lens_k["full_attention"], max_seqlen_k["full_attention"]
        query = query[0].transpose(0, 1).contiguous()
        lengths = (cu_seq_lens_q.int(), cu_seq_lens_k.int(), max(int(max_seqlen_q), 2), int(max_seqlen_k))
        output = torch.ops.aten._flash_attention_forward(
            query, key, value, *lengths, 0.0, True, False, scale=module.scaling
        )
        return output[0], None

    transformers.AttentionInterface.register("paged|torch_flash", attend)
    model = stock_model(options.model, True, options)
    model.config._attn_implementation = "paged|torch_flash"
    run = partial(_continuous, model, options.sample, use_cuda_graph=False)
    _sweep("continuous batching with flash attention, tokens a batch", options, [4096, 2048], run)


def _fit(label, model, options, size):
    protocol = load_protocol("thesis")
    examples = _encoder(options).examples(training_set(protocol, None).training, protocol.prompt, True)
    ticks = []

    def collate(rows):
        ids = pad_sequence([torch.tensor(row["input_ids"]) for row in rows], True, -100)
        return {"input_ids": ids.clamp(min=0), "attention_mask": (ids >= 0).long(), "labels": ids}

    class Stopwatch(transformers.TrainerCallback):
        def on_step_end(self, *arguments, **more):
            ticks.append(clock())

    arguments = transformers.TrainingArguments(
        os.environ["SECMT_ARTIFACTS"],
        per_device_train_batch_size=size,
        max_steps=40,
        learning_rate=2.5e-5,
        bf16=on_gpu(),
        optim="adamw_torch_fused",
        save_strategy="no",
        report_to=[],
        disable_tqdm=True,
    )
    rows = [{"input_ids": example.tokens[:256]} for example in examples]
    trainer = transformers.Trainer(
        model, arguments, train_dataset=rows, data_collator=collate, callbacks=[Stopwatch()]
    )
    trainer.remove_callback(transformers.PrinterCallback)
    release_memory()
    reset_peak_memory()
    try:
        trainer.train()
    except torch.OutOfMemoryError:
        print(f"{label}, step of {size}: out of memory")
        return
    times = [(ticks[step + 1] - ticks[step]) * 1000 for step in range(14, len(ticks) - 1)]
    print(f"{label}, step of {size}: median {median(times):.0f} ms, mean {fmean(times):.0f} ms{peak()}")


def trainer_peer(options):
    config = peft.LoraConfig(
        r=32,
        lora_alpha=64,
        lora_dropout=0.05,
        target_modules=[*PROJECTIONS, "lm_head"],
        task_type="CAUSAL_LM",
    )
    model = peft.get_peft_model(stock_model(options.model, on_gpu(), options), config)
    for size in (2, 16):
        _fit("Trainer, no checkpointing", model, options, size)


def unsloth_peer(options):
    from unsloth import FastLanguageModel

    device()
    model, _ = FastLanguageModel.from_pretrained(
        options.model, max_seq_length=256, load_in_4bit=True, local_files_only=True
    )
    model = FastLanguageModel.get_peft_model(
        model,
        r=32,
        lora_alpha=64,
        lora_dropout=0,
        target_modules=PROJECTIONS,
        use_gradient_checkpointing=False,
    )
    for size in (2, 16):
        _fit("Unsloth, r 32 without dropout or lm_head", model, options, size)
