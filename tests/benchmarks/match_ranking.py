"""Score rankings of memory matches: chrF++ of the best match's translation, within the training split.

python tests/benchmarks/match_ranking.py [CORPUS]
"""

import sys

from sacrebleu import CHRF

from secmt.common.languages import Pair
from secmt.corpus.bm25 import Bm25, build_index
from secmt.corpus.catalog import load_corpus
from secmt.corpus.memory import Memory
from secmt.corpus.segment import covering
from secmt.corpus.similar import similarities
from secmt.corpus.split import hold_out


def best_translations(units, pair, texts):
    sources = [unit.texts[pair.source].lower() for unit in units]
    targets = [unit.texts[pair.target] for unit in units]
    index = Bm25(build_index(sources))
    return {
        "edit similarity": [targets[similarities(text.lower(), sources).argmax()] for text in texts],
        "BM25": [targets[index.scores(text.lower()).argmax()] for text in texts],
        "both": [matches[0].target for matches in Memory(units, pair).search(texts, 1)],
    }


def main(name="security-full"):
    corpus = load_corpus(name)
    rest, held = hold_out(corpus.train, min(600, len(corpus.train) // 4), seed=2)
    first = corpus.languages[0]
    for other in corpus.languages[1:]:
        for pair in (Pair(first, other), Pair(other, first)):
            queries = covering(held, pair)
            references = [[query.texts[pair.target] for query in queries]]
            found = best_translations(
                covering(rest, pair), pair, [query.texts[pair.source] for query in queries]
            )
            scores = {way: CHRF(word_order=2).corpus_score(texts, references) for way, texts in found.items()}
            print(pair, ", ".join(f"{way} {score.score:.1f}" for way, score in scores.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
