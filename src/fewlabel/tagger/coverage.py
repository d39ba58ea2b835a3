"""Which features get rows in the tagger's tables. Rare ones are left out so that memory follows the model."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fewlabel.corpus.shards import Shards
from fewlabel.features.index import FeatureIndex, tally_features
from fewlabel.features.lexicon import NO_LEXICON, Lexicon
from fewlabel.features.templates import STANDARD, Templates
from fewlabel.tagger.data import Labelled
from fewlabel.text.keys import Tally
from fewlabel.text.sentences import Sentences

# Past this many rows times padded labels, the labelled data's word pairs must occur twice.
_MANY_LABELLED_CELLS = 1 << 27
_CONTEXT_COST = 4  # in raw text a word pair must be this many times as common as a word, to earn the same place


def index_labelled(data: Labelled, lexicon: Lexicon = NO_LEXICON) -> FeatureIndex:
    templates = Templates(STANDARD + lexicon.patterns)
    tallies = tally_features(data.sentences, templates, lexicon)
    features = FeatureIndex(templates, lexicon, [tally.keys for tally in tallies])
    if features.n_rows * data.width <= _MANY_LABELLED_CELLS:
        return features
    n = len(templates.of_words.patterns)
    return replace(features, keys=[*features.keys[:n], *(tally.at_least(2).keys for tally in tallies[n:])])


class Coverage(NamedTuple):
    """The raw text's commonest features, which the HMMs emit, and after them the labelled data's others.

    Those others get no HMM rows. They would have them in training only, and never on new text.
    """

    features: FeatureIndex
    n_emitted: list[int]  # per pattern


def find_coverage(labelled: FeatureIndex, raw: Shards, n_rows: int) -> Coverage:
    """With at most `n_rows` rows for the HMMs."""
    patterns = labelled.templates.patterns
    costs = [1 if len(pattern.reads) == 1 else _CONTEXT_COST for pattern in patterns]

    def tally(sentences: Sentences) -> list[Tally]:
        tallies = tally_features(sentences, labelled.templates, labelled.lexicon)
        # Most word pairs occur once in a shard, and merging those would take most of the time.
        return [tally.at_least(2) if cost > 1 else tally for tally, cost in zip(tallies, costs, strict=True)]

    totals = [Tally()] * len(patterns)
    for tallies in raw.map("Finding features", tally):
        totals = [total + tally for total, tally in zip(totals, tallies, strict=True)]
        totals = [total.commonest(n_rows) if len(total) > 2 * n_rows else total for total in totals]

    def rows_from(count: int) -> int:
        sizes = [np.count_nonzero(total.counts >= count * cost) for total, cost in zip(totals, costs, strict=True)]
        return int(np.dot(sizes, [len(pattern.offsets) for pattern in patterns]))

    least = 1
    while rows_from(least) > n_rows:
        least += 1 + least // 4
    common = [total.at_least(least * cost) for total, cost in zip(totals, costs, strict=True)]
    keys = [(tally + Tally.of(keys)).keys for tally, keys in zip(common, labelled.keys, strict=True)]
    return Coverage(replace(labelled, keys=keys), [len(tally) for tally in common])
