"""Checkpoints in the shapes of real models, with random weights, in bf16 as the real ones come."""

import torch
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    Gemma2Config,
    LlamaConfig,
    MistralConfig,
    Qwen3_5TextConfig,
)

from tests.benchmarks.speed.workloads import clock

CHAT_TEMPLATE = (
    "{{ bos_token }}{% for turn in messages %}{% if turn.role == 'user' %}"
    "{{ '[INST] ' + turn.content + ' [/INST]' }}{% else %}{{ ' ' + turn.content + eos_token }}"
    "{% endif %}{% endfor %}"
)
SHAPES = {
    "mistral": MistralConfig(sliding_window=None, rope_theta=1e6, max_position_embeddings=32768),
    "llama2": LlamaConfig(max_position_embeddings=4096),
    "gemma2": Gemma2Config(
        hidden_size=3584,
        intermediate_size=14336,
        num_hidden_layers=42,
        num_attention_heads=16,
        num_key_value_heads=8,
    ),
    "qwen3.5": Qwen3_5TextConfig(),
}


def shapes(options):
    tokenizer = AutoTokenizer.from_pretrained(options.tokenizer, chat_template=CHAT_TEMPLATE)
    for name in options.shape:
        torch.manual_seed(0)
        with torch.device("cuda"):
            model = AutoModelForCausalLM.from_config(SHAPES[name], dtype=torch.bfloat16)
        model.save_pretrained(options.folder / name, max_shard_size="5GB")
        tokenizer.save_pretrained(options.folder / name)
    square = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
    square @ square
    started = clock()
    for _ in range(200):
        square @ square
    print(f"{torch.cuda.get_device_name()}: {200 * 2 * 8192**3 / (clock() - started) / 1e12:.0f} TFLOP/s")
