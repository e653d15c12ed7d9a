"""What `secmt doctor` needs torch for. It runs as a process of its own, since a broken install can crash.

It prints two JSON lines: what torch sees, then the outcome of a 4-bit layer's forward and backward pass.
"""

import json
import warnings

import torch

from secmt.backends.local.process import prepare_process


def cuda_facts() -> dict[str, object]:
    # torch gives its reason for seeing no GPU only as a warning.
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        available = torch.cuda.is_available()
    return {
        "torch": torch.__version__,
        "cuda": torch.version.cuda,
        "free_bytes": torch.cuda.mem_get_info()[0] if available else None,
        "complaint": " ".join(str(complaint.message) for complaint in complaints),
    }


def four_bit_error() -> float:
    """How far an NF4 layer's output and gradient are from the exact ones, as a share of their size."""
    from bitsandbytes.nn.modules import Linear4bit

    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    exact = torch.nn.Linear(256, 256, bias=False)
    quantised = Linear4bit(256, 256, bias=False, compute_dtype=torch.float32, quant_type="nf4")
    quantised.load_state_dict(exact.state_dict())
    inputs = torch.randn(8, 256, device=device, requires_grad=True)
    passes = []
    for layer in (exact, quantised):
        outputs = layer.to(device)(inputs)
        passes.append(torch.cat([outputs.detach(), *torch.autograd.grad(outputs, inputs, inputs.detach())]))
    return float((passes[1] - passes[0]).norm() / passes[0].norm())


if __name__ == "__main__":
    prepare_process()
    print(json.dumps(cuda_facts()), flush=True)
    print(json.dumps({"error": four_bit_error()}))
