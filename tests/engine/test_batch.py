from collections import Counter
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from secmt.backends.local.model.tokens import Example
from secmt.backends.local.train.batch import EXAMPLES_STEP, SHAPE_STEP, packed_batches, padded_batches

# With two token values, examples often begin alike, contain one another or are the same.
examples = st.lists(st.sampled_from([7, 8]), min_size=2, max_size=12).flatmap(
    lambda tokens: st.integers(1, len(tokens) - 1).map(lambda first: Example(tokens, first))
)
quick = settings(derandomize=True, max_examples=150, deadline=None)


def predictions(examples):
    """Each scored token, with all that comes before it."""
    return Counter(
        tuple(tokens[: end + 1]) for tokens, first in examples for end in range(first, len(tokens))
    )


@quick
@given(st.lists(examples, min_size=1, max_size=40), st.integers(1, 400), st.booleans(), st.booleans())
def test_packing_asks_for_the_same_predictions(given_examples, capacity, share, graphed):
    asked = Counter()
    for columns, starts, seen in packed_batches(given_examples, capacity, share, graphed):
        (ids, positions, labels, counts), (own, visible) = columns[:, 0].tolist(), starts.tolist()
        assert (own[-1], visible[-1]) == (len(ids), len(seen))
        assert not graphed or (len(ids) % SHAPE_STEP, len(own) % EXAMPLES_STEP) == (0, 2)
        for (first, end), span in zip(pairwise(own), pairwise(visible), strict=True):
            places = seen[slice(*span)].tolist()
            assert (first < end) == bool(places)  # Keys that nothing reads would get no gradient written.
            for place in (place for place in range(first, end) if counts[place]):
                context = places[: len(places) - (end - 1 - place)]
                assert [positions[each] for each in context] == list(range(len(context)))
                asked[(*(ids[each] for each in context), labels[place])] += counts[place]
    assert asked == predictions(given_examples)


@quick
@given(st.lists(examples, min_size=1, max_size=40), st.integers(1, 400))
def test_padding_asks_for_the_same_predictions(given_examples, capacity):
    asked = Counter()
    for batch in padded_batches(given_examples, capacity):
        assert batch.columns[0].numel() <= capacity or len(batch.columns[0]) == 1
        for ids, _, labels, counts in batch.columns.transpose(0, 1).tolist():
            asked += {(*ids[: place + 1], labels[place]): count for place, count in enumerate(counts)}
    assert asked == predictions(given_examples)
