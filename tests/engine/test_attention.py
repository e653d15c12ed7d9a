from itertools import accumulate

import pytest
import torch

from secmt.backends.local.device import compute_dtype, device, on_gpu
from secmt.backends.local.model import attention
from secmt.backends.local.model.packing import Group, Keys
from secmt.backends.local.model.plain_attention import attend_plainly, step_in_place
from tests.engine import kit


def plain(query, key, value, group, scale, window=None, causal=False):
    key, value = (states.repeat_interleave(query.shape[1] // key.shape[1], 1) for states in (key, value))
    outputs = []
    for queries, span in zip(query.split(group.lengths), group.keys.spans, strict=True):
        weights = (torch.einsum("qhc,khc->qhk", queries, key.narrow(0, *span)) * scale).softmax(-1)
        outputs.append(torch.einsum("qhk,khc->qhc", weights, value.narrow(0, *span)).contiguous())
    return torch.cat(outputs)


@pytest.mark.parametrize(
    ("heads", "key_heads", "channels"),
    [
        (32, 8, 128),
        (32, 32, 128),
        (28, 4, 128),
        (32, 8, 64),
        (9, 3, 64),
        (32, 32, 96),
        (8, 1, 256),
        (3, 3, 80),
    ],
)
def test_a_step_through_joined_heads_equals_plain_attention(heads, key_heads, channels, monkeypatch):
    if not on_gpu():
        monkeypatch.setattr(attention, "_flash", plain)
    monkeypatch.setattr(attention, "FEW_SEQUENCES", 0)
    torch.manual_seed(0)
    query = torch.randn(3, heads, channels).to(device(), compute_dtype())
    key, value = torch.randn(2, 200, key_heads, channels).to(query)
    key[1:10] = value[1:10] = torch.nan  # Slots that no sequence has filled yet.
    starts, first_slots, lengths = (
        torch.tensor(numbers, dtype=torch.int32, device=device())
        for numbers in ([0, 1, 2, 3], [0, 50, 10, 200], [1, 150, 33])
    )
    group = Group(3, starts, 1, Keys(first_slots, lengths, 150))
    expected = plain(query.float(), key.float(), value.float(), group, channels**-0.5)
    assert (
        kit.gap(attention._attend_with_flash(query, key, value, group, channels**-0.5, None), expected)
        < kit.TOLERANCE / 4
    )


def reference(query, key, value, group, scale, window, cap):
    key, value = (states.repeat_interleave(query.shape[1] // key.shape[1], 1) for states in (key, value))
    outputs = []
    for queries, (start, length) in zip(query.split(group.lengths), group.keys.spans, strict=True):
        scores = torch.einsum("qhc,khc->hqk", queries, key[start : start + length]) * scale
        back = (torch.arange(length - len(queries), length)[:, None] - torch.arange(length)).to(device())
        scores = (cap * (scores / cap).tanh() if cap else scores).where(
            (back >= 0) & (back < (window or length)), -1e9
        )
        outputs.append(torch.einsum("hqk,khc->qhc", scores.softmax(-1), value[start : start + length]))
    return torch.cat(outputs)


@pytest.mark.parametrize("window", [None, 40])
@pytest.mark.parametrize("counts", [[1, 1, 1], [1, 90, 7]])
@pytest.mark.parametrize("kernel", ["soft cap", "memory-efficient", "flash"])
def test_the_other_kernels_equal_attention_one_sequence_at_a_time(kernel, counts, window):
    if kernel != "soft cap" and not on_gpu():
        pytest.skip("needs a GPU")
    torch.manual_seed(0)
    query = torch.randn(sum(counts), 8, 64).to(device(), compute_dtype())
    key, value = torch.randn(2, 320, 2, 64).to(query)
    starts, first_slots, lengths = (
        torch.tensor(numbers, dtype=torch.int32, device=device())
        for numbers in (list(accumulate(counts, initial=0)), [32, 128, 64, 0], [1, 150, 33])
    )
    group = Group(sum(counts), starts, max(counts), Keys(first_slots, lengths, 150), states=lengths)
    if kernel == "soft cap":
        attend, cap = step_in_place if group.longest == 1 else attend_plainly, 1.5
        output = attend(query, key, value, group, 0.2, window, cap)
    else:
        attend = attention._attend_with_flash if kernel == "flash" else attention._attend_memory_efficiently
        output, cap = attend(query, key, value, group, 0.2, window), None
    expected = reference(query.float(), key.float(), value.float(), group, 0.2, window, cap)
    assert kit.gap(output, expected) < kit.TOLERANCE / 4
