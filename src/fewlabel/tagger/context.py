"""Label consistency within a document: a word's mentions in other sentences vote on the type of an unsure one.

The votes come from a first pass that reads each sentence alone. They are added to the tokens' scores, so the second
pass is an ordinary chain, and its best path, marginals and n best are exact and agree with each other.
"""

from typing import NamedTuple

import numpy as np

from fewlabel.kernels.words import DIGIT, FORM, KIND, LOWERED
from fewlabel.tagger.features.index import Encoded
from fewlabel.text.characters import character_table
from fewlabel.text.keys import KeyTable, number
from fewlabel.text.schemes import Scheme

# These were chosen on dev sets.
USUAL_WEIGHT = 3.5  # in nats: the most that votes can add to a token's score
_SURE = 0.9  # a token whose best label is at least this probable takes no votes
_SHARPNESS = 4  # a mention's vote is its probability to this power, so sure mentions outweigh the others
_ABSTENTIONS = 1  # added to the count of votes, so that one vote says less than ten that agree

_ODD = np.uint64(0x9E3779B97F4A7C15)  # mixes a number into a key


class Votes(NamedTuple):
    tokens: np.ndarray  # in order
    shares: np.ndarray  # [token, kind]: of the votes for that token. The last column, for no kind, is zero.

    def add_to(self, scores: np.ndarray, first: int, scheme: Scheme) -> None:
        """`scores` are those of the tokens from `first` on."""
        here, kinds = slice(*self.tokens.searchsorted((first, first + len(scores)))), scheme.roles_and_kinds[1]
        scores[self.tokens[here] - first, : len(kinds)] += self.shares[here][:, kinds]


_NO_VOTES = Votes(np.empty(0, np.int64), np.empty((0, 1), np.float32))


def count_votes(
    encoded: Encoded, documents: np.ndarray, scheme: Scheme, labels: np.ndarray, probabilities: np.ndarray
) -> Votes:
    """`documents` has an id per sentence. `labels` and `probabilities` are the first pass's, per token."""
    sentences, n_kinds = encoded.sentences, len(scheme.kinds)
    (unsure,) = (probabilities < _SURE).nonzero()
    if not len(unsure):
        return _NO_VOTES
    words = _word_keys(encoded).take(sentences.words.take(sentences.positions()))
    keys = words + (documents.astype(np.uint64) * _ODD).repeat(np.diff(sentences.starts))
    (voters,) = _groups(keys, unsure).nonzero()
    if len(voters) == len(unsure) == len(set(keys[unsure].tolist())):  # the quick way, if no unsure word comes twice
        return _NO_VOTES
    kinds = scheme.roles_and_kinds[1][labels[voters]] % (n_kinds + 1)  # a mention outside any span counts last
    weights, takers = probabilities[voters].astype(np.float64) ** _SHARPNESS, voters.searchsorted(unsure)

    def totals(keys: np.ndarray) -> np.ndarray:
        """For each unsure token and kind, the votes of the mentions with the same key."""
        groups = _groups(keys, takers)
        size = (groups.max(initial=0) + 1) * (n_kinds + 1)
        return np.bincount(groups * (n_kinds + 1) + kinds, weights, size).reshape(-1, n_kinds + 1)[groups[takers]]

    in_sentence = words[voters] + sentences.starts.searchsorted(voters, "right").astype(np.uint64) * _ODD
    votes = totals(keys[voters]) - totals(in_sentence)
    shares = (votes / (votes.sum(axis=1, keepdims=True) + _ABSTENTIONS)).astype(np.float32)
    # Mentions outside spans only dilute the others. Else every "of" and comma would pull spans apart.
    shares[:, -1] = 0
    kept = shares.sum(axis=1) > 0.01
    return Votes(unsure[kept], shares[kept])


def _groups(keys: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Number the distinct keys of the chosen items from 1. Return every item's number, or 0 if it has none."""
    return KeyTable(keys[chosen][number(keys[chosen])[1]]).find(keys)


def _word_keys(encoded: Encoded) -> np.ndarray:
    """Words are the same in any letter case. The lower-cased key reads all digits alike, so numbers keep their form."""
    sentences = encoded.sentences
    edges = sentences.text.take(sentences.extents - (0, 1), mode="clip")
    is_digit = character_table().take(edges, axis=0, mode="clip")[..., KIND] == DIGIT
    return np.where(is_digit[:, 0] | is_digit[:, 1], encoded.attributes[:, FORM], encoded.attributes[:, LOWERED])
