"""That speed changes no result on a GPU: secmt against stock transformers, peft and bitsandbytes."""

import os
import random
from pathlib import Path

import peft
import sacrebleu
import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from secmt.backends import open_backend
from secmt.backends.local.device import device, on_gpu
from secmt.backends.local.model import fast_path
from secmt.backends.local.model.lora import new_adapter
from secmt.backends.local.model.tokens import Encoder
from secmt.backends.local.train.trainer import Trainer
from secmt.common.rank import ALONE
from secmt.config.modes import modes
from secmt.config.plan import Plan
from secmt.config.protocol import load_protocol
from secmt.corpus.catalog import load_corpus
from secmt.events import ignore
from secmt.prompts.prompter import Prompter
from secmt.prompts.training_set import TrainingExample, TrainingSet
from secmt.settings import read_settings
from tests import tiny
from tests.benchmarks.speed.ours import JOB, loaded_backend
from tests.benchmarks.speed.peers import stock_model
from tests.benchmarks.speed.workloads import PAIRS, RAW, training_set
from tests.engine import kit


def _plain_step(model, optimizer, examples):
    ids = pad_sequence([torch.tensor(example.tokens) for example in examples], True, -100).to(device())
    labels = ids.clone()
    for row, example in enumerate(examples):
        labels[row, : example.first_scored] = -100
    with torch.autocast(device().type, torch.bfloat16, enabled=on_gpu()):
        loss = model(input_ids=ids.clamp(min=0), labels=labels, use_cache=False).loss
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()
    return loss.item()


def plain_agreement(options):
    os.environ["SECMT_GPU_MEMORY_GIB"] = "48"  # Two models at once.
    loaded, plain = loaded_backend(options)._model(), stock_model(options.model, on_gpu())
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.model)
    reference = fast_path.stock_reference(plain, tokenizer)
    fast = fast_path.packed_logits(loaded.model, reference.texts, loaded.graphed)
    print(
        f"logits against stock unbatched: secmt differs by {kit.gap(fast, reference.logits):.4f}, "
        f"stock batched by {reference.noise:.4f}"
    )

    protocol = load_protocol("corrected", RAW)
    examples = loaded.encoder.examples(training_set(protocol, None).training, protocol.prompt, False)
    random.Random(0).shuffle(examples)
    adapted = new_adapter(loaded.model, protocol.training.lora, seed=0)
    plain = peft.get_peft_model(plain, adapted.peft_config["default"]).train()
    peft.set_peft_model_state_dict(plain, peft.get_peft_model_state_dict(adapted))
    optimizer = torch.optim.AdamW([p for p in plain.parameters() if p.requires_grad], 1e-4, weight_decay=0)
    trainer = Trainer(loaded, protocol.training, 512, ALONE)
    batches = [examples[start : start + 4] for start in range(0, 120, 4)]
    losses = [(trainer.step(batch, 1e-4, 0), _plain_step(plain, optimizer, batch)) for batch in batches]
    print(
        f"loss over {len(losses)} steps: secmt {losses[0][0]:.3f} to {losses[-1][0]:.3f}, "
        f"stock {losses[0][1]:.3f} to {losses[-1][1]:.3f}, "
        f"largest gap {max(abs(ours - stock) for ours, stock in losses):.4f}"
    )


def small_model(options):
    """Teach a model 150 triples from scratch and 10 more by QLoRA, then have both paths translate them."""
    protocol, segments = (
        load_protocol("corrected", {"training.epochs": "60", "training.learning_rate": "2e-3"}),
        load_corpus("sample").train,
    )
    shape = {"hidden_size": 384, "intermediate_size": 1024, "num_hidden_layers": 4, "num_attention_heads": 6}
    folder = tiny.make_model(Path(os.environ["SECMT_ARTIFACTS"], "small"), initializer_range=0.02, **shape)
    encoder = Encoder(transformers.AutoTokenizer.from_pretrained(folder), None)

    def material(taught):
        return [
            (query, segment.texts[pair.target])
            for pair in PAIRS
            for segment in taught
            for query in Prompter(segments, pair, None, 0).queries(
                [segment.texts[pair.source]], protocol.prompt.template, modes()["zero-shot"]
            )
        ]

    known, new = material(segments[:150]), material(segments[150:160])
    examples = encoder.examples(
        [TrainingExample(query.prompt, target) for query, target in known], protocol.prompt, False
    )
    model = transformers.AutoModelForCausalLM.from_pretrained(folder).to(device()).train()
    optimizer, chance, steps = (
        torch.optim.AdamW(model.parameters(), fused=True),
        random.Random(0),
        1200 if on_gpu() else 3,
    )
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = 1.5e-3 * min((step + 1) / 50, 1 - step / steps)
        _plain_step(model, optimizer, chance.sample(examples, 64))
    model.save_pretrained(folder)

    backend, new_examples = (
        open_backend(str(folder), Plan(), read_settings(), ignore),
        [TrainingExample(query.prompt, target) for query, target in new],
    )
    backend.train(
        TrainingSet(new_examples, new_examples, None if on_gpu() else 2, 0), protocol, folder / "adapter", JOB
    )
    plain = stock_model(folder, on_gpu())
    for label, taught, adapter in (("base", known[::15], None), ("adapter", new, folder / "adapter")):
        outputs = dict(backend.generate([query for query, _ in taught], protocol, adapter))
        ours = [outputs[index].raw for index in range(len(taught))]
        plain = peft.PeftModel.from_pretrained(plain, adapter) if adapter else plain
        prompts = encoder.prompts([query.prompt for query, _ in taught], protocol.prompt)
        ids = pad_sequence([torch.tensor(prompt) for prompt in prompts], True, -1, "left").to(device())
        generated = plain.generate(
            input_ids=ids.clamp(min=0), attention_mask=(ids >= 0).long(), max_new_tokens=200, pad_token_id=1
        )
        stock = [encoder.decode(row) for row in generated[:, ids.shape[1] :].tolist()]
        chrf = [
            sacrebleu.corpus_chrf(texts, [[target for _, target in taught]], word_order=2).score
            for texts in (ours, stock)
        ]
        print(
            f"small model, {label}, {len(taught)} taught sentences ({outputs[0].engine}): "
            f"chrF++ {chrf[0]:.1f}, stock {chrf[1]:.1f}; "
            f"{sum(a == b for a, b in zip(ours, stock, strict=True))} identical; "
            f"{sum(output.stop == 'eos' for output in outputs.values())} stopped by themselves"
        )
